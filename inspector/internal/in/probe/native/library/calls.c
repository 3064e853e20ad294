// Keeps the numbers that the present frame is drawn with.

#include <string.h>

#include "probe.h"

// Copying this much takes a live game about 2 µs, and holds a thousand sprites.
#define LIVE_BYTES (1 << 15)
#define MODELLED_BYTES (1 << 21)

static unsigned char calls[MODELLED_BYTES];

const void *calls_so_far(void) {
    return calls;
}

size_t calls_room(size_t count) {
    int64_t limit = is_modelled ? MODELLED_BYTES : LIVE_BYTES;
    int64_t left = limit - frame.call_bytes - (int64_t)sizeof(struct call);
    // One large upload must leave room for the calls after it.
    int64_t bytes = left < limit / 2 ? left : limit / 2;
    size_t room = bytes > 0 ? (size_t)bytes / sizeof(float) : 0;
    if (room < count) {
        frame.flags |= FRAME_CUT_SHORT;
        return room;
    }
    return count;
}

void calls_add(const struct hook *hook, uint64_t key, const void *site, const void *floats, size_t count) {
    count = floats == NULL ? 0 : calls_room(count);
    // The place is read once and checked, as another thread may be taking the lead just now.
    size_t place = (size_t)frame.call_bytes;
    size_t end = place + sizeof(struct call) + count * sizeof(float);
    if (count == 0 || end > sizeof(calls)) {
        return;
    }
    struct call call = {.hook = number_of(hook), .count = (uint32_t)count, .key = key, .site = (uintptr_t)site};
    memcpy(calls + place, &call, sizeof(call));
    memcpy(calls + place + sizeof(call), floats, count * sizeof(float));
    frame.call_bytes = (int64_t)end;
}
