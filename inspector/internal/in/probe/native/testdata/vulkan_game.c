// Usage: vulkan_game LOOP [OPTION...]
// It draws an orange square in the top half of a blue window. The options are:
//
//   validated    It runs under the validation layer, and fails at the first error.
//   by-name      It asks Vulkan for the functions of each frame, as volk does.
//   threaded     It updates on its first thread, and draws on another.
//   jobs         It draws each frame on a new thread.
//   resized      It doubles its window's size after a few frames.
//   two-windows  It also presents a second window, which is all blue.
//   no-vsync     It presents at once.
//   sleepy       It sleeps after each update.
//   until FILE   Once that file exists, it destroys all that it made, and ends. This option comes last.

#define VK_USE_PLATFORM_XLIB_KHR
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
#include <vulkan/vulkan.h>

#include "loops.h"

#define MOST_IMAGES 8
#define FRAMES_BEFORE_RESIZE 10
#define FORMAT VK_FORMAT_B8G8R8A8_UNORM

#define MUST(call)                                                                                                     \
    do {                                                                                                               \
        if ((call) < 0) {                                                                                              \
            fprintf(stderr, "%s failed\n", #call);                                                                     \
            exit(1);                                                                                                   \
        }                                                                                                              \
    } while (0)

#define OF_INSTANCE(name) ((PFN_##name)vkGetInstanceProcAddr(instance, #name))
#define OF_DEVICE(name) ((PFN_##name)OF_INSTANCE(vkGetDeviceProcAddr)(device, #name))
#define CHOSEN(name) (has("by-name") ? OF_DEVICE(name) : name)

struct window {
    Window id;
    VkExtent2D size;
    VkSurfaceKHR surface;
    VkSwapchainKHR swapchain;
    uint32_t image_count;
    VkImageView views[MOST_IMAGES];
    VkFramebuffer framebuffers[MOST_IMAGES];
};

static char **options;
static Display *display;
static struct window windows[2];
static int window_count;
static VkInstance instance;
static VkDebugUtilsMessengerEXT messenger;
static VkPhysicalDevice physical;
static VkDevice device;
static VkQueue queue;
static VkRenderPass pass;
static VkCommandPool pool;
static VkCommandBuffer commands;
static VkSemaphore acquired;
static VkSemaphore drawn;
static VkFence finished;

static bool has(const char *option) {
    for (char **word = options; *word != NULL; word++) {
        if (strcmp(*word, option) == 0) {
            return true;
        }
    }
    return false;
}

static VkBool32 fail(VkDebugUtilsMessageSeverityFlagBitsEXT severity, VkDebugUtilsMessageTypeFlagsEXT type,
                     const VkDebugUtilsMessengerCallbackDataEXT *data, void *own) {
    (void)severity;
    (void)type;
    (void)own;
    fprintf(stderr, "%s\n", data->pMessage);
    _exit(1);
}

static void make_instance(void) {
    const char *extensions[] = {"VK_KHR_surface", "VK_KHR_xlib_surface", "VK_EXT_debug_utils"};
    const char *layer = "VK_LAYER_KHRONOS_validation";
    VkValidationFeatureEnableEXT wanted = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
    VkValidationFeaturesEXT features = {.sType = VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
                                        .enabledValidationFeatureCount = 1,
                                        .pEnabledValidationFeatures = &wanted};
    VkInstanceCreateInfo create = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                   .pNext = has("validated") ? &features : NULL,
                                   .enabledLayerCount = has("validated"),
                                   .ppEnabledLayerNames = &layer,
                                   .enabledExtensionCount = 3,
                                   .ppEnabledExtensionNames = extensions};
    MUST(vkCreateInstance(&create, NULL, &instance));
    VkDebugUtilsMessengerCreateInfoEXT listen = {.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
                                                 .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
                                                 .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
                                                 .pfnUserCallback = fail};
    MUST(OF_INSTANCE(vkCreateDebugUtilsMessengerEXT)(instance, &listen, NULL, &messenger));
}

// Only the software driver can present to Xvfb.
static void choose_software_device(void) {
    VkPhysicalDevice all[8];
    uint32_t count = 8;
    MUST(vkEnumeratePhysicalDevices(instance, &count, all));
    for (uint32_t i = 0; i < count; i++) {
        VkPhysicalDeviceProperties properties;
        vkGetPhysicalDeviceProperties(all[i], &properties);
        if (properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU) {
            physical = all[i];
            return;
        }
    }
    fputs("there is no software driver; install mesa-vulkan-drivers\n", stderr);
    exit(1);
}

