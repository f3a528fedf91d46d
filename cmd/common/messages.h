// Everything that a tool says on standard error.
#pragma once

#include "base/diag.h"
#include "base/str.h"

enum { EXIT_BAD_INPUT = 1, EXIT_USAGE = 2 };

void messages_start(const char *tool_name);
void say(const char *message);
// Like say, but fit for a signal handler. The subject, such as a path, may be empty.
void say_in_handler(struct str subject, const char *message);
_Noreturn void usage_error(const char *format, ...) PRINTF_LIKE(1);

// Shows how far reading has come, once it has taken a second.
void progress_show(const char *name, uint64_t done, uint64_t total);
void progress_clear(void);
