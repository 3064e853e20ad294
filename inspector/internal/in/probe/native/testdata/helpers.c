// These draw with SDL's renderer if WITH_SDL is defined, and otherwise with the empty GL.

#include "helpers.h"

// Counting after a call keeps the compiler from turning that call into a jump.
static volatile int drawn;

#ifdef WITH_SDL
#include <SDL2/SDL.h>

static SDL_Renderer *renderer;

void open_screen(void) {
    SDL_SetHint(SDL_HINT_FRAMEBUFFER_ACCELERATION, "0");
    SDL_Init(SDL_INIT_VIDEO);
    renderer = SDL_CreateRenderer(SDL_CreateWindow("test", 0, 0, 320, 120, 0), -1, SDL_RENDERER_SOFTWARE);
}

void show_frame(void) {
    SDL_RenderPresent(renderer);
}

#define FILL(x, y) SDL_RenderFillRectF(renderer, &(SDL_FRect){x, y, 4, 4})
#else
#include "empty_gl.h"

void open_screen(void) {
}

void show_frame(void) {
    glXSwapBuffers(NULL, 0);
}

#define FILL(x, y) glUniform4f(0, x, y, 0, 0)
#endif

HELPER void draw_box(float x, float y) {
    FILL(x, y); // This is the helper.
    drawn++;
}

HELPER void draw_sprite(float x, float y) {
    draw_box(x, y);
    drawn++;
}
