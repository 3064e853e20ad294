// Controls a live run. Normally the game runs in real time on the real display. In slow motion, with a refresh rate
// set, or while stepping, it runs on a modelled display instead. The probe then holds the game's clock while it waits
// in real time. So a modelled display that is faster than the real one plays slowly, and every frame is shown.

#include "probe.h"

#define MILLION 1000000
// A waiting game checks this often whether it may continue, and whether loopscope is still there.
#define LOOK_INTERVAL (2 * MILLISECOND)

static struct display display;
static bool is_stepped;
static bool uses_modelled_display;
static int64_t real_start;

static bool is_too_slow(int64_t length) {
    int64_t limit = control->break_slower;
    return limit > 0 && length > limit;
}

bool live_wants_picture(const struct presentation *presentation) {
    static int64_t answered;
    // Decide on a pause here, before the screenshot, so that the frame on which the game stops always has a picture. A
    // later request applies to the next frame.
    if (frame.index >= control->last_allowed) {
        frame.flags |= FRAME_STOPPED;
    }
    int64_t requests = control->picture_requests;
    bool is_due = requests != answered || (frame.flags & FRAME_STOPPED) != 0 || is_too_slow(frame.drawn);
    answered = requests;
    switch (control->pictures) {
    case PICTURES_OFF:
        return false;
    case PICTURES_ON_REQUEST:
        return is_due || presentation->is_software;
    default:
        return true;
    }
}

// Reports whether the game needs the modelled display. After its clock has been held, the game is out of phase with the
// real display, so a wait for real vsync would have a random length.
bool live_needs_modelled_display(void) {
    return is_stepped || control->slow_millionths != MILLION || control->refresh_period != 0;
}

void live_before_swap(void) {
    frame.slow_millionths = control->slow_millionths;
    display.period = control->refresh_period;
    display.cap_period = control->cap_period;
    uses_modelled_display = live_needs_modelled_display();
    if (uses_modelled_display) {
        clock_hold();
    }
}

static void wait_until(int64_t real_time) {
    for (int64_t left = real_time - real_now(); left > 0 && link_is_active(); left = real_time - real_now()) {
        really_sleep(left < LOOK_INTERVAL ? left : LOOK_INTERVAL);
    }
}

static void show_on_modelled_display(void) {
    int64_t ready = game_now();
    if (display.period == 0 && ready < frame_start + control->usual_period) {
        ready = frame_start + control->usual_period;
    }
    int64_t shown = display_show(&display, ready);
    clock_advance_to(shown);
    frame.swapped = shown - frame_start;
    if (!is_stepped) {
        wait_until(real_start + (int64_t)((double)frame.swapped * (double)frame.slow_millionths / MILLION));
    }
}

static void wait_while_paused(const struct presentation *presentation) {
    clock_hold();
    while (frame.index >= control->last_allowed && link_is_active()) {
        if (presentation->keep_window_alive != NULL) {
            presentation->keep_window_alive();
        }
        really_sleep(LOOK_INTERVAL);
    }
}

static void play_script(void) {
    static int64_t first_start;
    if (frame.index == 1) {
        first_start = frame_start;
    }
    send_due_inputs(game_now() - first_start);
}

void live_after_swap(const struct presentation *presentation) {
    // Subtract the time of our own screenshot, which must not trigger the slow-frame breakpoint.
    if (is_too_slow(frame.swapped - (frame.pictured - frame.drawn))) {
        frame.flags |= FRAME_STOPPED | FRAME_BREAKPOINT;
        control->last_allowed = frame.index;
    }
    display.last_shown = frame_start;
    if (uses_modelled_display) {
        show_on_modelled_display();
    } else if (display.cap_period != 0) {
        int64_t now = game_now();
        wait_until(real_now() + display_show(&display, now) - now);
    }
    if (is_stepped && control->last_allowed != INT64_MAX) {
        frame.flags |= FRAME_STEPPED;
    }
    if (control->input_count > 0) {
        play_script();
    }
    is_stepped = (frame.flags & FRAME_STOPPED) != 0;
    if (is_stepped) {
        clock_hold();
    }
    // If the ring buffer is full, the frame is lost. loopscope sees the gap in frame numbers.
    frame_send();
    if (is_stepped) {
        wait_while_paused(presentation);
    }
    // Stay in stepping mode if this frame was a step, because more steps may already be queued.
    is_stepped = is_stepped || (frame.flags & FRAME_STEPPED) != 0;
    clock_run();
    real_start = real_now();
}
