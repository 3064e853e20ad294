/*
 * loopscope.h connects a C or C++ game to the loopscope inspector.
 * "loopscope client c" writes this file, and docs/clients.md is its manual.
 *
 * In one source file, before any other #include, write:
 *
 *     #define LOOPSCOPE_IMPLEMENTATION
 *     #include "loopscope.h"
 *
 * Without LOOPSCOPE_ADDR in the environment, no function does anything, and each
 * returns what lets the game run as it would alone. Only loopscope_close ever
 * waits. Call every function from the thread that runs the game's loop.
 * Names are UTF-8. They are copied, and cut to 63 bytes.
 *
 * It is tested on Linux. The Windows and macOS branches have never been run.
 */

#if defined(LOOPSCOPE_IMPLEMENTATION) && defined(__linux__) && defined(__STRICT_ANSI__) && !defined(_POSIX_C_SOURCE)
#define _POSIX_C_SOURCE 200809L /* Strict C hides the monotonic clock without this. */
#endif

#ifndef LOOPSCOPE_H
#define LOOPSCOPE_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Starts to connect, if an inspector is listening. The name is shown in its window. */
void loopscope_open(const char *name);

/* Sends the last frames, which takes 1 s at most, and disconnects. */
void loopscope_close(void);

/* These mark a frame's work. End the frame before you wait for vsync or sleep. */
void loopscope_begin_frame(void);
void loopscope_end_frame(void);

/*
 * These mark one update of dt seconds. If loopscope_begin_update returns false, the game is paused. Then skip
 * the update and loopscope_end_update, but still subtract the step from your accumulator.
 */
bool loopscope_begin_update(double dt);
void loopscope_end_update(void);

/*
 * Reports that this frame is interpolated: drawn alpha of the way from the previous update to the latest.
 * Draw with the returned alpha, which stays constant while the game is paused.
 */
double loopscope_interpolated(double alpha);

/* Reports real time that this frame discarded, as when the game clamps a long delta time. */
void loopscope_dropped(double seconds);

/* These time a part of a frame. Zones may nest 64 deep, and a frame keeps 4,096. */
void loopscope_begin_zone(const char *name);
void loopscope_end_zone(void);

/* Plots a number. Every frame reports the value until it is set again. A game can have 64 watches. */
void loopscope_watch(const char *name, double value);

/*
 * Each of the next four functions adds a slider to the inspector. Call it in every frame with the game's own
 * value, and use the result. Never overwrite the game's own value with the result.
 */

/* Returns the value of a parameter. A game can have 256 parameters. Use ASCII names. */
double loopscope_param(const char *name, double own_value, double lowest, double highest);

/* Returns the length of an update, in seconds. */
double loopscope_step(double own_step);

/* Returns the most frames to draw in a second, or 0 for no cap. The game does the waiting. */
double loopscope_fps(double own_fps);

/* Returns a frame's real time divided by the slow factor. Add that to the accumulator. */
double loopscope_scaled(double real_seconds);

#ifdef __cplusplus
}
#endif

#endif /* LOOPSCOPE_H */

/* All that follows is private. Its names start with lscope or LSCOPE. */
#if defined(LOOPSCOPE_IMPLEMENTATION) && !defined(LSCOPE_IMPLEMENTED)
#define LSCOPE_IMPLEMENTED

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* ---- The system: a clock, and a socket that never blocks ---- */

#ifdef _WIN32

#include <winsock2.h>
#include <ws2tcpip.h>
#ifdef _MSC_VER
#pragma comment(lib, "ws2_32")
#endif

typedef SOCKET lscope_socket;
#define LSCOPE_SEND_FLAGS 0

static double lscope_now(void) {
    LARGE_INTEGER count;
    LARGE_INTEGER frequency;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&frequency);
    return (double)count.QuadPart / (double)frequency.QuadPart;
}

static void lscope_sleep_briefly(void) {
    Sleep(1);
}

static bool lscope_socket_is_busy(void) {
    int error = WSAGetLastError();
    return error == WSAEWOULDBLOCK || error == WSAENOTCONN;
}

static void lscope_close_socket(lscope_socket link) {
    closesocket(link);
    WSACleanup();
}

static bool lscope_open_socket(lscope_socket *link) {
    WSADATA version;
    u_long enabled = 1;
    if (WSAStartup(MAKEWORD(2, 2), &version) != 0) {
        return false;
    }
    *link = socket(AF_INET, SOCK_STREAM, 0);
    if (*link == INVALID_SOCKET || ioctlsocket(*link, FIONBIO, &enabled) != 0) {
        lscope_close_socket(*link);
        return false;
    }
    return true;
}

#else

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#ifndef CLOCK_MONOTONIC
#error "Include loopscope.h before any other header in the file that defines LOOPSCOPE_IMPLEMENTATION."
#endif

typedef int lscope_socket;

/* A write to an inspector that has died must not raise SIGPIPE. */
#ifdef MSG_NOSIGNAL
#define LSCOPE_SEND_FLAGS MSG_NOSIGNAL
#else
#define LSCOPE_SEND_FLAGS 0
#endif

static double lscope_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void lscope_sleep_briefly(void) {
    const struct timespec millisecond = {0, 1000000};
    nanosleep(&millisecond, NULL);
}

static bool lscope_socket_is_busy(void) {
    return errno == EAGAIN || errno == EINTR || errno == EINPROGRESS || errno == ENOTCONN;
}

static void lscope_close_socket(lscope_socket link) {
    close(link);
}

static bool lscope_open_socket(lscope_socket *link) {
    *link = socket(AF_INET, SOCK_STREAM, 0);
    if (*link < 0) {
        return false;
    }
    if (fcntl(*link, F_SETFL, O_NONBLOCK) != 0 || fcntl(*link, F_SETFD, FD_CLOEXEC) != 0) {
        lscope_close_socket(*link);
        return false;
    }
#ifdef SO_NOSIGPIPE
    int enabled = 1;
    setsockopt(*link, SOL_SOCKET, SO_NOSIGPIPE, &enabled, sizeof enabled);
#endif
    return true;
}

#endif

/* ---- The state. Every time in it is in seconds. ---- */

