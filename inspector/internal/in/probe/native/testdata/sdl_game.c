// Usage: sdl_game surface|pixels|renderer|vsync|texture dt|frame|fixed|key|still [MILLISECONDS OF SLEEP]
// It draws an orange square in the top half of a blue window, with SDL 2 or 3.

#include <stdlib.h>

#ifdef SDL3
#define SDL_ENABLE_OLD_NAMES
#include <SDL3/SDL.h>
#define IS_KEY_DOWN(key) SDL_GetKeyboardState(NULL)[key]
#define QUIT SDL_EVENT_QUIT
#else
#include <SDL2/SDL.h>
#define IS_KEY_DOWN(key) (SDL_GetKeyboardState(NULL)[key] != 0)
#define QUIT SDL_QUIT
#endif

#include "loops.h"

#define BLUE 0xff0000c0
#define ORANGE 0xffff8000

static void paint(void *pixels, int pitch, int x) {
    for (int row = 0; row < HEIGHT; row++) {
        Uint32 *line = (Uint32 *)((char *)pixels + row * pitch);
        for (int column = 0; column < WIDTH; column++) {
            line[column] = row >= 10 && row < 30 && column >= x && column < x + 20 ? ORANGE : BLUE;
        }
    }
}

static void draw_on_surface(SDL_Window *window, bool by_pixels, int x) {
    SDL_Surface *surface = SDL_GetWindowSurface(window);
    if (by_pixels) {
        paint(surface->pixels, surface->pitch, x);
    } else {
        SDL_FillRect(surface, NULL, BLUE);
        SDL_FillRect(surface, &(SDL_Rect){x, 10, 20, 20}, ORANGE);
    }
    SDL_UpdateWindowSurface(window);
}

static void draw_with_renderer(SDL_Window *window, const char *drawing, double x) {
    bool has_vsync = strcmp(drawing, "vsync") == 0;
    static SDL_Renderer *renderer;
    static SDL_Texture *texture;
    static Uint32 pixels[WIDTH * HEIGHT];
    if (renderer == NULL) {
#ifdef SDL3
        renderer = SDL_CreateRenderer(window, NULL);
        SDL_SetRenderVSync(renderer, has_vsync);
#else
        renderer = SDL_CreateRenderer(window, -1, has_vsync ? SDL_RENDERER_PRESENTVSYNC : 0);
#endif
        texture = SDL_CreateTexture(renderer, SDL_PIXELFORMAT_ARGB8888, SDL_TEXTUREACCESS_STREAMING, WIDTH, HEIGHT);
    }
    if (strcmp(drawing, "texture") == 0) {
        paint(pixels, sizeof(Uint32[WIDTH]), (int)x);
        SDL_UpdateTexture(texture, NULL, pixels, sizeof(Uint32[WIDTH]));
        SDL_RenderCopy(renderer, texture, NULL, NULL);
    } else {
        SDL_SetRenderDrawColor(renderer, 0, 0, 0xc0, 0xff);
        SDL_RenderClear(renderer);
        SDL_SetRenderDrawColor(renderer, 0xff, 0x80, 0, 0xff);
        SDL_RenderFillRectF(renderer, &(SDL_FRect){(float)x, 10, 20, 20});
    }
    SDL_RenderPresent(renderer);
}

int main(int argc, char **argv) {
    SDL_SetHint(SDL_HINT_FRAMEBUFFER_ACCELERATION, "0");
    SDL_Init(SDL_INIT_VIDEO);
#ifdef SDL3
    SDL_Window *window = SDL_CreateWindow("test", WIDTH, HEIGHT, 0);
#else
    SDL_Window *window = SDL_CreateWindow("test", 0, 0, WIDTH, HEIGHT, 0);
#endif
    if (window == NULL || argc < 3) {
        SDL_Log("no window: %s", SDL_GetError());
        return 1;
    }
    const char *drawing = argv[1];
    Uint64 last = SDL_GetPerformanceCounter();
    for (;;) {
        SDL_Event event;
        while (SDL_PollEvent(&event)) {
            if (event.type == QUIT) {
                return 0;
            }
        }
        Uint64 now = SDL_GetPerformanceCounter();
        double dt = (double)(now - last) / (double)SDL_GetPerformanceFrequency();
        last = now;
        double x = advance(argv[2], dt, IS_KEY_DOWN(SDL_SCANCODE_UP));
        if (strcmp(drawing, "surface") == 0 || strcmp(drawing, "pixels") == 0) {
            draw_on_surface(window, strcmp(drawing, "pixels") == 0, (int)x);
        } else {
            draw_with_renderer(window, drawing, x);
        }
        if (argc > 3) {
            SDL_Delay((Uint32)atoi(argv[3]));
        }
    }
}
