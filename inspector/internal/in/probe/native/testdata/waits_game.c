// A game with no window, for a modelled run. After its first frame it waits in every way that
// the C library has. It names each wait that does not move its clock by that much, and then fails.

#include <fcntl.h>
#include <linux/futex.h>
#include <mqueue.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/sem.h>
#include <sys/syscall.h>
#include <sys/timeb.h>
#include <sys/times.h>
#include <threads.h>
#include <time.h>
#include <unistd.h>

#include "empty_gl.h"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

#define MILLISECOND 1000000LL
#define SECOND 1000000000LL
#define LENGTH_MS 2

int __poll_chk(struct pollfd *files, nfds_t count, int timeout, size_t size);
int __ppoll_chk(struct pollfd *files, nfds_t count, const struct timespec *timeout, const sigset_t *mask, size_t size);

static const struct timespec length = {.tv_nsec = LENGTH_MS * MILLISECOND};
static int failures;

static int64_t read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

static const struct timespec *soon(clockid_t clock) {
    static struct timespec deadline;
    int64_t time = read_clock(clock) + length.tv_nsec;
    deadline = (struct timespec){time / SECOND, time % SECOND};
    return &deadline;
}

static void require(int condition, const char *name) {
    if (!condition) {
        fprintf(stderr, "%s\n", name);
        failures++;
    }
}

