// Hooks the C library's sleeps and timed waits. On the drawing thread they are timed, and in a modelled run they
// advance the game's clock. On every thread, a deadline on the game's clock is converted to the system's clock.

#include <errno.h>
#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "probe.h"

// A deadline later than this must be on the real-time clock, because no machine has an uptime of ten years.
#define LONGEST_UPTIME (10 * 365 * 86400 * SECOND)
#define FOR_EVER (-1)
// A timer with a longer period than this (under 10 Hz) cannot be pacing a game's frames.
#define LONGEST_FRAME_TIMER (100 * MILLISECOND)
// These are from <threads.h>, which an older glibc lacks.
#define C11_INTERRUPTED (-1)
#define C11_FAILED (-2)
#define C11_TIMED_OUT 4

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

// Records a finished wait. A wait that timed out counts as a sleep. A wait that ended early was waiting for something
// else.
static void end_wait(struct wait wait, bool has_timed_out) {
    if (has_timed_out && wait.timeout > 0 && clock_is_held_in_swap()) {
        clock_add_swap_offset(wait.timeout);
    }
    if (!wait.is_timed) {
        return;
    }
    if (is_modelled && has_timed_out) {
        clock_advance_to(wait.start + wait.timeout);
    }
    note_pause(has_timed_out ? PAUSE_SLEEP : PAUSE_WAIT, wait.start, game_now());
}

