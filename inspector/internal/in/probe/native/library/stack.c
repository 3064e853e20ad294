// Reads the call stack of a draw call, in a modelled run.
//
// Most games have no frame pointers, so this needs libgcc's unwinder, which takes microseconds per call. But a game
// makes the same calls in every frame. So the unwinder runs once per stack, and we cache the stack slots in which it
// found the return addresses. Later calls read those slots directly.
//
// Without libgcc_s.so.1, or on a coroutine's own stack, only the innermost return address is read.

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <unwind.h>

#include "probe.h"

// This sizes the hash table of links. A scene has a few thousand. A collision only makes the unwinder run again.
#define LINK_BITS 16

// A link caches one step of unwinding: if slot holds address, then the caller's return address is in next_slot.
// next_slot is NULL in the outermost link.
struct link {
    const uintptr_t *slot;
    uintptr_t address;
    const uintptr_t *next_slot;
};

static struct link links[1 << LINK_BITS];

static PER_THREAD uintptr_t stack_start;
static PER_THREAD uintptr_t stack_end;

static __typeof__(&_Unwind_Backtrace) unwind;
static __typeof__(&_Unwind_GetIP) address_in;
static __typeof__(&_Unwind_GetCFA) stack_pointer_in;

// Loads the unwinder, and finds the bounds of this thread's stack. A live run never calls this, so it never loads
// libgcc.
static void prepare_thread(void) {
    int saved_errno = errno;
    void *library = dlopen("libgcc_s.so.1", RTLD_LAZY);
    if (library != NULL) {
        unwind = dlsym(library, "_Unwind_Backtrace");
        address_in = dlsym(library, "_Unwind_GetIP");
        stack_pointer_in = dlsym(library, "_Unwind_GetCFA");
    }
    dlerror(); // Clear any error from our own lookups, so that the game does not see it.
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        void *start = NULL;
        size_t size = 0;
        pthread_attr_getstack(&attributes, &start, &size);
        pthread_attr_destroy(&attributes);
        stack_start = (uintptr_t)start;
        stack_end = stack_start + size;
    }
    errno = saved_errno;
}

static bool is_on_thread_stack(const uintptr_t *slot) {
    return (uintptr_t)slot >= stack_start && (uintptr_t)slot < stack_end;
}

static struct link *entry_for(const uintptr_t *slot, uintptr_t address) {
    return &links[mix_hash(address, (uintptr_t)slot << 16) >> (64 - LINK_BITS)];
}

// Appends a return address. It skips the probe's own frames, which come before the site in addresses[0]. Returns false
// when the stack is full.
static bool add_address(struct stack *stack, uintptr_t address) {
    if (stack->depth > 0 || address == stack->addresses[0]) {
        stack->addresses[stack->depth] = address;
        stack->depth++;
    }
    return stack->depth < MOST_STACK_DEPTH;
}

// Reads the stack through the cached links. Returns false if a link is missing.
UNCHECKED static bool follow_links(struct stack *stack, const uintptr_t *slot) {
    while (add_address(stack, *slot)) {
        struct link link = *entry_for(slot, *slot);
        if (link.slot != slot || link.address != *slot) {
            return false;
        }
        if (link.next_slot == NULL) {
            return true;
        }
        // Check the pointer, because another thread may have been writing this entry while the leader changed.
        if (link.next_slot <= slot || !is_on_thread_stack(link.next_slot)) {
            return false;
        }
        slot = link.next_slot;
    }
    return true;
}

struct unwinding {
    struct stack *stack;
    const uintptr_t *last_slot; // It is NULL if the last address was not found in its slot.
};

UNCHECKED static void remember_link(const uintptr_t *slot, const uintptr_t *next_slot) {
    if (slot != NULL) {
        *entry_for(slot, *slot) = (struct link){.slot = slot, .address = *slot, .next_slot = next_slot};
    }
}

UNCHECKED static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *context, void *data) {
    struct unwinding *unwinding = data;
    uintptr_t address = address_in(context);
    if (address == 0) {
        return _URC_END_OF_STACK;
    }
    // On amd64, a call leaves its return address just below the caller's stack pointer.
    // Where that is not so, no link is remembered, and the unwinder runs every time.
    const uintptr_t *slot = (const uintptr_t *)stack_pointer_in(context) - 1;
    if (is_on_thread_stack(slot) && *slot == address) {
        remember_link(unwinding->last_slot, slot);
        unwinding->last_slot = slot;
    } else {
        unwinding->last_slot = NULL;
    }
    return add_address(unwinding->stack, address) ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static void unwind_and_remember(struct stack *stack) {
    struct unwinding unwinding = {.stack = stack};
    stack->depth = 0;
    unwind(visit_frame, &unwinding);
    if (stack->depth < MOST_STACK_DEPTH) {
        remember_link(unwinding.last_slot, NULL);
    }
}

void stack_read(struct stack *stack, const void *site) {
    static PER_THREAD bool is_prepared;
    if (!is_prepared) {
        is_prepared = true;
        prepare_thread();
    }
    stack->addresses[0] = (uintptr_t)site;
    stack->depth = 0;
    const uintptr_t *slot = (const uintptr_t *)__builtin_dwarf_cfa() - 1;
    // Unwind only on the thread's own stack. A coroutine's stack may end in a fake return address, which crashes the
    // unwinder.
    bool can_unwind = unwind != NULL && address_in != NULL && stack_pointer_in != NULL && is_on_thread_stack(slot);
    if (can_unwind && !follow_links(stack, slot)) {
        unwind_and_remember(stack);
    }
    if (stack->depth == 0) {
        stack->depth = 1;
    }
}
