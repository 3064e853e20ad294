// Returns our hooks to a game that looks up Vulkan functions with vkGetInstanceProcAddr or vkGetDeviceProcAddr.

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

// The Vulkan loader does not export these two functions, so their hooks get the real function from the device.
static bool asks_the_device(const char *name) {
    return strcmp(name, "vkWaitSemaphoresKHR") == 0 || strcmp(name, "vkWaitForPresentKHR") == 0;
}

// Returns our hook for a function that the game looked up, or else found. found may be valid for only one device. So
// the hook calls the loader's exported function of that name, which works for every device.
static void *wrap_vulkan(struct hook *asked, const char *name, void *found) {
    struct hook *hook = found == NULL || control == NULL ? NULL : hook_named(name);
    if (hook == NULL) {
        return found;
    }
    if (asks_the_device(name)) {
        return hook->wrapper;
    }
    if (hook->real == NULL) {
        hook->real = find_in_same_library(asked, name);
        dlerror(); // Clear any error from our own lookup, so that the game does not see it.
    }
    return hook->real != NULL ? hook->wrapper : found;
}
