// Plays the plan of a modelled run. The game's clock is held. It advances only when the game sleeps or waits for the
// modelled display, so the same plan always gives the same frames.

#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>

#include "probe.h"

// The first frame's time is rounded up to a multiple of this, so that variation in loading time does not reach the
// clock.
#define FIRST_FRAME_GRID (100 * MILLISECOND)

// A game with no vsync and no frame cap would run as fast as the machine, so it is run at the refresh rate instead.
// That could hide a cap that starts later, such as after loading. So before the watch, the game regularly gets a few
// very short frames, to see whether it then sleeps.
#define QUICK_FRAMES 4
#define QUICK_FRAME MILLISECOND
#define FRAMES_BETWEEN_TRIALS 30

// Some engines read input on another thread. That thread gets this much real time to receive each input, which may not
// be enough on a very busy machine.
#define INPUT_DELIVERY (20 * MILLISECOND)

// loopscope reads the game's /proc files when it sees the first draw calls, so the game must not exit before then. The
// probe waits until loopscope has read this many frames with draw calls.
#define AWAITED_FRAMES 2

bool is_modelled;

static struct display display;
static int64_t first_shown;
static int64_t changed_at; // It is 0 until the display changes.
static _Atomic int64_t omissions;

void note_omission(enum frame_flag flag) {
    if (is_modelled) {
        omissions |= flag;
    }
}

bool modelled_wants_picture(const struct presentation *presentation) {
    bool is_watched = game_now() - first_shown >= control->plan.start - 2 * control->plan.lead;
    return is_watched && (presentation->is_software || control->pictures == PICTURES_ALWAYS);
}

static bool waits_for_display(const struct presentation *presentation) {
    static int unpaced_frames;
    if (presentation->has_vsync) {
        return true;
    }
    unpaced_frames = frame.drawn >= LEAST_CAP_SLEEP ? 0 : unpaced_frames + 1;
    bool may_try = game_now() - first_shown < control->plan.start - 2 * control->plan.lead;
    if (may_try && unpaced_frames > FRAMES_BETWEEN_TRIALS) {
        unpaced_frames = 1;
    }
    return unpaced_frames > QUICK_FRAMES;
}

static int64_t time_to_show(const struct presentation *presentation) {
    int64_t ready = game_now();
    if (frame.index == 0) {
        // A forked child starts its own run.
        changed_at = 0;
        first_shown = (ready / FIRST_FRAME_GRID + 1) * FIRST_FRAME_GRID;
        display = (struct display){.period = control->plan.first_period, .last_shown = first_shown};
        return first_shown;
    }
    if (waits_for_display(presentation)) {
        return display_show(&display, ready);
    }
    display.last_shown = frame.drawn < QUICK_FRAME ? frame_start + QUICK_FRAME : ready;
    return display.last_shown;
}

static void change_display(void) {
    const struct plan *plan = &control->plan;
    changed_at = game_now();
    display.period = plan->period;
    display.cap_period = plan->cap_period;
    display.cap_deadline = changed_at + plan->cap_period;
    if (plan->reseeds != 0) {
        srand((unsigned)~plan->seed);
        srand48(~plan->seed);
    }
    clock_advance_to(changed_at + plan->stall);
}

// Sleeps briefly while waiting for loopscope. Nobody is playing a modelled game, so it may wait, and no frame is ever
// lost. The game exits if loopscope has gone.
static void wait_a_moment(void) {
    if (link_is_gone()) {
        _exit(EXIT_FAILURE);
    }
    really_sleep(MILLISECOND);
}

static void send_frame(void) {
    static int awaited;
    if (frame.index == 0) {
        awaited = 0;
    }
    frame.flags |= atomic_exchange(&omissions, 0);
    while (!frame_send()) {
        wait_a_moment();
    }
    if (awaited < AWAITED_FRAMES && frame.call_bytes > 0) {
        awaited++;
        for (int64_t end = control->ring_written; control->ring_read < end;) {
            wait_a_moment();
        }
    }
}

void modelled_after_swap(const struct presentation *presentation) {
    const struct plan *plan = &control->plan;
    clock_advance_to(time_to_show(presentation));
    frame.shown_at = game_now() - first_shown;
    if (send_due_inputs(frame.shown_at)) {
        really_sleep(INPUT_DELIVERY);
    }
    if (changed_at == 0 && frame.shown_at >= plan->start) {
        frame.flags |= FRAME_CHANGES;
    }
    if (frame.shown_at < plan->start - 2 * plan->lead) {
        frame.call_bytes = 0;
    }
    send_frame();
    if ((frame.flags & FRAME_CHANGES) != 0) {
        change_display();
    }
    while (changed_at != 0 && first_shown + frame.shown_at >= changed_at + plan->stall + plan->watch) {
        wait_a_moment();
    }
}

// Language runtimes seed their random numbers from getrandom at startup, so give them repeatable bytes. After the first
// frame, the game gets real random bytes.
HOOK(ssize_t, getrandom, (void *buffer, size_t length, unsigned flags)) {
    static unsigned stream;
    if (!is_modelled || !is_leading() || frame.index > 0) {
        return REAL(getrandom)(buffer, length, flags);
    }
    if (stream == 0) {
        stream = (unsigned)control->plan.seed;
    }
    for (size_t i = 0; i < length; i++) {
        ((unsigned char *)buffer)[i] = (unsigned char)rand_r(&stream);
    }
    return (ssize_t)length;
}