enum {
    /* These three are the protocol's limits. */
    LSCOPE_MOST_ZONES = 4096,
    LSCOPE_MOST_WATCHES = 64,
    LSCOPE_MOST_PARAMS = 256,
    /* A flame chart that is deeper than this fits on no screen. */
    LSCOPE_DEEPEST_ZONE = 64,
    /* This limits the queue of step commands. Each frame or update takes one, so the queue stays short. */
    LSCOPE_MOST_STEPS = 64,
    /* A name must fit beside a slider, and a reason on the status line. */
    LSCOPE_NAME_SIZE = 64,
    LSCOPE_REASON_SIZE = 256,
    /* The inspector writes no exponent in a setting, so a double can take over 300 digits. */
    LSCOPE_NUMBER_SIZE = 400,
    /* The send buffer holds minutes of ordinary frames, or two frames of the largest possible size. */
    LSCOPE_OUTBOX_SIZE = 4 << 20,
    /* The receive buffer fits a command that sets every parameter. */
    LSCOPE_INBOX_SIZE = 64 << 10
};

enum { LSCOPE_FLAG_STEPPED = 1, LSCOPE_FLAG_CHANGED = 2, LSCOPE_FLAG_BLENDED = 64 };

/*
 * The inspector sends a message every second. After this many seconds without one, the game resumes with its
 * own settings. The inspector's settings and breakpoints apply again when its next message arrives.
 */
static const double lscope_silence_timeout = 10;
/*
 * One frame counts at most this much towards that timeout. A longer gap may mean that the whole machine was
 * suspended.
 */
static const double lscope_most_silence_per_frame = 1;
/* loopscope_close waits up to this long for the last frames to be sent. The Go client does the same. */
static const double lscope_close_timeout = 1;
/* No working game has a dt or an alpha this large, and the inspector would refuse far larger ones. */
static const double lscope_largest_dt = 1e6;

typedef enum { LSCOPE_NO_STEP, LSCOPE_STEP_FRAME, LSCOPE_STEP_UPDATE } lscope_step_kind;

typedef struct {
    bool is_offered; /* The game has asked for its value. */
    bool is_given;   /* The inspector has set it. */
    double given;
    double in_use; /* This is the value last returned to the game. */
} lscope_slider;

typedef struct {
    char name[LSCOPE_NAME_SIZE];
    double lowest;
    double highest;
    lscope_slider slider;
} lscope_parameter;

typedef struct {
    char name[LSCOPE_NAME_SIZE];
    double value;
    bool was_checked;
    double checked_value; /* This is the value when breakpoints were last checked. */
} lscope_watch;

typedef struct {
    char name[LSCOPE_NAME_SIZE];
    double start;
    double length;
    int depth;
} lscope_zone;

/* A breakpoint whose field is zero is turned off. */
typedef struct {
    double slower;
    double updates;
    double tick;
    char watch[LSCOPE_NAME_SIZE];
    double level;
    bool not_finite;
} lscope_breakpoints;

typedef struct {
    int64_t number;
    int64_t tick;
    int64_t updates;
    int flags;
    double time; /* This is real time, without the pauses. */
    double interval;
    double game_time;
    double step;
    double alpha;
    double dropped;
    double update_time;
    double render_time;
} lscope_frame;

typedef struct {
    lscope_socket link;
    bool link_is_broken;
    double silence;
    char outbox[LSCOPE_OUTBOX_SIZE];
    size_t outbox_length;
    size_t message_start;
    bool message_overflowed;
    char inbox[LSCOPE_INBOX_SIZE];
    size_t inbox_length;

    bool is_paused;
    lscope_step_kind steps[LSCOPE_MOST_STEPS];
    int step_count;
    lscope_breakpoints breakpoints;
    bool hit_in_this_frame;
    bool last_work_was_slow;
    bool is_at_breakpoint;
    char reason[LSCOPE_REASON_SIZE];
    bool status_is_due;

    bool has_begun;    /* There has been a frame, though perhaps a paused one. */
    bool is_measuring; /* A frame is in progress, and will be reported. */
    bool is_updating;
    bool setting_changed;
    bool last_frame_was_lost;
    double frame_began_at;
    double update_began_at;
    lscope_frame frame;
    lscope_frame last_frame;

    lscope_zone zones[LSCOPE_MOST_ZONES];
    int zone_count;
    lscope_zone *open_zones[LSCOPE_DEEPEST_ZONE]; /* An entry is NULL for a zone that is not kept. */
    int zone_depth;
    lscope_watch watches[LSCOPE_MOST_WATCHES];
    int watch_count;
    lscope_parameter params[LSCOPE_MOST_PARAMS];
    int param_count;
    lscope_slider step;
    lscope_slider slow;
    lscope_slider fps;
} lscope_state;

/*
 * This is NULL while no inspector is connected. Freeing it undoes the inspector's pause, settings and
 * breakpoints.
 */
static lscope_state *lscope;

static bool lscope_inspector_is_silent(void) {
    return lscope->silence >= lscope_silence_timeout;
}

/* ---- Numbers and names ---- */

/* These functions test a number's bits, because -ffast-math turns isnan and isfinite into constants. */
static const uint64_t lscope_infinity_bits = 0x7ff0000000000000;

static uint64_t lscope_bits_without_sign(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits & (UINT64_MAX >> 1);
}

static bool lscope_is_finite(double value) {
    return lscope_bits_without_sign(value) < lscope_infinity_bits;
}

static bool lscope_is_nan(double value) {
    return lscope_bits_without_sign(value) > lscope_infinity_bits;
}

static bool lscope_is_within(double value, double lowest, double highest) {
    return lscope_is_finite(value) && value >= lowest && value <= highest;
}

static bool lscope_is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

/* Formats a number with "." as the decimal point, in any locale. text must hold LSCOPE_NUMBER_SIZE bytes. */
static void lscope_format_number(char *text, double value, int digits) {
    if (lscope_is_nan(value)) {
        strcpy(text, "NaN");
        return;
    }
    if (!lscope_is_finite(value)) {
        strcpy(text, value > 0 ? "+Inf" : "-Inf");
        return;
    }
    char local[LSCOPE_NUMBER_SIZE];
    snprintf(local, sizeof local, "%.*g", digits, value);
    bool has_point = false;
    for (const char *letter = local; *letter != '\0'; letter++) {
        if (lscope_is_digit(*letter) || strchr("+-e", *letter) != NULL) {
            *text++ = *letter;
        } else if (!has_point) {
            *text++ = '.';
            has_point = true;
        }
    }
    *text = '\0';
}

