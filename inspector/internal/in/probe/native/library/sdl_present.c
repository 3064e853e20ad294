// Hooks the present calls of SDL 2 and 3: for a GL window, a renderer, or a window surface.

#include "gl.h"
#include "sdl.h"

#define FORMAT_XRGB 0x16161804U
#define FORMAT_ARGB 0x16362004U
#define FORMAT_XBGR 0x16561804U
#define FORMAT_ABGR 0x16762004U
#define SDL2_RENDERER_HAS_VSYNC 4U

int sdl_version_of(struct hook *hook) {
    if (hook->sdl_version == 0) {
        bool is_third = find_in_same_library(hook, "SDL_GetRenderVSync") != NULL;
        hook->sdl_version = is_third ? 3 : find_in_same_library(hook, "SDL_GetWindowSurface") != NULL ? 2 : 1;
    }
    return hook->sdl_version;
}

// These functions come from the SDL library that presented the last frame. A function that it lacks is NULL.
static struct {
    void *loaded_for;
    int version;
    void (*PumpEvents)(void);
    gl_loader *GL_GetProcAddress;
    void (*GL_GetDrawableSize)(void *window, int *width, int *height);
    void (*GetWindowSizeInPixels)(void *window, int *width, int *height);
    int (*GetRendererInfo)(void *renderer, void *info);
    bool (*GetRenderVSync)(void *renderer, int *interval);
    int (*GetRendererOutputSize)(void *renderer, int *width, int *height);
    void *RenderReadPixels;
    struct sdl3_surface *(*ConvertSurface)(void *surface, uint32_t format);
    void (*DestroySurface)(void *surface);
} sdl;

#define LOAD(name) sdl.name = find_in_same_library(hook, "SDL_" #name)

static void load_functions(struct hook *hook) {
    if (sdl.loaded_for == hook) {
        return;
    }
    sdl.version = sdl_version_of(hook);
    LOAD(PumpEvents);
    LOAD(GL_GetProcAddress);
    LOAD(GL_GetDrawableSize);
    LOAD(GetWindowSizeInPixels);
    LOAD(GetRendererInfo);
    LOAD(GetRenderVSync);
    LOAD(GetRendererOutputSize);
    LOAD(RenderReadPixels);
    LOAD(ConvertSurface);
    LOAD(DestroySurface);
    sdl.loaded_for = hook;
}

static PER_THREAD bool reads_events;

HOOK(int, SDL_PollEvent, (void *event)) {
    reads_events = true;
    return REAL(SDL_PollEvent)(event);
}

HOOK(void, SDL_PumpEvents, (void)) {
    reads_events = true;
    REAL(SDL_PumpEvents)();
}

// Keeps a paused game's window responsive, or the desktop would offer to kill the game. The events stay in SDL's queue.
static void keep_window_alive(void) {
    if (reads_events) {
        sdl.PumpEvents();
    }
}

// Does the same for a game that uses SDL for its window but presents without SDL, as with Vulkan.
void sdl_keep_window_alive(void) {
    if (reads_events) {
        REAL(SDL_PumpEvents)();
    }
}

HOOK(int, SDL_GL_SetSwapInterval, (int interval)) {
    int result = REAL(SDL_GL_SetSwapInterval)(interval);
    gl_has_vsync = interval != 0;
    return result;
}

static int64_t picture_of_gl(void *window, struct picture *picture) {
    int width = 0;
    int height = 0;
    if (sdl.version == 3) {
        sdl.GetWindowSizeInPixels(window, &width, &height);
    } else {
        sdl.GL_GetDrawableSize(window, &width, &height);
    }
    return gl_take_picture(sdl.GL_GetProcAddress, width, height, picture);
}

static int64_t picture_of(const struct sdl3_surface *surface, struct picture *picture) {
    bool is_blue_first = surface->format == FORMAT_XRGB || surface->format == FORMAT_ARGB;
    bool is_red_first = surface->format == FORMAT_XBGR || surface->format == FORMAT_ABGR;
    if (surface->pixels != NULL && (is_blue_first || is_red_first)) {
        *picture = (struct picture){surface->pixels, surface->width, surface->height, surface->pitch};
    }
    return is_blue_first ? FRAME_BLUE_FIRST : 0;
}

// Remember the surface that the game last got. We must not call SDL_GetWindowSurface ourselves: after a resize, that
// call frees the surface that the game still holds.
static PER_THREAD void *surface_window;
static PER_THREAD void *games_surface;

HOOK(void *, SDL_GetWindowSurface, (void *window)) {
    surface_window = window;
    games_surface = REAL(SDL_GetWindowSurface)(window);
    return games_surface;
}

