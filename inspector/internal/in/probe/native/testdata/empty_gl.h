// What empty_gl.c has.

#include <stddef.h>

void glXSwapBuffers(void *display, unsigned long drawable);
void glUniform4f(int location, float x, float y, float z, float w);
void glUniform4fv(int location, int count, const float *values);
void glBufferData(unsigned target, ptrdiff_t size, const void *data, unsigned usage);
void glVertexPointer(int size, unsigned type, int stride, const void *start);
void glDrawArrays(unsigned mode, int first, int count);
// Each of these takes as many ms of CPU time as its parameter says.
void glLinkProgram(unsigned program);
void glGenerateMipmap(unsigned target);

// From now on, each swap waits by the clock for the next sixtieth of a second, as SDL 3 does where there is no vsync.
void fake_vsync(void);
int finds_later_swap(void);
