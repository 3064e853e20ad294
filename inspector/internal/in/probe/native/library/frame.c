// The work done before and after each present call. A frame starts when the previous present returns.

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "probe.h"

// A larger screenshot is scaled down, so that several fit in the ring buffer. This is 1280 by 900.
#define MOST_PIXELS 1152000
// No display is larger than this on either side.
#define LONGEST_SIDE 16384
// Only one thread's frames are recorded. Another thread can become the leader after this long without a present.
#define LEADER_SILENCE (250 * MILLISECOND)
// A shorter pause still counts in the totals, but gets no zone, because the zone would be too thin to see.
#define SHORTEST_LISTED_PAUSE (50 * MICROSECOND)

bool *_Atomic leader;
PER_THREAD bool is_presenting;
struct frame frame;
int64_t frame_start;

static struct picture picture;
static atomic_flag is_busy = ATOMIC_FLAG_INIT;
static _Atomic int64_t last_presented;
// This is false if the probe did not see the current frame start, so the frame cannot be timed.
static bool is_timed;

unsigned char *picture_memory(int width, int height) {
    static unsigned char *memory;
    static size_t size;
    if (width <= 0 || height <= 0 || width > LONGEST_SIDE || height > LONGEST_SIDE) {
        return NULL;
    }
    size_t wanted = 4 * (size_t)width * (size_t)height;
    if (wanted > size) {
        free(memory);
        memory = calloc(1, wanted);
        size = memory == NULL ? 0 : wanted;
    }
    return memory;
}

// Scales the picture down to MOST_PIXELS by keeping every nth pixel. This works in place if the picture is already in
// picture_memory.
static void thin_picture(void) {
    int stride = 1;
    while ((int64_t)(picture.width / stride) * (picture.height / stride) > MOST_PIXELS) {
        stride++;
    }
    if (stride == 1) {
        return;
    }
    note_omission(FRAME_PICTURE_THINNED);
    struct picture thin = {.width = picture.width / stride, .height = picture.height / stride};
    unsigned char *pixels = picture_memory(thin.width, thin.height);
    if (pixels == NULL) {
        picture = (struct picture){0};
        return;
    }
    thin.pixels = pixels;
    thin.pitch = 4 * thin.width;
    for (ptrdiff_t y = 0; y < thin.height; y++) {
        for (ptrdiff_t x = 0; x < thin.width; x++) {
            memmove(pixels + y * thin.pitch + 4 * x, picture.pixels + stride * (y * picture.pitch + 4 * x), 4);
        }
    }
    picture = thin;
}

void note_pause(enum pause_kind kind, int64_t start, int64_t end) {
    // Ignore a wait that began in an earlier frame. That happens if another thread presented during the wait.
    if (frame.index == 0 || start < frame_start) {
        return;
    }
    frame.paused[kind] += end - start;
    int64_t count = frame.pause_count;
    if (end - start >= SHORTEST_LISTED_PAUSE && count < MOST_PAUSES) {
        frame.pauses[count] = (struct pause){.kind = kind, .start = start - frame_start, .length = end - start};
        frame.pause_count = count + 1;
    }
}

static void start_frame(void) {
    frame_start = is_timed && !is_modelled ? frame_start + frame.ended : game_now();
    frame = (struct frame){.index = frame.index + 1};
    picture = (struct picture){0};
}

static bool takes_the_lead(void) {
    bool was_leading = is_leading();
    bool may_lead = was_leading || leader == NULL || frame.index == 0 || real_now() - last_presented > LEADER_SILENCE;
    if (!was_leading && leader != NULL && frame.index > 0) {
        note_omission(FRAME_OTHER_THREAD);
    }
    if (!may_lead || atomic_flag_test_and_set(&is_busy)) {
        return false;
    }
    if (!link_wants_frame()) {
        sampler_stop();
        leader = NULL;
        atomic_flag_clear(&is_busy);
        return false;
    }
    is_timed = was_leading && frame.index > 0;
    leader = &is_presenting;
    return true;
}

static void end_drawing(const struct presentation *presentation) {
    frame.drawn = game_now() - frame_start;
    if (presentation->is_software) {
        frame.flags |= FRAME_SOFTWARE;
    }
    if (is_modelled ? modelled_wants_picture(presentation) : live_wants_picture(presentation)) {
        frame.flags |= presentation->take_picture(presentation->target, &picture);
        thin_picture();
        if (picture.pixels == NULL) {
            note_omission(FRAME_PICTURE_MISSING);
        }
    }
    frame.pictured = game_now() - frame_start;
    if (!is_modelled) {
        live_before_swap();
    }
}

bool present_begin(const struct presentation *presentation) {
    if (control == NULL || is_presenting || !takes_the_lead()) {
        return false;
    }
    is_presenting = true;
    if (is_modelled && frame.index == 0) {
        ending_watch();
    }
    if (is_timed) {
        end_drawing(presentation);
    }
    clock_begin_swap();
    return true;
}

bool frame_send(void) {
    static const struct picture none;
    frame.ended = game_now() - frame_start;
    frame.noted_count = control->noted_count;
    // If a live frame does not fit in the ring buffer, try again without its picture.
    return link_send(&frame, calls_so_far(), &picture) || (!is_modelled && link_send(&frame, calls_so_far(), &none));
}

void present_end(const struct presentation *presentation) {
    int saved_errno = errno;
    clock_end_swap();
    frame.swapped = game_now() - frame_start;
    sampler_end_frame();
    if (is_modelled) {
        modelled_after_swap(presentation);
    } else if (is_timed) {
        live_after_swap(presentation);
    }
    start_frame();
    sampler_begin_frame();
    last_presented = real_now();
    is_presenting = false;
    atomic_flag_clear(&is_busy);
    errno = saved_errno;
}

void frame_after_fork(void) {
    frame.index = 0;
    is_presenting = false;
    leader = is_modelled ? &is_presenting : NULL;
    atomic_flag_clear(&is_busy);
}
