// Records vertex data. Data in an ordinary buffer is read when it is uploaded. Data in the game's own memory, or in a
// persistently mapped buffer, is read at the draw call.
//
// At a draw call, vertices cannot be read if the positions are not floats, if they span over 256 KiB of the game's own
// memory, or if the game keeps over MOST_MAPPINGS buffers mapped. A modelled run then gets FRAME_VERTICES_UNREAD.

#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#include "gl.h"

// This many persistent mappings are tracked. An engine usually streams through only a few.
#define MOST_MAPPINGS 8
// A live frame reads at most LIVE_VERTICES, because mapped memory may be on the GPU and slow to read. Reading the
// game's own memory takes a system call, which is charged to that budget as SYSTEM_CALL_COST vertices.
#define LIVE_VERTICES 256
#define SYSTEM_CALL_COST 48
#define MOST_VERTICES 8192
// A sprite batch numbers its vertices in order, so its largest index is in its last two triangles.
#define LAST_INDICES 6

struct mapping {
    unsigned buffer;
    const unsigned char *memory;
    size_t offset;
    size_t length;
};

// This says where the vertex positions are. start is an offset in the buffer, or an address if buffer is 0.
struct positions {
    bool are_set;
    bool are_floats;
    unsigned buffer;
    uintptr_t start;
    size_t stride;
};

static PER_THREAD unsigned array_buffer;
static PER_THREAD unsigned index_buffer;
static PER_THREAD struct positions positions;

static PER_THREAD struct mapping temporary_mapping;
static PER_THREAD unsigned temporary_target;
// Reading a buffer that has been unmapped would crash the game. So only one thread's list of mappings is trusted: the
// list that valid_mappings points to. It belongs to the last thread that mapped a buffer. valid_mappings is cleared
// whenever a buffer may have been unmapped without that list being updated.
static PER_THREAD struct mapping mappings[MOST_MAPPINGS];
static struct mapping *_Atomic valid_mappings;

// This is set once the game has mapped more than MOST_MAPPINGS buffers at a time.
static _Atomic bool has_lost_mappings;

static _Atomic bool game_reads_pixels;

void gl_forget_mappings(void) {
    valid_mappings = NULL;
}

static struct mapping *mapping_of(unsigned buffer) {
    for (int i = 0; valid_mappings == mappings && i < MOST_MAPPINGS; i++) {
        if (mappings[i].buffer == buffer) {
            return &mappings[i];
        }
    }
    return NULL;
}

static size_t spend_vertices(size_t wanted) {
    static int64_t budget_frame;
    static size_t left;
    if (budget_frame != frame.index) {
        budget_frame = frame.index;
        left = LIVE_VERTICES;
    }
    size_t most = is_modelled ? MOST_VERTICES : left;
    if (wanted > most) {
        frame.flags |= FRAME_CUT_SHORT;
        wanted = most;
    }
    left -= is_modelled ? 0 : wanted;
    return wanted;
}

// Records an upload. Uploads are keyed by their order in the frame, because the game may use another buffer in each
// frame.
static void note_upload(const struct hook *hook, const void *site, unsigned target, const void *data, int64_t bytes) {
    static int64_t counted_frame;
    static uint32_t uploads[2];
    if (!is_in_frame() || bytes <= 0 || (target != GL_ARRAY_BUFFER && target != GL_UNIFORM_BUFFER) || data == NULL) {
        return;
    }
    if (counted_frame != frame.index) {
        counted_frame = frame.index;
        memset(uploads, 0, sizeof(uploads));
    }
    uint32_t *count = &uploads[target == GL_UNIFORM_BUFFER];
    calls_add(hook, (uint64_t)target << 32 | *count, site, data, (size_t)bytes / sizeof(float));
    (*count)++;
}

HOOK(void, glBindBuffer, (unsigned target, unsigned buffer)) {
    if (target == GL_ARRAY_BUFFER) {
        array_buffer = buffer;
    } else if (target == GL_ELEMENT_ARRAY_BUFFER) {
        index_buffer = buffer;
    }
    REAL(glBindBuffer)(target, buffer);
}

HOOK(void, glBufferData, (unsigned target, ptrdiff_t size, const void *data, unsigned usage)) {
    note_upload(&hook_glBufferData, CALLER, target, data, size);
    temporary_mapping.memory = NULL;
    REAL(glBufferData)(target, size, data, usage);
}