/* Parses a number in any locale, by rewriting 12.5 as 125e-1 for strtod. Returns 0 if there is no number. */
static double lscope_parse_number(const char *text) {
    /* Every double lies well within these powers of ten. */
    const long largest_exponent = 9999;
    char digits[LSCOPE_NUMBER_SIZE];
    size_t length = 0;
    long exponent = 0;
    bool is_after_point = false;
    for (; length < sizeof digits - 1; text++) {
        if (*text == '.') {
            is_after_point = true;
        } else if (lscope_is_digit(*text) || *text == '-' || *text == '+') {
            digits[length++] = *text;
            exponent -= is_after_point ? 1 : 0;
        } else {
            break;
        }
    }
    digits[length] = '\0';
    if (*text == 'e' || *text == 'E') {
        long written = strtol(text + 1, NULL, 10);
        if (written > largest_exponent) {
            written = largest_exponent;
        } else if (written < -largest_exponent) {
            written = -largest_exponent;
        }
        exponent += written;
    }
    char without_point[2 * LSCOPE_NUMBER_SIZE];
    snprintf(without_point, sizeof without_point, "%se%ld", digits, exponent);
    return strtod(without_point, NULL);
}

static bool lscope_ends_with(const char *text, const char *ending) {
    size_t length = strlen(text);
    return length >= strlen(ending) && strcmp(text + length - strlen(ending), ending) == 0;
}

/* Reads a step as the inspector spells it: "1/60", "59.94hz" or "16.5ms". */
static double lscope_parse_step(const char *text) {
    double number = lscope_parse_number(text);
    const char *slash = strchr(text, '/');
    if (slash != NULL) {
        number /= lscope_parse_number(slash + 1);
    }
    if (lscope_ends_with(text, "hz")) {
        return 1 / number;
    }
    return lscope_ends_with(text, "ms") ? number / 1000 : number;
}

/* These three functions check the inspector's ranges. It refuses a game that reports a value outside them. */
static bool lscope_is_valid_step(double step) {
    return lscope_is_within(step, 0.0001, 1);
}

static bool lscope_is_valid_slow(double slow) {
    return lscope_is_within(slow, 0.1, 100);
}

static bool lscope_is_valid_fps(double fps) {
    return lscope_is_within(fps, 0, 0) || lscope_is_within(fps, 1, 1000);
}

/* Copies as many whole characters as fit in LSCOPE_NAME_SIZE. */
static void lscope_copy_name(char *copy, const char *name) {
    size_t length = 0;
    if (name != NULL) {
        while (length < LSCOPE_NAME_SIZE - 1 && name[length] != '\0') {
            length++;
        }
        /* In UTF-8, a byte of the form 10xxxxxx continues a character. */
        while (length > 0 && (name[length] & 0xc0) == 0x80) {
            length--;
        }
        memcpy(copy, name, length);
    }
    copy[length] = '\0';
}

static int lscope_key_letter(char letter) {
    if (letter >= 'A' && letter <= 'Z') {
        return letter - 'A' + 'a';
    }
    return letter == '-' ? '_' : letter;
}

/* Compares two parameter names as the inspector does: ignoring case and outer spaces, and treating - as _. */
static bool lscope_is_same_key(const char *first, const char *second) {
    first += strspn(first, " ");
    second += strspn(second, " ");
    while (*first != '\0' && lscope_key_letter(*first) == lscope_key_letter(*second)) {
        first++;
        second++;
    }
    return first[strspn(first, " ")] == '\0' && second[strspn(second, " ")] == '\0';
}

static lscope_parameter *lscope_find_param(const char *name) {
    for (int i = 0; i < lscope->param_count; i++) {
        if (lscope_is_same_key(lscope->params[i].name, name)) {
            return &lscope->params[i];
        }
    }
    return NULL;
}

/* ---- Writing messages. A message that does not fit in the outbox is dropped whole. ---- */

static void lscope_put_bytes(const char *bytes, size_t length) {
    if (length > LSCOPE_OUTBOX_SIZE - lscope->outbox_length) {
        lscope->message_overflowed = true;
        return;
    }
    memcpy(lscope->outbox + lscope->outbox_length, bytes, length);
    lscope->outbox_length += length;
}

static void lscope_put(const char *text) {
    lscope_put_bytes(text, strlen(text));
}

/* Puts a comma, unless this is the first item of an object or an array. */
static void lscope_put_comma(void) {
    char previous = lscope->outbox[lscope->outbox_length - 1];
    if (previous != '{' && previous != '[') {
        lscope_put(",");
    }
}

static void lscope_put_key(const char *key) {
    lscope_put_comma();
    lscope_put("\"");
    lscope_put(key);
    lscope_put("\":");
}

static void lscope_put_json(const char *key, const char *json) {
    lscope_put_key(key);
    lscope_put(json);
}

static void lscope_put_text(const char *key, const char *text) {
    lscope_put_json(key, "\"");
    for (; *text != '\0'; text++) {
        unsigned char byte = (unsigned char)*text;
        if (byte < ' ' || byte == '"' || byte == '\\') {
            char escape[sizeof "\\u0000"];
            snprintf(escape, sizeof escape, "\\u%04x", (unsigned)byte);
            lscope_put(escape);
        } else {
            lscope_put_bytes(text, 1);
        }
    }
    lscope_put("\"");
}

static void lscope_put_number(const char *key, double value) {
    /* With this many digits, any double is read back exactly. */
    const int exact_digits = 17;
    char text[LSCOPE_NUMBER_SIZE];
    lscope_format_number(text, value, exact_digits);
    if (lscope_is_finite(value)) {
        lscope_put_json(key, text);
    } else {
        lscope_put_text(key, text);
    }
}

static void lscope_put_whole(const char *key, int64_t value) {
    char text[LSCOPE_NUMBER_SIZE];
    snprintf(text, sizeof text, "%lld", (long long)value);
    lscope_put_json(key, text);
}