#define WAIT(name, ...)                                                                                                \
    do {                                                                                                               \
        int64_t start = read_clock(CLOCK_MONOTONIC);                                                                   \
        (void)name(__VA_ARGS__);                                                                                       \
        require(read_clock(CLOCK_MONOTONIC) - start == length.tv_nsec, #name);                                         \
    } while (0)

static void sleep_in_every_way(void) {
    int word = 0;
    sigset_t none;
    sigemptyset(&none);
    WAIT(usleep, 1000 * LENGTH_MS);
    WAIT(nanosleep, &length, NULL);
    WAIT(clock_nanosleep, CLOCK_MONOTONIC, TIMER_ABSTIME, soon(CLOCK_MONOTONIC), NULL);
    WAIT(thrd_sleep, &length, NULL);
    WAIT(sigtimedwait, &none, NULL, &length);
    WAIT(syscall, SYS_nanosleep, &length, NULL);
    WAIT(syscall, SYS_clock_nanosleep, CLOCK_MONOTONIC, 0, &length, NULL);
    WAIT(syscall, SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, &length);
    WAIT(syscall, SYS_futex, &word, FUTEX_WAIT_BITSET_PRIVATE, 0, soon(CLOCK_MONOTONIC), NULL, FUTEX_BITSET_MATCH_ANY);
}

static void wait_for_files(void) {
    struct pollfd file = {.fd = -1};
    struct epoll_event event;
    int files = epoll_create1(0);
    WAIT(poll, &file, 1, LENGTH_MS);
    WAIT(ppoll, &file, 1, &length, NULL);
    WAIT(__poll_chk, &file, 1, LENGTH_MS, sizeof(file));
    WAIT(__ppoll_chk, &file, 1, &length, NULL, sizeof(file));
    WAIT(select, 0, NULL, NULL, NULL, &(struct timeval){.tv_usec = 1000 * LENGTH_MS});
    WAIT(pselect, 0, NULL, NULL, NULL, &length, NULL);
    WAIT(epoll_wait, files, &event, 1, LENGTH_MS);
    WAIT(epoll_pwait, files, &event, 1, LENGTH_MS, NULL);
#if __GLIBC_PREREQ(2, 35)
    // An older kernel lacks it.
    if (epoll_pwait2(files, &event, 1, &(struct timespec){0}, NULL) == 0) {
        WAIT(epoll_pwait2, files, &event, 1, &length, NULL);
    }
#endif
}

static pthread_mutex_t taken = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t taken_to_write = PTHREAD_RWLOCK_INITIALIZER;
static mtx_t taken_in_c11;
static sem_t all_taken;

static void *hold_locks(void *unused) {
    pthread_mutex_lock(&taken);
    pthread_rwlock_wrlock(&taken_to_write);
    mtx_lock(&taken_in_c11);
    sem_post(&all_taken);
    pause();
    return unused;
}

static void wait_for_another_thread(void) {
    pthread_t holder;
    mtx_init(&taken_in_c11, mtx_timed);
    sem_init(&all_taken, 0, 0);
    pthread_create(&holder, NULL, hold_locks, NULL);
    sem_wait(&all_taken);
    WAIT(sem_timedwait, &all_taken, soon(CLOCK_REALTIME));
    WAIT(sem_clockwait, &all_taken, CLOCK_MONOTONIC, soon(CLOCK_MONOTONIC));
    WAIT(mtx_timedlock, &taken_in_c11, soon(CLOCK_REALTIME));
    WAIT(pthread_mutex_timedlock, &taken, soon(CLOCK_REALTIME));
    WAIT(pthread_mutex_clocklock, &taken, CLOCK_MONOTONIC, soon(CLOCK_MONOTONIC));
    WAIT(pthread_rwlock_timedrdlock, &taken_to_write, soon(CLOCK_REALTIME));
    WAIT(pthread_rwlock_timedwrlock, &taken_to_write, soon(CLOCK_REALTIME));
    WAIT(pthread_rwlock_clockrdlock, &taken_to_write, CLOCK_MONOTONIC, soon(CLOCK_MONOTONIC));
    WAIT(pthread_rwlock_clockwrlock, &taken_to_write, CLOCK_MONOTONIC, soon(CLOCK_MONOTONIC));
    WAIT(pthread_timedjoin_np, holder, NULL, soon(CLOCK_REALTIME));
    WAIT(pthread_clockjoin_np, holder, NULL, CLOCK_MONOTONIC, soon(CLOCK_MONOTONIC));
}

static void wait_for_conditions(void) {
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
    pthread_mutex_lock(&mutex);
    WAIT(pthread_cond_timedwait, &condition, &mutex, soon(CLOCK_REALTIME));
    WAIT(pthread_cond_clockwait, &condition, &mutex, CLOCK_MONOTONIC, soon(CLOCK_MONOTONIC));

    static mtx_t c11_mutex;
    static cnd_t c11_condition;
    mtx_init(&c11_mutex, mtx_plain);
    cnd_init(&c11_condition);
    mtx_lock(&c11_mutex);
    WAIT(cnd_timedwait, &c11_condition, &c11_mutex, soon(CLOCK_REALTIME));
}

// A sandbox may have neither of these.
static void wait_for_another_process(void) {
    int set = semget(IPC_PRIVATE, 1, 0600);
    if (set >= 0) {
        WAIT(semtimedop, set, &(struct sembuf){.sem_op = -1}, 1, &length);
        semctl(set, 0, IPC_RMID);
    }
    char name[64];
    snprintf(name, sizeof(name), "/waits-game-%d", getpid());
    mqd_t queue = mq_open(name, O_RDWR | O_CREAT | O_EXCL, 0600, &(struct mq_attr){.mq_maxmsg = 1, .mq_msgsize = 1});
    if (queue != (mqd_t)-1) {
        char message = 0;
        mq_unlink(name);
        WAIT(mq_timedreceive, queue, &message, 1, NULL, soon(CLOCK_REALTIME));
        mq_send(queue, &message, 1, 0);
        WAIT(mq_timedsend, queue, &message, 1, 0, soon(CLOCK_REALTIME));
    }
}

static void read_other_clocks(void) {
    struct tms used;
    clock_t ticks = times(&used);
    sleep(1);
    require(times(&used) - ticks == sysconf(_SC_CLK_TCK), "times");

    time_t date = read_clock(CLOCK_REALTIME) / SECOND;
    struct timeb old;
    struct timespec c11;
    ftime(&old);
    timespec_get(&c11, TIME_UTC);
    require(old.time == date, "ftime");
    require(c11.tv_sec == date, "timespec_get");
}

int main(void) {
    glXSwapBuffers(NULL, 0);
    sleep_in_every_way();
    wait_for_files();
    wait_for_another_thread();
    wait_for_conditions();
    wait_for_another_process();
    read_other_clocks();
    if (failures > 0) {
        return 1;
    }
    for (float x = 0;; x++) {
        glUniform4f(0, x, 0, 0, 0);
        glXSwapBuffers(NULL, 0);
    }
}
