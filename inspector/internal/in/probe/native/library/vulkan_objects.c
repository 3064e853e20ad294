// Keeps track of a Vulkan game's devices, queues and swapchains.

#include <pthread.h>
#include <stdlib.h>

#include "vulkan.h"

// Drivers have up to about six queue families. No screenshot is taken on a family beyond this limit.
#define MOST_FAMILIES 32

// The lock guards the two lists. It is never held during a call of Vulkan.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct vulkan_device *devices;
static struct vulkan_swapchain *swapchains;

static void *queue_of(void *device, const struct vk_queue_create *create, uint32_t index) {
    void *queue = NULL;
    if (create->flags == 0) {
        void (*get)(void *, uint32_t, uint32_t, void **) = vulkan_device_function(device, "vkGetDeviceQueue");
        get(device, create->family, index, &queue);
        return queue;
    }
    void (*get)(void *, const struct vk_device_queue *, void **) = vulkan_device_function(device, "vkGetDeviceQueue2");
    struct vk_device_queue wanted = {{VK_TYPE_DEVICE_QUEUE, NULL}, create->flags, create->family, index};
    if (get != NULL) {
        get(device, &wanted, &queue);
    }
    return queue;
}

static void note_device(struct hook *hook, void *physical, const struct vk_device_create *create, void *handle) {
    void (*get_families)(void *, uint32_t *, struct vk_queue_family *) =
        find_in_same_library(hook, "vkGetPhysicalDeviceQueueFamilyProperties");
    void (*get_memory)(void *, struct vk_memory_properties *) =
        find_in_same_library(hook, "vkGetPhysicalDeviceMemoryProperties");
    if (get_families == NULL || get_memory == NULL) {
        return;
    }
    size_t queue_count = 0;
    for (uint32_t i = 0; i < create->queue_create_count; i++) {
        queue_count += create->queue_creates[i].count;
    }
    struct vulkan_device *device = calloc(1, sizeof(*device) + queue_count * sizeof(struct vulkan_queue));
    if (device == NULL) {
        return;
    }
    device->handle = handle;
    device->physical = physical;
    get_memory(physical, &device->memory);

    struct vk_queue_family families[MOST_FAMILIES];
    uint32_t family_count = 0;
    get_families(physical, &family_count, NULL);
    family_count = family_count < MOST_FAMILIES ? family_count : MOST_FAMILIES;
    get_families(physical, &family_count, families);
    for (uint32_t i = 0; i < create->queue_create_count; i++) {
        const struct vk_queue_create *queues = &create->queue_creates[i];
        uint32_t abilities = queues->family < family_count ? families[queues->family].flags : 0;
        bool can_copy = (abilities & (VK_QUEUE_GRAPHICS | VK_QUEUE_COMPUTE | VK_QUEUE_TRANSFER)) != 0;
        for (uint32_t index = 0; index < queues->count; index++) {
            struct vulkan_queue queue = {queue_of(handle, queues, index), queues->family, can_copy};
            device->queues[device->queue_count++] = queue;
        }
    }
    pthread_mutex_lock(&lock);
    device->next = devices;
    devices = device;
    pthread_mutex_unlock(&lock);
}

HOOK(int, vkCreateDevice,
     (void *physical, const struct vk_device_create *create, const void *allocator, void **device)) {
    int result = REAL(vkCreateDevice)(physical, create, allocator, device);
    if (result == VK_SUCCESS && control != NULL) {
        note_device(&hook_vkCreateDevice, physical, create, *device);
    }
    return result;
}

// Returns the list pointer that points to a device. If the device is unknown, that is the list's final NULL pointer.
// The caller must hold the lock.
static struct vulkan_device **link_to_device(const void *handle) {
    struct vulkan_device **link = &devices;
    while (*link != NULL && (*link)->handle != handle) {
        link = &(*link)->next;
    }
    return link;
}

// Removes one swapchain of a device from the list, and returns it. A NULL handle matches any of the device's
// swapchains.
static struct vulkan_swapchain *unlist_swapchain(const void *device, const void *handle) {
    pthread_mutex_lock(&lock);
    struct vulkan_swapchain **link = &swapchains;
    while (*link != NULL && ((*link)->device->handle != device || (handle != NULL && (*link)->handle != handle))) {
        link = &(*link)->next;
    }
    struct vulkan_swapchain *swapchain = *link;
    if (swapchain != NULL) {
        *link = swapchain->next;
    }
    pthread_mutex_unlock(&lock);
    return swapchain;
}

