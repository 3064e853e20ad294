// The few OpenGL declarations that the probe needs. The values come from the OpenGL specification.

#ifndef LOOPSCOPE_GL_H
#define LOOPSCOPE_GL_H

#include "probe.h"

enum {
    GL_LINEAR = 0x2601,
    GL_UNSIGNED_BYTE = 0x1401,
    GL_UNSIGNED_SHORT = 0x1403,
    GL_UNSIGNED_INT = 0x1405,
    GL_FLOAT = 0x1406,
    GL_RGBA = 0x1908,
    GL_RGBA8 = 0x8058,
    GL_VERSION = 0x1F02,
    GL_SCISSOR_TEST = 0x0C11,
    GL_SAMPLE_BUFFERS = 0x80A8,
    GL_COLOR_BUFFER_BIT = 0x4000,

    GL_PACK_ROW_LENGTH = 0x0D02,
    GL_PACK_SKIP_ROWS = 0x0D03,
    GL_PACK_SKIP_PIXELS = 0x0D04,
    GL_PACK_ALIGNMENT = 0x0D05,
    GL_PIXEL_PACK_BUFFER = 0x88EB,
    GL_PIXEL_PACK_BUFFER_BINDING = 0x88ED,

    GL_ARRAY_BUFFER = 0x8892,
    GL_ELEMENT_ARRAY_BUFFER = 0x8893,
    GL_UNIFORM_BUFFER = 0x8A11,
    GL_MAP_PERSISTENT_BIT = 0x40,

    GL_FRAMEBUFFER = 0x8D40,
    GL_READ_FRAMEBUFFER = 0x8CA8,
    GL_DRAW_FRAMEBUFFER = 0x8CA9,
    GL_READ_FRAMEBUFFER_BINDING = 0x8CAA,
    GL_DRAW_FRAMEBUFFER_BINDING = 0x8CA6,
    GL_RENDERBUFFER = 0x8D41,
    GL_RENDERBUFFER_BINDING = 0x8CA7,
    GL_COLOR_ATTACHMENT0 = 0x8CE0,
};

typedef void *gl_loader(const char *name);

// Takes a screenshot of the frame that is about to be presented. It restores any GL state that it changes.
int64_t gl_take_picture(gl_loader *load, int width, int height, struct picture *picture);
void gl_forget_mappings(void);
// This is the game's last vsync setting. It starts as true, which is OpenGL's default.
extern _Atomic bool gl_has_vsync;

#endif