static void lscope_put_nanoseconds(const char *key, double seconds) {
    /*
     * This is 30 years. Only a sum of absurd dt values gets larger, and in nanoseconds it would soon
     * overflow.
     */
    const double longest = 1e9;
    if (lscope_is_within(seconds, -longest, longest)) {
        lscope_put_whole(key, (int64_t)(seconds * 1e9 + 0.5));
    }
}

static void lscope_put_step(double step) {
    /* A step such as 1.0f / 60 has this much relative rounding error. It is still written as "1/60". */
    const double float_error = 1e-6;
    /* Nine digits of milliseconds give a step to the nanosecond. */
    const int digits = 9;
    char text[LSCOPE_NUMBER_SIZE];
    int rate = (int)(1 / step + 0.5);
    if (lscope_is_within(rate * step, 1 - float_error, 1 + float_error)) {
        snprintf(text, sizeof text, "1/%d", rate);
    } else {
        lscope_format_number(text, step * 1000, digits);
        strcat(text, "ms");
    }
    lscope_put_text("step", text);
}

static void lscope_begin_message(const char *type) {
    lscope->message_start = lscope->outbox_length;
    lscope->message_overflowed = false;
    lscope_put("{");
    lscope_put_text("type", type);
}

/* Returns false if the message did not fit. */
static bool lscope_end_message(void) {
    lscope_put("}\n");
    if (lscope->message_overflowed) {
        lscope->outbox_length = lscope->message_start;
    }
    return !lscope->message_overflowed;
}

static void lscope_put_settings(void) {
    lscope_put_json("settings", "{");
    if (lscope->step.is_offered && lscope_is_valid_step(lscope->step.in_use)) {
        lscope_put_step(lscope->step.in_use);
    }
    if (lscope->slow.is_offered) {
        lscope_put_number("slow", lscope->slow.in_use);
    }
    if (lscope->fps.is_offered && lscope_is_valid_fps(lscope->fps.in_use)) {
        lscope_put_number("fps", lscope->fps.in_use);
    }
    lscope_put("}");
}

static void lscope_put_params(void) {
    lscope_put_json("params", "[");
    for (int i = 0; i < lscope->param_count; i++) {
        const lscope_parameter *param = &lscope->params[i];
        lscope_put_comma();
        lscope_put("{");
        lscope_put_text("name", param->name);
        lscope_put_number("value", param->slider.in_use);
        lscope_put_number("min", param->lowest);
        lscope_put_number("max", param->highest);
        lscope_put("}");
    }
    lscope_put("]");
}

static void lscope_write_status(void) {
    lscope_begin_message("status");
    lscope_put_json("status", "{");
    lscope_put_json("paused", lscope->is_paused ? "true" : "false");
    lscope_put_json("breakpoint", lscope->is_at_breakpoint ? "true" : "false");
    lscope_put_text("reason", lscope->reason);
    lscope_put_whole("frame", lscope->last_frame.number);
    lscope_put_whole("tick", lscope->last_frame.tick);
    lscope_put_settings();
    lscope_put_params();
    lscope_put("}");
    lscope->status_is_due = !lscope_end_message();
}

static void lscope_put_zones(void) {
    lscope_put_json("zones", "[");
    for (int i = 0; i < lscope->zone_count; i++) {
        const lscope_zone *zone = &lscope->zones[i];
        lscope_put_comma();
        lscope_put("{");
        lscope_put_text("name", zone->name);
        lscope_put_nanoseconds("start_ns", zone->start);
        lscope_put_nanoseconds("length_ns", zone->length);
        lscope_put_whole("depth", zone->depth);
        lscope_put("}");
    }
    lscope_put("]");
}

static void lscope_put_watches(void) {
    lscope_put_json("watches", "[");
    for (int i = 0; i < lscope->watch_count; i++) {
        lscope_put_comma();
        lscope_put("{");
        lscope_put_text("name", lscope->watches[i].name);
        lscope_put_number("value", lscope->watches[i].value);
        lscope_put("}");
    }
    lscope_put("]");
}

/* If the frame does not fit in the outbox, it is dropped. The inspector sees the gap in frame numbers. */
static void lscope_write_last_frame(void) {
    const lscope_frame *frame = &lscope->last_frame;
    lscope_begin_message("frames");
    lscope_put_json("frames", "[{");
    lscope_put_whole("frame", frame->number);
    lscope_put_whole("flags", frame->flags);
    lscope_put_nanoseconds("time_ns", frame->time);
    lscope_put_nanoseconds("interval_ns", frame->interval);
    lscope_put_nanoseconds("render_ns", frame->render_time);
    lscope_put_nanoseconds("dropped_ns", frame->dropped);
    lscope_put_number("alpha", frame->alpha);
    /* Leave these fields out until the game has marked an update. The inspector then shows "unknown", not 0. */
    if (frame->tick > 0) {
        lscope_put_whole("updates", frame->updates);
        lscope_put_whole("tick", frame->tick);
        lscope_put_number("step_s", frame->step);
        lscope_put_nanoseconds("game_ns", frame->game_time);
        lscope_put_nanoseconds("update_ns", frame->update_time);
    }
    lscope_put_number("slow", lscope->slow.in_use);
    if (lscope_is_valid_fps(lscope->fps.in_use)) {
        lscope_put_number("fps", lscope->fps.in_use);
    }
    lscope_put_zones();
    lscope_put_watches();
    lscope_put("}]");
    lscope->last_frame_was_lost = !lscope_end_message();
}

/* Sends as much of the outbox as the socket accepts without blocking. */
static void lscope_send(void) {
    if (lscope->outbox_length == 0) {
        return;
    }
    long sent = (long)send(lscope->link, lscope->outbox, (unsigned)lscope->outbox_length, LSCOPE_SEND_FLAGS);
    if (sent > 0) {
        lscope->outbox_length -= (size_t)sent;
        memmove(lscope->outbox, lscope->outbox + sent, lscope->outbox_length);
    } else if (!lscope_socket_is_busy()) {
        lscope->link_is_broken = true;
    }
}

