// The clocks that the game sees. They are the system's own until the probe first holds (stops) them. After that, they
// all follow one game time, which either runs at real speed or is held. Slow motion is a series of short holds. The
// game's clocks never go backwards.
//
// The whole state fits in one atomic word, so any thread or signal handler can read it without a lock.

#include <errno.h>
#include <pthread.h>
#include <sys/time.h>
#include <sys/timeb.h>
#include <sys/times.h>
#include <unistd.h>

#include "probe.h"

// The two lowest bits of state hold its mode. The other bits hold a time, whose meaning depends on the mode.
enum mode {
    UNTOUCHED,
    RUNNING,  // The time is how far the game's clock is behind the real one.
    STOPPING, // The time is as for RUNNING. The next thread to read the clock stops it.
    HELD,     // The time is the clock's.
    MODES,
};

#define UNSTARTED ((int64_t)UNTOUCHED + MODES)

// A modelled game always starts at this uptime and date, because many games seed their random numbers from the clock.
// The date is 1 January 2026.
#define MODELLED_UPTIME (1000 * SECOND)
#define MODELLED_DATE (1767225600 * SECOND)

// A game that reads a held clock this many times is busy-waiting. Each further read advances the clock by CREEP, so
// that the wait ends.
#define READS_BEFORE_CREEP 1000
#define CREEP (5 * MICROSECOND)

static _Atomic int64_t state = UNSTARTED;
// This says how far each clock is ahead of CLOCK_MONOTONIC.
static int64_t clock_offsets[CLOCK_TAI + 1];
static PER_THREAD int reads_while_held;

// This state applies during a real present call while the clock is held; see clock_begin_swap.
static PER_THREAD struct {
    bool is_held;
    int reads;
    int64_t offset; // This is added to this thread's clocks until the call returns.
} swap;

static enum mode mode_of(int64_t word) {
    return (enum mode)(word & (MODES - 1));
}

static int64_t time_of(int64_t word) {
    return (word - mode_of(word)) / MODES;
}

static int64_t word_of(enum mode mode, int64_t time) {
    return time * MODES + mode;
}

static bool is_wall_clock(clockid_t clock) {
    return clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE || clock == CLOCK_TAI;
}

// Reports whether the probe controls a clock. It leaves alone the clocks that count CPU time.
static bool is_ours(clockid_t clock) {
    return is_wall_clock(clock) || clock == CLOCK_MONOTONIC || clock == CLOCK_MONOTONIC_RAW ||
           clock == CLOCK_MONOTONIC_COARSE || clock == CLOCK_BOOTTIME;
}

static bool is_untouched(void) {
    if (state == UNSTARTED) {
        clock_start();
    }
    return mode_of(state) == UNTOUCHED;
}

HOOK(int, clock_gettime, (clockid_t clock, struct timespec *time)) {
    if (is_untouched() || !is_ours(clock)) {
        int result = REAL(clock_gettime)(clock, time);
        // If another thread held the clock meanwhile, this reading may be ahead of game time, so it cannot be used.
        if (mode_of(state) == UNTOUCHED || !is_ours(clock)) {
            return result;
        }
    }
    *time = timespec_of(clock_read(clock));
    return 0;
}

HOOK(int, gettimeofday, (struct timeval * time, void *zone)) {
    if (time == NULL) {
        return REAL(gettimeofday)(time, zone);
    }
    if (is_untouched() || zone != NULL) {
        int result = REAL(gettimeofday)(time, zone);
        if (mode_of(state) == UNTOUCHED) {
            return result;
        }
    }
    struct timespec now = timespec_of(clock_read(CLOCK_REALTIME));
    time->tv_sec = now.tv_sec;
    time->tv_usec = now.tv_nsec / MICROSECOND;
    return 0;
}

HOOK(time_t, time, (time_t * copy)) {
    if (is_untouched()) {
        return REAL(time)(copy);
    }
    time_t now = clock_read(CLOCK_REALTIME) / SECOND;
    if (copy != NULL) {
        *copy = now;
    }
    return now;
}

HOOK(int, timespec_get, (struct timespec * time, int base)) {
    if (base != TIME_UTC) {
        return REAL(timespec_get)(time, base);
    }
    return wrap_clock_gettime(CLOCK_REALTIME, time) == 0 ? base : 0;
}

HOOK(int, ftime, (struct timeb * time)) {
    struct timespec now;
    int result = wrap_clock_gettime(CLOCK_REALTIME, &now);
    *time = (struct timeb){.time = now.tv_sec, .millitm = (unsigned short)(now.tv_nsec / MILLISECOND)};
    return result;
}

