// Takes a screenshot of a Vulkan game. Just before the present, the image is copied to a buffer. The copy uses the
// present's queue, which is safe because Vulkan forbids other threads to use that queue during the present.

#include <stdlib.h>

#include "vulkan.h"

// A present usually waits for one or two semaphores. No screenshot is taken if it waits for more than this.
#define MOST_SEMAPHORES 16
// A swapchain usually has two to five images. No screenshot is taken if it has more than this.
#define MOST_IMAGES 64

struct functions {
    int (*GetSwapchainImagesKHR)(void *device, void *swapchain, uint32_t *count, void **images);
    int (*CreateBuffer)(void *device, const struct vk_buffer_create *, const void *allocator, void **buffer);
    void (*GetBufferMemoryRequirements)(void *device, void *buffer, struct vk_memory_requirements *);
    int (*AllocateMemory)(void *device, const struct vk_memory_allocate *, const void *allocator, void **memory);
    int (*BindBufferMemory)(void *device, void *buffer, void *memory, uint64_t offset);
    int (*MapMemory)(void *device, void *memory, uint64_t offset, uint64_t size, uint32_t flags, void **mapped);
    int (*CreateFence)(void *device, const struct vk_fence_create *, const void *allocator, void **fence);
    int (*CreateCommandPool)(void *device, const struct vk_command_pool_create *, const void *allocator, void **pool);
    int (*AllocateCommandBuffers)(void *device, const struct vk_command_buffer_allocate *, void **commands);
    int (*ResetCommandPool)(void *device, void *pool, uint32_t flags);
    int (*BeginCommandBuffer)(void *commands, const struct vk_command_buffer_begin *);
    void (*CmdPipelineBarrier)(void *commands, uint32_t stages_before, uint32_t stages_after, uint32_t flags,
                               uint32_t memory_count, const struct vk_memory_barrier *, uint32_t buffer_count,
                               const void *buffer_barriers, uint32_t image_count, const struct vk_image_barrier *);
    void (*CmdCopyImageToBuffer)(void *commands, void *image, uint32_t layout, void *buffer, uint32_t count,
                                 const struct vk_buffer_image_copy *);
    int (*EndCommandBuffer)(void *commands);
    int (*ResetFences)(void *device, uint32_t count, void *const *fences);
    int (*QueueSubmit)(void *queue, uint32_t count, const struct vk_submit *, void *fence);
    int (*WaitForFences)(void *device, uint32_t count, void *const *fences, uint32_t wants_all, uint64_t timeout);
    void (*DestroyCommandPool)(void *device, void *pool, const void *allocator);
    void (*DestroyFence)(void *device, void *fence, const void *allocator);
    void (*DestroyBuffer)(void *device, void *buffer, const void *allocator);
    void (*FreeMemory)(void *device, void *memory, const void *allocator);
};

// A reader holds the Vulkan objects needed to copy one swapchain's images, on one queue family.
struct vulkan_reader {
    struct functions vk;
    void *device;
    uint32_t family;
    uint32_t image_count;
    void *images[MOST_IMAGES];
    void *buffer;
    void *memory;
    void *pixels;
    void *fence;
    void *pool;
    void *commands;
};

#define LOAD(name) vk->name = vulkan_device_function(device, "vk" #name)

// Every device that has a swapchain has all of these functions, so they need no NULL checks.
static void load_functions(struct functions *vk, void *device) {
    LOAD(GetSwapchainImagesKHR);
    LOAD(CreateBuffer);
    LOAD(GetBufferMemoryRequirements);
    LOAD(AllocateMemory);
    LOAD(BindBufferMemory);
    LOAD(MapMemory);
    LOAD(CreateFence);
    LOAD(CreateCommandPool);
    LOAD(AllocateCommandBuffers);
    LOAD(ResetCommandPool);
    LOAD(BeginCommandBuffer);
    LOAD(CmdPipelineBarrier);
    LOAD(CmdCopyImageToBuffer);
    LOAD(EndCommandBuffer);
    LOAD(ResetFences);
    LOAD(QueueSubmit);
    LOAD(WaitForFences);
    LOAD(DestroyCommandPool);
    LOAD(DestroyFence);
    LOAD(DestroyBuffer);
    LOAD(FreeMemory);
}

