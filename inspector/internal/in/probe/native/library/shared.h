// The layout of the memory that the probe shares with loopscope. memory.go, record.go, ending.go and sampler.go declare
// the same layout in Go. A library from another release is never loaded, because the library's file name contains a
// hash of this source. All times are in nanoseconds.

#ifndef LOOPSCOPE_SHARED_H
#define LOOPSCOPE_SHARED_H

#include <stdint.h>

enum {
    CONTROL_BYTES = 1 << 24,
    RING_BYTES = 1 << 25,
    MOST_INPUTS = 1 << 18,
    NOTED_INPUTS = 1 << 13,
    MOST_HOOKS = 256,
    HOOK_NAME_BYTES = 40,
    MOST_PAUSES = 16,
    MOST_ENDINGS = 1 << 10,
    SAMPLE_SLOTS = 128,
    SAMPLE_REGISTERS = 17,
    SAMPLE_STACK_BYTES = 1 << 16,
};

enum action { KEY_DOWN, KEY_UP, MOUSE_MOVE, MOUSE_DOWN, MOUSE_UP };

enum move { MOVE_TO, MOVE_BY, MOVE_TO_MIDDLE };

struct input {
    int64_t at; // In a script, this counts from the first frame. In logged input, it is the X server's time.
    int32_t action;
    int32_t code; // This is an X keysym or an X button. For a script's mouse move, it is an enum move.
    int32_t x;
    int32_t y;
};

// A plan is one modelled run. It is written before the game starts.
struct plan {
    int64_t is_modelled;
    int64_t start;
    int64_t lead;
    int64_t watch;
    int64_t first_period;
    int64_t period;
    int64_t cap_period;
    int64_t stall;
    int64_t seed;
    int64_t reseeds;
};

enum pictures { PICTURES_OFF, PICTURES_ON_REQUEST, PICTURES_ALWAYS };

enum ending_kind { ENDED_BY_EXIT = 1, ENDED_BY_SIGNAL, ENDED_BY_EXEC };

enum sample_flag {
    SAMPLE_AFTER_CALL = 1, // The thread had just come back from a system call.
    SAMPLE_OF_FILE = 2,    // That call's first argument is the descriptor of a regular file.
};

enum sampler_fault { SAMPLER_WORKS, SAMPLER_SIGNAL_IN_USE, SAMPLER_REFUSED, SAMPLER_SMALL_STACK };

// A sample captures the drawing thread at one moment while it ran on a CPU. Its times are real time.
struct sample {
    _Atomic int64_t count; // It counts from 1, and is 0 while the sample is being written.
    int64_t thread;
    int64_t at;
    int64_t cpu_time;
    int64_t flags;
    int64_t stack_bytes;
    uint64_t registers[SAMPLE_REGISTERS];
    unsigned char stack[SAMPLE_STACK_BYTES];
};

struct control {
    int64_t token;

    // Loopscope writes these.
    _Atomic int64_t heartbeat;
    _Atomic int64_t stands_aside;
    _Atomic int64_t cap_period;
    _Atomic int64_t refresh_period;
    _Atomic int64_t usual_period;
    _Atomic int64_t slow_millionths;
    _Atomic int64_t break_slower;
    _Atomic int64_t pictures;
    _Atomic int64_t picture_requests;
    _Atomic int64_t ring_read;

    // Both sides write these. The game pauses after frame number last_allowed. owner is the ID of the process whose
    // frames are recorded.
    _Atomic int64_t last_allowed;
    _Atomic int64_t owner;

    // The probe writes these.
    _Atomic int64_t ring_writer;
    _Atomic int64_t ring_written;
    // Each process records how it ended at index (ID % MOST_ENDINGS). The value is ID << 16 | ending_kind << 8 | code,
    // where code is the exit status or the signal.
    _Atomic int64_t endings[MOST_ENDINGS];

    // The probe logs a live game's keyboard and mouse input in this ring buffer, at index (count % NOTED_INPUTS).
    _Atomic int64_t noted_count;
    struct input noted[NOTED_INPUTS];

