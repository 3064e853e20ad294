// Collects the numbers passed to the current frame's draw calls.

#include <string.h>

#include "probe.h"

// These limit one frame's draw data. The live limit holds a thousand sprites, and takes about 2 µs to copy.
#define LIVE_BYTES (1 << 15)
#define MODELLED_BYTES (1 << 21)
// This sizes the hash table of stacks already sent. A frame has a few hundred. A collision only sends a stack again.
#define SENT_STACK_BITS 12

static unsigned char calls[MODELLED_BYTES];

const void *calls_so_far(void) {
    return calls;
}

size_t calls_room(size_t count) {
    int64_t limit = is_modelled ? MODELLED_BYTES : LIVE_BYTES;
    size_t before_numbers = sizeof(struct call) + (is_modelled ? sizeof(uint64_t[MOST_STACK_DEPTH]) : 0);
    int64_t left = limit - frame.call_bytes - (int64_t)before_numbers;
    // One call may use at most half of the buffer, so that a large upload leaves room for later calls.
    int64_t bytes = left < limit / 2 ? left : limit / 2;
    size_t room = bytes > 0 ? (size_t)bytes / sizeof(float) : 0;
    if (room < count) {
        frame.flags |= FRAME_CUT_SHORT;
        return room;
    }
    return count;
}

// Sets call->stack to the stack's hash. It also sets call->depth if this frame has not sent that stack yet.
static void identify_stack(struct call *call, const struct stack *stack) {
    static struct {
        uint64_t hash;
        uint64_t frame_serial;
    } sent[1 << SENT_STACK_BITS];
    // Unlike the frame's index, this does not start again in a forked child.
    static uint64_t frame_serial;
    if (frame.call_bytes == 0) {
        frame_serial++;
    }
    call->stack = 0;
    for (size_t i = 0; i < stack->depth; i++) {
        call->stack = mix_hash(call->stack, stack->addresses[i]);
    }
    size_t entry = call->stack >> (64 - SENT_STACK_BITS);
    if (sent[entry].hash != call->stack || sent[entry].frame_serial != frame_serial) {
        sent[entry].hash = call->stack;
        sent[entry].frame_serial = frame_serial;
        call->depth = stack->depth;
    }
}

void calls_add(const struct hook *hook, uint64_t key, const void *site, const void *floats, size_t count) {
    count = floats == NULL ? 0 : calls_room(count);
    if (count == 0) {
        return;
    }
    struct call call = {.hook = number_of(hook), .count = (uint32_t)count, .key = key, .stack = (uintptr_t)site};
    struct stack stack;
    if (is_modelled) {
        stack_read(&stack, site);
        identify_stack(&call, &stack);
    }
    size_t stack_bytes = call.depth * sizeof(stack.addresses[0]);
    // Read the offset once and check it, because another thread may be becoming the leader right now.
    size_t place = (size_t)frame.call_bytes;
    size_t end = place + sizeof(call) + stack_bytes + count * sizeof(float);
    if (end > sizeof(calls)) {
        return;
    }
    memcpy(calls + place, &call, sizeof(call));
    if (stack_bytes > 0) {
        memcpy(calls + place + sizeof(call), stack.addresses, stack_bytes);
    }
    memcpy(calls + place + sizeof(call) + stack_bytes, floats, count * sizeof(float));
    frame.call_bytes = (int64_t)end;
}
