// Hands out the hooks to a game that asks Vulkan for its functions.

#include <dlfcn.h>
#include <string.h>

#include "vulkan.h"

static void *wrap_vulkan(struct hook *asked, const char *name, void *found);

HOOK(void *, vkGetInstanceProcAddr, (void *instance, const char *name)) {
    return wrap_vulkan(&hook_vkGetInstanceProcAddr, name, REAL(vkGetInstanceProcAddr)(instance, name));
}

HOOK(void *, vkGetDeviceProcAddr, (void *device, const char *name)) {
    return wrap_vulkan(&hook_vkGetDeviceProcAddr, name, REAL(vkGetDeviceProcAddr)(device, name));
}

void *vulkan_device_function(void *device, const char *name) {
    return REAL(vkGetDeviceProcAddr)(device, name);
}

// The loader does not export these. Their hooks ask the device for the real function.
static bool asks_the_device(const char *name) {
    return strcmp(name, "vkWaitSemaphoresKHR") == 0 || strcmp(name, "vkWaitForPresentKHR") == 0;
}

// What was found may serve only one device. So a hook hides the loader's export of that name, which serves them all.
static void *wrap_vulkan(struct hook *asked, const char *name, void *found) {
    struct hook *hook = found == NULL || control == NULL ? NULL : hook_named(name);
    if (hook == NULL) {
        return found;
    }
    if (asks_the_device(name)) {
        return hook->wrapper;
    }
    if (hook->real == NULL) {
        hook->real = find_beside(asked, name);
        dlerror(); // Our own search must leave no error for the game to find.
    }
    return hook->real != NULL ? hook->wrapper : found;
}