// times returns the elapsed time in ticks, from an arbitrary start.
HOOK(clock_t, times, (struct tms * used)) {
    static _Atomic int64_t lead;
    clock_t real = REAL(times)(used);
    if (is_untouched()) {
        return real;
    }
    int64_t tick = SECOND / sysconf(_SC_CLK_TCK);
    if (lead == 0 && !is_modelled) {
        // Add two ticks to cover the rounding of both clocks, so that the result never goes backwards.
        lead = real - real_now() / tick + 2;
    }
    return (clock_t)(clock_read(CLOCK_MONOTONIC) / tick + lead);
}

static int64_t read_real(clockid_t clock) {
    struct timespec time = {0};
    REAL(clock_gettime)(clock, &time);
    return time.tv_sec * SECOND + time.tv_nsec;
}

int64_t real_now(void) {
    return read_real(CLOCK_MONOTONIC);
}

int64_t game_now(void) {
    for (;;) {
        int64_t word = state;
        if (mode_of(word) == HELD) {
            return time_of(word);
        }
        int64_t now = real_now() - (mode_of(word) == UNTOUCHED ? 0 : time_of(word));
        if (mode_of(word) == STOPPING) {
            // Stop the clock at this reading. It is later than any reading returned so far, so time never goes
            // backwards.
            atomic_compare_exchange_strong(&state, &word, word_of(HELD, now));
        } else if (state == word) {
            return now;
        }
    }
}

int64_t clock_read(clockid_t clock) {
    if (is_modelled && is_in_frame()) {
        if (reads_while_held < READS_BEFORE_CREEP) {
            reads_while_held++;
        } else {
            state = word_of(HELD, game_now() + CREEP);
        }
    } else if (swap.is_held) {
        if (swap.reads < READS_BEFORE_CREEP) {
            swap.reads++;
        } else {
            swap.offset += CREEP;
        }
    }
    return game_now() + clock_offsets[clock] + swap.offset;
}

void clock_begin_swap(void) {
    swap.is_held = mode_of(state) == HELD;
}

void clock_end_swap(void) {
    swap.is_held = false;
    swap.reads = 0;
    swap.offset = 0;
}

bool clock_is_held_in_swap(void) {
    return swap.is_held;
}

void clock_add_swap_offset(int64_t length) {
    swap.offset += length;
}

int64_t clock_lag(clockid_t clock) {
    if (is_untouched() || !is_ours(clock)) {
        return 0;
    }
    int64_t now = game_now() + clock_offsets[clock] + swap.offset;
    return read_real(clock) - now;
}

static void measure_clock_offsets(void) {
    // Read the monotonic clock first. Each offset is then slightly too large, so no clock goes backwards.
    static const clockid_t clocks[] = {CLOCK_REALTIME, CLOCK_MONOTONIC_RAW, CLOCK_BOOTTIME, CLOCK_TAI};
    for (size_t i = 0; i < sizeof(clocks) / sizeof(clocks[0]); i++) {
        int64_t now = real_now();
        clock_offsets[clocks[i]] = read_real(clocks[i]) - now;
    }
    clock_offsets[CLOCK_REALTIME_COARSE] = clock_offsets[CLOCK_REALTIME];
}

void clock_hold(void) {
    int64_t word = state;
    if (mode_of(word) == UNTOUCHED) {
        measure_clock_offsets();
        state = word_of(STOPPING, 0);
    } else if (mode_of(word) == RUNNING) {
        state = word_of(STOPPING, time_of(word));
    }
    game_now();
}

void clock_advance_to(int64_t time) {
    if (time > game_now()) {
        state = word_of(HELD, time);
        reads_while_held = 0;
    }
}

void clock_run(void) {
    if (mode_of(state) == HELD || mode_of(state) == STOPPING) {
        int64_t now = game_now();
        state = word_of(RUNNING, real_now() - now);
    }
}

// A forked child has only the thread that forked. If the clock was held, no leader is left to restart it.
static void after_fork(void) {
    frame_after_fork();
    clock_end_swap();
    if (!is_modelled) {
        clock_run();
    }
}

// Another library's constructor may read the clock before this constructor runs, so the first read also calls it.
__attribute__((constructor)) void clock_start(void) {
    int64_t unstarted = UNSTARTED;
    if (!atomic_compare_exchange_strong(&state, &unstarted, word_of(UNTOUCHED, 0))) {
        return;
    }
    int saved_errno = errno;
    link_open();
    if (control != NULL && control->plan.is_modelled != 0) {
        for (clockid_t clock = 0; clock <= CLOCK_TAI; clock++) {
            clock_offsets[clock] =
                is_wall_clock(clock) ? MODELLED_DATE + control->plan.seed * SECOND - MODELLED_UPTIME : 0;
        }
        is_modelled = true;
        ending_note_exec();
        leader = &is_presenting;
        state = word_of(HELD, MODELLED_UPTIME);
    }
    errno = saved_errno;
}

__attribute__((constructor)) static void watch_for_forks(void) {
    pthread_atfork(NULL, NULL, after_fork);
}
