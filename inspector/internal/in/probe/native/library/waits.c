// Sleeps and waits. On the drawing thread they are timed, and in a modelled run
// they move the clock. On every thread, a deadline on the game's clock is turned
// into one on the system's.

#include <errno.h>
#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "probe.h"

// A deadline past this is a date, as no machine has been running for ten years.
#define LONGEST_UPTIME (10 * 365 * 86400 * SECOND)
#define FOR_EVER (-1)

struct wait {
    bool is_timed;
    int64_t start;
    int64_t timeout;
};

static struct wait begin_wait(int64_t timeout) {
    struct wait wait = {.is_timed = is_in_frame() && timeout != 0, .timeout = timeout};
    if (wait.is_timed) {
        wait.start = game_now();
    }
    return wait;
}

// A wait that has run its full time is a sleep. One that ends sooner was a wait for something else.
static void end_wait(struct wait wait, bool has_timed_out) {
    if (!wait.is_timed) {
        return;
    }
    if (is_modelled && has_timed_out) {
        clock_advance_to(wait.start + wait.timeout);
    }
    note_pause(has_timed_out ? PAUSE_SLEEP : PAUSE_WAIT, wait.start, game_now());
}

// A modelled game plays as fast as it can. Until it draws, it may be a launcher that needs its sleep.
static bool skips_sleep(int64_t length) {
    if (!is_modelled || !is_leading() || frame.index == 0) {
        return false;
    }
    end_wait(begin_wait(length), true);
    return true;
}

static int64_t time_until(clockid_t clock, const struct timespec *deadline) {
    struct timespec now;
    if (deadline == NULL || clock_gettime(clock, &now) != 0) {
        return FOR_EVER;
    }
    int64_t left = nanoseconds_of(deadline) - nanoseconds_of(&now);
    return left > 0 ? left : 0;
}

static const struct timespec *real_deadline(clockid_t clock, const struct timespec *deadline, struct timespec *moved) {
    int64_t lag = clock_lag(clock);
    if (lag == 0 || deadline == NULL || deadline->tv_nsec < 0 || deadline->tv_nsec >= SECOND) {
        return deadline;
    }
    int64_t time = nanoseconds_of(deadline) + lag;
    *moved = timespec_of(time > 0 ? time : 1);
    return moved;
}

static clockid_t clock_of(const struct timespec *deadline) {
    return nanoseconds_of(deadline) > LONGEST_UPTIME ? CLOCK_REALTIME : CLOCK_MONOTONIC;
}

HOOK(int, nanosleep, (const struct timespec *length, struct timespec *left)) {
    int64_t timeout = length == NULL ? 0 : nanoseconds_of(length);
    if (skips_sleep(timeout)) {
        return 0;
    }
    struct wait wait = begin_wait(timeout);
    int result = REAL(nanosleep)(length, left);
    end_wait(wait, result == 0);
    return result;
}

void really_sleep(int64_t length) {
    struct timespec time = timespec_of(length);
    REAL(nanosleep)(&time, NULL);
}

HOOK(int, clock_nanosleep, (clockid_t clock, int flags, const struct timespec *time, struct timespec *left)) {
    struct timespec moved;
    int64_t timeout = time == NULL ? 0 : nanoseconds_of(time);
    if ((flags & TIMER_ABSTIME) != 0) {
        timeout = time_until(clock, time);
        time = real_deadline(clock, time, &moved);
    }
    if (skips_sleep(timeout)) {
        return 0;
    }
    struct wait wait = begin_wait(timeout);
    int result = REAL(clock_nanosleep)(clock, flags, time, left);
    end_wait(wait, result == 0);
    return result;
}

HOOK(int, usleep, (useconds_t length)) {
    struct timespec time = timespec_of(length * MICROSECOND);
    return wrap_nanosleep(&time, NULL);
}

HOOK(unsigned, sleep, (unsigned seconds)) {
    struct timespec time = {.tv_sec = seconds};
    return wrap_nanosleep(&time, &time) == 0 ? 0 : (unsigned)time.tv_sec;
}

// WAIT_HOOK is for a call that returns 0 when its time is up.
#define WAIT_HOOK(name, parameters, arguments, length)                                                                 \
    HOOK(int, name, parameters) {                                                                                      \
        struct wait wait = begin_wait(length);                                                                         \
        int result = REAL(name) arguments;                                                                             \
        end_wait(wait, result == 0);                                                                                   \
        return result;                                                                                                 \
    }

