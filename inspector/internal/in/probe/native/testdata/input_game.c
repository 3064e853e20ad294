// Usage: input_game FILE [look]
// It writes its display and the input that it gets to the file. With "look", it has the mouse as a first-person game
// does.

#include <SDL2/SDL.h>
#include <stdio.h>

int main(int argc, char **argv) {
    SDL_SetHint(SDL_HINT_FRAMEBUFFER_ACCELERATION, "0");
    SDL_Init(SDL_INIT_VIDEO);
    SDL_Window *window = SDL_CreateWindow("test", 0, 0, 200, 100, 0);
    FILE *log = fopen(argv[1], "w");
    if (window == NULL || log == NULL) {
        return 1;
    }
    SDL_bool looks = argc > 2;
    SDL_SetRelativeMouseMode(looks);
    setvbuf(log, NULL, _IONBF, 0);
    fprintf(log, "%s\n", getenv("DISPLAY"));
    for (int x = 0;; x = (x + 1) % 200) {
        SDL_Event event;
        while (SDL_PollEvent(&event)) {
            if (event.type == SDL_QUIT) {
                return 0;
            } else if (event.type == SDL_TEXTINPUT) {
                fputs(event.text.text, log);
            } else if (event.type == SDL_MOUSEBUTTONDOWN && !looks) {
                fprintf(log, " click %d,%d", event.button.x, event.button.y);
            } else if (event.type == SDL_MOUSEMOTION && (event.motion.xrel != 0 || event.motion.yrel != 0)) {
                fprintf(log, " move %d,%d", event.motion.xrel, event.motion.yrel);
            }
        }
        SDL_FillRect(SDL_GetWindowSurface(window), &(SDL_Rect){x, 10, 20, 20}, (Uint32)x);
        SDL_UpdateWindowSurface(window);
        SDL_Delay(10);
    }
}
