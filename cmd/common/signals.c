#include "common/signals.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/str.h"

static const int fatal_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE};
static const char *_Atomic unfinished_file;
static atomic_bool awaiting_producer, interrupted;

static const int crashes[] = {SIGSEGV, SIGFPE, SIGABRT};
static struct sigaction usual_on_crash[COUNT_OF(crashes)];
static const char *tool;
static const struct diag *run_diag;

static void remove_unfinished(void) {
    const char *path = unfinished_file;
    if (path)
        unlink(path);
}

static void handle(int signal_number, siginfo_t *info, void *context) {
    (void)context;
    bool from_keyboard = signal_number == SIGINT && info->si_code == SI_KERNEL;
    if (from_keyboard && awaiting_producer && !atomic_exchange(&interrupted, true))
        return;
    remove_unfinished();
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

static void handle_crash(int signal_number) {
    const char *failure = run_diag->if_it_crashes, *parts[] = {tool, ": ", failure, "\n"};
    remove_unfinished();
    if (!failure) {
        for (size_t i = 0; i < COUNT_OF(crashes); i++)
            sigaction(crashes[i], &usual_on_crash[i], NULL);
        raise(signal_number);
        return;
    }
    for (size_t i = 0;
         i < COUNT_OF(parts) && write(STDERR_FILENO, parts[i], strlen(parts[i])) >= 0;)
        i++;
    _exit(EXIT_FAILURE);
}

void signals_start(const char *tool_name, const struct diag *diag) {
    tool = tool_name;
    run_diag = diag;
    for (size_t i = 0; i < COUNT_OF(crashes); i++)
        sigaction(crashes[i], &(struct sigaction){.sa_handler = handle_crash}, &usual_on_crash[i]);
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++) {
        struct sigaction action = {.sa_sigaction = handle, .sa_flags = SA_SIGINFO}, old;
        if (!sigaction(fatal_signals[i], NULL, &old) && old.sa_handler != SIG_IGN)
            sigaction(fatal_signals[i], &action, NULL);
    }
    signal(SIGXFSZ, SIG_IGN); // a failed write instead, with a message
}

static void mask(int how) {
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++)
        sigaddset(&set, fatal_signals[i]);
    sigprocmask(how, &set, NULL);
}

void signals_hold(void) {
    mask(SIG_BLOCK);
}

void signals_resume(const char *temporary_file) {
    unfinished_file = temporary_file;
    mask(SIG_UNBLOCK);
}

void signals_await_producer(void) {
    struct stat status;
    if (fstat(STDIN_FILENO, &status) || !S_ISFIFO(status.st_mode))
        return;
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
    awaiting_producer = true;
    while (poll(&input, 1, -1) < 0 && errno == EINTR)
        continue;
    awaiting_producer = false;
    if (interrupted && !(input.revents & POLLIN))
        raise(SIGINT);
}