HOOK(void, glBufferSubData, (unsigned target, ptrdiff_t offset, ptrdiff_t size, const void *data)) {
    note_upload(&hook_glBufferSubData, CALLER, target, data, size);
    REAL(glBufferSubData)(target, offset, size, data);
}

HOOK(void *, glMapBufferRange, (unsigned target, ptrdiff_t offset, ptrdiff_t length, unsigned access)) {
    void *memory = REAL(glMapBufferRange)(target, offset, length, access);
    unsigned buffer = target == GL_ARRAY_BUFFER ? array_buffer : index_buffer;
    struct mapping made = {.buffer = buffer, .memory = memory, .offset = (size_t)offset, .length = (size_t)length};
    if ((access & GL_MAP_PERSISTENT_BIT) == 0) {
        temporary_mapping = made;
        temporary_target = target;
    } else if (memory != NULL && (target == GL_ARRAY_BUFFER || target == GL_ELEMENT_ARRAY_BUFFER)) {
        if (valid_mappings != mappings) {
            memset(mappings, 0, sizeof(mappings));
            valid_mappings = mappings;
        }
        struct mapping *free_place = mapping_of(0);
        if (free_place != NULL) {
            *free_place = made;
        } else {
            has_lost_mappings = true;
        }
    }
    return memory;
}

HOOK(unsigned char, glUnmapBuffer, (unsigned target)) {
    if (temporary_mapping.memory == NULL || temporary_target != target) {
        gl_forget_mappings();
    } else if (is_in_frame() && (target == GL_ARRAY_BUFFER || target == GL_UNIFORM_BUFFER)) {
        size_t bytes = spend_vertices(temporary_mapping.length / sizeof(float[2])) * sizeof(float[2]);
        note_upload(&hook_glUnmapBuffer, CALLER, target, temporary_mapping.memory, (int64_t)bytes);
    }
    temporary_mapping.memory = NULL;
    return REAL(glUnmapBuffer)(target);
}

HOOK(unsigned char, glUnmapNamedBuffer, (unsigned buffer)) {
    gl_forget_mappings();
    temporary_mapping.memory = NULL;
    return REAL(glUnmapNamedBuffer)(buffer);
}

HOOK(void, glDeleteBuffers, (int count, const unsigned *buffers)) {
    if (valid_mappings != mappings) {
        gl_forget_mappings();
    }
    for (int i = 0; i < count; i++) {
        struct mapping *mapping = mapping_of(buffers[i]);
        if (mapping != NULL) {
            *mapping = (struct mapping){0};
        }
    }
    temporary_mapping.memory = NULL;
    REAL(glDeleteBuffers)(count, buffers);
}

static void point_at(int size, unsigned type, int stride, const void *start) {
    positions.are_set = true;
    positions.are_floats = type == GL_FLOAT && size >= 2 && size <= 4 && stride >= 0;
    positions.buffer = array_buffer;
    positions.start = (uintptr_t)start;
    positions.stride = stride > 0 ? (size_t)stride : (size_t)size * sizeof(float);
}

HOOK(void, glVertexPointer, (int size, unsigned type, int stride, const void *start)) {
    point_at(size, type, stride, start);
    REAL(glVertexPointer)(size, type, stride, start);
}

// By convention, attribute 0 is the position.
HOOK(void, glVertexAttribPointer,
     (unsigned attribute, int size, unsigned type, unsigned char is_scaled, int stride, const void *start)) {
    if (attribute == 0) {
        point_at(size, type, stride, start);
    }
    REAL(glVertexAttribPointer)(attribute, size, type, is_scaled, stride, start);
}

// Returns a pointer to vertex or index data, or NULL if it cannot be read. A pointer that the game gave to GL earlier
// may be stale. So the game's own memory is copied by the kernel, which returns an error where we would crash.
static const unsigned char *bytes_at(unsigned buffer, uintptr_t start, size_t length) {
    static unsigned char copy[1 << 18];
    if (buffer != 0) {
        const struct mapping *mapping = mapping_of(buffer);
        bool is_inside = mapping != NULL && start >= mapping->offset && length <= mapping->length &&
                         start - mapping->offset <= mapping->length - length;
        return is_inside ? mapping->memory + (start - mapping->offset) : NULL;
    }
    if (length > sizeof(copy) || spend_vertices(SYSTEM_CALL_COST) < SYSTEM_CALL_COST) {
        return NULL;
    }
    struct iovec ours = {copy, length};
    struct iovec games = {(void *)start, length};
    return process_vm_readv(getpid(), &ours, 1, &games, 1, 0) == (ssize_t)length ? copy : NULL;
}

