// A game that stalls in turn for each cause that its arguments name. It is built with -O2.

#include <errno.h>
#include <fcntl.h>
#include <gc.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/random.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "empty_gl.h"

#define STALL_MS 60
#define FRAMES_BETWEEN_STALLS 12
// No finding counts a stall in the first half second.
#define START_UP_FRAMES 125

static volatile double sink;

static double cpu_ms(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

static void require(int condition, const char *what) {
    if (!condition) {
        fprintf(stderr, "%s: %s\n", what, strerror(errno));
        exit(1);
    }
}

__attribute__((noinline)) static void crunch(double ms) {
    for (double end = cpu_ms() + ms; cpu_ms() < end;) {
        for (int i = 0; i < 2000; i++) {
            sink += i;
        }
    }
}

// These two share a helper. The additions keep their calls from becoming jumps.
__attribute__((noinline)) static void rebuild_navmesh(void) {
    crunch(STALL_MS);
    sink++;
}

__attribute__((noinline)) static void sort_sprites(void) {
    crunch(STALL_MS);
    sink--;
}

__attribute__((always_inline)) static inline void plan_paths(void) {
    for (double end = cpu_ms() + STALL_MS; cpu_ms() < end;) {
        for (int i = 0; i < 20000; i++) {
            sink *= 0.5;
        }
    }
}

__attribute__((noinline)) static void autosave(void) {
    static char state[1 << 20];
    FILE *file = tmpfile();
    require(file != NULL, "tmpfile");
    for (double end = cpu_ms() + STALL_MS; cpu_ms() < end;) {
        require(pwrite(fileno(file), state, sizeof(state), 0) == sizeof(state), "pwrite");
    }
    fclose(file);
}

__attribute__((noinline)) static void ask_server(void) {
    int ends[2];
    require(pipe(ends) == 0, "pipe");
    require(poll(&(struct pollfd){.fd = ends[0], .events = POLLIN}, 1, 2 * STALL_MS) == 0, "poll");
    close(ends[0]);
    close(ends[1]);
}

__attribute__((noinline)) static void tidy_heap(void) {
    for (double end = cpu_ms() + STALL_MS; cpu_ms() < end;) {
        GC_gcollect();
    }
}

__attribute__((noinline)) static void new_material(void) {
    glLinkProgram(STALL_MS);
    sink++;
}

__attribute__((noinline)) static void new_texture(void) {
    glGenerateMipmap(STALL_MS);
    sink++;
}

static void be_stopped(void) {
    pid_t game = getpid();
    pid_t child = fork();
    if (child == 0) {
        kill(game, SIGSTOP);
        usleep(2000 * STALL_MS);
        kill(game, SIGCONT);
        _exit(0);
    }
    waitpid(child, NULL, 0);
}

// Each of these calls returns early, or with only a part of its bytes, if a signal comes during it.
__attribute__((noinline)) static void make_long_calls(void) {
    static char bytes[1 << 20];
    int zeros = open("/dev/zero", O_RDONLY);
    int events = epoll_create1(0);
    for (double end = cpu_ms() + STALL_MS; cpu_ms() < end;) {
        require(getrandom(bytes, sizeof(bytes), 0) == sizeof(bytes), "getrandom");
        require(read(zeros, bytes, sizeof(bytes)) == sizeof(bytes), "read");
        require(epoll_wait(events, &(struct epoll_event){0}, 1, 1) == 0, "epoll_wait");
        require(usleep(1) == 0, "usleep");
    }
    close(zeros);
    close(events);
}

static void refuse_signal(int number) {
    _exit(number);
}

__attribute__((noinline)) static void stall(const char *cause) {
    static const struct {
        const char *name;
        void (*run)(void);
    } causes[] = {
        {"navmesh", rebuild_navmesh}, {"sprites", sort_sprites}, {"file", autosave},
        {"wait", ask_server},         {"garbage", tidy_heap},    {"shader", new_material},
        {"texture", new_texture},     {"stopped", be_stopped},   {"calls", make_long_calls},
    };
    for (size_t i = 0; i < sizeof(causes) / sizeof(causes[0]); i++) {
        if (strcmp(cause, causes[i].name) == 0) {
            causes[i].run();
        }
    }
    // A sample would overflow this stack.
    if (strcmp(cause, "small-stack") == 0) {
        static char small[2048];
        require(sigaltstack(&(stack_t){.ss_sp = small, .ss_size = sizeof(small)}, NULL) == 0, "sigaltstack");
        crunch(STALL_MS);
    }
    if (strcmp(cause, "inlined") == 0) {
        plan_paths();
    }
}

int main(int argc, char **argv) {
    if (argc < 2) {
        return 2;
    }
    if (strcmp(argv[1], "own-signal") == 0) {
        signal(SIGURG, refuse_signal);
    }
    for (int frame = 1;; frame++) {
        if (frame > START_UP_FRAMES && frame % FRAMES_BETWEEN_STALLS == 0) {
            stall(argv[1 + frame / FRAMES_BETWEEN_STALLS % (argc - 1)]);
        }
        usleep(4000);
        glXSwapBuffers(NULL, 0);
    }
}
