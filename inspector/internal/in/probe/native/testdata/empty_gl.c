// A GL that does nothing, for games that need no display.

#include <dlfcn.h>

void glXSwapBuffers(void *display, unsigned long drawable) {
    (void)display;
    (void)drawable;
}

void glUniform4f(int location, float x, float y, float z, float w) {
    (void)location;
    (void)x;
    (void)y;
    (void)z;
    (void)w;
}

// No library after this one has such a function, but the probe, which comes before it, has.
int finds_later_swap(void) {
    return dlsym(RTLD_NEXT, "glXSwapBuffers") != 0;
}