/* ---- Reading JSON. A value is a pointer to its first byte. A missing value is "". ---- */

static const char *lscope_skip_space(const char *json) {
    return json + strspn(json, " \t\r");
}

/* Decodes the escape after a backslash into UTF-8, and returns the escape's end. bytes must hold 4 bytes. */
static const char *lscope_read_escape(const char *json, char *bytes) {
    const char *letters = "bfnrt";
    const char *letter = strchr(letters, *json);
    unsigned long code = (unsigned char)*json;
    if (*json == 'u' && strspn(json + 1, "0123456789abcdefABCDEF") >= 4) {
        const char hex[] = {json[1], json[2], json[3], json[4], '\0'};
        code = strtoul(hex, NULL, 16);
        json += 4;
    } else if (letter != NULL) {
        code = (unsigned char)"\b\f\n\r\t"[letter - letters];
    }
    if (code < 0x80) {
        *bytes++ = (char)code;
    } else if (code < 0x800) {
        *bytes++ = (char)(0xc0 | (code >> 6));
        *bytes++ = (char)(0x80 | (code & 0x3f));
    } else {
        *bytes++ = (char)(0xe0 | (code >> 12));
        *bytes++ = (char)(0x80 | ((code >> 6) & 0x3f));
        *bytes++ = (char)(0x80 | (code & 0x3f));
    }
    *bytes = '\0';
    return json + 1;
}

/* Copies as much of a string as fits, and returns where it ends. Any other value reads as empty. */
static const char *lscope_read_text(const char *json, char *text, size_t size) {
    size_t length = 0;
    text[0] = '\0';
    if (*json != '"') {
        return json;
    }
    json++;
    while (*json != '"' && *json != '\0') {
        char bytes[4] = {*json, '\0', '\0', '\0'};
        json++;
        if (bytes[0] == '\\' && *json != '\0') {
            json = lscope_read_escape(json, bytes);
        }
        for (const char *byte = bytes; *byte != '\0' && length < size - 1; byte++) {
            text[length++] = *byte;
        }
    }
    text[length] = '\0';
    return *json == '"' ? json + 1 : json;
}

/* Returns the comma or the bracket that follows a value, or else the end of the line. */
static const char *lscope_skip_value(const char *json) {
    int depth = 0;
    while (*json != '\0' && (depth > 0 || strchr(",]}", *json) == NULL)) {
        if (*json == '"') {
            char unused[1];
            json = lscope_read_text(json, unused, sizeof unused);
            continue;
        }
        if (*json == '{' || *json == '[') {
            depth++;
        } else if (*json == '}' || *json == ']') {
            depth--;
        }
        json++;
    }
    return json;
}

typedef struct {
    char key[sizeof "params." + LSCOPE_NAME_SIZE];
    const char *value;
} lscope_member;

/* Reads the next member of an object, and moves the cursor past it. The cursor starts at the object. */
static bool lscope_next_member(const char **cursor, lscope_member *member) {
    if (**cursor != '{' && **cursor != ',') {
        return false;
    }
    const char *key = lscope_skip_space(*cursor + 1);
    const char *colon = lscope_skip_space(lscope_read_text(key, member->key, sizeof member->key));
    if (*colon != ':') {
        return false;
    }
    member->value = lscope_skip_space(colon + 1);
    *cursor = lscope_skip_value(member->value);
    return true;
}

static const char *lscope_find(const char *object, const char *key) {
    lscope_member member;
    while (lscope_next_member(&object, &member)) {
        if (strcmp(member.key, key) == 0) {
            return member.value;
        }
    }
    return "";
}

/* ---- Pause, steps and breakpoints ---- */

static void lscope_set_paused(bool is_paused) {
    lscope->is_paused = is_paused;
    lscope->step_count = 0;
    lscope->is_at_breakpoint = false;
    lscope->reason[0] = '\0';
    lscope->status_is_due = true;
}

static void lscope_queue_step(lscope_step_kind kind) {
    int waiting = lscope->step_count;
    lscope_set_paused(true);
    if (waiting < LSCOPE_MOST_STEPS) {
        lscope->steps[waiting++] = kind;
    }
    lscope->step_count = waiting;
}

static lscope_step_kind lscope_current_step(void) {
    return lscope->step_count > 0 ? lscope->steps[0] : LSCOPE_NO_STEP;
}

static void lscope_finish_step(void) {
    lscope->step_count--;
    memmove(lscope->steps, lscope->steps + 1, (size_t)lscope->step_count * sizeof lscope->steps[0]);
    lscope->status_is_due = true;
}

/* Pauses at a breakpoint. The arguments are joined into the reason, such as "frame 7 took 52.1 ms". */
static void lscope_hit(const char *subject, const char *verb, double value, const char *unit) {
    /* 15 digits print a large tick number in full. 6 digits hide a float's rounding error. */
    const int digits = value > 1e6 ? 15 : 6;
    char number[LSCOPE_NUMBER_SIZE];
    lscope_format_number(number, value, digits);
    snprintf(lscope->reason, sizeof lscope->reason, "Breakpoint: %s %s %.30s%s", subject, verb, number, unit);
    lscope->is_paused = true;
    lscope->is_at_breakpoint = true;
    lscope->hit_in_this_frame = true;
    lscope->status_is_due = true;
}

static bool lscope_crosses(double from, double to, double level) {
    if (lscope_is_nan(from) || lscope_is_nan(to)) {
        return false;
    }
    return (from < level && to >= level) || (from > level && to <= level);
}

static void lscope_check_watches(void) {
    const lscope_breakpoints *points = &lscope->breakpoints;
    for (int i = 0; i < lscope->watch_count; i++) {
        lscope_watch *watch = &lscope->watches[i];
        bool was_finite = !watch->was_checked || lscope_is_finite(watch->checked_value);
        if (points->not_finite && was_finite && !lscope_is_finite(watch->value)) {
            lscope_hit(watch->name, "became", watch->value, "");
        }
        bool is_chosen = points->watch[0] != '\0' && strcmp(watch->name, points->watch) == 0;
        if (is_chosen && watch->was_checked && lscope_crosses(watch->checked_value, watch->value, points->level)) {
            lscope_hit(watch->name, "crossed its level, at", watch->value, "");
        }
        watch->checked_value = watch->value;
        watch->was_checked = true;
    }
}

