// The few Xlib declarations that the probe needs.

#ifndef LOOPSCOPE_X11_H
#define LOOPSCOPE_X11_H

enum { KEY_PRESS = 2, KEY_RELEASE, BUTTON_PRESS, BUTTON_RELEASE, MOTION, FOCUS_IN = 9 };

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

#endif
