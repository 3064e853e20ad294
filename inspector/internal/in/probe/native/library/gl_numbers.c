// Records the numbers passed to GL calls: uniforms, transforms and immediate-mode vertices.

#include "gl.h"

// A longer uniform array is usually a table. Its first numbers are enough to show whether it moves.
#define MOST_UNIFORM_NUMBERS 64

static PER_THREAD unsigned program;

HOOK(void, glUseProgram, (unsigned used)) {
    program = used;
    REAL(glUseProgram)(used);
}

static uint64_t uniform_key(int location) {
    return (uint64_t)program << 32 | (uint32_t)location;
}

static size_t numbers_kept(int64_t count) {
    if (count <= MOST_UNIFORM_NUMBERS) {
        return (size_t)count;
    }
    note_omission(FRAME_LONG_ARRAY);
    return MOST_UNIFORM_NUMBERS;
}

// NUMBERS_HOOK defines a hook that records the listed parameters.
#define NUMBERS_HOOK(name, parameters, arguments, key, ...)                                                            \
    HOOK(void, name, parameters) {                                                                                     \
        NOTE(name, key, __VA_ARGS__);                                                                                  \
        REAL(name) arguments;                                                                                          \
    }

// ARRAY_HOOK defines a hook that records the first length floats of the parameter named values.
#define ARRAY_HOOK(name, parameters, arguments, key, length)                                                           \
    HOOK(void, name, parameters) {                                                                                     \
        int64_t floats = length;                                                                                       \
        if (is_in_frame() && floats > 0) {                                                                             \
            calls_add(&hook_##name, key, CALLER, values, numbers_kept(floats));                                        \
        }                                                                                                              \
        REAL(name) arguments;                                                                                          \
    }

#define VECTOR_HOOK(name, size)                                                                                        \
    ARRAY_HOOK(name, (int at, int count, const float *values), (at, count, values), uniform_key(at),                   \
               (int64_t)count *size)

#define MATRIX_HOOK(name, size)                                                                                        \
    ARRAY_HOOK(name, (int at, int count, unsigned char transposed, const float *values),                               \
               (at, count, transposed, values), uniform_key(at), (int64_t)count *size)

NUMBERS_HOOK(glUniform1f, (int at, float x), (at, x), uniform_key(at), x)
NUMBERS_HOOK(glUniform2f, (int at, float x, float y), (at, x, y), uniform_key(at), x, y)
NUMBERS_HOOK(glUniform3f, (int at, float x, float y, float z), (at, x, y, z), uniform_key(at), x, y, z)
NUMBERS_HOOK(glUniform4f, (int at, float x, float y, float z, float w), (at, x, y, z, w), uniform_key(at), x, y, z, w)
VECTOR_HOOK(glUniform1fv, 1)
VECTOR_HOOK(glUniform2fv, 2)
VECTOR_HOOK(glUniform3fv, 3)
VECTOR_HOOK(glUniform4fv, 4)
MATRIX_HOOK(glUniformMatrix2fv, 4)
MATRIX_HOOK(glUniformMatrix3fv, 9)
MATRIX_HOOK(glUniformMatrix4fv, 16)

NUMBERS_HOOK(glTranslatef, (float x, float y, float z), (x, y, z), 0, x, y, z)
NUMBERS_HOOK(glTranslated, (double x, double y, double z), (x, y, z), 0, x, y, z)
NUMBERS_HOOK(glRotatef, (float angle, float x, float y, float z), (angle, x, y, z), 0, angle)
NUMBERS_HOOK(glRotated, (double angle, double x, double y, double z), (angle, x, y, z), 0, angle)
ARRAY_HOOK(glLoadMatrixf, (const float *values), (values), 0, 16)
ARRAY_HOOK(glMultMatrixf, (const float *values), (values), 0, 16)

NUMBERS_HOOK(glVertex2i, (int x, int y), (x, y), 0, x, y)
NUMBERS_HOOK(glVertex2f, (float x, float y), (x, y), 0, x, y)
NUMBERS_HOOK(glVertex2d, (double x, double y), (x, y), 0, x, y)
NUMBERS_HOOK(glVertex3f, (float x, float y, float z), (x, y, z), 0, x, y, z)
NUMBERS_HOOK(glVertex3d, (double x, double y, double z), (x, y, z), 0, x, y, z)
NUMBERS_HOOK(glRectf, (float x, float y, float right, float top), (x, y, right, top), 0, x, y)
ARRAY_HOOK(glVertex2fv, (const float *values), (values), 0, 2)
ARRAY_HOOK(glVertex3fv, (const float *values), (values), 0, 3)
