// The few types and numbers of Vulkan that the probe needs, in the layouts that its specification gives.
// A handle is a pointer, as it is in any 64-bit program.

#ifndef LOOPSCOPE_VULKAN_TYPES_H
#define LOOPSCOPE_VULKAN_TYPES_H

#include <stdint.h>

enum { VK_SUCCESS = 0, VK_TIMEOUT = 2 };

// These are values of sType, the first field of most structures.
enum {
    VK_TYPE_SUBMIT = 4,
    VK_TYPE_MEMORY_ALLOCATE = 5,
    VK_TYPE_FENCE_CREATE = 8,
    VK_TYPE_BUFFER_CREATE = 12,
    VK_TYPE_COMMAND_POOL_CREATE = 39,
    VK_TYPE_COMMAND_BUFFER_ALLOCATE = 40,
    VK_TYPE_COMMAND_BUFFER_BEGIN = 42,
    VK_TYPE_IMAGE_BARRIER = 45,
    VK_TYPE_MEMORY_BARRIER = 46,
    VK_TYPE_DEVICE_QUEUE = 1000145003,
    VK_TYPE_PRESENT_MODES = 1000275003,
};

enum {
    VK_FORMAT_RGBA = 37,
    VK_FORMAT_RGBA_SRGB = 43,
    VK_FORMAT_BGRA = 44,
    VK_FORMAT_BGRA_SRGB = 50,
    VK_FORMAT_ABGR_PACKED = 51,
    VK_FORMAT_ABGR_PACKED_SRGB = 57,
    VK_FORMAT_ARGB_10_BITS = 58,
    VK_FORMAT_ABGR_10_BITS = 64,
};

enum { VK_PRESENT_FIFO = 2, VK_PRESENT_FIFO_RELAXED = 3 };
enum { VK_PRESENT_SHARED_ON_DEMAND = 1000111000, VK_PRESENT_SHARED_CONTINUOUS = 1000111001 };
enum { VK_COLOR_SPACE_SRGB = 0, VK_TRANSFORM_IDENTITY = 1, VK_SWAPCHAIN_PROTECTED = 2, VK_ASPECT_COLOR = 1 };
enum { VK_QUEUE_GRAPHICS = 1, VK_QUEUE_COMPUTE = 2, VK_QUEUE_TRANSFER = 4 };
enum { VK_USAGE_TRANSFER_SOURCE = 1, VK_USAGE_TRANSFER_DESTINATION = 2 };
enum { VK_MEMORY_HOST_VISIBLE = 2, VK_MEMORY_HOST_COHERENT = 4, VK_MEMORY_HOST_CACHED = 8 };
enum { VK_LAYOUT_TRANSFER_SOURCE = 6, VK_LAYOUT_PRESENT = 1000001002 };
enum { VK_STAGE_TRANSFER = 0x1000, VK_STAGE_HOST = 0x4000, VK_STAGE_ALL = 0x10000 };
enum { VK_ACCESS_TRANSFER_READ = 0x800, VK_ACCESS_TRANSFER_WRITE = 0x1000 };
enum { VK_ACCESS_HOST_READ = 0x2000, VK_ACCESS_MEMORY_WRITE = 0x10000 };

#define VK_ANY_FAMILY UINT32_MAX
#define VK_FOR_EVER UINT64_MAX

// A structure may point to a chain of others that extend it.
struct vk_header {
    uint32_t type;
    const struct vk_header *next;
};

struct vk_queue_create {
    struct vk_header header;
    uint32_t flags, family, count;
    const float *priorities;
};

// Only the first fields of this structure are declared, because the probe reads no others.
struct vk_device_create {
    struct vk_header header;
    uint32_t flags, queue_create_count;
    const struct vk_queue_create *queue_creates;
};

struct vk_device_queue {
    struct vk_header header;
    uint32_t flags, family, index;
};

struct vk_queue_family {
    uint32_t flags, count, timestamp_bits, granularity[3];
};

struct vk_surface_capabilities {
    uint32_t image_counts[2], extents[3][2], most_layers, transforms, transform, alphas, usages;
};

struct vk_swapchain_create {
    struct vk_header header;
    uint32_t flags;
    void *surface;
    uint32_t least_images, format, color_space, width, height, layers, usage, sharing, family_count;
    const uint32_t *families;
    uint32_t transform, alpha, present_mode, is_clipped;
    void *old_swapchain;
};

struct vk_present {
    struct vk_header header;
    uint32_t semaphore_count;
    void *const *semaphores;
    uint32_t swapchain_count;
    void *const *swapchains;
    const uint32_t *image_indices;
    int *results;
};

struct vk_present_modes {
    struct vk_header header;
    uint32_t swapchain_count;
    const uint32_t *modes;
};

struct vk_acquire {
    struct vk_header header;
    void *swapchain;
    uint64_t timeout;
    void *semaphore, *fence;
    uint32_t device_mask;
};

struct vk_memory_properties {
    uint32_t type_count;
    struct {
        uint32_t flags, heap;
    } types[32];
    uint32_t heap_count;
    struct {
        uint64_t size;
        uint32_t flags;
    } heaps[16];
};

struct vk_memory_requirements {
    uint64_t size, alignment;
    uint32_t type_bits;
};

struct vk_memory_allocate {
    struct vk_header header;
    uint64_t size;
    uint32_t type_index;
};

struct vk_buffer_create {
    struct vk_header header;
    uint32_t flags;
    uint64_t size;
    uint32_t usage, sharing, family_count;
    const uint32_t *families;
};

struct vk_fence_create {
    struct vk_header header;
    uint32_t flags;
};

struct vk_command_pool_create {
    struct vk_header header;
    uint32_t flags, family;
};

struct vk_command_buffer_allocate {
    struct vk_header header;
    void *pool;
    uint32_t level, count;
};

struct vk_command_buffer_begin {
    struct vk_header header;
    uint32_t flags;
    const void *inheritance;
};

struct vk_memory_barrier {
    struct vk_header header;
    uint32_t access_before, access_after;
};

struct vk_image_barrier {
    struct vk_header header;
    uint32_t access_before, access_after, old_layout, new_layout, old_family, new_family;
    void *image;
    uint32_t aspect, first_level, level_count, first_layer, layer_count;
};

struct vk_buffer_image_copy {
    uint64_t offset;
    uint32_t row_length, image_height, aspect, level, first_layer, layer_count;
    int32_t x, y, z;
    uint32_t width, height, depth;
};

struct vk_submit {
    struct vk_header header;
    uint32_t wait_count;
    void *const *waits;
    const uint32_t *wait_stages;
    uint32_t command_buffer_count;
    void *const *command_buffers;
    uint32_t signal_count;
    void *const *signals;
};

#endif