static bool has_10_bits(uint32_t format) {
    return format == VK_FORMAT_ARGB_10_BITS || format == VK_FORMAT_ABGR_10_BITS;
}

// "First" means in the lowest bits of a pixel.
static bool is_blue_first(uint32_t format) {
    return format == VK_FORMAT_BGRA || format == VK_FORMAT_BGRA_SRGB || format == VK_FORMAT_ARGB_10_BITS;
}

static bool is_red_first(uint32_t format) {
    return format == VK_FORMAT_RGBA || format == VK_FORMAT_RGBA_SRGB || format == VK_FORMAT_ABGR_PACKED ||
           format == VK_FORMAT_ABGR_PACKED_SRGB || format == VK_FORMAT_ABGR_10_BITS;
}

bool vulkan_can_read(const struct vk_swapchain_create *create) {
    bool has_plain_pixels = (is_blue_first(create->format) || is_red_first(create->format)) &&
                            create->color_space == VK_COLOR_SPACE_SRGB && create->transform == VK_TRANSFORM_IDENTITY;
    // In the shared present modes the image has a special layout, which our copy does not handle.
    bool is_shared =
        create->present_mode == VK_PRESENT_SHARED_ON_DEMAND || create->present_mode == VK_PRESENT_SHARED_CONTINUOUS;
    return has_plain_pixels && !is_shared && (create->flags & VK_SWAPCHAIN_PROTECTED) == 0;
}

// Chooses a memory type that the CPU can read. It prefers cached memory, because any other kind is very slow to read.
// Vulkan guarantees a suitable type for every buffer.
static uint32_t choose_memory_type(const struct vk_memory_properties *memory, uint32_t allowed) {
    const uint32_t needed = VK_MEMORY_HOST_VISIBLE | VK_MEMORY_HOST_COHERENT;
    uint32_t chosen = UINT32_MAX;
    for (uint32_t i = 0; i < memory->type_count; i++) {
        uint32_t flags = memory->types[i].flags;
        if ((allowed >> i & 1) == 0 || (flags & needed) != needed) {
            continue;
        }
        if ((flags & VK_MEMORY_HOST_CACHED) != 0) {
            return i;
        }
        if (chosen == UINT32_MAX) {
            chosen = i;
        }
    }
    return chosen;
}

// Reports whether a create call succeeded. A failed call may leave garbage in its handle, so this clears the handle.
static bool is_made(int result, void **handle) {
    if (result != VK_SUCCESS) {
        *handle = NULL;
    }
    return result == VK_SUCCESS;
}

static bool make_buffer(struct vulkan_reader *reader, const struct vulkan_swapchain *swapchain) {
    const struct functions *vk = &reader->vk;
    struct vk_buffer_create create = {
        .header.type = VK_TYPE_BUFFER_CREATE,
        .size = 4 * (uint64_t)swapchain->width * swapchain->height,
        .usage = VK_USAGE_TRANSFER_DESTINATION,
    };
    if (!is_made(vk->CreateBuffer(reader->device, &create, NULL, &reader->buffer), &reader->buffer)) {
        return false;
    }
    struct vk_memory_requirements needs;
    vk->GetBufferMemoryRequirements(reader->device, reader->buffer, &needs);
    struct vk_memory_allocate allocate = {
        .header.type = VK_TYPE_MEMORY_ALLOCATE,
        .size = needs.size,
        .type_index = choose_memory_type(&swapchain->device->memory, needs.type_bits),
    };
    return allocate.type_index != UINT32_MAX &&
           is_made(vk->AllocateMemory(reader->device, &allocate, NULL, &reader->memory), &reader->memory) &&
           vk->BindBufferMemory(reader->device, reader->buffer, reader->memory, 0) == VK_SUCCESS &&
           vk->MapMemory(reader->device, reader->memory, 0, create.size, 0, &reader->pixels) == VK_SUCCESS;
}

