// A Vulkan game often waits for the display or the GPU before it presents: for an image, a fence, a semaphore, an
// earlier present or an idle queue. On the drawing thread, such a wait counts as part of the swap zone.

#include "vulkan.h"

// A wait may depend on another thread that is itself waiting for the clock. To avoid a deadlock, the clock is held for
// at most this long, which is six refreshes at 60 Hz.
#define LONGEST_HOLD (100 * MILLISECOND)

static struct swap_wait begin_wait(bool may_hold) {
    struct swap_wait wait = {.is_timed = is_in_frame()};
    if (!wait.is_timed) {
        return wait;
    }
    // On a modelled display, hold the clock, so that the game does not also see its wait for the real display.
    wait.holds_clock = may_hold && !is_modelled && live_needs_modelled_display();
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
    // If another thread has become the leader meanwhile, leave the clock and the frame to that thread.
    if (!is_leading()) {
        return;
    }
    note_pause(PAUSE_SWAP, wait.start, game_now());
    if (wait.holds_clock) {
        clock_run();
    }
}

// WAIT_WITHIN makes a call that uses the variable timeout, and returns the call's result. If the clock is held, the
// first call waits at most LONGEST_HOLD. A second call waits for the rest, with the clock running.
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

// OF_DEVICE replaces REAL for a function that the loader does not export. It asks the device for the function.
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

// UNTIL_IDLE_HOOK hooks a call that waits only for work already submitted, so holding the clock cannot deadlock.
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
