// Finds the real function behind each hook. It also returns our hooks to a game that looks functions up by name.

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

// This is UNCHECKED because AddressSanitizer calls dlsym during its own startup, before its checks can work.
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
    // A library loaded by a plug-in, as pygame loads SDL, is outside RTLD_NEXT's search, so try each loaded library.
    // Copy each path out first, because calling dlopen inside dl_iterate_phdr can deadlock.
    for (size_t i = 1; found == NULL; i++) {
        struct object_wanted wanted = {.skip = i};
        if (dl_iterate_phdr(copy_path, &wanted) == 0) {
            break;
        }
        found = find_in(wanted.path, name);
    }
    return found;
}

void *find_in_same_library(struct hook *hook, const char *name) {
    return find_in_object_of(real_of(hook), name);
}

static void *try_real(struct hook *hook) {
    void *real = hook->real;
    // glibc also has older versions of these two functions, which a plain dlsym may return.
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
        // Without the probe, the dynamic loader would also have ended the game here.
        fprintf(stderr, "loopscope: the game calls %s, which none of its libraries has\n", hook->name);
        abort();
    }
    return real;
}

// Returns the text after the prefix, or NULL. This avoids strncmp, which a sanitizer intercepts: the sanitizer calls
// dlsym before its strncmp is ready.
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
        // Older games call GL functions by their extension names, which end in ARB.
        if (rest != NULL && *rest != '\0') {
            rest = after_prefix(rest, "ARB");
        }
        if (rest != NULL && *rest == '\0') {
            return hook;
        }
    }
    return NULL;
}

// Reports whether the caller's library defines this function itself, and so is looking up the next one to forward calls
// to. Overlays do that, and so does an SDL 2 that is built on SDL 3. Such a caller must not get our hook.
static bool is_forwarding_call(const char *name, const void *caller) {
    void *own = find_in_object_of(caller, name);
    return own != NULL && object_of(own) == object_of(caller);
}

void *wrap_found(const char *name, void *found, const void *caller) {
    struct hook *hook = found == NULL ? NULL : hook_named(name);
    if (hook == NULL) {
        return found;
    }
    if (is_ours(found)) {
        // The lookup found our own hook. Return it only if the real function exists, or the game would think that it
        // has the library.
        return try_real(hook) != NULL ? found : NULL;
    }
    if (is_forwarding_call(name, caller)) {
        return found;
    }
    // Prefer the system's function. A plug-in may have its own function named poll or time, which must not become the
    // real one.
    if (hook->real == NULL && real_dlsym()(RTLD_NEXT, hook->name) != NULL) {
        try_real(hook);
    }
    if (hook->real == NULL) {
        find_in_object_of(found, name); // This keeps its library loaded.
        hook->real = found;
    }
    // Return the hook only if it leads to the function that was found. A GL function has several addresses, which are
    // all equivalent.
    bool is_the_same = hook->real == found || strncmp(name, "gl", 2) == 0;
    return is_the_same ? hook->wrapper : found;
}

__attribute__((noinline)) static void *find_hooked(void *handle, const char *name, const void *caller) {
    void *found = wrap_found(name, real_dlsym()(handle, name), caller);
    if (found != NULL) {
        dlerror(); // Clear any error from our own lookups, so that the game does not see it.
    }
    return found;
}

// The real dlsym uses its return address to decide where to search, so the last line must compile to a tail call.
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