static void lscope_check_frame(const lscope_frame *frame) {
    const lscope_breakpoints *points = &lscope->breakpoints;
    double work = frame->update_time + frame->render_time;
    /*
     * A slow frame also makes the next frame's interval long. That is the same stall, so it must not hit the
     * breakpoint twice.
     */
    double took = lscope->last_work_was_slow || work > frame->interval ? work : frame->interval;
    lscope->last_work_was_slow = points->slower > 0 && work > points->slower;
    bool is_slow = points->slower > 0 && took > points->slower;
    bool is_busy = points->updates > 0 && (double)frame->updates > points->updates;
    if (is_slow || is_busy) {
        char subject[LSCOPE_NAME_SIZE];
        /* A frame's interval is the length of the previous frame, so blame that frame for a long interval. */
        int back = is_slow && took > work && frame->number > 1 ? 1 : 0;
        snprintf(subject, sizeof subject, "frame %lld", (long long)frame->number - back);
        if (is_slow) {
            lscope_hit(subject, "took", took * 1000, " ms");
        } else {
            lscope_hit(subject, "ran", (double)frame->updates, " updates");
        }
    }
    lscope_check_watches();
}

/* ---- Obeying the inspector ---- */

static void lscope_set_breakpoints(const char *json) {
    lscope_breakpoints *points = &lscope->breakpoints;
    points->slower = lscope_parse_number(lscope_find(json, "slower_ns")) / 1e9;
    points->updates = lscope_parse_number(lscope_find(json, "updates"));
    points->tick = lscope_parse_number(lscope_find(json, "tick"));
    points->level = lscope_parse_number(lscope_find(json, "level"));
    points->not_finite = *lscope_find(json, "not_finite") == 't';
    lscope_read_text(lscope_find(json, "watch"), points->watch, sizeof points->watch);
}

/* Sets a slider. Returns false if the game has no such slider, or if the value is out of range. */
static bool lscope_set(const char *key, const char *text) {
    const size_t prefix_length = strlen("params.");
    double value = lscope_parse_number(text);
    lscope_slider *slider = NULL;
    if (strcmp(key, "step") == 0) {
        value = lscope_parse_step(text);
        slider = lscope_is_valid_step(value) ? &lscope->step : NULL;
    } else if (strcmp(key, "slow") == 0 && lscope_is_valid_slow(value)) {
        slider = &lscope->slow;
    } else if (strcmp(key, "fps") == 0 && lscope_is_valid_fps(value)) {
        slider = &lscope->fps;
    } else if (strncmp(key, "params.", prefix_length) == 0) {
        lscope_parameter *param = lscope_find_param(key + prefix_length);
        if (param != NULL && lscope_is_finite(value)) {
            bool is_bounded = param->lowest < param->highest;
            slider = !is_bounded || lscope_is_within(value, param->lowest, param->highest) ? &param->slider : NULL;
        }
    }
    if (slider == NULL || strpbrk(text, "0123456789") == NULL) {
        return false;
    }
    slider->given = value;
    slider->is_given = true;
    return true;
}

static void lscope_apply_patch(const char *patch) {
    lscope_member member;
    if (!lscope->is_at_breakpoint) {
        lscope->reason[0] = '\0';
    }
    while (lscope_next_member(&patch, &member)) {
        char text[LSCOPE_NUMBER_SIZE];
        lscope_read_text(member.value, text, sizeof text);
        if (!lscope_set(member.key, text)) {
            snprintf(lscope->reason, sizeof lscope->reason, "The game cannot set %s to %.30s.", member.key, text);
        }
    }
}

static void lscope_obey(const char *command) {
    char op[LSCOPE_NAME_SIZE];
    lscope_read_text(lscope_find(command, "op"), op, sizeof op);
    if (strcmp(op, "pause") == 0) {
        lscope_set_paused(true);
    } else if (strcmp(op, "resume") == 0) {
        lscope_set_paused(false);
    } else if (strcmp(op, "step-frame") == 0) {
        lscope_queue_step(LSCOPE_STEP_FRAME);
    } else if (strcmp(op, "step-update") == 0) {
        lscope_queue_step(LSCOPE_STEP_UPDATE);
    } else if (strcmp(op, "break") == 0) {
        lscope_set_breakpoints(lscope_find(command, "breakpoints"));
    } else if (strcmp(op, "set") == 0) {
        lscope_apply_patch(lscope_find(command, "patch"));
    }
    lscope->status_is_due = true;
}

static void lscope_handle_message(const char *line) {
    const char *message = lscope_skip_space(line);
    char type[LSCOPE_NAME_SIZE];
    lscope_read_text(lscope_find(message, "type"), type, sizeof type);
    if (strcmp(type, "command") == 0) {
        lscope_obey(lscope_find(message, "command"));
    } else if (strcmp(type, "refused") == 0) {
        char reason[LSCOPE_REASON_SIZE];
        lscope_read_text(lscope_find(message, "reason"), reason, sizeof reason);
        fprintf(stderr, "loopscope: the inspector refused this game: %s\n", reason);
    }
}

/* Reads up to one inbox of data, and handles each complete line. */
static void lscope_receive(void) {
    if (lscope->inbox_length == LSCOPE_INBOX_SIZE) {
        /* The line is too long to be a command, so discard it. Its remainder will not parse. */
        lscope->inbox_length = 0;
    }
    unsigned room = (unsigned)(LSCOPE_INBOX_SIZE - lscope->inbox_length);
    long received = (long)recv(lscope->link, lscope->inbox + lscope->inbox_length, room, 0);
    if (received <= 0) {
        if (received == 0 || !lscope_socket_is_busy()) {
            lscope->link_is_broken = true;
        }
        return;
    }
    lscope->silence = 0;
    lscope->inbox_length += (size_t)received;
    size_t line_start = 0;
    for (size_t i = 0; i < lscope->inbox_length; i++) {
        if (lscope->inbox[i] == '\n') {
            lscope->inbox[i] = '\0';
            lscope_handle_message(lscope->inbox + line_start);
            line_start = i + 1;
        }
    }
    lscope->inbox_length -= line_start;
    memmove(lscope->inbox, lscope->inbox + line_start, lscope->inbox_length);
}

