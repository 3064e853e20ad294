// A modelled display, and a cap on its frames.

#include "probe.h"

// The cap keeps its remainder, and does not hurry after a stall.
static int64_t wait_for_cap(struct display *display, int64_t ready) {
    if (display->cap_period == 0) {
        return ready;
    }
    int64_t deadline = display->cap_deadline;
    if (ready > deadline + display->period || deadline > display->last_shown + 2 * display->cap_period) {
        deadline = ready;
    }
    display->cap_deadline = deadline + display->cap_period;
    // The refresh that is nearest to the deadline gets the frame.
    int64_t earliest = deadline - display->period / 2;
    return ready > earliest ? ready : earliest;
}

// It returns when a frame is shown, which is never before it is ready.
int64_t display_show(struct display *display, int64_t ready) {
    int64_t shown = wait_for_cap(display, ready);
    if (display->period > 0) {
        int64_t refreshes = (shown - display->last_shown + display->period - 1) / display->period;
        shown = display->last_shown + (refreshes > 1 ? refreshes : 1) * display->period;
    }
    display->last_shown = shown;
    return shown;
}
