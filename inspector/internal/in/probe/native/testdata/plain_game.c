// Usage: plain_game dt|frame [HABIT [ACT FRAME]]
// A game with no window, which moves one thing. It has its habit in every frame, and does its act in one.
// If GAME_LOG names a file, that gets its ID as it does its act.

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/timerfd.h>
#include <time.h>
#include <unistd.h>

#include "empty_gl.h"
#include "loops.h"

#define GL_ARRAY_BUFFER 0x8892
#define GL_SHORT 0x1402
#define GL_FLOAT 0x1406
#define GL_TRIANGLES 4

static float zeros[300000];

static bool is(const char *word, const char *other) {
    return strcmp(word, other) == 0;
}

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void *present(void *unused) {
    glXSwapBuffers(NULL, 0);
    return unused;
}

// Only the drawing thread's sleeps are modelled, so this takes real time.
static void *load(void *unused) {
    usleep(10000);
    return unused;
}

static void on_another_thread(void *(*work)(void *)) {
    pthread_t thread;
    pthread_create(&thread, NULL, work, NULL);
    pthread_join(thread, NULL);
}

static void start_habit(const char *habit) {
    if (is(habit, "setsid")) {
        if (fork() != 0) {
            exit(0);
        }
        setsid();
    } else if (is(habit, "fake-vsync")) {
        fake_vsync();
    } else if (is(habit, "timer")) {
        struct timespec period = {.tv_nsec = 16000000};
        timerfd_settime(timerfd_create(CLOCK_MONOTONIC, 0), 0, &(struct itimerspec){period, period}, NULL);
    }
}

static void keep_habit(const char *habit) {
    if (is(habit, "long-array")) {
        glUniform4fv(1, 17, zeros);
    } else if (is(habit, "short-vertices")) {
        glVertexPointer(2, GL_SHORT, 0, zeros);
        glDrawArrays(GL_TRIANGLES, 0, 3);
    } else if (is(habit, "wide-vertices")) {
        glVertexPointer(2, GL_FLOAT, 128, zeros);
        glDrawArrays(GL_TRIANGLES, 0, 6000);
    } else if (is(habit, "slow")) {
        on_another_thread(load);
    }
}

static void log_id(void) {
    const char *path = getenv("GAME_LOG");
    FILE *log = path == NULL ? NULL : fopen(path, "w");
    if (log != NULL) {
        fprintf(log, "%d\n", getpid());
        fclose(log);
    }
}

static void do_act(const char *act, char *program) {
    log_id();
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    if (is(act, "segfault")) {
        raise(SIGSEGV);
    } else if (is(act, "abort")) {
        fputs("out of lives\n", stderr);
        abort();
    } else if (is(act, "kill")) {
        raise(SIGKILL);
    } else if (is(act, "fail")) {
        exit(3);
    } else if (is(act, "quit")) {
        exit(0);
    } else if (is(act, "exec")) {
        execl(program, program, "dt", NULL);
    } else if (is(act, "exec-true")) {
        execlp("true", "true", NULL);
    } else if (is(act, "second-thread")) {
        on_another_thread(present);
    } else if (is(act, "large-upload")) {
        glBufferData(GL_ARRAY_BUFFER, sizeof(zeros), zeros, 0);
    } else if (is(act, "sleep")) {
        sleep(100);
    } else if (is(act, "hang")) {
        // No test takes this long, and a game that outlives a failed one must still end.
        alarm(120);
        pause();
    }
}

int main(int argc, char **argv) {
    const char *habit = argc > 2 ? argv[2] : "";
    start_habit(habit);
    double last = seconds();
    for (long frame = 0;; frame++) {
        double now = seconds();
        glUniform4f(0, (float)advance(argv[1], now - last, false), 0, 0, 0);
        last = now;
        keep_habit(habit);
        glXSwapBuffers(NULL, 0);
        if (argc > 4 && frame == atol(argv[4])) {
            do_act(argv[3], argv[0]);
        }
    }
}
