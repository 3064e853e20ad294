// A GL that draws nothing, for games that need no display.

#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>
#include <unistd.h>

#include "empty_gl.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

#define MILLISECOND 1000000LL
#define SECOND 1000000000LL

static bool fakes_vsync;

void fake_vsync(void) {
    fakes_vsync = true;
}

static int64_t now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * SECOND + time.tv_nsec;
}

// It sleeps for most of the time, and spins for the rest.
static void wait_for_refresh(void) {
    const int64_t period = SECOND / 60;
    int64_t refresh = (now() / period + 1) * period;
    while (refresh - now() > 2 * MILLISECOND) {
        usleep(1000);
    }
    while (now() < refresh) {
    }
}

void glXSwapBuffers(void *display, unsigned long drawable) {
    if (fakes_vsync) {
        wait_for_refresh();
    }
}

void glUniform4f(int location, float x, float y, float z, float w) {
}

void glUniform4fv(int location, int count, const float *values) {
}

void glBufferData(unsigned target, ptrdiff_t size, const void *data, unsigned usage) {
}

void glVertexPointer(int size, unsigned type, int stride, const void *start) {
}

void glDrawArrays(unsigned mode, int first, int count) {
}

// A driver compiles and copies on the CPU, for so many ms.
static void work_in_driver(int length) {
    struct timespec start;
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    do {
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    } while ((time.tv_sec - start.tv_sec) * SECOND + time.tv_nsec - start.tv_nsec < length * MILLISECOND);
}

void glLinkProgram(unsigned program) {
    work_in_driver((int)program);
}

void glGenerateMipmap(unsigned target) {
    work_in_driver((int)target);
}

// No library after this one has such a function, but the probe, which comes before it, has.
int finds_later_swap(void) {
    return dlsym(RTLD_NEXT, "glXSwapBuffers") != 0;
}
