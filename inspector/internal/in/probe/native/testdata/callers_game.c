// Usage: callers_game SCENE
// It draws through the helpers of helpers.c. Each thing moves to the right from its own
// thousand, so a test can tell from a number which thing it belongs to.

#include <stdint.h>
#include <string.h>
#include <ucontext.h>

#ifdef HELPER
#include "helpers.c"
#else
#include "helpers.h"
#endif

#define NOT_INLINED __attribute__((noinline))

enum { PLAYER = 1000, ENEMY = 2000, COIN = 3000, BULLET = 4000, LEAF = 5000, GHOST = 6000 };

static int frame;
// Counting after a call keeps the compiler from turning that call into a jump.
static volatile int calls;

static void draw_things(void) {
    draw_sprite(PLAYER + frame, 10); // This is the player.
    draw_sprite(ENEMY + frame, 20);  // This is the enemy.
    draw_box(COIN + frame, 30);      // This is the coin.
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        draw_sprite(BULLET + 10 * i + frame, 40); // This is the bullet.
    }
    calls++;
}

NOT_INLINED static void draw_tree(int levels, int x) {
    draw_box(LEAF + x + frame, 50); // This is the leaf.
    if (levels > 1) {
        draw_tree(levels - 1, 2 * x);
        draw_tree(levels - 1, 2 * x + 1);
    }
    calls++;
}

// Its caller's return address is at another distance in each frame.
NOT_INLINED static void draw_with_scratch(float x) {
    volatile char scratch[16 + 16 * (frame % 7)];
    scratch[0] = 0;
    draw_box(x, 60 + scratch[0]);
    calls++;
}

static void draw_everything(void) {
    draw_things();
    draw_tree(2, 1);
    draw_with_scratch(GHOST + frame); // This is the ghost.
    draw_with_scratch(0);
    calls++;
}

// With a whole stack for each call, these would not fit in a frame.
static void draw_crowd(void) {
    for (int i = 0; i < 30000; i++) {
        draw_sprite(BULLET + frame, 70);
    }
}

static void play_in_coroutine(void) {
    // Some coroutine libraries end their stacks in an address that cannot be read.
    ((volatile uintptr_t *)__builtin_frame_address(0))[1] = 0xdeaddeaddeaddead;
    for (;; frame++) {
        draw_things();
        show_frame();
    }
}

static void start_coroutine(void) {
    static char stack[1 << 18];
    static ucontext_t context;
    getcontext(&context);
    context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof(stack)};
    makecontext(&context, play_in_coroutine, 0);
    setcontext(&context);
}

int main(int argc, char **argv) {
    const char *scene = argc > 1 ? argv[1] : "";
    open_screen();
    if (strcmp(scene, "coroutine") == 0) {
        start_coroutine();
    }
    for (;; frame++) {
        if (strcmp(scene, "two-passes") == 0) {
            draw_everything();
            draw_everything();
        } else if (strcmp(scene, "two-loops") == 0 && frame > 90) {
            draw_everything();
        } else if (strcmp(scene, "crowd") == 0) {
            draw_crowd();
        } else {
            draw_everything();
        }
        show_frame();
    }
}
