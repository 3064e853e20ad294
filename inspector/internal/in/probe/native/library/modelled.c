// Plays a plan. The game's clocks stand still, but for its sleeps and its waits
// for the modelled display, so the same plan gives the same frames.

#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>

#include "probe.h"

// The first frame is shown at a round time, so that no noise in the loading is left on the clock.
#define FIRST_FRAME_GRID (100 * MILLISECOND)

// A game with no cap runs as fast as its machine, so it is given a machine that draws at the display's
// rate. That would hide a cap that starts later, as after loading. So until the
// watch, it is given a few quick frames now and then, to see whether it sleeps.
#define QUICK_FRAMES 4
#define QUICK_FRAME MILLISECOND
#define FRAMES_BETWEEN_TRIALS 30

// Some engines read their input on another thread, which is given this much real time for it.
#define INPUT_DELIVERY (20 * MILLISECOND)

// Loopscope looks a process up as it reads its first draw calls. Once it has read
// the frame after those, it has done so, and the game is free to end.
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
    unpaced_frames = frame.drawn >= LEAST_OWN_PACE ? 0 : unpaced_frames + 1;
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

// This game is only being measured, so it may wait for loopscope, and it ends if that does.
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

// Languages seed their random numbers from here as they start. Once the game draws, it gets the real thing.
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
