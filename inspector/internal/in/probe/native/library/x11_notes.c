// Logs keyboard and mouse events as the game reads them from Xlib, so that "check" can replay them.

#include "probe.h"
#include "x11.h"

// This is XGenericEventCookie, which carries the event of an X extension.
struct cookie {
    int type;
    unsigned long serial;
    int is_sent;
    void *display;
    int extension;
    int extensions_type;
    unsigned number;
    const struct device_event *data;
};

// This is the start of XInput 2's XIDeviceEvent. Its event types have the same values as the core X11 events.
struct device_event {
    int type;
    unsigned long serial;
    int is_sent;
    void *display;
    int extension;
    int extensions_type;
    unsigned long time;
    int device;
    int source;
    int code;
    unsigned long windows[3];
    double root_x;
    double root_y;
    double x;
    double y;
};

static atomic_bool is_read_by_leader;

bool events_are_read_in_frame(void) {
    return is_read_by_leader;
}

static int32_t keysym_of(const struct event *event) {
    static unsigned long (*_Atomic look_up)(void *, unsigned char, int, int);
    if (look_up == NULL) {
        look_up = find_anywhere("XkbKeycodeToKeysym");
    }
    return look_up == NULL ? 0 : (int32_t)look_up(event->display, (unsigned char)event->code, 0, 0);
}

static void note_event(const struct event *event) {
    static atomic_flag is_noting = ATOMIC_FLAG_INIT;
    static const enum action actions[] = {[KEY_PRESS] = KEY_DOWN,
                                          [KEY_RELEASE] = KEY_UP,
                                          [BUTTON_PRESS] = MOUSE_DOWN,
                                          [BUTTON_RELEASE] = MOUSE_UP,
                                          [MOTION] = MOUSE_MOVE};
    if (control == NULL || event->type < KEY_PRESS || event->type > MOTION) {
        return;
    }
    is_read_by_leader = is_leading();
    // If another thread is logging an event, drop this one. That is very rare, because games read events on one thread
    // at a time.
    if (is_modelled || control->stands_aside != 0 || atomic_flag_test_and_set(&is_noting)) {
        return;
    }
    int64_t count = control->noted_count;
    control->noted[(uint64_t)count % NOTED_INPUTS] = (struct input){
        .at = (int64_t)event->time * MILLISECOND,
        .action = actions[event->type],
        .code = event->type <= KEY_RELEASE ? keysym_of(event) : (int32_t)event->code,
        .x = event->x,
        .y = event->y,
    };
    control->noted_count = count + 1;
    atomic_flag_clear(&is_noting);
}

// READING_HOOK hooks a call that takes an event from the queue. If waits is true, the call always returns an event.
// Otherwise a result of 0 means that there was none.
#define READING_HOOK(name, waits, parameters, arguments)                                                               \
    HOOK(int, name, parameters) {                                                                                      \
        int result = REAL(name) arguments;                                                                             \
        if (waits || result != 0) {                                                                                    \
            note_event(event);                                                                                         \
        }                                                                                                              \
        return result;                                                                                                 \
    }

READING_HOOK(XNextEvent, true, (void *display, struct event *event), (display, event))
READING_HOOK(XCheckIfEvent, false, (void *display, struct event *event, void *test, char *data),
             (display, event, test, data))
READING_HOOK(XCheckMaskEvent, false, (void *display, long mask, struct event *event), (display, mask, event))
READING_HOOK(XCheckWindowEvent, false, (void *display, unsigned long window, long mask, struct event *event),
             (display, window, mask, event))

static bool is_of_xinput(const struct cookie *cookie) {
    static _Atomic int xinput;
    if (xinput == 0) {
        int (*query)(void *, const char *, int *, int *, int *) = find_anywhere("XQueryExtension");
        int opcode;
        int first_event;
        int first_error;
        xinput = query(cookie->display, "XInputExtension", &opcode, &first_event, &first_error) != 0 ? opcode : -1;
    }
    return cookie->extension == xinput;
}

HOOK(int, XGetEventData, (void *display, struct cookie *cookie)) {
    int result = REAL(XGetEventData)(display, cookie);
    bool may_be_input = result != 0 && cookie->extensions_type >= KEY_PRESS && cookie->extensions_type <= MOTION;
    if (may_be_input && is_of_xinput(cookie)) {
        const struct device_event *data = cookie->data;
        note_event(&(struct event){.type = cookie->extensions_type,
                                   .display = display,
                                   .time = data->time,
                                   .x = (int)data->x,
                                   .y = (int)data->y,
                                   .code = (unsigned)data->code});
    }
    return result;
}