HOOK(int, SDL_DestroyWindowSurface, (void *window)) {
    games_surface = NULL;
    return REAL(SDL_DestroyWindowSurface)(window);
}

HOOK(void, SDL_DestroyWindow, (void *window)) {
    if (window == surface_window) {
        games_surface = NULL;
    }
    REAL(SDL_DestroyWindow)(window);
}

static int64_t picture_of_surface(void *window, struct picture *picture) {
    if (window != surface_window || games_surface == NULL) {
        return 0;
    }
    if (sdl.version == 3) {
        return picture_of(games_surface, picture);
    }
    const struct sdl2_surface *old = games_surface;
    struct sdl3_surface surface = {0, *old->format, old->width, old->height, old->pitch, old->pixels};
    return picture_of(&surface, picture);
}

static int64_t picture_of_sdl2_renderer(void *renderer, struct picture *picture) {
    int (*read)(void *renderer, const int *area, uint32_t format, void *pixels, int pitch) = sdl.RenderReadPixels;
    int area[4] = {0};
    sdl.GetRendererOutputSize(renderer, &area[2], &area[3]);
    unsigned char *pixels = picture_memory(area[2], area[3]);
    if (pixels != NULL && read(renderer, area, FORMAT_ARGB, pixels, 4 * area[2]) == 0) {
        *picture = (struct picture){pixels, area[2], area[3], 4 * area[2]};
    }
    return FRAME_BLUE_FIRST;
}

static int64_t picture_of_sdl3_renderer(void *renderer, struct picture *picture) {
    // Keep this surface until the next screenshot, because its pixels are sent after the present.
    static struct sdl3_surface *converted;
    void *(*read)(void *renderer, const int *area) = sdl.RenderReadPixels;
    void *surface = read(renderer, NULL);
    if (surface == NULL) {
        return 0;
    }
    sdl.DestroySurface(converted);
    converted = sdl.ConvertSurface(surface, FORMAT_ARGB);
    sdl.DestroySurface(surface);
    return converted == NULL ? 0 : picture_of(converted, picture);
}

static bool renderer_has_vsync(void *renderer) {
    if (sdl.version == 3) {
        int interval = 0;
        return sdl.GetRenderVSync(renderer, &interval) && interval != 0;
    }
    struct {
        const char *name;
        uint32_t flags;
        uint32_t rest[19];
    } info = {0};
    return sdl.GetRendererInfo(renderer, &info) == 0 && (info.flags & SDL2_RENDERER_HAS_VSYNC) != 0;
}

// Reports whether a present call is a frame of the game. A present that SDL makes inside another present is not.
static bool is_games_frame(struct hook *hook, const void *target) {
    if (control == NULL || is_presenting || target == NULL) {
        return false;
    }
    load_functions(hook);
    return true;
}

// The next two functions return void in SDL 2 and bool in SDL 3. Returning an int works for both.
HOOK(int, SDL_GL_SwapWindow, (void *window)) {
    struct presentation shown = {gl_has_vsync, false, window, picture_of_gl, keep_window_alive};
    bool is_seen = is_games_frame(&hook_SDL_GL_SwapWindow, window) && present_begin(&shown);
    int result = REAL(SDL_GL_SwapWindow)(window);
    if (is_seen) {
        present_end(&shown);
    }
    return result;
}

HOOK(int, SDL_RenderPresent, (void *renderer)) {
    struct presentation shown = {.target = renderer, .keep_window_alive = keep_window_alive};
    bool is_seen = is_games_frame(&hook_SDL_RenderPresent, renderer);
    if (is_seen) {
        shown.has_vsync = is_modelled && renderer_has_vsync(renderer);
        shown.take_picture = sdl.version == 3 ? picture_of_sdl3_renderer : picture_of_sdl2_renderer;
        is_seen = present_begin(&shown);
    }
    int result = REAL(SDL_RenderPresent)(renderer);
    if (is_seen) {
        present_end(&shown);
    }
    return result;
}

// SURFACE_HOOK is for a call that shows a window's surface.
#define SURFACE_HOOK(name, parameters, arguments)                                                                      \
    HOOK(int, name, parameters) {                                                                                      \
        struct presentation shown = {false, true, window, picture_of_surface, keep_window_alive};                      \
        bool is_seen = is_games_frame(&hook_##name, window) && present_begin(&shown);                                  \
        int result = REAL(name) arguments;                                                                             \
        if (is_seen) {                                                                                                 \
            present_end(&shown);                                                                                       \
        }                                                                                                              \
        return result;                                                                                                 \
    }

SURFACE_HOOK(SDL_UpdateWindowSurface, (void *window), (window))
SURFACE_HOOK(SDL_UpdateWindowSurfaceRects, (void *window, const void *areas, int count), (window, areas, count))
