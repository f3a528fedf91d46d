#include "common/messages.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "base/str.h"

enum { PROGRESS_AFTER_MS = 1000, PROGRESS_EVERY_MS = 200, MIB = 1 << 20 };

static const char *tool;
static _Atomic int64_t next_progress;
static atomic_bool progress_shown;

static int64_t now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void messages_start(const char *tool_name) {
    tool = tool_name;
    next_progress = now_ms() + PROGRESS_AFTER_MS;
}

void say(const char *message) {
    // Messages quote the input, which must not drive the terminal.
    char shown[MESSAGE_SIZE];
    snprintf(shown, sizeof shown, "%s", message);
    for (char *c = shown; *c; c++)
        if (((uint8_t)*c < ' ' && *c != '\n') || *c == 0x7f)
            *c = '?';
    progress_clear();
    fprintf(stderr, "%s: %s\n", tool, shown);
}

void usage_error(const char *format, ...) {
    char message[MESSAGE_SIZE];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    say(message);
    fprintf(stderr, "Try '%s --help'.\n", tool);
    exit(EXIT_USAGE);
}

void progress_show(const char *name, uint64_t done, uint64_t total) {
    int64_t now = now_ms();
    if (now < next_progress)
        return;
    next_progress = now + PROGRESS_EVERY_MS;
    progress_shown = true;
    struct str file = str_upto(str_basename(str_of(name)), 32);
    if (done <= total && total)
        fprintf(stderr, "\r%s: %.*s: %" PRIu64 " of %" PRIu64 " MiB (%" PRIu64 "%%)\033[K", tool,
                STR_ARG(file), done / MIB, total / MIB, 100 * done / total);
    else
        fprintf(stderr, "\r%s: %.*s: %" PRIu64 " MiB\033[K", tool, STR_ARG(file), done / MIB);
}

void progress_clear(void) {
    if (atomic_exchange(&progress_shown, false))
        fputs("\r\033[K", stderr);
}