static bool make_commands(struct vulkan_reader *reader) {
    const struct functions *vk = &reader->vk;
    struct vk_fence_create fence = {.header.type = VK_TYPE_FENCE_CREATE};
    struct vk_command_pool_create pool = {.header.type = VK_TYPE_COMMAND_POOL_CREATE, .family = reader->family};
    if (!is_made(vk->CreateFence(reader->device, &fence, NULL, &reader->fence), &reader->fence) ||
        !is_made(vk->CreateCommandPool(reader->device, &pool, NULL, &reader->pool), &reader->pool)) {
        return false;
    }
    struct vk_command_buffer_allocate allocate = {
        .header.type = VK_TYPE_COMMAND_BUFFER_ALLOCATE, .pool = reader->pool, .count = 1};
    return vk->AllocateCommandBuffers(reader->device, &allocate, &reader->commands) == VK_SUCCESS;
}

static bool list_images(struct vulkan_reader *reader, void *swapchain) {
    const struct functions *vk = &reader->vk;
    return vk->GetSwapchainImagesKHR(reader->device, swapchain, &reader->image_count, NULL) == VK_SUCCESS &&
           reader->image_count <= MOST_IMAGES &&
           vk->GetSwapchainImagesKHR(reader->device, swapchain, &reader->image_count, reader->images) == VK_SUCCESS;
}

// This is safe at any time. We wait for each copy to finish, so the GPU is not using these objects.
void vulkan_free_reader(struct vulkan_swapchain *swapchain) {
    struct vulkan_reader *reader = swapchain->reader;
    if (reader == NULL) {
        return;
    }
    reader->vk.DestroyCommandPool(reader->device, reader->pool, NULL);
    reader->vk.DestroyFence(reader->device, reader->fence, NULL);
    reader->vk.DestroyBuffer(reader->device, reader->buffer, NULL);
    reader->vk.FreeMemory(reader->device, reader->memory, NULL);
    free(reader);
    swapchain->reader = NULL;
}

static bool make_reader(struct vulkan_swapchain *swapchain, uint32_t family) {
    vulkan_free_reader(swapchain);
    struct vulkan_reader *reader = calloc(1, sizeof(*reader));
    if (reader == NULL) {
        return false;
    }
    swapchain->reader = reader;
    reader->device = swapchain->device->handle;
    reader->family = family;
    load_functions(&reader->vk, reader->device);
    if (list_images(reader, swapchain->handle) && make_buffer(reader, swapchain) && make_commands(reader)) {
        return true;
    }
    vulkan_free_reader(swapchain);
    return false;
}

static bool record_copy(const struct vulkan_swapchain *swapchain, void *image) {
    const struct vulkan_reader *reader = swapchain->reader;
    const struct functions *vk = &reader->vk;
    struct vk_command_buffer_begin begin = {.header.type = VK_TYPE_COMMAND_BUFFER_BEGIN};
    if (vk->ResetCommandPool(reader->device, reader->pool, 0) != VK_SUCCESS ||
        vk->BeginCommandBuffer(reader->commands, &begin) != VK_SUCCESS) {
        return false;
    }
    struct vk_image_barrier to_copy = {
        .header.type = VK_TYPE_IMAGE_BARRIER,
        .access_before = VK_ACCESS_MEMORY_WRITE,
        .access_after = VK_ACCESS_TRANSFER_READ,
        .old_layout = VK_LAYOUT_PRESENT,
        .new_layout = VK_LAYOUT_TRANSFER_SOURCE,
        .old_family = VK_ANY_FAMILY,
        .new_family = VK_ANY_FAMILY,
        .image = image,
        .aspect = VK_ASPECT_COLOR,
        .level_count = 1,
        .layer_count = 1,
    };
    vk->CmdPipelineBarrier(reader->commands, VK_STAGE_ALL, VK_STAGE_TRANSFER, 0, 0, NULL, 0, NULL, 1, &to_copy);

    struct vk_buffer_image_copy whole = {.aspect = VK_ASPECT_COLOR,
                                         .layer_count = 1,
                                         .width = swapchain->width,
                                         .height = swapchain->height,
                                         .depth = 1};
    vk->CmdCopyImageToBuffer(reader->commands, image, VK_LAYOUT_TRANSFER_SOURCE, reader->buffer, 1, &whole);

    struct vk_memory_barrier to_host = {{VK_TYPE_MEMORY_BARRIER, NULL}, VK_ACCESS_TRANSFER_WRITE, VK_ACCESS_HOST_READ};
    vk->CmdPipelineBarrier(reader->commands, VK_STAGE_TRANSFER, VK_STAGE_HOST, 0, 1, &to_host, 0, NULL, 0, NULL);

    struct vk_image_barrier to_present = to_copy;
    to_present.access_before = 0;
    to_present.access_after = 0;
    to_present.old_layout = VK_LAYOUT_TRANSFER_SOURCE;
    to_present.new_layout = VK_LAYOUT_PRESENT;
    vk->CmdPipelineBarrier(reader->commands, VK_STAGE_TRANSFER, VK_STAGE_ALL, 0, 0, NULL, 0, NULL, 1, &to_present);
    return vk->EndCommandBuffer(reader->commands) == VK_SUCCESS;
}

