// Hooks the calls that compile a shader or upload a texture, only so that their names show in sampled stack traces.
// GL's own entry points jump straight into the driver, whose functions have no symbols.

#include "probe.h"

#define SHOWN_HOOK(name, parameters, arguments)                                                                        \
    HOOK(void, name, parameters) {                                                                                     \
        REAL(name) arguments;                                                                                          \
        STAY_ON_STACK();                                                                                               \
    }

SHOWN_HOOK(glCompileShader, (unsigned shader), (shader))
SHOWN_HOOK(glLinkProgram, (unsigned program), (program))
SHOWN_HOOK(glProgramBinary, (unsigned program, unsigned format, const void *binary, int length),
           (program, format, binary, length))
// A driver may compile on another thread. The game then blocks in these calls, when it asks for the compile status.
SHOWN_HOOK(glGetShaderiv, (unsigned shader, unsigned name, int *values), (shader, name, values))
SHOWN_HOOK(glGetProgramiv, (unsigned program, unsigned name, int *values), (program, name, values))

SHOWN_HOOK(glGenerateMipmap, (unsigned target), (target))
SHOWN_HOOK(glTexStorage2D, (unsigned target, int levels, unsigned internal_format, int width, int height),
           (target, levels, internal_format, width, height))
SHOWN_HOOK(glTexImage2D,
           (unsigned target, int level, int internal_format, int width, int height, int border, unsigned format,
            unsigned type, const void *pixels),
           (target, level, internal_format, width, height, border, format, type, pixels))
SHOWN_HOOK(glTexImage3D,
           (unsigned target, int level, int internal_format, int width, int height, int depth, int border,
            unsigned format, unsigned type, const void *pixels),
           (target, level, internal_format, width, height, depth, border, format, type, pixels))
SHOWN_HOOK(glCompressedTexImage2D,
           (unsigned target, int level, unsigned internal_format, int width, int height, int border, int size,
            const void *pixels),
           (target, level, internal_format, width, height, border, size, pixels))

// PART_HOOKS hooks the SubImage functions. glTex* takes a texture target, and glTexture* takes a texture name.
#define PART_HOOKS(prefix)                                                                                             \
    SHOWN_HOOK(prefix##SubImage2D,                                                                                     \
               (unsigned texture, int level, int x, int y, int width, int height, unsigned format, unsigned type,      \
                const void *pixels),                                                                                   \
               (texture, level, x, y, width, height, format, type, pixels))                                            \
    SHOWN_HOOK(prefix##SubImage3D,                                                                                     \
               (unsigned texture, int level, int x, int y, int z, int width, int height, int depth, unsigned format,   \
                unsigned type, const void *pixels),                                                                    \
               (texture, level, x, y, z, width, height, depth, format, type, pixels))

PART_HOOKS(glTex)
PART_HOOKS(glTexture)
