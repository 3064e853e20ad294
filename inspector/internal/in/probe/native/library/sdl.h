// The few SDL declarations that the probe needs. SDL 2 and SDL 3 use some of the same names with different types.

#ifndef LOOPSCOPE_SDL_H
#define LOOPSCOPE_SDL_H

#include "probe.h"

struct sdl2_surface {
    uint32_t flags;
    const uint32_t *format;
    int width;
    int height;
    int pitch;
    const unsigned char *pixels;
};

struct sdl3_surface {
    uint32_t flags;
    uint32_t format;
    int width;
    int height;
    int pitch;
    const unsigned char *pixels;
};

// Returns the major version (1, 2 or 3) of the SDL library that has a hook's real function.
int sdl_version_of(struct hook *hook);
void sdl_keep_window_alive(void);

#endif