// Submits the copy and waits for it. The copy consumes the present's wait semaphores. The present then needs none,
// because the copy has already finished.
static bool run_copy(const struct vulkan_reader *reader, void *queue, struct vk_present *present) {
    const struct functions *vk = &reader->vk;
    uint32_t stages[MOST_SEMAPHORES];
    for (int i = 0; i < MOST_SEMAPHORES; i++) {
        stages[i] = VK_STAGE_ALL;
    }
    struct vk_submit submit = {
        .header.type = VK_TYPE_SUBMIT,
        .wait_count = present->semaphore_count,
        .waits = present->semaphores,
        .wait_stages = stages,
        .command_buffer_count = 1,
        .command_buffers = &reader->commands,
    };
    if (present->semaphore_count > MOST_SEMAPHORES ||
        vk->ResetFences(reader->device, 1, &reader->fence) != VK_SUCCESS ||
        vk->QueueSubmit(queue, 1, &submit, reader->fence) != VK_SUCCESS) {
        return false;
    }
    present->semaphore_count = 0;
    return vk->WaitForFences(reader->device, 1, &reader->fence, true, VK_FOR_EVER) == VK_SUCCESS;
}

// Converts 10-bit pixels in place. It keeps the highest 8 bits of each colour, and makes the pixel opaque.
static void narrow_to_8_bits(uint32_t *pixels, size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint32_t wide = pixels[i];
        pixels[i] = (wide >> 2 & 0xFF) | (wide >> 12 & 0xFF) << 8 | (wide >> 22 & 0xFF) << 16 | 0xFF000000;
    }
}

int64_t vulkan_take_picture(struct vulkan_swapchain *swapchain, const struct vulkan_queue *queue, uint32_t image_index,
                            struct vk_present *present, struct picture *picture) {
    bool has_reader = swapchain->reader != NULL && swapchain->reader->family == queue->family;
    if (!has_reader && !make_reader(swapchain, queue->family)) {
        // Memory is short. Give up on screenshots, because retrying in each frame would slow the game.
        swapchain->is_readable = false;
        return 0;
    }
    const struct vulkan_reader *reader = swapchain->reader;
    if (image_index >= reader->image_count || !record_copy(swapchain, reader->images[image_index]) ||
        !run_copy(reader, queue->handle, present)) {
        return 0;
    }
    if (has_10_bits(swapchain->format)) {
        narrow_to_8_bits(reader->pixels, (size_t)swapchain->width * swapchain->height);
    }
    int width = (int)swapchain->width;
    *picture = (struct picture){reader->pixels, width, (int)swapchain->height, 4 * width};
    return is_blue_first(swapchain->format) ? FRAME_BLUE_FIRST : 0;
}