static bool can_read_positions(void) {
    if (!is_in_frame()) {
        return false;
    }
    bool is_in_reach = positions.buffer == 0 || mapping_of(positions.buffer) != NULL;
    // An unmapped buffer is no loss, because its vertices were recorded when they were uploaded.
    if (positions.are_set && (is_in_reach ? !positions.are_floats : has_lost_mappings)) {
        note_omission(FRAME_VERTICES_UNREAD);
    }
    return is_in_reach && positions.are_floats;
}

// Records vertex positions. If there are too many, it keeps the last ones, because games draw the player after the
// background.
static void note_positions(const struct hook *hook, const void *site, size_t first, size_t count) {
    static float points[MOST_VERTICES][2];
    size_t kept = spend_vertices(count);
    if (kept == 0) {
        return;
    }
    uintptr_t start = positions.start + (first + count - kept) * positions.stride;
    const unsigned char *bytes = bytes_at(positions.buffer, start, (kept - 1) * positions.stride + sizeof(points[0]));
    if (bytes == NULL) {
        note_omission(FRAME_VERTICES_UNREAD);
        return;
    }
    for (size_t i = 0; i < kept; i++) {
        memcpy(points[i], bytes + i * positions.stride, sizeof(points[i]));
    }
    calls_add(hook, 0, site, points, 2 * kept);
}

// Returns how many vertices an indexed draw uses, or 0 if the indices cannot be read.
static size_t vertices_used(size_t count, unsigned type, const void *indices) {
    size_t size = type == GL_UNSIGNED_INT ? 4 : type == GL_UNSIGNED_SHORT ? 2 : 1;
    size_t read = count < LAST_INDICES ? count : LAST_INDICES;
    const unsigned char *bytes = bytes_at(index_buffer, (uintptr_t)indices + (count - read) * size, read * size);
    if (bytes == NULL) {
        note_omission(FRAME_VERTICES_UNREAD);
        return 0;
    }
    size_t used = 0;
    for (size_t i = 0; i < read; i++) {
        uint32_t index = 0;
        memcpy(&index, bytes + i * size, size);
        used = index >= used ? (size_t)index + 1 : used;
    }
    return used;
}

// Reports whether to pass a draw call on to the driver. Rendering is most of a modelled run's cost, so it is skipped
// unless the game or loopscope reads the pixels.
static bool should_render(void) {
    return !is_modelled || frame.index == 0 || game_reads_pixels || control->pictures == PICTURES_ALWAYS;
}

HOOK(void, glReadPixels, (int x, int y, int width, int height, unsigned format, unsigned type, void *pixels)) {
    if (!is_presenting) {
        game_reads_pixels = true;
    }
    REAL(glReadPixels)(x, y, width, height, format, type, pixels);
}

HOOK(void, glDrawArrays, (unsigned mode, int first, int count)) {
    if (can_read_positions() && first >= 0 && count > 0) {
        note_positions(&hook_glDrawArrays, CALLER, (size_t)first, (size_t)count);
    }
    if (should_render()) {
        REAL(glDrawArrays)(mode, first, count);
    }
}

HOOK(void, glDrawElements, (unsigned mode, int count, unsigned type, const void *indices)) {
    if (can_read_positions() && count > 0) {
        note_positions(&hook_glDrawElements, CALLER, 0, vertices_used((size_t)count, type, indices));
    }
    if (should_render()) {
        REAL(glDrawElements)(mode, count, type, indices);
    }
}

HOOK(void, glDrawArraysInstanced, (unsigned mode, int first, int count, int instances)) {
    if (should_render()) {
        REAL(glDrawArraysInstanced)(mode, first, count, instances);
    }
}

HOOK(void, glDrawElementsInstanced, (unsigned mode, int count, unsigned type, const void *indices, int instances)) {
    if (should_render()) {
        REAL(glDrawElementsInstanced)(mode, count, type, indices, instances);
    }
}
