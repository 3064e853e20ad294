// Usage: gl_game glx|egl transform|array|mapped LOOP [SCALE]
// It draws an orange square in the top half of a blue window, and fails if GL has an error or loses its state.

#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <GL/glx.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "loops.h"

static Display *display;
static Window window;
static EGLDisplay egl_display;
static EGLSurface egl_surface;

static void open_window(bool is_egl, unsigned scale) {
    display = XOpenDisplay(NULL);
    XVisualInfo *visual = glXChooseVisual(display, 0, (int[]){GLX_RGBA, GLX_DOUBLEBUFFER, None});
    Window root = DefaultRootWindow(display);
    XSetWindowAttributes attributes = {.colormap = XCreateColormap(display, root, visual->visual, AllocNone)};
    window = XCreateWindow(display, root, 0, 0, scale * WIDTH, scale * HEIGHT, 0, visual->depth, InputOutput,
                           visual->visual, CWColormap, &attributes);
    XMapWindow(display, window);
    if (!is_egl) {
        glXMakeCurrent(display, window, glXCreateContext(display, visual, NULL, True));
        return;
    }
    egl_display = eglGetDisplay(display);
    eglInitialize(egl_display, NULL, NULL);
    eglBindAPI(EGL_OPENGL_API);
    EGLConfig config;
    EGLint count;
    eglChooseConfig(egl_display, (EGLint[]){EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT, EGL_NONE}, &config, 1, &count);
    egl_surface = eglCreateWindowSurface(egl_display, config, window, NULL);
    eglMakeCurrent(egl_display, egl_surface, egl_surface, eglCreateContext(egl_display, config, EGL_NO_CONTEXT, NULL));
}

static float *mapped_vertices(size_t size) {
    static float *mapped;
    if (mapped == NULL) {
        GLuint buffer;
        GLbitfield access = GL_MAP_WRITE_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
        glGenBuffers(1, &buffer);
        glBindBuffer(GL_ARRAY_BUFFER, buffer);
        glBufferStorage(GL_ARRAY_BUFFER, (GLsizeiptr)size, NULL, access);
        // Most games find such a function by its name.
        PFNGLMAPBUFFERRANGEPROC map = (PFNGLMAPBUFFERRANGEPROC)glXGetProcAddress((const GLubyte *)"glMapBufferRange");
        mapped = map(GL_ARRAY_BUFFER, 0, (GLsizeiptr)size, access);
    }
    return mapped;
}

static void draw(const char *drawing, float x) {
    glClear(GL_COLOR_BUFFER_BIT);
    glLoadIdentity();
    glOrtho(0, WIDTH, HEIGHT, 0, -1, 1);
    if (strcmp(drawing, "transform") == 0) {
        glTranslatef(x, 10, 0);
        glRecti(0, 0, 20, 20);
        return;
    }
    float corners[] = {x, 10, x + 20, 10, x + 20, 30, x, 30};
    bool is_mapped = strcmp(drawing, "mapped") == 0;
    if (is_mapped) {
        memcpy(mapped_vertices(sizeof(corners)), corners, sizeof(corners));
    }
    glEnableClientState(GL_VERTEX_ARRAY);
    glVertexPointer(2, GL_FLOAT, 0, is_mapped ? NULL : corners);
    glDrawElements(GL_TRIANGLES, 6, GL_UNSIGNED_SHORT, (GLushort[]){0, 1, 2, 0, 2, 3});
}

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

int main(int argc, char **argv) {
    bool is_egl = strcmp(argv[1], "egl") == 0;
    open_window(is_egl, argc > 4 ? (unsigned)atoi(argv[4]) : 1);
    glClearColor(0, 0, 0.75f, 1);
    glColor3f(1, 0.5f, 0);
    glPixelStorei(GL_PACK_ROW_LENGTH, 7);
    glEnable(GL_SCISSOR_TEST);
    for (double last = seconds();;) {
        double now = seconds();
        draw(argv[2], (float)advance(argv[3], now - last, false));
        last = now;
        if (is_egl) {
            eglSwapBuffers(egl_display, egl_surface);
        } else {
            glXSwapBuffers(display, window);
        }
        GLint row_length;
        GLint framebuffer;
        glGetIntegerv(GL_PACK_ROW_LENGTH, &row_length);
        glGetIntegerv(GL_DRAW_FRAMEBUFFER_BINDING, &framebuffer);
        if (glGetError() != GL_NO_ERROR || row_length != 7 || framebuffer != 0 || !glIsEnabled(GL_SCISSOR_TEST)) {
            fputs("GL's state has changed\n", stderr);
            return 1;
        }
        usleep(1000);
    }
}
