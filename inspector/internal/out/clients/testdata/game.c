/*
 * This game is both C and C++. It prints what each update was given, and the test steers it
 * through its parameters. godot3/game.gd is the same game.
 */
#define LOOPSCOPE_IMPLEMENTATION
#include "loopscope.h"

#include <locale.h>
#include <math.h>
#include <time.h>

static const double longest_frame = 0.1;

static long updates;

static double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void sleep_for(double seconds) {
    struct timespec length = {0, (long)(seconds * 1e9)};
    nanosleep(&length, NULL);
}

static void update(double dt, double fps) {
    updates++;
    loopscope_begin_zone("physics");
    loopscope_begin_zone("a \"quoted\" \\ name\n\v\xc3\xa9");
    loopscope_end_zone();
    loopscope_end_zone();
    double speed = loopscope_param("Top-Speed <x>", 2.5, 0, 1000);
    loopscope_watch("count", (double)updates);
    loopscope_watch("tiny", -1.25e-20);
    loopscope_watch("health", loopscope_param("poison", 0, 0, 1) > 0 ? NAN : 1);
    printf("update %ld: step %.0f us, speed %.0f%%, fps %.0f, time %.0f%%\n", updates, dt * 1e6, speed * 100, fps,
           loopscope_scaled(100));
    fflush(stdout);
}

/* The zones have long names, and are more and deeper than a frame keeps. */
static void flood(void) {
    const int depth = 100;
    for (int i = 0; i < 70 * depth; i++) {
        loopscope_begin_zone("a name that is too long to keep, with a character cut in two: \xc3\xa9 and more");
        for (int j = 0; i % depth == depth - 1 && j <= depth; j++) {
            loopscope_end_zone();
        }
    }
}

int main(void) {
    if (setlocale(LC_NUMERIC, "comma") == NULL || strcmp(localeconv()->decimal_point, ",") != 0) {
        fprintf(stderr, "The locale with a decimal comma is missing.\n");
        return 1;
    }
    loopscope_open("test game");
    double accumulator = 0;
    double last = seconds_now();
    bool quits = false;
    while (!quits) {
        loopscope_begin_frame();
        double now = seconds_now();
        double frame_time = now - last;
        last = now;
        if (frame_time > longest_frame) {
            loopscope_dropped(frame_time - longest_frame);
            frame_time = longest_frame;
        }
        double step = loopscope_step(1.0f / 100);
        double fps = loopscope_fps(60);
        for (accumulator += loopscope_scaled(frame_time); accumulator >= step; accumulator -= step) {
            if (loopscope_begin_update(step)) {
                update(step, fps);
                loopscope_end_update();
            }
        }
        if (loopscope_param("blend", 0, 0, 1) > 0) {
            loopscope_interpolated(accumulator / step);
        }
        if (loopscope_param("flood", 0, 0, 1) > 0) {
            flood();
            puts("flooded");
        }
        sleep_for(loopscope_param("stall", 0, 0, 0.9));
        quits = loopscope_param("quit", 0, 0, 1) > 0;
        loopscope_end_frame();
        sleep_for(1 / fps);
    }
    loopscope_close();
    return 0;
}