/* Returns the value that the game should use. The inspector's value is ignored while the inspector is silent. */
static double lscope_read_slider(lscope_slider *slider, double own_value) {
    double value = slider->is_given && !lscope_inspector_is_silent() ? slider->given : own_value;
    if (!lscope_is_finite(value)) {
        return value;
    }
    bool has_changed = slider->is_offered && !lscope_is_within(value, slider->in_use, slider->in_use);
    if (has_changed || !slider->is_offered) {
        lscope->status_is_due = true;
    }
    if (has_changed && slider->is_given) {
        lscope->setting_changed = true;
    }
    slider->is_offered = true;
    slider->in_use = value;
    return value;
}

/* ---- Connecting ---- */

static bool lscope_connect(lscope_socket *link, const struct sockaddr_in *address) {
    if (!lscope_open_socket(link)) {
        return false;
    }
    /* Without this, the system would hold a small message back for up to 40 ms. */
    int enabled = 1;
    setsockopt(*link, IPPROTO_TCP, TCP_NODELAY, (const char *)&enabled, sizeof enabled);
    if (connect(*link, (const struct sockaddr *)address, sizeof *address) != 0 && !lscope_socket_is_busy()) {
        lscope_close_socket(*link);
        return false;
    }
    return true;
}

/* Reads ws://HOST:PORT/TOKEN, and returns the token, or NULL if the text has another form. */
static const char *lscope_parse_address(const char *text, struct sockaddr_in *address) {
    char host[sizeof "255.255.255.255"];
    unsigned port = 0;
    int token_start = 0;
    if (sscanf(text, "ws://%15[0-9.]:%5u/%n", host, &port, &token_start) != 2 || token_start == 0) {
        return NULL;
    }
    memset(address, 0, sizeof *address);
    address->sin_family = AF_INET;
    address->sin_port = htons((uint16_t)port);
    if (port > UINT16_MAX || inet_pton(AF_INET, host, &address->sin_addr) != 1) {
        return NULL;
    }
    return text + token_start;
}

static void lscope_disconnect(void) {
    lscope_close_socket(lscope->link);
    free(lscope);
    lscope = NULL;
}

/*
 * Sleeps briefly, then sends and receives once. Returns false if the deadline has passed or the link is
 * broken.
 */
static bool lscope_wait_until(double deadline) {
    lscope_sleep_briefly();
    lscope_send();
    lscope_receive();
    return !lscope->link_is_broken && lscope_now() < deadline;
}

/* ---- The public functions ---- */

void loopscope_open(const char *name) {
    const char *text = getenv("LOOPSCOPE_ADDR");
    if (lscope != NULL || text == NULL || text[0] == '\0') {
        return;
    }
    struct sockaddr_in address;
    const char *token = lscope_parse_address(text, &address);
    if (token == NULL) {
        fprintf(stderr, "loopscope: LOOPSCOPE_ADDR must look like ws://127.0.0.1:PORT/TOKEN\n");
        return;
    }
    lscope = (lscope_state *)calloc(1, sizeof *lscope);
    if (lscope == NULL || !lscope_connect(&lscope->link, &address)) {
        fprintf(stderr, "loopscope: cannot connect to the inspector at LOOPSCOPE_ADDR\n");
        free(lscope);
        lscope = NULL;
        return;
    }
    lscope->slow.in_use = 1;

    char short_name[LSCOPE_NAME_SIZE];
    lscope_copy_name(short_name, name);
    lscope_begin_message("hello");
    lscope_put_whole("version", 1);
    lscope_put_text("token", token);
    lscope_put_text("name", short_name);
    lscope_put_json("can", "[\"pause\",\"step-update\",\"step-frame\",\"set\",\"break\"]");
    lscope_end_message();
    lscope_send();
    if (lscope->link_is_broken) {
        fprintf(stderr, "loopscope: no inspector is listening at LOOPSCOPE_ADDR\n");
        lscope_disconnect();
    }
}

void loopscope_close(void) {
    if (lscope == NULL) {
        return;
    }
    double deadline = lscope_now() + lscope_close_timeout;
    bool may_wait = true;
    while (may_wait && lscope->outbox_length > 0) {
        may_wait = lscope_wait_until(deadline);
    }
    if (may_wait) {
        if (lscope->last_frame_was_lost) {
            lscope_write_last_frame(); /* Its number lets the inspector count the frames dropped before it. */
        }
        lscope_begin_message("bye");
        lscope_end_message();
    }
    /*
     * Wait for the inspector to close the connection. If we closed it with unread data, TCP could discard our
     * last messages.
     */
    while (may_wait) {
        may_wait = lscope_wait_until(deadline);
    }
    lscope_disconnect();
}

void loopscope_begin_frame(void) {
    if (lscope == NULL) {
        return;
    }
    double now = lscope_now();
    double interval = lscope->has_begun && now > lscope->frame_began_at ? now - lscope->frame_began_at : 0;
    lscope->has_begun = true;
    lscope->frame_began_at = now;

    lscope->silence += interval < lscope_most_silence_per_frame ? interval : lscope_most_silence_per_frame;
    lscope_receive();
    if (lscope->link_is_broken) {
        lscope_disconnect();
        return;
    }
    if (lscope_inspector_is_silent() && lscope->is_paused) {
        lscope_set_paused(false);
    }

    lscope->is_measuring = !lscope->is_paused || lscope->step_count > 0;
    lscope->is_updating = false;
    lscope->hit_in_this_frame = false;
    lscope->zone_count = 0;
    lscope->zone_depth = 0;

    /* The game loop keeps running during a pause, so the first interval after a pause has a normal length. */
    lscope_frame *frame = &lscope->frame;
    const lscope_frame *last = &lscope->last_frame;
    memset(frame, 0, sizeof *frame);
    frame->number = last->number + 1;
    frame->tick = last->tick;
    frame->game_time = last->game_time;
    frame->step = last->step;
    frame->interval = interval;
    frame->time = last->time + interval;
}

