// Takes a screenshot of an OpenGL game.

#include <stdio.h>
#include <string.h>

#include "gl.h"

// Reading back a larger frame would lengthen the frame time, so the GPU scales it down first.
#define MOST_READ_PIXELS (1280 * 900)
#define SMALLER_WIDTH 800

static struct {
    const char *(*GetString)(unsigned);
    void (*GetIntegerv)(unsigned, int *);
    void (*PixelStorei)(unsigned, int);
    void (*ReadPixels)(int, int, int, int, unsigned, unsigned, void *);
    void (*BindBuffer)(unsigned, unsigned);
    unsigned char (*IsEnabled)(unsigned);
    void (*Enable)(unsigned);
    void (*Disable)(unsigned);
    void (*GenFramebuffers)(int, unsigned *);
    void (*BindFramebuffer)(unsigned, unsigned);
    void (*DeleteFramebuffers)(int, const unsigned *);
    void (*GenRenderbuffers)(int, unsigned *);
    void (*BindRenderbuffer)(unsigned, unsigned);
    void (*DeleteRenderbuffers)(int, const unsigned *);
    void (*RenderbufferStorage)(unsigned, unsigned, int, int);
    void (*FramebufferRenderbuffer)(unsigned, unsigned, unsigned, unsigned);
    void (*BlitFramebuffer)(int, int, int, int, int, int, int, int, unsigned, unsigned);
} gl;

#define LOAD(name) gl.name = load("gl" #name)

static void load_functions(gl_loader *load) {
    LOAD(GetString);
    LOAD(GetIntegerv);
    LOAD(PixelStorei);
    LOAD(ReadPixels);
    LOAD(BindBuffer);
    LOAD(IsEnabled);
    LOAD(Enable);
    LOAD(Disable);
    LOAD(GenFramebuffers);
    LOAD(BindFramebuffer);
    LOAD(DeleteFramebuffers);
    LOAD(GenRenderbuffers);
    LOAD(BindRenderbuffer);
    LOAD(DeleteRenderbuffers);
    LOAD(RenderbufferStorage);
    LOAD(FramebufferRenderbuffer);
    LOAD(BlitFramebuffer);
}

static int integer(unsigned name) {
    int value = 0;
    gl.GetIntegerv(name, &value);
    return value;
}

// The features that this GL context has. Using a missing feature would set a GL error, which the game would then see.
struct abilities {
    bool packs_rows;
    bool has_pack_buffers;
    bool has_framebuffers;
    bool blits;
};

static struct abilities abilities_of(const char *version) {
    int major = 0;
    int minor = 0;
    sscanf(version + strcspn(version, "0123456789"), "%d.%d", &major, &minor);
    bool is_embedded = strncmp(version, "OpenGL ES", strlen("OpenGL ES")) == 0;
    return (struct abilities){
        .packs_rows = major >= 3 || !is_embedded,
        .has_pack_buffers = major >= 3 || (!is_embedded && major == 2 && minor >= 1),
        .has_framebuffers = major >= 3 || (is_embedded && major == 2),
        .blits = major >= 3,
    };
}

static void read_pixels(struct abilities can, struct picture *picture) {
    static const unsigned settings[] = {GL_PACK_ALIGNMENT, GL_PACK_ROW_LENGTH, GL_PACK_SKIP_ROWS, GL_PACK_SKIP_PIXELS};
    static const int plain[] = {4, 0, 0, 0};
    unsigned char *pixels = picture_memory(picture->width, picture->height);
    if (pixels == NULL) {
        *picture = (struct picture){0};
        return;
    }
    int games[4];
    int count = can.packs_rows ? 4 : 1;
    for (int i = 0; i < count; i++) {
        games[i] = integer(settings[i]);
        gl.PixelStorei(settings[i], plain[i]);
    }
    int pack_buffer = can.has_pack_buffers ? integer(GL_PIXEL_PACK_BUFFER_BINDING) : 0;
    if (pack_buffer != 0) {
        gl.BindBuffer(GL_PIXEL_PACK_BUFFER, 0);
    }
    gl.ReadPixels(0, 0, picture->width, picture->height, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    if (pack_buffer != 0) {
        gl.BindBuffer(GL_PIXEL_PACK_BUFFER, (unsigned)pack_buffer);
    }
    for (int i = 0; i < count; i++) {
        gl.PixelStorei(settings[i], games[i]);
    }
    picture->pixels = pixels;
    picture->pitch = 4 * picture->width;
}

static void read_smaller(struct abilities can, struct picture *picture) {
    note_omission(FRAME_PICTURE_THINNED);
    struct picture whole = *picture;
    picture->width = SMALLER_WIDTH;
    picture->height = whole.height * SMALLER_WIDTH / whole.width + 1;

    int games_renderbuffer = integer(GL_RENDERBUFFER_BINDING);
    bool has_scissors = gl.IsEnabled(GL_SCISSOR_TEST) != 0;
    unsigned framebuffer;
    unsigned renderbuffer;
    gl.GenRenderbuffers(1, &renderbuffer);
    gl.BindRenderbuffer(GL_RENDERBUFFER, renderbuffer);
    gl.RenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, picture->width, picture->height);
    gl.GenFramebuffers(1, &framebuffer);
    gl.BindFramebuffer(GL_DRAW_FRAMEBUFFER, framebuffer);
    gl.FramebufferRenderbuffer(GL_DRAW_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, renderbuffer);
    gl.Disable(GL_SCISSOR_TEST);

    gl.BlitFramebuffer(0, 0, whole.width, whole.height, 0, 0, picture->width, picture->height, GL_COLOR_BUFFER_BIT,
                       GL_LINEAR);
    gl.BindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer);
    read_pixels(can, picture);

    if (has_scissors) {
        gl.Enable(GL_SCISSOR_TEST);
    }
    gl.BindRenderbuffer(GL_RENDERBUFFER, (unsigned)games_renderbuffer);
    gl.DeleteFramebuffers(1, &framebuffer);
    gl.DeleteRenderbuffers(1, &renderbuffer);
}

int64_t gl_take_picture(gl_loader *load, int width, int height, struct picture *picture) {
    if (gl.GetString == NULL) {
        load_functions(load);
    }
    const char *version = gl.GetString == NULL ? NULL : gl.GetString(GL_VERSION);
    if (version == NULL || width <= 0 || height <= 0) {
        return 0;
    }
    struct abilities can = abilities_of(version);
    int games_draw = can.has_framebuffers ? integer(GL_DRAW_FRAMEBUFFER_BINDING) : 0;
    int games_read = can.blits ? integer(GL_READ_FRAMEBUFFER_BINDING) : 0;
    if (can.has_framebuffers) {
        gl.BindFramebuffer(GL_FRAMEBUFFER, 0);
    }
    *picture = (struct picture){.width = width, .height = height};
    // GL cannot scale a multisampled frame as it copies it.
    if ((int64_t)width * height > MOST_READ_PIXELS && can.blits && integer(GL_SAMPLE_BUFFERS) == 0) {
        read_smaller(can, picture);
    } else {
        read_pixels(can, picture);
    }
    if (can.has_framebuffers) {
        gl.BindFramebuffer(GL_FRAMEBUFFER, (unsigned)games_draw);
    }
    if (can.blits) {
        gl.BindFramebuffer(GL_READ_FRAMEBUFFER, (unsigned)games_read);
    }
    return FRAME_BOTTOM_UP;
}
