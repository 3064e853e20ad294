// Declarations shared by the probe's Vulkan files. The hooks sit between the game and the Vulkan loader. So no layer
// has to be installed, and a validation layer checks the probe's calls too.

#ifndef LOOPSCOPE_VULKAN_H
#define LOOPSCOPE_VULKAN_H

#include "probe.h"
#include "vulkan_types.h"

// vulkan_lookup.c

// Returns the driver's own function of that name, or NULL if the device has none.
void *vulkan_device_function(void *device, const char *name);

// vulkan_objects.c

struct vulkan_queue {
    void *handle;
    uint32_t family;
    bool can_copy;
};

struct vulkan_device {
    struct vulkan_device *next;
    void *handle;
    void *physical;
    struct vk_memory_properties memory;
    uint32_t queue_count;
    struct vulkan_queue queues[];
};

// Vulkan requires the game to use a swapchain from one thread at a time, so these fields need no lock.
struct vulkan_swapchain {
    struct vulkan_swapchain *next;
    const struct vulkan_device *device;
    void *handle;
    void *surface;
    uint32_t format;
    uint32_t width;
    uint32_t height;
    uint32_t present_mode;
    bool is_readable;
    struct vulkan_reader *reader; // It is NULL until a picture is taken.
};

// Finds a swapchain by its handle and queue->handle, and fills in the rest of queue. Returns NULL if the probe did not
// see the swapchain being created.
struct vulkan_swapchain *vulkan_find_swapchain(void *handle, struct vulkan_queue *queue);
bool vulkan_has_swapchain_for(const void *surface);

// vulkan_picture.c

// Reports whether a plain copy of this swapchain's pixels gives the picture that the player sees. That needs sRGB with
// 8 or 10 bits per colour, so HDR is excluded.
bool vulkan_can_read(const struct vk_swapchain_create *create);
// Takes a screenshot, and returns frame flags for its pixel format. On failure the picture stays empty. The pixels are
// valid until the reader is freed. If the copy has waited for the present's semaphores, they are removed from present.
int64_t vulkan_take_picture(struct vulkan_swapchain *swapchain, const struct vulkan_queue *queue, uint32_t image_index,
                            struct vk_present *present, struct picture *picture);
void vulkan_free_reader(struct vulkan_swapchain *swapchain);

// vulkan_waits.c

// A swap wait is a call other than the frame's present that waits for the display or the GPU, such as vkWaitForFences.
struct swap_wait {
    bool is_timed;
    bool holds_clock;
    int64_t start;
};

struct swap_wait swap_wait_begin(void);
void swap_wait_end(struct swap_wait wait);

#endif