    // These are written before the game starts. A live game may have a script too.
    int64_t input_count;
    struct input inputs[MOST_INPUTS];
    struct plan plan;
    char hook_names[MOST_HOOKS][HOOK_NAME_BYTES];
    int64_t wants_samples;

    // The probe writes each stack sample to this ring buffer, at index (count % SAMPLE_SLOTS).
    _Atomic int64_t sample_count;
    struct sample samples[SAMPLE_SLOTS];
};

_Static_assert(sizeof(struct control) <= CONTROL_BYTES, "the ring starts after the control block");

enum frame_flag {
    FRAME_STOPPED = 1,    // The game pauses after this frame.
    FRAME_BREAKPOINT = 2, // It took longer than break_slower.
    FRAME_STEPPED = 4,
    FRAME_CUT_SHORT = 8,   // Some of its draw data did not fit, and was dropped.
    FRAME_CHANGES = 16,    // A modelled run changes its display after it.
    FRAME_INPUT_LOST = 32, // An input was due, and there was no window to send it to.
    FRAME_SOFTWARE = 64,   // Its pixels are in memory, so they are cheap to copy.
    FRAME_BOTTOM_UP = 128,
    FRAME_BLUE_FIRST = 256,
    FRAME_KEY_MISSING = 1 << 9,    // A key was due that the keyboard's layout lacks.
    FRAME_CLICK_OUTSIDE = 1 << 16, // A click was outside the window.
    FRAME_INPUT_ENDED = 1 << 17,   // All of the script has been sent.
    FRAME_CALLS_UNSEEN = 1 << 19,  // Its draw calls were not read, as with Vulkan.

    // Only a modelled run has these. Each says what the probe could not do.
    FRAME_LONG_ARRAY = 1 << 10,      // Only the start of an array of uniforms was kept.
    FRAME_VERTICES_UNREAD = 1 << 11, // A draw call's vertices could not be read.
    FRAME_OTHER_THREAD = 1 << 12,    // Another thread has presented a frame.
    FRAME_REAL_TIMER = 1 << 13,      // The game has set a short timer, which keeps real time.
    FRAME_PICTURE_MISSING = 1 << 14,
    FRAME_PICTURE_THINNED = 1 << 15,
    FRAME_FIRST_THREAD_SLEPT = 1 << 18, // The main thread slept while another thread presents.
    FRAME_OTHER_WINDOW = 1 << 20,       // The game also presented another window.
};

enum pause_kind { PAUSE_SLEEP, PAUSE_WAIT, PAUSE_SWAP, PAUSE_KINDS };

// A pause is a stretch of a frame in which the drawing thread did no work.
struct pause {
    int64_t kind;
    int64_t start;
    int64_t length;
};

// In the ring buffer, each frame is followed by its draw calls, and then by its pixels at 4 bytes each. Its times are
// on the game's clock, and count from the frame's start: drawn is when the game called present, pictured when our
// screenshot was done, and swapped when the present returned.
struct frame {
    int64_t pid;
    int64_t index;
    int64_t flags;
    int64_t slow_millionths;
    int64_t shown_at; // This counts from the first frame instead. Only a modelled run sets it.
    int64_t drawn;
    int64_t pictured;
    int64_t swapped;
    int64_t ended;
    int64_t paused[PAUSE_KINDS];
    int64_t noted_count; // This is control.noted_count at the end of the frame.
    // The next five fields are set only if the frame was sampled. They use real time, and end when the present returns.
    int64_t thread;
    int64_t sampler_fault;
    int64_t real_start;
    int64_t real_length;
    int64_t cpu_time;
    int64_t call_bytes;
    int64_t width;
    int64_t height;
    int64_t pause_count;
    struct pause pauses[MOST_PAUSES];
};

// A call is followed by depth return addresses of 8 bytes, the innermost first, and then by count floats.
struct call {
    uint16_t hook;
    uint16_t depth;
    uint32_t count;
    uint64_t key;
    // In a live run, this is the call's return address, and depth is 0. In a modelled run, this is a hash of the call
    // stack. There, depth is 0 if an earlier call in the frame has already sent the same stack.
    uint64_t stack;
};

#endif
