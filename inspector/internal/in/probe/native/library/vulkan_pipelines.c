// Hooks the calls in which a Vulkan driver compiles shaders, only so that their names show in sampled stack traces.

#include "vulkan.h"

#define PIPELINE_HOOK(name)                                                                                            \
    HOOK(int, name,                                                                                                    \
         (void *device, void *cache, uint32_t count, const void *creates, const void *allocator, void **pipelines)) {  \
        int result = REAL(name)(device, cache, count, creates, allocator, pipelines);                                  \
        STAY_ON_STACK();                                                                                               \
        return result;                                                                                                 \
    }

PIPELINE_HOOK(vkCreateGraphicsPipelines)
PIPELINE_HOOK(vkCreateComputePipelines)

HOOK(int, vkCreateShaderModule, (void *device, const void *create, const void *allocator, void **module)) {
    int result = REAL(vkCreateShaderModule)(device, create, allocator, module);
    STAY_ON_STACK();
    return result;
}
