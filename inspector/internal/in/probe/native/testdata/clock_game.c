// Usage: clock_game [FRAMES [FILE]]
// A game with no window. It fails if a clock goes back, on any thread or between
// two, or if a timed wait ends early. Each frame works, and then sleeps for 2 ms.
// If CLOCK_GAME_LOG names a file, that gets its ID, and then a byte for each frame.
// With a FILE, it ends only once that is there.

#include <dlfcn.h>
#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "empty_gl.h"

#define MILLISECOND 1000000LL
#define SECOND 1000000000LL

static void require(int condition, const char *complaint) {
    if (!condition) {
        fprintf(stderr, "%s\n", complaint);
        _exit(3);
    }
}

static int64_t read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

// The probe does not see this clock being read.
static int64_t real_time(void) {
    struct timespec now;
    syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

static void check_clocks(void) {
    static const clockid_t clocks[] = {CLOCK_MONOTONIC, CLOCK_MONOTONIC_RAW, CLOCK_MONOTONIC_COARSE, CLOCK_BOOTTIME};
    static _Atomic int64_t latest[4];
    for (int i = 0; i < 4; i++) {
        int64_t seen = latest[i];
        int64_t now = read_clock(clocks[i]);
        require(now >= seen, "a clock went back");
        atomic_compare_exchange_strong(&latest[i], &seen, now);
    }
}

static struct timespec soon(clockid_t clock) {
    int64_t time = read_clock(clock) + 2 * MILLISECOND;
    return (struct timespec){time / SECOND, time % SECOND};
}

static void check_deadlines(void) {
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
    static int word;
    int64_t start = real_time();
    struct timespec deadline = soon(CLOCK_REALTIME);
    pthread_mutex_lock(&mutex);
    pthread_cond_timedwait(&condition, &mutex, &deadline);
    pthread_mutex_unlock(&mutex);
    deadline = soon(CLOCK_MONOTONIC);
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &deadline, NULL);
    deadline = soon(CLOCK_MONOTONIC);
    syscall(SYS_futex, &word, FUTEX_WAIT_BITSET_PRIVATE, 0, &deadline, NULL, FUTEX_BITSET_MATCH_ANY);
    // A modelled display may move the clock on meanwhile, and so end a wait or two early.
    static int hurried;
    hurried = real_time() - start < 2 * MILLISECOND ? hurried + 1 : 0;
    require(hurried < 20, "timed waits end at once");
}

static void *watch_clocks(void *unused) {
    for (;;) {
        for (int i = 0; i < 2000; i++) {
            check_clocks();
        }
        check_deadlines();
    }
    return unused;
}

static void check_lookups(void) {
    require(!finds_later_swap(), "RTLD_NEXT searches from the probe");
    require(dlsym(RTLD_DEFAULT, "SDL_RenderPresent") == NULL, "the game seems to have SDL");
    dlerror();
    require(dlsym(RTLD_DEFAULT, "glXSwapBuffers") != NULL && dlerror() == NULL, "a lookup fails, or leaves an error");
}

static void check_child(void) {
    pid_t child = fork();
    if (child == 0) {
        int64_t start = read_clock(CLOCK_MONOTONIC);
        usleep(1000);
        _exit(read_clock(CLOCK_MONOTONIC) - start >= MILLISECOND ? 0 : 1);
    }
    int status;
    require(waitpid(child, &status, 0) == child && status == 0, "a child's clock stands still");
}

int main(int argc, char **argv) {
    long frames = argc > 1 ? atol(argv[1]) : 1000000;
    FILE *log = fopen(getenv("CLOCK_GAME_LOG") != NULL ? getenv("CLOCK_GAME_LOG") : "/dev/null", "w");
    fprintf(log, "%d\n", getpid());
    pthread_t thread;
    check_lookups();
    pthread_create(&thread, NULL, watch_clocks, NULL);
    for (long frame = 0; frame < frames; frame++) {
        int64_t start = read_clock(CLOCK_MONOTONIC);
        while (read_clock(CLOCK_MONOTONIC) - start < MILLISECOND / 4) {
            check_clocks();
        }
        usleep(2000);
        if (frame % 100 == 50) {
            check_child();
        }
        errno = EDOM;
        glXSwapBuffers(NULL, 0);
        require(errno == EDOM, "errno has changed");
        fputc('.', log);
        fflush(log);
    }
    while (argc > 2 && access(argv[2], F_OK) != 0) {
        usleep(2000);
    }
    return 0;
}
