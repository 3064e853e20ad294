// Records how a modelled game ends. The system gives the exit status only to the parent process, and the parent may be
// a launcher script that hides it.

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "probe.h"

static void note_ending(enum ending_kind kind, int code) {
    int64_t pid = getpid();
    control->endings[pid % MOST_ENDINGS] = pid << 16 | kind << 8 | (code & 0xff);
}

static void note_exit(int status, void *unused) {
    (void)unused;
    note_ending(ENDED_BY_EXIT, status);
}

static void note_signal(int number) {
    // Restore the default action and raise the signal again. A game's own handler may chain to this one, and expects
    // the signal to end the game.
    note_ending(ENDED_BY_SIGNAL, number);
    signal(number, SIG_DFL);
    raise(number);
}

void ending_watch(void) {
    static const int crashes[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGSYS};
    // Clear any earlier record. This process ID may have drawn as another program, before an exec.
    control->endings[getpid() % MOST_ENDINGS] = 0;
    on_exit(note_exit, NULL);
    for (size_t i = 0; i < sizeof(crashes) / sizeof(crashes[0]); i++) {
        struct sigaction games;
        if (sigaction(crashes[i], NULL, &games) == 0 && games.sa_handler == SIG_DFL) {
            sigaction(crashes[i], &(struct sigaction){.sa_handler = note_signal}, NULL);
        }
    }
}

void ending_note_exec(void) {
    if (control->owner == getpid()) {
        note_ending(ENDED_BY_EXEC, 0);
    }
}
