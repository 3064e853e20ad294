// The probe is preloaded into a game. It owns the game's clocks, sees its frames
// and the numbers that it draws with, and leaves all judging to loopscope.
//
// It starts no thread and keeps no file open. It includes no header of GL, Vulkan,
// SDL or X, so that a C compiler is all that it takes to build it.

#ifndef LOOPSCOPE_PROBE_H
#define LOOPSCOPE_PROBE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <time.h>

#include "shared.h"

#define MICROSECOND 1000LL
#define MILLISECOND 1000000LL
#define SECOND 1000000000LL

#define EXPORT __attribute__((visibility("default")))
// The usual model may allocate on first use, which is not safe in a clock.
#define PER_THREAD _Thread_local __attribute__((tls_model("initial-exec")))
#define CALLER __builtin_return_address(0)
#define UNCHECKED __attribute__((no_sanitize_address))

// lookup.c

// A hook is a function of another library that the probe stands in front of.
struct hook {
    const char *name;
    void *wrapper;
    void *_Atomic real;
    _Atomic int sdl_version;
};

// HOOK opens the definition of a hook. Within it, REAL(name) is the function that it hides.
#define HOOK(type, name, parameters)                                                                                   \
    static type wrap_##name parameters;                                                                                \
    EXPORT type exported_##name parameters __asm__(#name) __attribute__((alias("wrap_" #name)));                       \
    static struct hook hook_##name                                                                                     \
        __attribute__((used, aligned(8), section("loopscope_hooks"))) = {#name, (void *)wrap_##name, NULL, 0};         \
    static type wrap_##name parameters

#define REAL(name) ((__typeof__(&wrap_##name))real_of(&hook_##name))

// After a hook's last call, this keeps the compiler from making that a jump. A stack then shows the hook.
#define STAY_ON_STACK() __asm__ volatile("")

void *find_real(struct hook *hook);

static inline void *real_of(struct hook *hook) {
    void *real = atomic_load_explicit(&hook->real, memory_order_relaxed);
    return real != NULL ? real : find_real(hook);
}

// These return NULL for a function that is missing.
void *find_beside(struct hook *hook, const char *name);
void *find_anywhere(const char *name);
struct hook *hook_named(const char *name);
// It returns the hook that stands for a function which the game has looked up, or else that function.
void *wrap_found(const char *name, void *found, const void *caller);
uint32_t number_of(const struct hook *hook);
void publish_hook_names(void);

// link.c

// It is NULL if loopscope did not start this process.
extern struct control *control;

void link_open(void);
// It returns false for a frame that loopscope does not want, or is not there to hear of.
bool link_wants_frame(void);
bool link_is_heard(void);
bool link_is_gone(void);

struct picture {
    const unsigned char *pixels;
    int width;
    int height;
    int pitch;
};

// It returns false if there is no room. It never waits.
bool link_send(struct frame *frame, const void *calls, const struct picture *picture);

// clock.c

int64_t real_now(void);
int64_t game_now(void);
void clock_start(void);
// Only the leading thread calls these. The clock advances only while it is held.
void clock_hold(void);
void clock_advance_to(int64_t time);
void clock_run(void);
// A library may wait for the clock inside its present, as SDL 3 does to fake vsync. A held
// clock would never get there, and moving it would tie the game to that library's rate.
// So between these two calls, the thread's waits move only what it reads itself.
void clock_begin_swap(void);
void clock_end_swap(void);
bool clock_is_held_in_swap(void);
void clock_lend(int64_t length);
// It returns 0 for a clock that the probe has not moved.
int64_t clock_lag(clockid_t clock);
int64_t clock_read(clockid_t clock);

static inline int64_t nanoseconds_of(const struct timespec *time) {
    // No clock gets this far, and the sum of two such times still fits.
    const int64_t most_seconds = INT64_MAX / SECOND / 4;
    int64_t seconds = time->tv_sec < most_seconds ? time->tv_sec : most_seconds;
    return seconds < 0 ? 0 : seconds * SECOND + time->tv_nsec;
}

static inline struct timespec timespec_of(int64_t nanoseconds) {
    struct timespec time = {.tv_sec = nanoseconds / SECOND, .tv_nsec = nanoseconds % SECOND};
    return time;
}

// waits.c

void really_sleep(int64_t length);

// frame.c

// It is set while a frame is being shown, so that what the hooks call is not taken for the game's.
extern PER_THREAD bool is_presenting;
// A thread is known by the address of its own is_presenting.
extern bool *_Atomic leader;
extern struct frame frame;
extern int64_t frame_start;

// The leading thread is the one that draws. Until a modelled game has drawn, it is the first thread.
static inline bool is_leading(void) {
    return atomic_load_explicit(&leader, memory_order_relaxed) == &is_presenting;
}

// It reports whether this call is the game's own, within a frame that is being followed.
static inline bool is_in_frame(void) {
    return is_leading() && !is_presenting;
}

// A presentation is one call that shows a frame.
struct presentation {
    bool has_vsync;
    bool is_software;
    void *target;
    // It fills in the picture and returns its flags. It may leave the picture empty.
    int64_t (*take_picture)(void *target, struct picture *picture);
    // If it is not NULL, it is called now and then while the game is paused.
    void (*answer_window)(void);
};

// It returns false if the frame is not ours to see. Otherwise, present_end must follow the real call.
bool present_begin(const struct presentation *presentation);
void present_end(const struct presentation *presentation);
bool frame_send(void);
void frame_after_fork(void);
void note_pause(enum pause_kind kind, int64_t start, int64_t end);
// It returns memory that is good until the frame has been sent, or NULL.
unsigned char *picture_memory(int width, int height);

// live.c

bool live_wants_picture(const struct presentation *presentation);
bool live_is_on_model(void);
void live_before_swap(void);
void live_after_swap(const struct presentation *presentation);

// sampler.c

// The leading thread of a live game calls these, as a frame starts and as its swap returns.
void sampler_begin_frame(void);
void sampler_end_frame(void);
void sampler_stop(void);

// modelled.c

// With no vsync, a game that sleeps so long in a frame has a cap of its own, of at most 333 fps.
#define LEAST_OWN_PACE (3 * MILLISECOND)

extern bool is_modelled;

bool modelled_wants_picture(const struct presentation *presentation);
void modelled_after_swap(const struct presentation *presentation);
// It gives the next frame of a modelled run a flag. Any thread may call it.
void note_omission(enum frame_flag flag);

// ending.c

// It is called as a modelled game first draws.
void ending_watch(void);
// It is called as a modelled program starts, which may be in the place of one that drew.
void ending_note_exec(void);

// display.c

struct display {
    int64_t period; // With 0, a frame is shown as soon as it is ready.
    int64_t last_shown;
    int64_t cap_period; // With 0, there is no cap.
    int64_t cap_deadline;
};

int64_t display_show(struct display *display, int64_t ready);

// stack.c

// This reaches the game's code through an engine's helpers, even in a build that inlines none of them.
#define MOST_STACK_DEPTH 16

// A stack has return addresses, the innermost first.
struct stack {
    uint16_t depth;
    uint64_t addresses[MOST_STACK_DEPTH];
};

// The site is where the present hook returns to. It is the first address, and the only one if no more can be read.
void stack_read(struct stack *stack, const void *site);

// The highest bits of the result are the best mixed. The factor is 2^64 divided by the golden ratio.
static inline uint64_t mix_hash(uint64_t hash, uint64_t value) {
    return (hash ^ hash >> 32 ^ value) * 0x9E3779B97F4A7C15;
}

// calls.c

const void *calls_so_far(void);
// It returns how many of so many numbers the frame still has room for.
size_t calls_room(size_t count);
void calls_add(const struct hook *hook, uint64_t key, const void *site, const void *floats, size_t count);

// NOTE keeps the numbers that a hook was called with.
#define NOTE(name, key, ...)                                                                                           \
    do {                                                                                                               \
        if (is_in_frame()) {                                                                                           \
            const float numbers[] = {__VA_ARGS__};                                                                     \
            calls_add(&hook_##name, key, CALLER, numbers, sizeof(numbers) / sizeof(float));                            \
        }                                                                                                              \
    } while (0)

// vulkan_present.c

// Any thread calls it as it starts to sleep.
void vulkan_note_sleep(int64_t length);

// x11.c

// It sends the script's inputs up to a time from the first frame, and gives the frame flags for how that went.
// It returns true if the game may need real time to take them in.
bool send_due_inputs(int64_t played);

// x11_notes.c

// It reports whether the thread that draws has also read the last key or move.
bool events_are_read_in_frame(void);

#endif