void loopscope_end_frame(void) {
    if (lscope == NULL) {
        return;
    }
    lscope_frame *frame = &lscope->frame;
    lscope_step_kind step = lscope_current_step();
    if (lscope->is_measuring) {
        double other_work = lscope_now() - lscope->frame_began_at - frame->update_time;
        frame->render_time = other_work > 0 ? other_work : 0;
        if (step != LSCOPE_NO_STEP) {
            frame->flags |= LSCOPE_FLAG_STEPPED;
        }
        /* A "step-update" command stays queued until a frame has run an update. */
        if (step == LSCOPE_STEP_FRAME || (step == LSCOPE_STEP_UPDATE && frame->updates > 0)) {
            lscope_finish_step();
        }
        if (lscope->setting_changed) {
            frame->flags |= LSCOPE_FLAG_CHANGED;
            lscope->setting_changed = false;
        }
        if (!lscope_inspector_is_silent()) {
            lscope_check_frame(frame);
        }
        lscope->last_frame = *frame;
        lscope_write_last_frame();
    }
    lscope->is_measuring = false;
    if (lscope->status_is_due) {
        lscope_write_status();
    }
    lscope_send();
}

bool loopscope_begin_update(double dt) {
    if (lscope == NULL) {
        return true;
    }
    if (!lscope->is_measuring) {
        return !lscope->is_paused;
    }
    lscope_frame *frame = &lscope->frame;
    /* Count an absurd dt as 0, so that the game's bug does not make the recording unreadable. */
    double counted_dt = lscope_is_within(dt, -lscope_largest_dt, lscope_largest_dt) ? dt : 0;
    if (lscope->hit_in_this_frame) {
        /* The game still subtracts this skipped step from its accumulator, so report it as dropped time. */
        loopscope_dropped(counted_dt * lscope->slow.in_use);
        return false;
    }
    if (lscope_current_step() == LSCOPE_STEP_UPDATE && frame->updates > 0) {
        return false;
    }
    frame->updates++;
    frame->tick++;
    frame->game_time += counted_dt;
    frame->step = counted_dt;
    lscope->is_updating = true;
    lscope->update_began_at = lscope_now();
    return true;
}

void loopscope_end_update(void) {
    if (lscope == NULL || !lscope->is_updating) {
        return;
    }
    lscope->is_updating = false;
    lscope->frame.update_time += lscope_now() - lscope->update_began_at;
    if (lscope_inspector_is_silent()) {
        return;
    }
    double tick = lscope->breakpoints.tick;
    if (lscope_is_within((double)lscope->frame.tick, tick, tick)) {
        lscope_hit("reached", "tick", tick, "");
    }
    lscope_check_watches();
}

double loopscope_interpolated(double alpha) {
    if (lscope == NULL || !lscope_is_within(alpha, -lscope_largest_dt, lscope_largest_dt)) {
        return alpha;
    }
    if (!lscope->is_measuring) {
        return lscope->is_paused ? lscope->last_frame.alpha : alpha;
    }
    lscope->frame.alpha = alpha;
    lscope->frame.flags |= LSCOPE_FLAG_BLENDED;
    return alpha;
}

void loopscope_dropped(double seconds) {
    if (lscope != NULL && lscope->is_measuring && lscope_is_within(seconds, 0, lscope_largest_dt)) {
        lscope->frame.dropped += seconds;
    }
}

void loopscope_begin_zone(const char *name) {
    if (lscope == NULL || !lscope->is_measuring) {
        return;
    }
    int depth = lscope->zone_depth++;
    if (depth >= LSCOPE_DEEPEST_ZONE) {
        return;
    }
    lscope_zone *zone = NULL;
    if (lscope->zone_count < LSCOPE_MOST_ZONES) {
        zone = &lscope->zones[lscope->zone_count++];
        lscope_copy_name(zone->name, name);
        zone->depth = depth;
        zone->length = 0;
        zone->start = lscope_now() - lscope->frame_began_at;
    }
    lscope->open_zones[depth] = zone;
}

void loopscope_end_zone(void) {
    if (lscope == NULL || !lscope->is_measuring || lscope->zone_depth == 0) {
        return;
    }
    int depth = --lscope->zone_depth;
    lscope_zone *zone = depth < LSCOPE_DEEPEST_ZONE ? lscope->open_zones[depth] : NULL;
    if (zone != NULL) {
        zone->length = lscope_now() - lscope->frame_began_at - zone->start;
    }
}

void loopscope_watch(const char *name, double value) {
    if (lscope == NULL) {
        return;
    }
    char short_name[LSCOPE_NAME_SIZE];
    lscope_copy_name(short_name, name);
    for (int i = 0; i < lscope->watch_count; i++) {
        if (strcmp(lscope->watches[i].name, short_name) == 0) {
            lscope->watches[i].value = value;
            return;
        }
    }
    if (lscope->watch_count < LSCOPE_MOST_WATCHES) {
        lscope_watch *watch = &lscope->watches[lscope->watch_count++];
        strcpy(watch->name, short_name);
        watch->value = value;
    }
}

double loopscope_param(const char *name, double own_value, double lowest, double highest) {
    if (lscope == NULL || !lscope_is_finite(own_value) || !lscope_is_finite(lowest) || !lscope_is_finite(highest)) {
        return own_value;
    }
    char short_name[LSCOPE_NAME_SIZE];
    lscope_copy_name(short_name, name);
    lscope_parameter *param = lscope_find_param(short_name);
    if (param == NULL) {
        if (lscope->param_count == LSCOPE_MOST_PARAMS) {
            return own_value;
        }
        param = &lscope->params[lscope->param_count++];
        strcpy(param->name, short_name);
        param->lowest = lowest;
        param->highest = highest;
    }
    return lscope_read_slider(&param->slider, own_value);
}

double loopscope_step(double own_step) {
    return lscope == NULL ? own_step : lscope_read_slider(&lscope->step, own_step);
}

double loopscope_fps(double own_fps) {
    return lscope == NULL ? own_fps : lscope_read_slider(&lscope->fps, own_fps);
}

double loopscope_scaled(double real_seconds) {
    return lscope == NULL ? real_seconds : real_seconds / lscope_read_slider(&lscope->slow, 1);
}

#endif /* LOOPSCOPE_IMPLEMENTATION */
