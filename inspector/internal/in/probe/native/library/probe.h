// The probe is a library that loopscope preloads into a game. It controls the game's clocks, and records each frame and
// the numbers passed to draw calls. loopscope does all the analysis.
//
// The probe starts no thread and keeps no file open. It includes no header of GL, Vulkan, SDL or X11, so building it
// takes only a C compiler.
//
// These terms are used throughout:
//   - A live run is "loopscope attach". Someone plays the game in real time.
//   - A modelled run is "loopscope check". The game gets a simulated clock and a simulated display.
//   - The leader is the thread whose frames are recorded: the drawing thread.
//   - The game's clock is held while it is stopped. It then advances only when the probe moves it.
//   - A picture is a screenshot of one frame.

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
// The default TLS model may allocate memory on first use, which is not safe inside a clock function.
#define PER_THREAD _Thread_local __attribute__((tls_model("initial-exec")))
#define CALLER __builtin_return_address(0)
#define UNCHECKED __attribute__((no_sanitize_address))

// lookup.c

// A hook intercepts a function of another library. wrapper is our replacement, and real is the original.
struct hook {
    const char *name;
    void *wrapper;
    void *_Atomic real;
    _Atomic int sdl_version;
};

// HOOK starts the definition of a hook. Inside it, REAL(name) is the original function.
#define HOOK(type, name, parameters)                                                                                   \
    static type wrap_##name parameters;                                                                                \
    EXPORT type exported_##name parameters __asm__(#name) __attribute__((alias("wrap_" #name)));                       \
    static struct hook hook_##name                                                                                     \
        __attribute__((used, aligned(8), section("loopscope_hooks"))) = {#name, (void *)wrap_##name, NULL, 0};         \
    static type wrap_##name parameters

#define REAL(name) ((__typeof__(&wrap_##name))real_of(&hook_##name))

// Put this after a hook's last call. It prevents a tail call, so the hook's name shows in sampled stack traces.
#define STAY_ON_STACK() __asm__ volatile("")

void *find_real(struct hook *hook);

static inline void *real_of(struct hook *hook) {
    void *real = atomic_load_explicit(&hook->real, memory_order_relaxed);
    return real != NULL ? real : find_real(hook);
}

// These three return NULL if the name is not found. find_in_same_library searches the library of a hook's real
// function.
void *find_in_same_library(struct hook *hook, const char *name);
void *find_anywhere(const char *name);
struct hook *hook_named(const char *name);
// Call this when the game has looked a function up by name. It returns our hook for that function, or else found.
void *wrap_found(const char *name, void *found, const void *caller);
uint32_t number_of(const struct hook *hook);
void publish_hook_names(void);

// link.c

// This points to the shared control block. It is NULL if loopscope did not start this process.
extern struct control *control;

void link_open(void);
// Returns false if loopscope does not want this process's frames, or has stopped responding.
bool link_wants_frame(void);
bool link_is_active(void);
bool link_is_gone(void);

struct picture {
    const unsigned char *pixels;
    int width;
    int height;
    int pitch;
};

// Writes a frame to the ring buffer. Returns false if there is no room. It never waits.
bool link_send(struct frame *frame, const void *calls, const struct picture *picture);

// clock.c

int64_t real_now(void);
int64_t game_now(void);
void clock_start(void);
// Only the leader calls these. Call clock_advance_to only while the clock is held.
void clock_hold(void);
void clock_advance_to(int64_t time);
void clock_run(void);
// A library may wait on the clock inside its present call, as SDL 3 does to fake vsync. With a held clock, that wait
// would never end. Advancing the clock would tie the game to the library's frame rate. So between clock_begin_swap and
// clock_end_swap, waits advance a temporary offset that only this thread sees. clock_add_swap_offset adds to it.
void clock_begin_swap(void);
void clock_end_swap(void);
bool clock_is_held_in_swap(void);
void clock_add_swap_offset(int64_t length);
// Returns how far the game's clock is behind the real one. That is 0 for a clock that the probe has not changed.
int64_t clock_lag(clockid_t clock);
int64_t clock_read(clockid_t clock);

static inline int64_t nanoseconds_of(const struct timespec *time) {
    // Clamp to a value that no clock reaches, and that cannot overflow when two such times are added.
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

// This is set during a present. Hooks then ignore calls, because they come from the driver or the probe, not the game.
extern PER_THREAD bool is_presenting;
// This identifies the leader. A thread's ID here is the address of its own thread-local is_presenting.
extern bool *_Atomic leader;
extern struct frame frame;
extern int64_t frame_start;

// Reports whether this thread is the leader. In a modelled run, the main thread leads until the first frame.
static inline bool is_leading(void) {
    return atomic_load_explicit(&leader, memory_order_relaxed) == &is_presenting;
}

// Reports whether the current call should be recorded: it is on the leader, and outside a present.
static inline bool is_in_frame(void) {
    return is_leading() && !is_presenting;
}

// A presentation describes one present call, such as glXSwapBuffers.
struct presentation {
    bool has_vsync;
    bool is_software;
    void *target;
    // Takes a screenshot of target, and returns frame flags for its pixel format. On failure the picture stays empty.
    int64_t (*take_picture)(void *target, struct picture *picture);
    // If this is not NULL, it is called repeatedly during a pause, to keep the game's window responsive.
    void (*keep_window_alive)(void);
};

// Call this before the real present. If it returns true, call present_end after the real present. It returns false if
// this frame is not being recorded.
bool present_begin(const struct presentation *presentation);
void present_end(const struct presentation *presentation);
bool frame_send(void);
void frame_after_fork(void);
void note_pause(enum pause_kind kind, int64_t start, int64_t end);
// Returns a buffer for a screenshot, or NULL. The buffer is valid until the frame has been sent.
unsigned char *picture_memory(int width, int height);

// live.c

bool live_wants_picture(const struct presentation *presentation);
bool live_needs_modelled_display(void);
void live_before_swap(void);
void live_after_swap(const struct presentation *presentation);

// sampler.c

// The leader of a live game calls these when a frame starts, and when its present returns.
void sampler_begin_frame(void);
void sampler_end_frame(void);
void sampler_stop(void);

// modelled.c

// A game without vsync counts as having its own frame cap if it sleeps this long per frame (333 fps or less).
#define LEAST_CAP_SLEEP (3 * MILLISECOND)

extern bool is_modelled;

bool modelled_wants_picture(const struct presentation *presentation);
void modelled_after_swap(const struct presentation *presentation);
// In a modelled run, sets a flag on the next frame to report something that the probe missed. Any thread may call it.
void note_omission(enum frame_flag flag);

// ending.c

// Starts to record how this process ends. It is called at the first frame of a modelled run.
void ending_watch(void);
// Records an exec if this process ID was already drawing as another program. It is called at startup in a modelled run.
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

// This depth reaches the game's code through an engine's helper functions, even in a build with no inlining.
#define MOST_STACK_DEPTH 16

// A stack has return addresses, the innermost first.
struct stack {
    uint16_t depth;
    uint64_t addresses[MOST_STACK_DEPTH];
};

// Reads the current call stack. site is the return address of the hook that is running, and becomes the first entry. It
// is the only entry if the stack cannot be unwound.
void stack_read(struct stack *stack, const void *site);

// Mixes a value into a hash. Index a table with the result's highest bits, which are the best mixed. The factor is 2^64
// divided by the golden ratio.
static inline uint64_t mix_hash(uint64_t hash, uint64_t value) {
    return (hash ^ hash >> 32 ^ value) * 0x9E3779B97F4A7C15;
}

// calls.c

const void *calls_so_far(void);
// Returns how many of count numbers still fit in the current frame's buffer.
size_t calls_room(size_t count);
void calls_add(const struct hook *hook, uint64_t key, const void *site, const void *floats, size_t count);

// NOTE records the given numbers as one draw call of a hook.
#define NOTE(name, key, ...)                                                                                           \
    do {                                                                                                               \
        if (is_in_frame()) {                                                                                           \
            const float numbers[] = {__VA_ARGS__};                                                                     \
            calls_add(&hook_##name, key, CALLER, numbers, sizeof(numbers) / sizeof(float));                            \
        }                                                                                                              \
    } while (0)

// vulkan_present.c

// Every thread calls this when it starts to sleep.
void vulkan_note_sleep(int64_t length);

// x11.c

// Sends the script's inputs that are due at played, the time since the first frame. It sets frame flags for any
// failure. Returns true if the game may need some real time to receive the inputs.
bool send_due_inputs(int64_t played);

// x11_notes.c

// Reports whether the last input event was read by the leader, and not by a separate input thread.
bool events_are_read_in_frame(void);

#endif
