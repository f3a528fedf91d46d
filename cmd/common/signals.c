#include "common/signals.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "common/mappings.h"
#include "common/messages.h"

// With the real-time signals and the crashes, these are all that end a process and can be caught.
static const int fatal_signals[] = {
    SIGHUP,    SIGINT,  SIGQUIT,   SIGUSR1, SIGUSR2, SIGPIPE, SIGALRM,
    SIGTERM,   SIGXCPU, SIGVTALRM, SIGPROF, SIGIO,   SIGPWR,
#ifdef SIGSTKFLT
    SIGSTKFLT,
#endif
};
static const char *_Atomic unfinished_file;
static atomic_bool awaiting_producer;
static atomic_bool interrupted; // Ctrl-C came while the producer was awaited
static sigset_t usual_mask;

static const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGABRT, SIGILL, SIGTRAP, SIGSYS};
static struct sigaction usual_on_crash[COUNT_OF(crashes)];
static const struct diag *run_diag;

static void remove_unfinished(void) {
    const char *path = unfinished_file;
    if (path)
        unlink(path);
}

static void handle_fatal(int signal_number, siginfo_t *info, void *context) {
    (void)context;
    bool from_keyboard = signal_number == SIGINT && info->si_code == SI_KERNEL;
    if (from_keyboard && awaiting_producer) {
        bool is_first = !atomic_exchange(&interrupted, true);
        if (is_first)
            return;
    }
    remove_unfinished();
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

// Several threads may fault at once. Only the first returns, and it ends the process.
static void become_last_speaker(void) {
    static atomic_bool taken;
    if (!atomic_exchange(&taken, true))
        return;
    for (;;)
        pause();
}

// libdw does not check every allocation. One that fails in our own code is on record, and a crash
// after that is our fault.
static bool library_lacked_memory(int signal_number, const siginfo_t *info) {
    enum { NULL_PAGE_SIZE = 4096 };
    bool used_null = signal_number == SIGSEGV && (uintptr_t)info->si_addr < NULL_PAGE_SIZE;
    return used_null && errno == ENOMEM && !memory_was_exhausted();
}

// Returns the failure that a crash stands for, or NULL if it was not foreseen.
static const char *explain_crash(int signal_number, const siginfo_t *info) {
    if (!library_lacked_memory(signal_number, info))
        return run_diag->if_it_crashes;
    static struct diag undescribed;
    memory_note_exhausted();
    return diag_take_error(&undescribed);
}

static void handle_crash(int signal_number, siginfo_t *info, void *context) {
    (void)context;
    const char *failure = explain_crash(signal_number, info);
    remove_unfinished();
    if (signal_number == SIGBUS && info->si_code == BUS_ADRERR) {
        become_last_speaker();
        say_in_handler(mapped_file_at(info->si_addr),
                       "the file shrank or became unreadable while it was read; wait for its "
                       "writer, then try again");
        _exit(EXIT_BAD_INPUT);
    }
    if (failure) {
        become_last_speaker();
        say_in_handler(STR(""), failure);
        _exit(EXIT_BAD_INPUT);
    }
    for (size_t i = 0; i < COUNT_OF(crashes); i++)
        sigaction(crashes[i], &usual_on_crash[i], NULL);
    raise(signal_number);
}

// Gives the handler room to run after the main thread's stack has overflowed.
static void reserve_crash_stack(void) {
    static char room[128 << 10];
    stack_t old;
    if (sigaltstack(NULL, &old) != 0)
        return;
    // A sanitizer may have set up a stack of its own.
    if (old.ss_flags & SS_DISABLE)
        sigaltstack(&(stack_t){.ss_sp = room, .ss_size = sizeof room}, NULL);
}

static void fill_with_fatal(sigset_t *set) {
    sigemptyset(set);
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++)
        sigaddset(set, fatal_signals[i]);
    for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
        sigaddset(set, number);
}

// A signal that is ignored, or that a preloaded profiler handles, does not end us.
static void catch_if_fatal(int signal_number) {
    struct sigaction old;
    if (sigaction(signal_number, NULL, &old) != 0 || old.sa_handler != SIG_DFL)
        return;
    struct sigaction action = {.sa_sigaction = handle_fatal, .sa_flags = SA_SIGINFO};
    sigaction(signal_number, &action, NULL);
}

void signals_start(const struct diag *diag) {
    run_diag = diag;
    atexit(remove_unfinished); // libdw exits by itself when memory runs out
    reserve_crash_stack();
    struct sigaction on_crash = {.sa_sigaction = handle_crash, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    for (size_t i = 0; i < COUNT_OF(crashes); i++)
        sigaction(crashes[i], &on_crash, &usual_on_crash[i]);
    sigset_t fatal;
    fill_with_fatal(&fatal);
    for (int number = 1; number <= SIGRTMAX; number++)
        if (sigismember(&fatal, number) == 1)
            catch_if_fatal(number);
    signal(SIGXFSZ, SIG_IGN); // a failed write instead, with a message
}

void signals_that_end_us(sigset_t *set) {
    sigemptyset(set);
    for (int number = 1; number <= SIGRTMAX; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) == 0 && action.sa_sigaction == handle_fatal)
            sigaddset(set, number);
    }
}

void signals_hold(void) {
    sigset_t fatal;
    fill_with_fatal(&fatal);
    // Another process may send these too.
    for (size_t i = 0; i < COUNT_OF(crashes); i++)
        sigaddset(&fatal, crashes[i]);
    sigprocmask(SIG_BLOCK, &fatal, &usual_mask);
}

void signals_resume(const char *temporary_file) {
    unfinished_file = temporary_file;
    sigprocmask(SIG_SETMASK, &usual_mask, NULL);
}

void signals_await_producer(void) {
    struct stat status;
    if (fstat(STDIN_FILENO, &status) != 0 || !S_ISFIFO(status.st_mode))
        return;
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
    awaiting_producer = true;
    while (poll(&input, 1, -1) < 0 && errno == EINTR)
        continue;
    awaiting_producer = false;
    if (interrupted && !(input.revents & POLLIN))
        raise(SIGINT);
}