static void make_device(void) {
    const char *extension = "VK_KHR_swapchain";
    VkDeviceQueueCreateInfo queues = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = (float[]){1}};
    VkDeviceCreateInfo create = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                 .queueCreateInfoCount = 1,
                                 .pQueueCreateInfos = &queues,
                                 .enabledExtensionCount = 1,
                                 .ppEnabledExtensionNames = &extension};
    MUST((has("by-name") ? OF_INSTANCE(vkCreateDevice) : vkCreateDevice)(physical, &create, NULL, &device));
    vkGetDeviceQueue(device, 0, 0, &queue);

    VkCommandPoolCreateInfo pool_create = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
    MUST(vkCreateCommandPool(device, &pool_create, NULL, &pool));
    VkCommandBufferAllocateInfo allocate = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool, .commandBufferCount = 1};
    MUST(vkAllocateCommandBuffers(device, &allocate, &commands));
    VkSemaphoreCreateInfo semaphore = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
    MUST(vkCreateSemaphore(device, &semaphore, NULL, &acquired));
    MUST(vkCreateSemaphore(device, &semaphore, NULL, &drawn));
    VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO, .flags = VK_FENCE_CREATE_SIGNALED_BIT};
    MUST(vkCreateFence(device, &fence, NULL, &finished));
}

static void make_pass(void) {
    VkAttachmentDescription image = {.format = FORMAT,
                                     .samples = VK_SAMPLE_COUNT_1_BIT,
                                     .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                     .finalLayout = VK_IMAGE_LAYOUT_PRESENT_SRC_KHR};
    VkAttachmentReference target = {.layout = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL};
    VkSubpassDescription subpass = {.colorAttachmentCount = 1, .pColorAttachments = &target};
    VkSubpassDependency after_acquire = {.srcSubpass = VK_SUBPASS_EXTERNAL,
                                         .srcStageMask = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
                                         .dstStageMask = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
                                         .dstAccessMask = VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT};
    VkRenderPassCreateInfo create = {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                                     .attachmentCount = 1,
                                     .pAttachments = &image,
                                     .subpassCount = 1,
                                     .pSubpasses = &subpass,
                                     .dependencyCount = 1,
                                     .pDependencies = &after_acquire};
    MUST(vkCreateRenderPass(device, &create, NULL, &pass));
}

static void destroy_swapchain(const struct window *window) {
    for (uint32_t i = 0; i < window->image_count; i++) {
        vkDestroyFramebuffer(device, window->framebuffers[i], NULL);
        vkDestroyImageView(device, window->views[i], NULL);
    }
    CHOSEN(vkDestroySwapchainKHR)(device, window->swapchain, NULL);
}

static void make_framebuffer(struct window *window, uint32_t index, VkImage image) {
    VkImageViewCreateInfo view = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                  .image = image,
                                  .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                  .format = FORMAT,
                                  .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    MUST(vkCreateImageView(device, &view, NULL, &window->views[index]));
    VkFramebufferCreateInfo create = {.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                      .renderPass = pass,
                                      .attachmentCount = 1,
                                      .pAttachments = &window->views[index],
                                      .width = window->size.width,
                                      .height = window->size.height,
                                      .layers = 1};
    MUST(vkCreateFramebuffer(device, &create, NULL, &window->framebuffers[index]));
}

static void renew_swapchain(struct window *window) {
    struct window old = *window;
    VkSurfaceCapabilitiesKHR capabilities;
    MUST(vkGetPhysicalDeviceSurfaceCapabilitiesKHR(physical, window->surface, &capabilities));
    window->size = capabilities.currentExtent;
    VkSwapchainCreateInfoKHR create = {
        .sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
        .surface = window->surface,
        .minImageCount = capabilities.minImageCount,
        .imageFormat = FORMAT,
        .imageExtent = window->size,
        .imageArrayLayers = 1,
        .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
        .preTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
        .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
        .presentMode = has("no-vsync") ? VK_PRESENT_MODE_IMMEDIATE_KHR : VK_PRESENT_MODE_FIFO_KHR,
        .oldSwapchain = old.swapchain,
    };
    MUST(CHOSEN(vkCreateSwapchainKHR)(device, &create, NULL, &window->swapchain));
    MUST(vkDeviceWaitIdle(device));
    destroy_swapchain(&old);
    VkImage images[MOST_IMAGES];
    MUST(vkGetSwapchainImagesKHR(device, window->swapchain, &window->image_count, NULL));
    MUST(vkGetSwapchainImagesKHR(device, window->swapchain, &window->image_count, images));
    for (uint32_t i = 0; i < window->image_count; i++) {
        make_framebuffer(window, i, images[i]);
    }
}

static void open_window(struct window *window) {
    window->id = XCreateSimpleWindow(display, DefaultRootWindow(display), 0, 0, WIDTH, HEIGHT, 0, 0, 0);
    XMapWindow(display, window->id);
    VkXlibSurfaceCreateInfoKHR create = {
        .sType = VK_STRUCTURE_TYPE_XLIB_SURFACE_CREATE_INFO_KHR, .dpy = display, .window = window->id};
    MUST(vkCreateXlibSurfaceKHR(instance, &create, NULL, &window->surface));
    renew_swapchain(window);
}