static int64_t length_of(const struct timespec *timeout) {
    return timeout == NULL ? FOR_EVER : nanoseconds_of(timeout);
}

static int64_t length_of_timeval(const struct timeval *timeout) {
    if (timeout == NULL) {
        return FOR_EVER;
    }
    struct timespec time = {.tv_sec = timeout->tv_sec, .tv_nsec = timeout->tv_usec * MICROSECOND};
    return nanoseconds_of(&time);
}

WAIT_HOOK(poll, (struct pollfd * files, nfds_t count, int timeout), (files, count, timeout), (MILLISECOND * timeout))
WAIT_HOOK(ppoll, (struct pollfd * files, nfds_t count, const struct timespec *timeout, const sigset_t *mask),
          (files, count, timeout, mask), length_of(timeout))
WAIT_HOOK(select, (int count, fd_set *reads, fd_set *writes, fd_set *errors, struct timeval *timeout),
          (count, reads, writes, errors, timeout), length_of_timeval(timeout))
WAIT_HOOK(epoll_wait, (int file, struct epoll_event *events, int count, int timeout), (file, events, count, timeout),
          (MILLISECOND * timeout))

// DEADLINE_HOOK is for a call that has a parameter named deadline.
#define DEADLINE_HOOK(name, parameters, arguments, which_clock)                                                        \
    HOOK(int, name, parameters) {                                                                                      \
        struct timespec moved;                                                                                         \
        clockid_t its_clock = which_clock;                                                                             \
        struct wait wait = begin_wait(is_leading() ? time_until(its_clock, deadline) : 0);                             \
        deadline = real_deadline(its_clock, deadline, &moved);                                                         \
        int result = REAL(name) arguments;                                                                             \
        end_wait(wait, result == ETIMEDOUT || (result == -1 && errno == ETIMEDOUT));                                   \
        return result;                                                                                                 \
    }

DEADLINE_HOOK(pthread_cond_timedwait,
              (pthread_cond_t * condition, pthread_mutex_t *mutex, const struct timespec *deadline),
              (condition, mutex, deadline), clock_of(deadline))
DEADLINE_HOOK(pthread_cond_clockwait,
              (pthread_cond_t * condition, pthread_mutex_t *mutex, clockid_t clock, const struct timespec *deadline),
              (condition, mutex, clock, deadline), clock)
DEADLINE_HOOK(pthread_mutex_timedlock, (pthread_mutex_t * mutex, const struct timespec *deadline), (mutex, deadline),
              CLOCK_REALTIME)
DEADLINE_HOOK(sem_timedwait, (sem_t * semaphore, const struct timespec *deadline), (semaphore, deadline),
              CLOCK_REALTIME)
DEADLINE_HOOK(sem_clockwait, (sem_t * semaphore, clockid_t clock, const struct timespec *deadline),
              (semaphore, clock, deadline), clock)

HOOK(int, timerfd_settime, (int file, int flags, const struct itimerspec *setting, struct itimerspec *old)) {
    // A deadline of 0 turns the timer off.
    if ((flags & TFD_TIMER_ABSTIME) == 0 || setting == NULL || nanoseconds_of(&setting->it_value) == 0) {
        return REAL(timerfd_settime)(file, flags, setting, old);
    }
    struct itimerspec real = *setting;
    real_deadline(clock_of(&setting->it_value), &setting->it_value, &real.it_value);
    return REAL(timerfd_settime)(file, flags, &real, old);
}

// Rust and C++ wait for a deadline by this call. It takes six words, whichever it is asked to do.
HOOK(long, syscall, (long number, long first, long operation, long third, long fourth, long fifth, long sixth)) {
    if (number != SYS_futex || (operation & FUTEX_CMD_MASK) != FUTEX_WAIT_BITSET || fourth == 0) {
        return REAL(syscall)(number, first, operation, third, fourth, fifth, sixth);
    }
    struct timespec moved;
    const struct timespec *deadline = (const struct timespec *)fourth;
    clockid_t clock = (operation & FUTEX_CLOCK_REALTIME) != 0 ? CLOCK_REALTIME : CLOCK_MONOTONIC;
    struct wait wait = begin_wait(is_leading() ? time_until(clock, deadline) : 0);
    deadline = real_deadline(clock, deadline, &moved);
    long result = REAL(syscall)(number, first, operation, third, (long)deadline, fifth, sixth);
    end_wait(wait, result == -1 && errno == ETIMEDOUT);
    return result;
}
