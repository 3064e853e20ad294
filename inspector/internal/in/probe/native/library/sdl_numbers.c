// Records the positions passed to SDL's draw calls.

#include "sdl.h"

// A rectangle starts with its x and y. They are ints or floats, depending on the function and the SDL version.
enum coordinates { INTS, FLOATS, FLOATS_IN_SDL3 };

static void note_place(struct hook *hook, const void *site, uint64_t key, const void *area, enum coordinates type) {
    if (!is_in_frame() || area == NULL || sdl_version_of(hook) == 1) {
        return;
    }
    if (type == FLOATS || (type == FLOATS_IN_SDL3 && sdl_version_of(hook) == 3)) {
        calls_add(hook, key, site, area, 2);
        return;
    }
    const int *ints = area;
    const float place[] = {(float)ints[0], (float)ints[1]};
    calls_add(hook, key, site, place, 2);
}

// AREA_HOOK hooks a draw call whose destination rectangle is the parameter named area.
#define AREA_HOOK(name, parameters, arguments, type)                                                                   \
    HOOK(int, name, parameters) {                                                                                      \
        note_place(&hook_##name, CALLER, 0, area, type);                                                               \
        return REAL(name) arguments;                                                                                   \
    }

#define SHAPE_HOOK(name, type) AREA_HOOK(name, (void *renderer, const void *area), (renderer, area), type)

#define FILL_HOOK(name)                                                                                                \
    AREA_HOOK(name, (void *surface, const void *area, uint32_t colour), (surface, area, colour), INTS)

#define COPY_HOOK(name, type)                                                                                          \
    AREA_HOOK(name, (void *renderer, void *texture, const void *part, const void *area),                               \
              (renderer, texture, part, area), type)

#define TURN_HOOK(name, type)                                                                                          \
    HOOK(int, name,                                                                                                    \
         (void *renderer, void *texture, const void *part, const void *area, double angle, const void *centre,         \
          int flip)) {                                                                                                 \
        note_place(&hook_##name, CALLER, 0, area, type);                                                               \
        NOTE(name, 1, angle);                                                                                          \
        return REAL(name)(renderer, texture, part, area, angle, centre, flip);                                         \
    }

#define LINE_HOOK(name, type)                                                                                          \
    HOOK(int, name, (void *renderer, type x, type y, type end_x, type end_y)) {                                        \
        NOTE(name, 0, x, y, end_x, end_y);                                                                             \
        return REAL(name)(renderer, x, y, end_x, end_y);                                                               \
    }

#define POINT_HOOK(name, type)                                                                                         \
    HOOK(int, name, (void *renderer, type x, type y)) {                                                                \
        NOTE(name, 0, x, y);                                                                                           \
        return REAL(name)(renderer, x, y);                                                                             \
    }

// Returns a surface's size as a key. pygame blits every sprite from the same line, so only the size tells sprites
// apart.
static uint64_t size_of(struct hook *hook, const void *surface) {
    if (!is_in_frame() || surface == NULL) {
        return 0;
    }
    const struct sdl2_surface *second = surface;
    const struct sdl3_surface *third = surface;
    if (sdl_version_of(hook) == 3) {
        return (uint64_t)third->width << 32 | (uint32_t)third->height;
    }
    return (uint64_t)second->width << 32 | (uint32_t)second->height;
}

#define BLIT_HOOK(name)                                                                                                \
    HOOK(int, name, (void *source, const void *part, void *target, void *area)) {                                      \
        note_place(&hook_##name, CALLER, size_of(&hook_##name, source), area, INTS);                                   \
        return REAL(name)(source, part, target, area);                                                                 \
    }

SHAPE_HOOK(SDL_RenderFillRect, FLOATS_IN_SDL3)

// These are SDL 2's.
SHAPE_HOOK(SDL_RenderFillRectF, FLOATS)
SHAPE_HOOK(SDL_RenderDrawRect, INTS)
SHAPE_HOOK(SDL_RenderDrawRectF, FLOATS)
COPY_HOOK(SDL_RenderCopy, INTS)
COPY_HOOK(SDL_RenderCopyF, FLOATS)
TURN_HOOK(SDL_RenderCopyEx, INTS)
TURN_HOOK(SDL_RenderCopyExF, FLOATS)
LINE_HOOK(SDL_RenderDrawLine, int)
LINE_HOOK(SDL_RenderDrawLineF, float)
POINT_HOOK(SDL_RenderDrawPoint, int)
POINT_HOOK(SDL_RenderDrawPointF, float)
FILL_HOOK(SDL_FillRect)
BLIT_HOOK(SDL_UpperBlit)

// These are SDL 3's.
SHAPE_HOOK(SDL_RenderRect, FLOATS)
COPY_HOOK(SDL_RenderTexture, FLOATS)
TURN_HOOK(SDL_RenderTextureRotated, FLOATS)
LINE_HOOK(SDL_RenderLine, float)
POINT_HOOK(SDL_RenderPoint, float)
FILL_HOOK(SDL_FillSurfaceRect)
BLIT_HOOK(SDL_BlitSurface)
