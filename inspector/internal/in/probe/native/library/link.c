// The link to loopscope, through shared memory: a control block, and a ring buffer of frames. Every process of the game
// maps the control block. The process that started to draw last owns the ring buffer.

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "probe.h"

// loopscope increments the heartbeat hundreds of times a second. If it stops for this long, the game runs on without
// loopscope. Even a busy machine lets loopscope run within this time.
#define LONGEST_SILENCE (2 * SECOND)

struct control *control;

static char memory_path[64];
static unsigned char *ring;
static int64_t drawing_pid;

static void *map_memory(size_t length, off_t offset, int flags) {
    struct stat status;
    // Check the file first. If loopscope has ended, this /proc path may belong to another program by now.
    if (stat(memory_path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size != CONTROL_BYTES + RING_BYTES) {
        return NULL;
    }
    int file = open(memory_path, O_RDWR | O_CLOEXEC);
    if (file < 0) {
        return NULL;
    }
    void *memory = mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_SHARED | flags, file, offset);
    close(file);
    return memory == MAP_FAILED ? NULL : memory;
}

void link_open(void) {
    // The variable holds a token, a colon and a path.
    const char *text = getenv("LOOPSCOPE_PROBE");
    if (text == NULL) {
        return;
    }
    char *colon;
    int64_t token = strtoll(text, &colon, 10);
    if (*colon != ':') {
        return;
    }
    snprintf(memory_path, sizeof(memory_path), "%s", colon + 1);
    struct control *mapped = map_memory(CONTROL_BYTES, 0, 0);
    if (mapped != NULL && mapped->token != token) {
        munmap(mapped, CONTROL_BYTES);
        return;
    }
    control = mapped;
}

bool link_is_gone(void) {
    return access(memory_path, F_OK) != 0;
}

static bool has_recent_heartbeat(void) {
    static int64_t last_heartbeat = -1;
    static int64_t heard_at;
    int64_t heartbeat = control->heartbeat;
    if (heartbeat != last_heartbeat) {
        last_heartbeat = heartbeat;
        heard_at = real_now();
        return true;
    }
    return real_now() - heard_at < LONGEST_SILENCE;
}

bool link_is_active(void) {
    return control->stands_aside == 0 && control->owner == drawing_pid && (is_modelled || has_recent_heartbeat());
}

static void take_ownership(void) {
    control->last_allowed = INT64_MAX;
    control->owner = drawing_pid;
    publish_hook_names();
}

bool link_wants_frame(void) {
    if (control == NULL || control->stands_aside != 0) {
        return false;
    }
    // The frame's index is 0 in a process that has not drawn yet, even one that was forked.
    if (frame.index == 0) {
        if (ring == NULL) {
            // Map all the pages now, so that page faults do not slow live frames. A modelled run seldom touches many
            // pages.
            ring = map_memory(RING_BYTES, CONTROL_BYTES, is_modelled ? 0 : MAP_POPULATE);
        }
        if (ring == NULL) {
            return false;
        }
        drawing_pid = getpid();
        take_ownership();
    } else if (control->owner == 0) {
        take_ownership(); // The process that had taken over the ring buffer has ended.
    }
    return link_is_active();
}

// Locks the ring buffer for writing. Two processes compete for it only while one is taking over from the other.
static bool try_lock(void) {
    int64_t writer = 0;
    if (atomic_compare_exchange_strong(&control->ring_writer, &writer, drawing_pid)) {
        return true;
    }
    bool has_died = kill((pid_t)writer, 0) != 0 && errno == ESRCH;
    return has_died && atomic_compare_exchange_strong(&control->ring_writer, &writer, drawing_pid);
}

static int64_t put(int64_t position, const void *bytes, size_t length) {
    size_t offset = (size_t)position % RING_BYTES;
    size_t before_end = length < RING_BYTES - offset ? length : RING_BYTES - offset;
    memcpy(ring + offset, bytes, before_end);
    memcpy(ring, (const unsigned char *)bytes + before_end, length - before_end);
    return position + (int64_t)length;
}

bool link_send(struct frame *sent, const void *calls, const struct picture *picture) {
    if (!try_lock()) {
        return false;
    }
    sent->pid = drawing_pid;
    sent->width = picture->width;
    sent->height = picture->height;
    int64_t length = (int64_t)sizeof(*sent) + sent->call_bytes + 4 * sent->width * sent->height;
    int64_t position = control->ring_written;
    bool has_room = position + length - control->ring_read <= RING_BYTES;
    if (has_room) {
        position = put(position, sent, sizeof(*sent));
        position = put(position, calls, (size_t)sent->call_bytes);
        for (int row = 0; row < picture->height; row++) {
            position = put(position, picture->pixels + (ptrdiff_t)row * picture->pitch, 4 * (size_t)picture->width);
        }
        control->ring_written = position;
    }
    control->ring_writer = 0;
    return has_room;
}

// loopscope captures the game's output in a file, which the C library would buffer in large blocks. Make it line
// buffered, as on a terminal.
__attribute__((constructor)) static void flush_each_line(void) {
    if (getenv("LOOPSCOPE_LINE_BUFFERED") != NULL) {
        (void)setvbuf(stdout, NULL, _IOLBF, 0);
    }
}
