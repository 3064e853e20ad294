// Sends a modelled run's keys and clicks. They go to the game's own window, over
// its own connection, so they need no focus and can reach no other program.
// The real keyboard, pointer and focus are kept from it, as they would differ from run to run.

#include "probe.h"

enum { KEY_PRESS = 2, KEY_RELEASE, BUTTON_PRESS, BUTTON_RELEASE, MOTION, FOCUS_IN = 9 };

// Bits 0 to 14 of an event mask are for the keyboard and the pointer, and bit 21 is for the focus.
#define REAL_INPUT (((1L << 15) - 1) | 1L << 21)

// This is XWindowAttributes, of which only the mask is wanted.
struct attributes {
    char before[104];
    long event_mask;
    char after[24];
};

// Xlib's key, button and motion events all have this layout.
struct event {
    int type;
    unsigned long serial;
    int is_sent;
    void *display;
    unsigned long window;
    unsigned long root;
    unsigned long child;
    unsigned long time;
    int x;
    int y;
    int root_x;
    int root_y;
    unsigned state;
    unsigned code;
    int is_on_screen;
    long rest_of_any_event[12];
};

static void *_Atomic games_display;
static _Atomic unsigned long games_window;

HOOK(int, XSelectInput, (void *display, unsigned long window, long mask)) {
    return REAL(XSelectInput)(display, window, is_modelled ? mask & ~REAL_INPUT : mask);
}

static void note_window(void *display, unsigned long window) {
    if (!is_modelled) {
        return;
    }
    int (*get_attributes)(void *, unsigned long, struct attributes *) = find_anywhere("XGetWindowAttributes");
    struct attributes attributes;
    if (get_attributes(display, window, &attributes) != 0) {
        wrap_XSelectInput(display, window, attributes.event_mask);
    }
    games_display = display;
    games_window = window;
}

#define MAP_HOOK(name)                                                                                                 \
    HOOK(int, name, (void *display, unsigned long window)) {                                                           \
        note_window(display, window);                                                                                  \
        return REAL(name)(display, window);                                                                            \
    }

MAP_HOOK(XMapWindow)
MAP_HOOK(XMapRaised)

HOOK(int, XDestroyWindow, (void *display, unsigned long window)) {
    if (window == games_window) {
        games_window = 0;
    }
    return REAL(XDestroyWindow)(display, window);
}

HOOK(int, XCloseDisplay, (void *display)) {
    if (display == games_display) {
        games_window = 0;
    }
    return REAL(XCloseDisplay)(display);
}

static void move_pointer(struct event *event, const struct input *input) {
    int (*get_geometry)(void *, unsigned long, unsigned long *, int *, int *, unsigned *, unsigned *, unsigned *,
                        unsigned *) = find_anywhere("XGetGeometry");
    int left;
    int top;
    unsigned width = 0;
    unsigned height = 0;
    unsigned border;
    unsigned depth;
    get_geometry(event->display, event->window, &event->root, &left, &top, &width, &height, &border, &depth);
    event->x = input->x < 0 ? (int)width / 2 : input->x;
    event->y = input->x < 0 ? (int)height / 2 : input->y;
}

static void deliver(struct event *event) {
    int (*send_event)(void *, unsigned long, int, long, struct event *) = find_anywhere("XSendEvent");
    int (*synchronise)(void *, int) = find_anywhere("XSync");
    // With no mask, the event goes to the client that made the window.
    send_event(event->display, event->window, 0, 0, event);
    synchronise(event->display, 0);
}

bool give_focus(void) {
    static unsigned long focused;
    if (games_window == 0 || games_window == focused) {
        return false;
    }
    focused = games_window;
    deliver(&(struct event){.type = FOCUS_IN, .display = games_display, .window = focused});
    return true;
}

bool send_input(const struct input *input) {
    // The pointer stays where the last event left it.
    static struct event event;
    static const int types[] = {[KEY_DOWN] = KEY_PRESS,
                                [KEY_UP] = KEY_RELEASE,
                                [MOUSE_MOVE] = MOTION,
                                [MOUSE_DOWN] = BUTTON_PRESS,
                                [MOUSE_UP] = BUTTON_RELEASE};
    if (games_window == 0) {
        return false;
    }
    unsigned char (*code_of)(void *, unsigned long) = find_anywhere("XKeysymToKeycode");

    event.type = types[input->action];
    event.display = games_display;
    event.window = games_window;
    event.time = (unsigned long)(game_now() / MILLISECOND);
    event.code = (unsigned)input->code;
    event.is_on_screen = 1;
    if (input->action == KEY_DOWN || input->action == KEY_UP) {
        event.code = code_of(event.display, (unsigned long)input->code);
        if (event.code == 0) {
            note_omission(FRAME_KEY_MISSING);
        }
    } else if (input->action == MOUSE_MOVE) {
        move_pointer(&event, input);
    }
    deliver(&event);
    return true;
}
