// Finds the functions that the hooks hide, and hands out the hooks to a game
// that looks its functions up by name.

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "probe.h"

// The linker marks the ends of the section that holds the hooks.
extern struct hook first_hook[] __asm__("__start_loopscope_hooks") __attribute__((visibility("hidden")));
extern struct hook end_of_hooks[] __asm__("__stop_loopscope_hooks") __attribute__((visibility("hidden")));

typedef void *lookup_function(void *handle, const char *name);

// The address sanitizer looks functions up before it can check any.
UNCHECKED static lookup_function *real_dlsym(void) {
    static lookup_function *_Atomic found;
    static const char *const versions[] = {"GLIBC_2.34", "GLIBC_2.17", "GLIBC_2.2.5"};
    for (size_t i = 0; found == NULL && i < sizeof(versions) / sizeof(versions[0]); i++) {
        found = (lookup_function *)dlvsym(RTLD_NEXT, "dlsym", versions[i]);
    }
    return found;
}

static void *object_of(const void *address) {
    Dl_info info;
    return dladdr(address, &info) != 0 ? info.dli_fbase : NULL;
}

static bool is_ours(const void *function) {
    return object_of(function) == object_of(first_hook);
}

static void *find_in(const char *path, const char *name) {
    void *handle = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    if (handle == NULL) {
        return NULL;
    }
    void *found = real_dlsym()(handle, name);
    if (found == NULL || is_ours(found)) {
        dlclose(handle);
        return NULL;
    }
    // The handle stays open, so that the function cannot be unloaded under us.
    return found;
}

static void *find_in_object_of(const void *address, const char *name) {
    Dl_info info;
    return dladdr(address, &info) != 0 ? find_in(info.dli_fname, name) : NULL;
}

struct object_wanted {
    size_t skip;
    char path[4096];
};

static int copy_path(struct dl_phdr_info *info, size_t size, void *data) {
    (void)size;
    struct object_wanted *wanted = data;
    if (wanted->skip > 0) {
        wanted->skip--;
        return 0;
    }
    snprintf(wanted->path, sizeof(wanted->path), "%s", info->dlpi_name);
    return 1;
}

void *find_anywhere(const char *name) {
    void *found = real_dlsym()(RTLD_NEXT, name);
    // A library that a plug-in brought, as pygame brings SDL, is outside the usual search. Each
    // path is copied out first, since opening a library from within the list can deadlock.
    for (size_t i = 1; found == NULL; i++) {
        struct object_wanted wanted = {.skip = i};
        if (dl_iterate_phdr(copy_path, &wanted) == 0) {
            break;
        }
        found = find_in(wanted.path, name);
    }
    return found;
}

void *find_beside(struct hook *hook, const char *name) {
    return find_in_object_of(real_of(hook), name);
}

static void *try_real(struct hook *hook) {
    void *real = hook->real;
    // These have an older version too, which a plain lookup may give.
    if (real == NULL && strcmp(hook->name, "pthread_cond_timedwait") == 0) {
        real = dlvsym(RTLD_NEXT, hook->name, "GLIBC_2.3.2");
    }
    if (real == NULL && strcmp(hook->name, "timer_settime") == 0) {
        real = dlvsym(RTLD_NEXT, hook->name, "GLIBC_2.3.3");
    }
    if (real == NULL) {
        real = find_anywhere(hook->name);
    }
    hook->real = real;
    return real;
}

void *find_real(struct hook *hook) {
    void *real = try_real(hook);
    if (real == NULL) {
        // The loader would have ended the game here too.
        fprintf(stderr, "loopscope: the game calls %s, which none of its libraries has\n", hook->name);
        abort();
    }
    return real;
}

// It returns what follows the prefix, or NULL. A game's sanitizer owns strncmp, and is not ready when it calls dlsym.
UNCHECKED static const char *after_prefix(const char *text, const char *prefix) {
    for (; *prefix != '\0'; prefix++) {
        if (*text != *prefix) {
            return NULL;
        }
        text++;
    }
    return text;
}

UNCHECKED struct hook *hook_named(const char *name) {
    for (struct hook *hook = first_hook; hook != end_of_hooks; hook++) {
        const char *rest = after_prefix(name, hook->name);
        // Older games use GL's functions under the names that they had as extensions.
        if (rest != NULL && *rest != '\0') {
            rest = after_prefix(rest, "ARB");
        }
        if (rest != NULL && *rest == '\0') {
            return hook;
        }
    }
    return NULL;
}

// A library that has a function of this name, and looks for another, is passing a call on.
// An overlay does that, and so does an SDL 2 that is built on SDL 3.
static bool passes_on(const char *name, const void *caller) {
    void *own = find_in_object_of(caller, name);
    return own != NULL && object_of(own) == object_of(caller);
}

void *wrap_found(const char *name, void *found, const void *caller) {
    struct hook *hook = found == NULL ? NULL : hook_named(name);
    if (hook == NULL) {
        return found;
    }
    if (is_ours(found)) {
        // The game must not take our hook for a sign that it has the library.
        return try_real(hook) != NULL ? found : NULL;
    }
    if (passes_on(name, caller)) {
        return found;
    }
    // A plug-in may have a function named poll or time, which must not take the place of the system's.
    if (hook->real == NULL && real_dlsym()(RTLD_NEXT, hook->name) != NULL) {
        try_real(hook);
    }
    if (hook->real == NULL) {
        find_in_object_of(found, name); // This keeps its library loaded.
        hook->real = found;
    }
    // Each of GL's functions has several addresses, which all do the same. Any other has one.
    bool is_the_same = hook->real == found || strncmp(name, "gl", 2) == 0;
    return is_the_same ? hook->wrapper : found;
}

__attribute__((noinline)) static void *find_hooked(void *handle, const char *name, const void *caller) {
    void *found = wrap_found(name, real_dlsym()(handle, name), caller);
    if (found != NULL) {
        dlerror(); // Our own searches must leave no error for the game to find.
    }
    return found;
}

// The real dlsym searches from where it was called, so the last line must compile to a jump.
EXPORT UNCHECKED void *dlsym(void *handle, const char *name) {
    if (handle != RTLD_NEXT && hook_named(name) != NULL) {
        return find_hooked(handle, name, CALLER);
    }
    return real_dlsym()(handle, name);
}

uint32_t number_of(const struct hook *hook) {
    return (uint32_t)(hook - first_hook);
}

void publish_hook_names(void) {
    for (const struct hook *hook = first_hook; hook != end_of_hooks && number_of(hook) < MOST_HOOKS; hook++) {
        snprintf(control->hook_names[number_of(hook)], HOOK_NAME_BYTES, "%s", hook->name);
    }
}
