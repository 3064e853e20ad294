// Hooks Vulkan's present call. If the game has several windows, only one is followed (recorded).

#include <sys/syscall.h>
#include <unistd.h>

#include "sdl.h"
#include "vulkan.h"

// After this many presents in a row to other windows, follow another window. Few games have more windows than this.
#define MOST_PRESENTS_ELSEWHERE 16

static void *_Atomic followed_surface;
static _Atomic int presents_elsewhere;
// This is the thread that presented the last frame. It identifies a thread in the same way as leader does.
static bool *_Atomic last_presenter;
// This is set during a frame's present, including any pause there. No other thread may become the leader meanwhile.
static atomic_flag is_showing = ATOMIC_FLAG_INIT;

// A showing is one call of vkQueuePresentKHR.
struct showing {
    struct vulkan_queue queue;
    struct vk_present present;
    struct vulkan_swapchain *swapchain; // It is NULL if the probe knows none of the presented swapchains.
    uint32_t place;                     // This is the swapchain's index in the present.
};

// One present can show several swapchains. This picks the followed window's, or else the first that the probe knows.
static void choose_swapchain(struct showing *showing) {
    for (uint32_t i = 0; i < showing->present.swapchain_count; i++) {
        struct vulkan_swapchain *swapchain = vulkan_find_swapchain(showing->present.swapchains[i], &showing->queue);
        if (swapchain != NULL && (showing->swapchain == NULL || swapchain->surface == followed_surface)) {
            showing->swapchain = swapchain;
            showing->place = i;
        }
    }
}

// Reports whether a present to this surface counts as a frame. A window is identified by its surface, because the
// swapchain is recreated after a resize.
static bool follow_window(void *surface) {
    bool is_elsewhere = surface != followed_surface && vulkan_has_swapchain_for(followed_surface);
    if (is_elsewhere && ++presents_elsewhere <= MOST_PRESENTS_ELSEWHERE) {
        return false;
    }
    followed_surface = surface;
    presents_elsewhere = 0;
    return true;
}

// A present can change a swapchain's present mode. The new mode stays in effect for later presents.
static void note_present_mode(const struct showing *showing) {
    for (const struct vk_header *part = showing->present.header.next; part != NULL; part = part->next) {
        if (part->type == VK_TYPE_PRESENT_MODES) {
            showing->swapchain->present_mode = ((const struct vk_present_modes *)part)->modes[showing->place];
        }
    }
}

// For an unknown swapchain, assume vsync. FIFO is the only present mode that every driver supports.
static bool has_vsync(const struct vulkan_swapchain *swapchain) {
    return swapchain == NULL || swapchain->present_mode == VK_PRESENT_FIFO ||
           swapchain->present_mode == VK_PRESENT_FIFO_RELAXED;
}

static int64_t picture_of_showing(void *target, struct picture *picture) {
    struct showing *showing = target;
    if (showing->swapchain == NULL || !showing->swapchain->is_readable || !showing->queue.can_copy) {
        return 0;
    }
    uint32_t image_index = showing->present.image_indices[showing->place];
    return vulkan_take_picture(showing->swapchain, &showing->queue, image_index, &showing->present, picture);
}

// Makes this thread the leader. A job system presents from whichever thread is free, so the leader follows the window.
// This never replaces a leader that presents with OpenGL, because its driver may use Vulkan internally.
static void take_over_the_lead(void) {
    bool *expected = last_presenter;
    if (expected != NULL) {
        atomic_compare_exchange_strong(&leader, &expected, &is_presenting);
    }
}

// Returns false if this present is not recorded as a frame. Otherwise, call end_frame after the real present.
static bool begin_frame(const struct showing *showing, const struct presentation *presentation) {
    if (is_presenting) {
        return false;
    }
    if (atomic_flag_test_and_set(&is_showing)) {
        note_omission(FRAME_OTHER_WINDOW);
        return false;
    }
    bool is_followed = follow_window(showing->swapchain == NULL ? NULL : showing->swapchain->surface);
    if (!is_followed || showing->present.swapchain_count > 1) {
        note_omission(FRAME_OTHER_WINDOW);
    }
    if (is_followed) {
        take_over_the_lead();
    }
    if (!is_followed || !present_begin(presentation)) {
        atomic_flag_clear(&is_showing);
        return false;
    }
    last_presenter = &is_presenting;
    frame.flags |= FRAME_CALLS_UNSEEN;
    return true;
}

static void end_frame(const struct presentation *presentation) {
    present_end(presentation);
    atomic_flag_clear(&is_showing);
}

HOOK(int, vkQueuePresentKHR, (void *queue, const struct vk_present *present)) {
    struct showing showing = {.queue = {.handle = queue}, .present = *present};
    choose_swapchain(&showing);
    if (showing.swapchain != NULL) {
        note_present_mode(&showing);
    }
    struct presentation presentation = {
        .has_vsync = has_vsync(showing.swapchain),
        .target = &showing,
        .take_picture = picture_of_showing,
        .keep_window_alive = sdl_keep_window_alive,
    };
    bool is_seen = begin_frame(&showing, &presentation);
    // A present to another window is timed as a wait within the current frame. For the frame's own present, this does
    // nothing.
    struct swap_wait wait = swap_wait_begin();
    int result = REAL(vkQueuePresentKHR)(queue, &showing.present);
    swap_wait_end(wait);
    if (is_seen) {
        end_frame(&presentation);
    }
    return result;
}

// Flags a sleep on the main thread while another thread presents. A game with a render thread usually updates on its
// main thread, so the sleep may be its frame cap. Only the leader's sleeps advance the modelled clock.
void vulkan_note_sleep(int64_t length) {
    bool is_another_presenting = !is_leading() && last_presenter != NULL && leader == last_presenter;
    if (is_modelled && is_another_presenting && length >= LEAST_CAP_SLEEP && syscall(SYS_gettid) == getpid()) {
        note_omission(FRAME_FIRST_THREAD_SLEPT);
    }
}
