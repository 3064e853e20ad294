// A healthy game, whose frames are mostly work, some calls deep. It writes to a file the median
// ns of that work, and the number of its stalls.

#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "empty_gl.h"

#define FRAMES 400
#define STEPS 3000000
#define DEPTH 30

static volatile double sink;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

// Its locals make the stack as large as a sample can hold.
__attribute__((noinline)) static void work(int depth) {
    volatile char locals[2048] = {0};
    if (depth > 0) {
        work(depth - 1);
    }
    for (int step = 0; depth == 0 && step < STEPS; step++) {
        sink = sink * 0.5 + step;
    }
    sink += locals[depth];
}

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(int argc, char **argv) {
    static double works[FRAMES];
    static double frames[FRAMES];
    for (int frame = 0; frame < FRAMES; frame++) {
        double start = now();
        work(DEPTH);
        glXSwapBuffers(NULL, 0);
        works[frame] = now() - start;
        usleep(2000);
        frames[frame] = now() - start;
    }
    qsort(works, FRAMES, sizeof(double), compare);
    qsort(frames, FRAMES, sizeof(double), compare);
    int stalls = 0;
    for (int frame = 0; frame < FRAMES; frame++) {
        stalls += frames[frame] >= 20e6 && frames[frame] >= 1.85 * frames[FRAMES / 2];
    }
    FILE *out = argc > 1 ? fopen(argv[1], "w") : NULL;
    if (out == NULL) {
        return 1;
    }
    fprintf(out, "%f %d\n", works[FRAMES / 2], stalls);
    return fclose(out);
}
