// Samples the drawing thread's stack while the thread runs. This file only copies the stack, and loopscope unwinds the
// copy. A blocked thread uses no CPU time and gets no samples here, so loopscope samples it through /proc.
//
// The timer counts the thread's own CPU time. Since Linux 5.10, the kernel sends such a timer's signal only when the
// thread returns to user mode. So the signal never interrupts a system call.

#include "probe.h"

#ifdef __x86_64__

#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <ucontext.h>

// Few programs use this signal. It is ignored by default, so it is harmless after an exec, and debuggers pass it on.
#define SAMPLE_SIGNAL SIGURG
// The kernel checks the timer only once per tick, and ticks are 1 to 10 ms apart, usually 4 ms.
#define SAMPLE_INTERVAL (2 * MILLISECOND)
// This is the size of the signal stack that we provide. It is far more than our handler needs, because the game's own
// handlers may run on it too.
#define SIGNAL_STACK_BYTES (1 << 20)
// A game's own signal stack must be at least this large, the traditional SIGSTKSZ. The kernel puts up to 4 KiB of
// registers there.
#define LEAST_SIGNAL_STACK_BYTES 8192

// These are 0 while no timer runs.
static long timed_process;
static long timed_thread;
static int timer;

static int64_t real_start;
static int64_t cpu_at_start;

// Makes a raw system call. It bypasses the probe's hooks and a sanitizer's, and does not touch errno. An error is
// returned as a negative number.
static long kernel_call(long number, long first, long second, long third, long fourth, long fifth) {
    register long r10 __asm__("r10") = fourth;
    register long r8 __asm__("r8") = fifth;
    register long r9 __asm__("r9") = 0;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(first), "S"(second), "d"(third), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
}

static int64_t read_kernel_clock(clockid_t clock) {
    struct timespec time = {0};
    kernel_call(SYS_clock_gettime, clock, (long)&time, 0, 0, 0);
    return nanoseconds_of(&time);
}

// Copies the stack through the kernel, which stops at the end of mapped memory. A memcpy would crash there.
static long copy_stack(void *copy, uintptr_t start, size_t length) {
    struct iovec to = {.iov_base = copy, .iov_len = length};
    struct iovec from = {.iov_base = (void *)start, .iov_len = length};
    return kernel_call(SYS_process_vm_readv, timed_process, (long)&to, 1, (long)&from, 1);
}

static int64_t flags_of(const greg_t *registers) {
    // The syscall instruction saves its return address in rcx. So rcx equals rip just after a system call.
    if (registers[REG_RCX] != registers[REG_RIP]) {
        return 0;
    }
    struct stat status = {0};
    bool is_file = kernel_call(SYS_fstat, registers[REG_RDI], (long)&status, 0, 0, 0) == 0 && S_ISREG(status.st_mode);
    return SAMPLE_AFTER_CALL | (is_file ? SAMPLE_OF_FILE : 0);
}

static void take_sample(int number, siginfo_t *info, void *context) {
    static const int in_dwarf_order[SAMPLE_REGISTERS] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                                         REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                                         REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    (void)number;
    if (info->si_code != SI_TIMER) {
        return;
    }
    const greg_t *registers = ((const ucontext_t *)context)->uc_mcontext.gregs;
    int64_t count = atomic_fetch_add(&control->sample_count, 1) + 1;
    struct sample *sample = &control->samples[(uint64_t)count % SAMPLE_SLOTS];
    sample->count = 0;
    sample->thread = timed_thread;
    sample->at = read_kernel_clock(CLOCK_MONOTONIC);
    sample->cpu_time = read_kernel_clock(CLOCK_THREAD_CPUTIME_ID);
    sample->flags = flags_of(registers);
    for (int i = 0; i < SAMPLE_REGISTERS; i++) {
        sample->registers[i] = (uint64_t)registers[in_dwarf_order[i]];
    }
    sample->stack_bytes = copy_stack(sample->stack, (uintptr_t)registers[REG_RSP], SAMPLE_STACK_BYTES);
    sample->count = count;
}

void sampler_stop(void) {
    // Delete the timer only in the process that made it. A forked child does not inherit it, and may have its own timer
    // with that ID.
    if (timed_thread != 0 && timed_process == kernel_call(SYS_getpid, 0, 0, 0, 0, 0)) {
        kernel_call(SYS_timer_delete, timer, 0, 0, 0, 0);
    }
    timed_thread = 0;
}

