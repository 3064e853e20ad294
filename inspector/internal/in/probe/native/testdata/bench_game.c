// Writes to a file the median ns of a frame of 100 draws, and of one reading of the clock.
// It sleeps between frames, as a game does, so the caches are not kept warm for it.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "empty_gl.h"

#define FRAMES 600
#define DRAWS 100
#define READS 1000

static double real_time(void) {
    struct timespec now;
    syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *values) {
    qsort(values, FRAMES, sizeof(double), compare);
    return values[FRAMES / 2];
}

int main(int argc, char **argv) {
    static double frames[FRAMES];
    static double reads[FRAMES];
    for (int frame = 0; frame < FRAMES; frame++) {
        usleep(4000);
        double start = real_time();
        for (int draw = 0; draw < DRAWS; draw++) {
            glUniform4f(0, (float)(frame + draw), 0, 0, 0);
        }
        glXSwapBuffers(NULL, 0);
        double swapped = real_time();
        for (int read = 0; read < READS; read++) {
            struct timespec now;
            clock_gettime(CLOCK_MONOTONIC, &now);
        }
        frames[frame] = swapped - start;
        reads[frame] = (real_time() - swapped) / READS;
    }
    FILE *out = argc > 1 ? fopen(argv[1], "w") : NULL;
    if (out == NULL) {
        return 1;
    }
    fprintf(out, "%f %f\n", median(frames), median(reads));
    return fclose(out);
}