static void record(const struct window *window, uint32_t index, double x) {
    MUST(vkResetCommandPool(device, pool, 0));
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    MUST(vkBeginCommandBuffer(commands, &begin));
    VkClearValue blue = {.color.float32 = {0, 0, 0.75f, 1}};
    VkRenderPassBeginInfo begin_pass = {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                        .renderPass = pass,
                                        .framebuffer = window->framebuffers[index],
                                        .renderArea.extent = window->size,
                                        .clearValueCount = 1,
                                        .pClearValues = &blue};
    vkCmdBeginRenderPass(commands, &begin_pass, VK_SUBPASS_CONTENTS_INLINE);
    if (window == &windows[0]) {
        int scale = (int)window->size.width / WIDTH;
        VkClearAttachment orange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, {.color.float32 = {1, 0.5f, 0, 1}}};
        VkClearRect square = {{{scale * (int)x, scale * 10}, {(uint32_t)scale * 20, (uint32_t)scale * 20}}, 0, 1};
        vkCmdClearAttachments(commands, 1, &orange, 1, &square);
    }
    vkCmdEndRenderPass(commands);
    MUST(vkEndCommandBuffer(commands));
}

static void draw_window(const struct window *window, double x) {
    MUST(CHOSEN(vkWaitForFences)(device, 1, &finished, VK_TRUE, UINT64_MAX));
    MUST(vkResetFences(device, 1, &finished));
    uint32_t index = 0;
    MUST(CHOSEN(vkAcquireNextImageKHR)(device, window->swapchain, UINT64_MAX, acquired, VK_NULL_HANDLE, &index));
    record(window, index, x);
    VkPipelineStageFlags stage = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT;
    VkSubmitInfo submit = {VK_STRUCTURE_TYPE_SUBMIT_INFO, NULL, 1, &acquired, &stage, 1, &commands, 1, &drawn};
    MUST(vkQueueSubmit(queue, 1, &submit, finished));
    VkPresentInfoKHR present = {
        VK_STRUCTURE_TYPE_PRESENT_INFO_KHR, NULL, 1, &drawn, 1, &window->swapchain, &index, NULL};
    MUST(CHOSEN(vkQueuePresentKHR)(queue, &present));
}

static void *draw(void *x) {
    static int frames;
    if (++frames == FRAMES_BEFORE_RESIZE && has("resized")) {
        XResizeWindow(display, windows[0].id, 2 * WIDTH, 2 * HEIGHT);
        XSync(display, False);
        renew_swapchain(&windows[0]);
    }
    for (int i = 0; i < window_count; i++) {
        draw_window(&windows[i], *(double *)x);
    }
    return NULL;
}

// The first thread updates the next frame while the other draws this one. A negative place ends the other.
static double handed_x;
static sem_t is_handed;
static sem_t is_taken;

static void hand_over(double x) {
    handed_x = x;
    sem_post(&is_handed);
    sem_wait(&is_taken);
}

static void *draw_what_is_handed(void *unused) {
    for (;;) {
        sem_wait(&is_handed);
        double x = handed_x;
        sem_post(&is_taken);
        if (x < 0) {
            return unused;
        }
        draw(&x);
    }
}

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void play(const char *loop, const char *end) {
    pthread_t thread;
    if (has("threaded")) {
        sem_init(&is_handed, 0, 0);
        sem_init(&is_taken, 0, 0);
        pthread_create(&thread, NULL, draw_what_is_handed, NULL);
    }
    for (double last = seconds(); end == NULL || access(end, F_OK) != 0;) {
        double now = seconds();
        double x = advance(loop, now - last, false);
        last = now;
        if (has("threaded")) {
            hand_over(x);
        } else if (has("jobs")) {
            pthread_create(&thread, NULL, draw, &x);
            pthread_join(thread, NULL);
        } else {
            draw(&x);
        }
        if (has("sleepy")) {
            usleep(16000);
        }
    }
    if (has("threaded")) {
        hand_over(-1);
        pthread_join(thread, NULL);
    }
}

static void destroy_all(void) {
    MUST(vkDeviceWaitIdle(device));
    for (int i = 0; i < window_count; i++) {
        destroy_swapchain(&windows[i]);
        vkDestroySurfaceKHR(instance, windows[i].surface, NULL);
    }
    vkDestroyFence(device, finished, NULL);
    vkDestroySemaphore(device, drawn, NULL);
    vkDestroySemaphore(device, acquired, NULL);
    vkDestroyCommandPool(device, pool, NULL);
    vkDestroyRenderPass(device, pass, NULL);
    CHOSEN(vkDestroyDevice)(device, NULL);
    OF_INSTANCE(vkDestroyDebugUtilsMessengerEXT)(instance, messenger, NULL);
    vkDestroyInstance(instance, NULL);
}

int main(int argc, char **argv) {
    if (argc < 2) {
        return 2;
    }
    options = argv + 2;
    XInitThreads();
    display = XOpenDisplay(NULL);
    make_instance();
    choose_software_device();
    make_device();
    make_pass();
    window_count = has("two-windows") ? 2 : 1;
    for (int i = 0; i < window_count; i++) {
        open_window(&windows[i]);
    }
    play(argv[1], has("until") ? argv[argc - 1] : NULL);
    destroy_all();
}