// The game is changing its signal stack, so stop the timer. The next frame checks the new stack and restarts it.
HOOK(int, sigaltstack, (const stack_t *next, stack_t *last)) {
    if (next != NULL && is_leading()) {
        sampler_stop();
    }
    return REAL(sigaltstack)(next, last);
}

// Makes sure that the thread has a signal stack, because a coroutine's stack may be too small for a signal handler.
// Returns false if the game's own signal stack is too small, or if ours cannot be set up.
static bool provide_signal_stack(void) {
    static PER_THREAD void *memory;
    stack_t present;
    if (REAL(sigaltstack)(NULL, &present) == 0 && (present.ss_flags & SS_DISABLE) == 0) {
        return present.ss_size >= LEAST_SIGNAL_STACK_BYTES;
    }
    if (memory == NULL) {
        memory = mmap(NULL, SIGNAL_STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    }
    stack_t ours = {.ss_sp = memory, .ss_size = SIGNAL_STACK_BYTES};
    return memory != MAP_FAILED && REAL(sigaltstack)(&ours, NULL) == 0;
}

static enum sampler_fault start_timer(long thread) {
    sampler_stop();
    timed_process = kernel_call(SYS_getpid, 0, 0, 0, 0, 0);
    if (!provide_signal_stack()) {
        return SAMPLER_SMALL_STACK;
    }
    char copied;
    struct sigaction action = {.sa_sigaction = take_sample, .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    // Block all signals, so that none of the game's handlers runs inside ours.
    sigfillset(&action.sa_mask);
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SAMPLE_SIGNAL};
    event._sigev_un._tid = (pid_t)thread;
    bool is_allowed = copy_stack(&copied, (uintptr_t)&thread, 1) == 1 && sigaction(SAMPLE_SIGNAL, &action, NULL) == 0 &&
                      kernel_call(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, (long)&event, (long)&timer, 0, 0) == 0;
    if (!is_allowed) {
        return SAMPLER_REFUSED;
    }
    timed_thread = thread;
    struct itimerspec times = {.it_interval = timespec_of(SAMPLE_INTERVAL), .it_value = timespec_of(SAMPLE_INTERVAL)};
    return kernel_call(SYS_timer_settime, timer, 0, (long)&times, 0, 0) == 0 ? SAMPLER_WORKS : SAMPLER_REFUSED;
}

// Reports whether the game leaves SAMPLE_SIGNAL alone. A game that handles it would receive our signals. A game that
// blocks it could have a later wait interrupted.
static bool is_signal_free(void) {
    struct sigaction action;
    sigset_t blocked;
    if (sigaction(SAMPLE_SIGNAL, NULL, &action) != 0 || pthread_sigmask(SIG_BLOCK, NULL, &blocked) != 0) {
        return false;
    }
    bool is_handled = action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN;
    return !sigismember(&blocked, SAMPLE_SIGNAL) && (!is_handled || action.sa_sigaction == take_sample);
}

void sampler_begin_frame(void) {
    if (control->wants_samples == 0) {
        return;
    }
    long thread = kernel_call(SYS_gettid, 0, 0, 0, 0, 0);
    if (!is_signal_free()) {
        sampler_stop();
        frame.sampler_fault = SAMPLER_SIGNAL_IN_USE;
    } else if (thread != timed_thread) {
        frame.sampler_fault = start_timer(thread);
    }
    frame.thread = thread;
    real_start = real_now();
    cpu_at_start = read_kernel_clock(CLOCK_THREAD_CPUTIME_ID);
}

void sampler_end_frame(void) {
    // A Vulkan game may present each frame from a different thread. No one thread then ran the whole frame, so it gets
    // no samples.
    if (frame.thread != 0 && frame.thread != kernel_call(SYS_gettid, 0, 0, 0, 0, 0)) {
        frame.thread = 0;
    }
    if (frame.thread != 0) {
        frame.cpu_time = read_kernel_clock(CLOCK_THREAD_CPUTIME_ID) - cpu_at_start;
        frame.real_start = real_start;
        frame.real_length = real_now() - real_start;
    }
}

#else

void sampler_begin_frame(void) {
}

void sampler_end_frame(void) {
}

void sampler_stop(void) {
}

#endif