// In a modelled run, advances the clock instead of sleeping, and returns true. Sleeps before the first frame are real,
// because the process may be a launcher that is waiting for something.
static bool skips_sleep(int64_t length) {
    vulkan_note_sleep(length);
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

HOOK(int, thrd_sleep, (const struct timespec *length, struct timespec *left)) {
    int error = wrap_clock_nanosleep(CLOCK_REALTIME, 0, length, left);
    if (error == 0) {
        return 0;
    }
    return error == EINTR ? C11_INTERRUPTED : C11_FAILED;
}

// TIMEOUT_HOOK hooks a call that takes a relative timeout. The expression has_timed_out may use the variable result.
#define TIMEOUT_HOOK(name, parameters, arguments, length, has_timed_out)                                               \
    HOOK(int, name, parameters) {                                                                                      \
        struct wait wait = begin_wait(length);                                                                         \
        int result = REAL(name) arguments;                                                                             \
        end_wait(wait, has_timed_out);                                                                                 \
        return result;                                                                                                 \
    }

// WAIT_HOOK hooks a call that returns 0 when it times out.
#define WAIT_HOOK(name, parameters, arguments, length) TIMEOUT_HOOK(name, parameters, arguments, length, result == 0)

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

WAIT_HOOK(pselect,
          (int count, fd_set *reads, fd_set *writes, fd_set *errors, const struct timespec *timeout,
           const sigset_t *mask),
          (count, reads, writes, errors, timeout, mask), length_of(timeout))
WAIT_HOOK(epoll_pwait, (int file, struct epoll_event *events, int count, int timeout, const sigset_t *mask),
          (file, events, count, timeout, mask), (MILLISECOND * timeout))
WAIT_HOOK(epoll_pwait2,
          (int file, struct epoll_event *events, int count, const struct timespec *timeout, const sigset_t *mask),
          (file, events, count, timeout, mask), length_of(timeout))

// A game that was built with _FORTIFY_SOURCE calls these in place of poll and ppoll.
WAIT_HOOK(__poll_chk, (struct pollfd * files, nfds_t count, int timeout, size_t size), (files, count, timeout, size),
          (MILLISECOND * timeout))
WAIT_HOOK(__ppoll_chk,
          (struct pollfd * files, nfds_t count, const struct timespec *timeout, const sigset_t *mask, size_t size),
          (files, count, timeout, mask, size), length_of(timeout))

TIMEOUT_HOOK(sigtimedwait, (const sigset_t *signals, siginfo_t *info, const struct timespec *timeout),
             (signals, info, timeout), length_of(timeout), result == -1 && errno == EAGAIN)
TIMEOUT_HOOK(semtimedop, (int set, void *operations, size_t count, const struct timespec *timeout),
             (set, operations, count, timeout), length_of(timeout), result == -1 && errno == EAGAIN)

// UNTIL_HOOK hooks a call that has a parameter named deadline. The expression has_timed_out may use the variable
// result.
#define UNTIL_HOOK(type, name, parameters, arguments, which_clock, has_timed_out)                                      \
    HOOK(type, name, parameters) {                                                                                     \
        struct timespec moved;                                                                                         \
        clockid_t its_clock = which_clock;                                                                             \
        struct wait wait = begin_wait(is_leading() ? time_until(its_clock, deadline) : 0);                             \
        deadline = real_deadline(its_clock, deadline, &moved);                                                         \
        type result = REAL(name) arguments;                                                                            \
        end_wait(wait, has_timed_out);                                                                                 \
        return result;                                                                                                 \
    }

// DEADLINE_HOOK is UNTIL_HOOK for a POSIX call, which reports ETIMEDOUT as its result or in errno.
#define DEADLINE_HOOK(name, parameters, arguments, which_clock)                                                        \
    UNTIL_HOOK(int, name, parameters, arguments, which_clock,                                                          \
               result == ETIMEDOUT || (result == -1 && errno == ETIMEDOUT))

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

DEADLINE_HOOK(pthread_mutex_clocklock, (pthread_mutex_t * mutex, clockid_t clock, const struct timespec *deadline),
              (mutex, clock, deadline), clock)
DEADLINE_HOOK(pthread_rwlock_timedrdlock, (pthread_rwlock_t * lock, const struct timespec *deadline), (lock, deadline),
              CLOCK_REALTIME)
DEADLINE_HOOK(pthread_rwlock_timedwrlock, (pthread_rwlock_t * lock, const struct timespec *deadline), (lock, deadline),
              CLOCK_REALTIME)
DEADLINE_HOOK(pthread_rwlock_clockrdlock, (pthread_rwlock_t * lock, clockid_t clock, const struct timespec *deadline),
              (lock, clock, deadline), clock)
DEADLINE_HOOK(pthread_rwlock_clockwrlock, (pthread_rwlock_t * lock, clockid_t clock, const struct timespec *deadline),
              (lock, clock, deadline), clock)
DEADLINE_HOOK(pthread_timedjoin_np, (pthread_t thread, void **value, const struct timespec *deadline),
              (thread, value, deadline), CLOCK_REALTIME)
DEADLINE_HOOK(pthread_clockjoin_np, (pthread_t thread, void **value, clockid_t clock, const struct timespec *deadline),
              (thread, value, clock, deadline), clock)
DEADLINE_HOOK(mq_timedsend,
              (int queue, const char *message, size_t length, unsigned priority, const struct timespec *deadline),
              (queue, message, length, priority, deadline), CLOCK_REALTIME)
UNTIL_HOOK(ssize_t, mq_timedreceive,
           (int queue, char *message, size_t length, unsigned *priority, const struct timespec *deadline),
           (queue, message, length, priority, deadline), CLOCK_REALTIME, result == -1 && errno == ETIMEDOUT)
UNTIL_HOOK(int, cnd_timedwait, (void *condition, void *mutex, const struct timespec *deadline),
           (condition, mutex, deadline), CLOCK_REALTIME, result == C11_TIMED_OUT)
UNTIL_HOOK(int, mtx_timedlock, (void *mutex, const struct timespec *deadline), (mutex, deadline), CLOCK_REALTIME,
           result == C11_TIMED_OUT)

// Flags a timer that is fast enough to pace frames. A wait for a timer looks like any other wait, so it cannot advance
// the modelled clock.
static void note_timer(int64_t first, int64_t interval) {
    int64_t period = interval > 0 ? interval : first;
    if (first > 0 && period <= LONGEST_FRAME_TIMER) {
        note_omission(FRAME_REAL_TIMER);
    }
}

// Converts a timer setting from the game's clock to the system's clock.
static struct itimerspec real_timer(const struct itimerspec *setting, bool is_deadline) {
    struct itimerspec real = *setting;
    int64_t first = nanoseconds_of(&setting->it_value);
    // A deadline of 0 turns the timer off.
    if (is_deadline && first != 0) {
        clockid_t clock = clock_of(&setting->it_value);
        first = time_until(clock, &setting->it_value);
        real_deadline(clock, &setting->it_value, &real.it_value);
    }
    note_timer(first, nanoseconds_of(&setting->it_interval));
    return real;
}

HOOK(int, setitimer, (int which, const struct itimerval *setting, struct itimerval *old)) {
    if (which == ITIMER_REAL && setting != NULL) {
        note_timer(length_of_timeval(&setting->it_value), length_of_timeval(&setting->it_interval));
    }
    return REAL(setitimer)(which, setting, old);
}

HOOK(int, timer_settime, (timer_t timer, int flags, const struct itimerspec *setting, struct itimerspec *old)) {
    if (setting == NULL) {
        return REAL(timer_settime)(timer, flags, setting, old);
    }
    struct itimerspec real = real_timer(setting, (flags & TIMER_ABSTIME) != 0);
    return REAL(timer_settime)(timer, flags, &real, old);
}

HOOK(int, timerfd_settime, (int file, int flags, const struct itimerspec *setting, struct itimerspec *old)) {
    if (setting == NULL) {
        return REAL(timerfd_settime)(file, flags, setting, old);
    }
    struct itimerspec real = real_timer(setting, (flags & TFD_TIMER_ABSTIME) != 0);
    return REAL(timerfd_settime)(file, flags, &real, old);
}

static long wait_on_futex(long word, long operation, long value, const struct timespec *time, long other, long mask);

// Rust and C++ runtimes wait on futexes through syscall(). Six arguments cover every system call.
HOOK(long, syscall, (long number, long first, long second, long third, long fourth, long fifth, long sixth)) {
    long command = second & FUTEX_CMD_MASK;
    if (number == SYS_futex && fourth != 0 && (command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET)) {
        return wait_on_futex(first, second, third, (const struct timespec *)fourth, fifth, sixth);
    }
    if (number == SYS_nanosleep) {
        return wrap_nanosleep((const struct timespec *)first, (struct timespec *)second);
    }
    if (number == SYS_clock_nanosleep) {
        int error = wrap_clock_nanosleep((clockid_t)first, (int)second, (const struct timespec *)third,
                                         (struct timespec *)fourth);
        if (error == 0) {
            return 0;
        }
        errno = error;
        return -1;
    }
    return REAL(syscall)(number, first, second, third, fourth, fifth, sixth);
}

// The time is a length for FUTEX_WAIT, and a deadline for FUTEX_WAIT_BITSET.
static long wait_on_futex(long word, long operation, long value, const struct timespec *time, long other, long mask) {
    struct timespec moved;
    int64_t timeout = nanoseconds_of(time);
    if ((operation & FUTEX_CMD_MASK) == FUTEX_WAIT_BITSET) {
        clockid_t clock = (operation & FUTEX_CLOCK_REALTIME) != 0 ? CLOCK_REALTIME : CLOCK_MONOTONIC;
        timeout = is_leading() ? time_until(clock, time) : 0;
        time = real_deadline(clock, time, &moved);
    }
    struct wait wait = begin_wait(timeout);
    long result = REAL(syscall)(SYS_futex, word, operation, value, (long)time, other, mask);
    end_wait(wait, result == -1 && errno == ETIMEDOUT);
    return result;
}