static void forget_swapchains(const void *device, const void *handle) {
    struct vulkan_swapchain *swapchain;
    while ((swapchain = unlist_swapchain(device, handle)) != NULL) {
        vulkan_free_reader(swapchain);
        free(swapchain);
    }
}

HOOK(void, vkDestroyDevice, (void *handle, const void *allocator)) {
    forget_swapchains(handle, NULL);
    pthread_mutex_lock(&lock);
    struct vulkan_device **link = link_to_device(handle);
    struct vulkan_device *device = *link;
    if (device != NULL) {
        *link = device->next;
    }
    pthread_mutex_unlock(&lock);
    free(device);
    REAL(vkDestroyDevice)(handle, allocator);
    STAY_ON_STACK();
}

static bool allows_copies(struct hook *hook, const struct vulkan_device *device, void *surface) {
    int (*get)(void *, void *, struct vk_surface_capabilities *) =
        find_in_same_library(hook, "vkGetPhysicalDeviceSurfaceCapabilitiesKHR");
    struct vk_surface_capabilities capabilities;
    return get != NULL && get(device->physical, surface, &capabilities) == VK_SUCCESS &&
           (capabilities.usages & VK_USAGE_TRANSFER_SOURCE) != 0;
}

static void note_swapchain(struct vulkan_swapchain made) {
    struct vulkan_swapchain *swapchain = malloc(sizeof(*swapchain));
    if (swapchain == NULL) {
        return;
    }
    *swapchain = made;
    pthread_mutex_lock(&lock);
    swapchain->next = swapchains;
    swapchains = swapchain;
    pthread_mutex_unlock(&lock);
}

// Adds the usage TRANSFER_SRC to the game's swapchain, so that screenshots can be copied from its images.
HOOK(int, vkCreateSwapchainKHR,
     (void *device_handle, const struct vk_swapchain_create *games, const void *allocator, void **handle)) {
    pthread_mutex_lock(&lock);
    const struct vulkan_device *device = *link_to_device(device_handle);
    pthread_mutex_unlock(&lock);

    struct vk_swapchain_create create = *games;
    bool wants_pictures = device != NULL && (is_modelled || control->pictures != PICTURES_OFF);
    bool is_readable =
        wants_pictures && vulkan_can_read(games) && allows_copies(&hook_vkCreateSwapchainKHR, device, games->surface);
    if (is_readable) {
        create.usage |= VK_USAGE_TRANSFER_SOURCE;
    }
    int result = REAL(vkCreateSwapchainKHR)(device_handle, &create, allocator, handle);
    if (result == VK_SUCCESS && device != NULL) {
        note_swapchain((struct vulkan_swapchain){
            .device = device,
            .handle = *handle,
            .surface = create.surface,
            .format = create.format,
            .width = create.width,
            .height = create.height,
            .present_mode = create.present_mode,
            .is_readable = is_readable,
        });
    }
    return result;
}

HOOK(void, vkDestroySwapchainKHR, (void *device, void *handle, const void *allocator)) {
    if (handle != NULL) {
        forget_swapchains(device, handle);
    }
    REAL(vkDestroySwapchainKHR)(device, handle, allocator);
    STAY_ON_STACK();
}

static bool fill_in_queue(const struct vulkan_device *device, struct vulkan_queue *queue) {
    for (uint32_t i = 0; i < device->queue_count; i++) {
        if (device->queues[i].handle == queue->handle) {
            *queue = device->queues[i];
            return true;
        }
    }
    return false;
}

// Two devices may give their swapchains the same handle, so the queue tells which is meant.
struct vulkan_swapchain *vulkan_find_swapchain(void *handle, struct vulkan_queue *queue) {
    pthread_mutex_lock(&lock);
    struct vulkan_swapchain *swapchain = swapchains;
    while (swapchain != NULL && (swapchain->handle != handle || !fill_in_queue(swapchain->device, queue))) {
        swapchain = swapchain->next;
    }
    pthread_mutex_unlock(&lock);
    return swapchain;
}

bool vulkan_has_swapchain_for(const void *surface) {
    pthread_mutex_lock(&lock);
    const struct vulkan_swapchain *swapchain = swapchains;
    while (swapchain != NULL && swapchain->surface != surface) {
        swapchain = swapchain->next;
    }
    pthread_mutex_unlock(&lock);
    return swapchain != NULL;
}
