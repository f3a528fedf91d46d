#include "record/child.h"

#include <assert.h>
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/vec.h"
#include "common/messages.h"
#include "common/signals.h"

static sigset_t usual_mask;
static sigset_t awaited;
static int signal_fd = -1;

int64_t monotonic_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

void child_hold_signals(void) {
    signals_that_end_us(&awaited);
    sigaddset(&awaited, SIGCHLD);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &awaited, &usual_mask);
    // A message that nobody reads is no reason to give up.
    sigdelset(&awaited, SIGPIPE);
}

bool signal_is_stop(int number) {
    return number == SIGINT || number == SIGTERM || number == SIGHUP;
}

void child_forget_stops(void) {
    sigset_t stops;
    sigemptyset(&stops);
    for (int number = 1; number < SIGRTMIN; number++)
        if (signal_is_stop(number))
            sigaddset(&stops, number);
    while (sigtimedwait(&stops, NULL, &(struct timespec){0}) > 0)
        continue;
}

static _Noreturn void become(const struct words *command, struct child_streams streams) {
    VEC(char *) argv = {0};
    for (char *word = words_next(command, NULL); word; word = words_next(command, word))
        if (!vec_push(&argv, word))
            _exit(STATUS_NOT_RUN);
    if (!argv.len || !vec_push(&argv, NULL))
        _exit(STATUS_NOT_RUN);

    dup2(streams.in, STDIN_FILENO);
    dup2(streams.out, STDOUT_FILENO);
    dup2(streams.err, STDERR_FILENO);
    // Our handlers would remove the parent's unfinished output.
    for (int number = 1; number <= SIGRTMAX; number++)
        if (sigismember(&awaited, number) == 1)
            signal(number, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    sigprocmask(SIG_SETMASK, &usual_mask, NULL);
    execvp(argv.at[0], argv.at);
    say_in_handler(str_of(argv.at[0]), strerror(errno));
    _exit(STATUS_NOT_RUN);
}

bool child_start(struct child *child, const struct words *command, struct child_streams streams,
                 struct diag *diag) {
    *child = (struct child){0};
    if (command->bytes.failed)
        return false;
    if (signal_fd < 0)
        signal_fd = signalfd(-1, &awaited, SFD_CLOEXEC | SFD_NONBLOCK);
    if (signal_fd < 0)
        return diag_fail(diag, "cannot watch for signals: %s", strerror(errno));
    pid_t pid = fork();
    if (pid < 0)
        return diag_fail(diag, "cannot start %s: %s", command->bytes.ptr, strerror(errno));
    if (!pid)
        become(command, streams);
    child->pid = pid;
    return true;
}

static bool take_signal(struct child *child) {
    struct signalfd_siginfo info;
    while (read(signal_fd, &info, sizeof info) == sizeof info) {
        if (info.ssi_signo == SIGCHLD)
            continue;
        child->signal = (int)info.ssi_signo;
        child->by_key = info.ssi_code == SI_KERNEL && child->signal == SIGINT;
        return true;
    }
    return false;
}

static bool reap(struct child *child) {
    int status;
    if (waitpid(child->pid, &status, WNOHANG) != child->pid)
        return false;
    child->pid = 0;
    child->status = WEXITSTATUS(status);
    if (WIFSIGNALED(status))
        child->status = STATUS_SIGNALLED + WTERMSIG(status);
    return true;
}

enum woken child_wait(struct child *child, int fd, int64_t deadline) {
    assert(child->pid > 0);
    struct pollfd watched[] = {{.fd = fd, .events = POLLIN}, {.fd = signal_fd, .events = POLLIN}};
    for (;;) {
        if (take_signal(child))
            return WOKEN_BY_SIGNAL;
        if (reap(child))
            return WOKEN_BY_EXIT;
        if (watched[0].revents)
            return WOKEN_BY_INPUT;
        int64_t left = deadline - monotonic_now();
        if (left <= 0)
            return WOKEN_BY_DEADLINE;
        struct timespec timeout = {left / NS_PER_SECOND, left % NS_PER_SECOND};
        ppoll(watched, COUNT_OF(watched), &timeout, NULL);
    }
}

static bool is_program(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

bool find_program(const char *name, struct buf *path) {
    if (strchr(name, '/')) {
        buf_set(path, str_of(name));
        return is_program(name);
    }
    struct str folders = str_of(getenv("PATH"));
    if (!folders.len)
        folders = STR("/usr/bin:/bin");
    while (folders.len) {
        if (!buf_set(path, str_split(&folders, ':')).len)
            buf_char(path, '.');
        buf_printf(path, "/%s", name);
        if (is_program(buf_cstr(path)))
            return true;
    }
    return false;
}
