// The little of SDL 2 and 3 that the probe uses. The two give some names different types.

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

// It returns 1, 2 or 3: the version of the library whose function a hook hides.
int sdl_version_of(struct hook *hook);
void sdl_answer_window(void);

#endif
