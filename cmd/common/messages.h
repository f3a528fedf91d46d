// Everything that a tool says on standard error.
#pragma once

#include "base/diag.h"
#include "base/str.h"

// The exit statuses that all tools share, beside EXIT_SUCCESS.
enum { EXIT_BAD_INPUT = 1, EXIT_USAGE = 2 };

// Sets the name that starts every message, which must last for the whole run. Call it first.
void messages_start(const char *tool_name);
// Prints one message, with its control characters replaced.
void say(const char *message);
// Does the same from a signal handler. The subject, such as a path, may be empty.
void say_in_handler(struct str subject, const char *message);
// Prints a message and a pointer to --help, and exits with EXIT_USAGE.
_Noreturn void usage_error(const char *format, ...) PRINTF_LIKE(1);

// Shows how far reading has come, once it has taken a second. `total` is 0 if it is unknown.
void progress_show(const char *name, uint64_t done, uint64_t total);
// Erases the line of progress, if one is shown.
void progress_clear(void);
