#include "common/messages.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "base/terminal.h"

enum {
    PROGRESS_AFTER_MS = 1000,
    PROGRESS_EVERY_MS = 200,
    LONGEST_PROGRESS_NAME = 32,
    MIB = 1 << 20
};

#define ERASE_LINE "\r\033[K"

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

// Messages quote the input, which must not drive the terminal. This allocates nothing, because a
// message may be that memory ran out.
static void copy_without_controls(char shown[MESSAGE_SIZE], struct str text) {
    text = str_upto(text, MESSAGE_SIZE - 1);
    while (text.len) {
        size_t control_size;
        size_t length = terminal_harmless_length(text, &control_size);
        for (size_t i = 0; i < length; i++) {
            char c = text.ptr[i];
            if (is_one_of(c, "\t\r"))
                c = '?';
            *shown++ = c;
        }
        if (control_size)
            *shown++ = '?';
        text = str_from(text, length + control_size);
    }
    *shown = '\0';
}

static void write_text(const char *text) {
    // Nothing can be done if this fails.
    ssize_t written = write(STDERR_FILENO, text, strlen(text));
    (void)written;
}

void say_in_handler(struct str subject, const char *message) {
    char shown[MESSAGE_SIZE];
    if (progress_shown)
        write_text(ERASE_LINE);
    write_text(tool);
    write_text(": ");
    if (subject.len) {
        copy_without_controls(shown, subject);
        write_text(shown);
        write_text(": ");
    }
    copy_without_controls(shown, str_of(message));
    write_text(shown);
    write_text("\n");
}

void say(const char *message) {
    char shown[MESSAGE_SIZE];
    copy_without_controls(shown, str_of(message));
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
    char shown[MESSAGE_SIZE];
    copy_without_controls(shown, str_upto(str_basename(str_of(name)), LONGEST_PROGRESS_NAME));
    struct str file = str_of(shown);
    bool knows_total = total > 0 && done <= total;
    if (knows_total)
        fprintf(stderr, "\r%s: %.*s: %" PRIu64 " of %" PRIu64 " MiB (%" PRIu64 "%%)\033[K", tool,
                STR_ARG(file), done / MIB, total / MIB, 100 * done / total);
    else
        fprintf(stderr, "\r%s: %.*s: %" PRIu64 " MiB\033[K", tool, STR_ARG(file), done / MIB);
}

void progress_clear(void) {
    if (atomic_exchange(&progress_shown, false))
        fputs(ERASE_LINE, stderr);
}
