// Hooks the present calls of GLX and EGL.

#include "gl.h"

enum { GLX_WIDTH = 0x801D, GLX_HEIGHT = 0x801E, EGL_HEIGHT = 0x3056, EGL_WIDTH = 0x3057 };

_Atomic bool gl_has_vsync = true;

HOOK(void *, glXGetProcAddress, (const char *name)) {
    return wrap_found(name, REAL(glXGetProcAddress)(name), CALLER);
}

HOOK(void *, glXGetProcAddressARB, (const char *name)) {
    return wrap_found(name, REAL(glXGetProcAddressARB)(name), CALLER);
}

HOOK(void *, eglGetProcAddress, (const char *name)) {
    return wrap_found(name, REAL(eglGetProcAddress)(name), CALLER);
}

HOOK(void, glXSwapIntervalEXT, (void *display, unsigned long drawable, int interval)) {
    gl_has_vsync = interval != 0;
    REAL(glXSwapIntervalEXT)(display, drawable, interval);
}

HOOK(int, glXSwapIntervalMESA, (unsigned interval)) {
    gl_has_vsync = interval != 0;
    return REAL(glXSwapIntervalMESA)(interval);
}

HOOK(unsigned, eglSwapInterval, (void *display, int interval)) {
    gl_has_vsync = interval != 0;
    return REAL(eglSwapInterval)(display, interval);
}

HOOK(void, glXDestroyContext, (void *display, void *context)) {
    gl_forget_mappings();
    REAL(glXDestroyContext)(display, context);
}

HOOK(unsigned, eglDestroyContext, (void *display, void *context)) {
    gl_forget_mappings();
    return REAL(eglDestroyContext)(display, context);
}

HOOK(unsigned, eglTerminate, (void *display)) {
    gl_forget_mappings();
    return REAL(eglTerminate)(display);
}

struct surface {
    void *display;
    unsigned long id;
};

static int64_t picture_of_glx(void *target, struct picture *picture);
static int64_t picture_of_egl(void *target, struct picture *picture);

HOOK(void, glXSwapBuffers, (void *display, unsigned long drawable)) {
    struct surface surface = {display, drawable};
    struct presentation presentation = {.has_vsync = gl_has_vsync, .target = &surface, .take_picture = picture_of_glx};
    bool is_seen = present_begin(&presentation);
    REAL(glXSwapBuffers)(display, drawable);
    if (is_seen) {
        present_end(&presentation);
    }
}

// EGL_SWAP_HOOK is for a call whose first parameters are a display and a surface.
#define EGL_SWAP_HOOK(name, parameters, arguments)                                                                     \
    HOOK(unsigned, name, parameters) {                                                                                 \
        struct surface surface = {display, id};                                                                        \
        struct presentation presentation = {                                                                           \
            .has_vsync = gl_has_vsync, .target = &surface, .take_picture = picture_of_egl};                            \
        bool is_seen = present_begin(&presentation);                                                                   \
        unsigned result = REAL(name) arguments;                                                                        \
        if (is_seen) {                                                                                                 \
            present_end(&presentation);                                                                                \
        }                                                                                                              \
        return result;                                                                                                 \
    }

EGL_SWAP_HOOK(eglSwapBuffers, (void *display, unsigned long id), (display, id))
EGL_SWAP_HOOK(eglSwapBuffersWithDamageKHR, (void *display, unsigned long id, const int *areas, int count),
              (display, id, areas, count))
EGL_SWAP_HOOK(eglSwapBuffersWithDamageEXT, (void *display, unsigned long id, const int *areas, int count),
              (display, id, areas, count))

static int64_t picture_of_glx(void *target, struct picture *picture) {
    static void (*query)(void *, unsigned long, int, unsigned *);
    static unsigned long (*current)(void);
    if (query == NULL) {
        query = find_anywhere("glXQueryDrawable");
        current = find_anywhere("glXGetCurrentDrawable");
    }
    const struct surface *surface = target;
    if (query == NULL || current == NULL || current() != surface->id) {
        return 0;
    }
    unsigned width = 0;
    unsigned height = 0;
    query(surface->display, surface->id, GLX_WIDTH, &width);
    query(surface->display, surface->id, GLX_HEIGHT, &height);
    return gl_take_picture(REAL(glXGetProcAddressARB), (int)width, (int)height, picture);
}

static int64_t picture_of_egl(void *target, struct picture *picture) {
    static unsigned (*query)(void *, unsigned long, int, int *);
    if (query == NULL) {
        query = find_anywhere("eglQuerySurface");
    }
    const struct surface *surface = target;
    int width = 0;
    int height = 0;
    if (query != NULL) {
        query(surface->display, surface->id, EGL_WIDTH, &width);
        query(surface->display, surface->id, EGL_HEIGHT, &height);
    }
    return gl_take_picture(REAL(eglGetProcAddress), width, height, picture);
}
