// Sends an input script's keys and clicks. They go to the game's own window, over the game's own X connection, so they
// need no focus and cannot reach another program. In a modelled run, real keyboard, pointer and focus events are
// blocked, because they would differ from run to run.

#include "x11.h"
#include "probe.h"

// Bits 0 to 14 of an event mask are for the keyboard and the pointer, and bit 21 is for the focus.
#define REAL_INPUT (((1L << 15) - 1) | 1L << 21)

// This is XWindowAttributes, of which only the mask is wanted.
struct attributes {
    char before[104];
    long event_mask;
    char after[24];
};

static void *_Atomic games_display;
static _Atomic unsigned long games_window;

HOOK(int, XSelectInput, (void *display, unsigned long window, long mask)) {
    return REAL(XSelectInput)(display, window, is_modelled ? mask & ~REAL_INPUT : mask);
}

static void note_window(void *display, unsigned long window) {
    if (control == NULL) {
        return;
    }
    int (*get_attributes)(void *, unsigned long, struct attributes *) = find_anywhere("XGetWindowAttributes");
    struct attributes attributes;
    if (is_modelled && get_attributes(display, window, &attributes) != 0) {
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

// This is the last event sent. It carries the pointer's position, and the held modifiers and buttons, to the next
// event.
static struct event last;

static void read_size(int *width, int *height) {
    int (*get_geometry)(void *, unsigned long, unsigned long *, int *, int *, unsigned *, unsigned *, unsigned *,
                        unsigned *) = find_anywhere("XGetGeometry");
    int left;
    int top;
    unsigned size[2] = {0};
    unsigned border;
    unsigned depth;
    get_geometry(games_display, games_window, &last.root, &left, &top, &size[0], &size[1], &border, &depth);
    *width = (int)size[0];
    *height = (int)size[1];
}

static void move_pointer(const struct input *input) {
    int width;
    int height;
    read_size(&width, &height);
    if (input->code == MOVE_TO_MIDDLE) {
        last.x = width / 2;
        last.y = height / 2;
    } else {
        last.x = input->x + (input->code == MOVE_BY ? last.x : 0);
        last.y = input->y + (input->code == MOVE_BY ? last.y : 0);
    }
}

static bool is_in_window(void) {
    int width;
    int height;
    read_size(&width, &height);
    return last.x >= 0 && last.y >= 0 && last.x < width && last.y < height;
}

static void deliver(struct event *event) {
    int (*send_event)(void *, unsigned long, int, long, struct event *) = find_anywhere("XSendEvent");
    int (*synchronise)(void *, int) = find_anywhere("XSync");
    // With no mask, the event goes to the client that made the window.
    send_event(event->display, event->window, 0, 0, event);
    synchronise(event->display, 0);
}

static bool give_focus(void) {
    static unsigned long focused;
    if (games_window == 0 || games_window == focused) {
        return false;
    }
    focused = games_window;
    deliver(&(struct event){.type = FOCUS_IN, .display = games_display, .window = focused});
    return true;
}

static void deliver_as(int type, unsigned code) {
    last.type = type;
    last.code = code;
    last.display = games_display;
    last.window = games_window;
    last.time = (unsigned long)(game_now() / MILLISECOND);
    last.is_on_screen = 1;
    deliver(&last);
}

// A game with mouse look warps the pointer back after each move. In a modelled run, move only the script's pointer, and
// not the real one.
static void warp_pointer(unsigned long window, int x, int y) {
    if (window != 0 && window == games_window && is_leading() && (x != last.x || y != last.y)) {
        last.x = x;
        last.y = y;
        deliver_as(MOTION, 0);
    }
}

HOOK(int, XWarpPointer,
     (void *display, unsigned long from, unsigned long to, int left, int top, unsigned width, unsigned height, int x,
      int y)) {
    if (!is_modelled) {
        return REAL(XWarpPointer)(display, from, to, left, top, width, height, x, y);
    }
    warp_pointer(to, x, y);
    return 1;
}

HOOK(int, XIWarpPointer,
     (void *display, int device, unsigned long from, unsigned long to, double left, double top, unsigned width,
      unsigned height, double x, double y)) {
    if (!is_modelled) {
        return REAL(XIWarpPointer)(display, device, from, to, left, top, width, height, x, y);
    }
    warp_pointer(to, (int)x, (int)y);
    return 0;
}

// Returns the bit of a modifier key or a mouse button in an event's state mask, or 0 for any other key.
static unsigned state_bit(const struct input *input) {
    enum { SHIFT_LEFT = 0xffe1, CONTROL_LEFT = 0xffe3, ALT_LEFT = 0xffe9 };
    if (input->action == MOUSE_DOWN || input->action == MOUSE_UP) {
        return 1U << (7 + input->code % 8);
    }
    // A right modifier's keysym is its left keysym plus one. Map both to the left one.
    int left = (input->code - 1) | 1;
    return left == SHIFT_LEFT ? 1 : left == CONTROL_LEFT ? 4 : left == ALT_LEFT ? 8 : 0;
}

// Sends one input. Returns 0, or a frame flag that says what went wrong.
static int64_t send_input(const struct input *input) {
    if (games_window == 0) {
        return FRAME_INPUT_LOST;
    }
    if (input->action == MOUSE_MOVE) {
        move_pointer(input);
        deliver_as(MOTION, 0);
        return 0;
    }
    unsigned char (*code_of)(void *, unsigned long) = find_anywhere("XKeysymToKeycode");
    bool is_key = input->action == KEY_DOWN || input->action == KEY_UP;
    bool is_down = input->action == KEY_DOWN || input->action == MOUSE_DOWN;
    unsigned code = is_key ? code_of(games_display, (unsigned long)input->code) : (unsigned)input->code;
    if (code == 0) {
        return FRAME_KEY_MISSING;
    }
    // In X11, the event type of a release is the type of its press plus one.
    deliver_as((is_key ? KEY_PRESS : BUTTON_PRESS) + !is_down, code);
    last.state = is_down ? last.state | state_bit(input) : last.state & ~state_bit(input);
    return input->action == MOUSE_DOWN && !is_in_window() ? FRAME_CLICK_OUTSIDE : 0;
}

bool send_due_inputs(int64_t played) {
    static int64_t sent;
    // A game clears its held keys when it gains the focus, so send the inputs in the next frame.
    if (give_focus()) {
        return true;
    }
    bool may_be_slow = false;
    for (; sent < control->input_count && control->inputs[sent].at <= played; sent++) {
        const struct input *input = &control->inputs[sent];
        // After a stall, a press and its release may both be due. Send later inputs in the next frame, so that a live
        // game that polls still sees the press.
        if (!is_modelled && may_be_slow && input->at > input[-1].at) {
            break;
        }
        frame.flags |= send_input(input);
        may_be_slow = may_be_slow || input->action != MOUSE_MOVE || (is_modelled && !events_are_read_in_frame());
    }
    if (sent == control->input_count) {
        frame.flags |= FRAME_INPUT_ENDED;
    }
    return may_be_slow;
}
