// The loops that the test games share. Each moves one thing to the right.

#include <stdbool.h>
#include <string.h>

#define SPEED 150.0
#define STEP 0.02
#define WIDTH 320
#define HEIGHT 120

static double advance(const char *loop, double dt, bool is_key_down) {
    static double x;
    static double accumulator;
    if (strcmp(loop, "dt") == 0 || (strcmp(loop, "key") == 0 && is_key_down)) {
        x += SPEED * dt;
    } else if (strcmp(loop, "frame") == 0) {
        x += 2;
    } else if (strcmp(loop, "fixed") == 0) {
        for (accumulator += dt; accumulator >= STEP; accumulator -= STEP) {
            x += SPEED * STEP;
        }
    }
    return x - (WIDTH - 20) * (int)(x / (WIDTH - 20));
}
