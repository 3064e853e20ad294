// A Vulkan game often waits for the display or the graphics card before it presents.
// On the drawing thread, such a wait is treated as a part of the swap.

#include "vulkan.h"

// A wait may be for another thread, which in turn waits for the clock. So the clock
// is held for no longer than this, which is six refreshes of a 60 Hz display.
#define LONGEST_HOLD (100 * MILLISECOND)

static struct swap_wait begin_wait(bool may_hold) {
    struct swap_wait wait = {.is_timed = is_in_frame()};
    if (!wait.is_timed) {
        return wait;
    }
    // A game on a modelled display must not also see its wait for the real one.
    wait.holds_clock = may_hold && !is_modelled && live_is_on_model();
    if (wait.holds_clock) {
        clock_hold();
    }
    wait.start = game_now();
    is_presenting = true;
    clock_begin_swap();
    return wait;
}

struct swap_wait swap_wait_begin(void) {
    return begin_wait(true);
}

void swap_wait_end(struct swap_wait wait) {
    if (!wait.is_timed) {
        return;
    }
    clock_end_swap();
    is_presenting = false;
    // If another thread has presented meanwhile, the clock and the frame are that thread's.
    if (!is_leading()) {
        return;
    }
    note_pause(PAUSE_SWAP, wait.start, game_now());
    if (wait.holds_clock) {
        clock_run();
    }
}

// WAIT_WITHIN makes a call that reads the variable timeout, and returns its result.
// If the clock is held and the wait is long, the rest of it is a second call, with the clock running.
#define WAIT_WITHIN(call)                                                                                              \
    struct swap_wait wait = begin_wait(timeout != 0);                                                                  \
    uint64_t whole = timeout;                                                                                          \
    if (wait.holds_clock && whole > LONGEST_HOLD) {                                                                    \
        timeout = LONGEST_HOLD;                                                                                        \
    }                                                                                                                  \
    int result = call;                                                                                                 \
    swap_wait_end(wait);                                                                                               \
    if (result == VK_TIMEOUT && timeout != whole) {                                                                    \
        timeout = whole == VK_FOR_EVER ? whole : whole - LONGEST_HOLD;                                                 \
        wait = begin_wait(false);                                                                                      \
        result = call;                                                                                                 \
        swap_wait_end(wait);                                                                                           \
    }                                                                                                                  \
    return result

// OF_DEVICE is REAL for a function that the loader does not export.
#define OF_DEVICE(name) ((__typeof__(&wrap_##name))vulkan_device_function(device, #name))

HOOK(int, vkAcquireNextImageKHR,
     (void *device, void *swapchain, uint64_t timeout, void *semaphore, void *fence, uint32_t *index)) {
    WAIT_WITHIN(REAL(vkAcquireNextImageKHR)(device, swapchain, timeout, semaphore, fence, index));
}

static const struct vk_acquire *with_timeout(struct vk_acquire *acquire, uint64_t timeout) {
    acquire->timeout = timeout;
    return acquire;
}

HOOK(int, vkAcquireNextImage2KHR, (void *device, const struct vk_acquire *games, uint32_t *index)) {
    struct vk_acquire acquire = *games;
    uint64_t timeout = games->timeout;
    WAIT_WITHIN(REAL(vkAcquireNextImage2KHR)(device, with_timeout(&acquire, timeout), index));
}

HOOK(int, vkWaitForFences, (void *device, uint32_t count, void *const *fences, uint32_t wants_all, uint64_t timeout)) {
    WAIT_WITHIN(REAL(vkWaitForFences)(device, count, fences, wants_all, timeout));
}

HOOK(int, vkWaitSemaphores, (void *device, const void *semaphores, uint64_t timeout)) {
    WAIT_WITHIN(REAL(vkWaitSemaphores)(device, semaphores, timeout));
}

HOOK(int, vkWaitSemaphoresKHR, (void *device, const void *semaphores, uint64_t timeout)) {
    WAIT_WITHIN(OF_DEVICE(vkWaitSemaphoresKHR)(device, semaphores, timeout));
}

HOOK(int, vkWaitForPresentKHR, (void *device, void *swapchain, uint64_t id, uint64_t timeout)) {
    WAIT_WITHIN(OF_DEVICE(vkWaitForPresentKHR)(device, swapchain, id, timeout));
}

// UNTIL_IDLE_HOOK is for a call that waits for work which has been submitted already.
#define UNTIL_IDLE_HOOK(name)                                                                                          \
    HOOK(int, name, (void *handle)) {                                                                                  \
        struct swap_wait wait = swap_wait_begin();                                                                     \
        int result = REAL(name)(handle);                                                                               \
        swap_wait_end(wait);                                                                                           \
        STAY_ON_STACK();                                                                                               \
        return result;                                                                                                 \
    }

UNTIL_IDLE_HOOK(vkQueueWaitIdle)
UNTIL_IDLE_HOOK(vkDeviceWaitIdle)
