// Simulates a display with vsync, and a frame cap.

#include "probe.h"

// Returns the earliest time at which the cap allows the frame. Each deadline follows from the previous one, so the
// average rate is exact. After a stall the deadline restarts, so the game does not rush to catch up.
static int64_t wait_for_cap(struct display *display, int64_t ready) {
    if (display->cap_period == 0) {
        return ready;
    }
    int64_t deadline = display->cap_deadline;
    if (ready > deadline + display->period || deadline > display->last_shown + 2 * display->cap_period) {
        deadline = ready;
    }
    display->cap_deadline = deadline + display->cap_period;
    // Allow the frame half a refresh early, so that it lands on the refresh nearest to the deadline.
    int64_t earliest = deadline - display->period / 2;
    return ready > earliest ? ready : earliest;
}

// Returns the time at which a frame appears on the display, given the time at which it was ready.
int64_t display_show(struct display *display, int64_t ready) {
    int64_t shown = wait_for_cap(display, ready);
    if (display->period > 0) {
        int64_t refreshes = (shown - display->last_shown + display->period - 1) / display->period;
        shown = display->last_shown + (refreshes > 1 ? refreshes : 1) * display->period;
    }
    display->last_shown = shown;
    return shown;
}
