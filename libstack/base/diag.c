#include "base/diag.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/memory.h"

// The first failure is the cause, and later ones are its effects.
void diag_describe(struct diag *diag, const char *format, ...) {
    bool had_failed = atomic_exchange(&diag->failed, true);
    if (had_failed)
        return;
    va_list args;
    va_start(args, format);
    vsnprintf(diag->error, sizeof diag->error, format, args);
    va_end(args);
}

void diag_warn(struct diag *diag, const char *format, ...) {
    if (!diag->warn)
        return;
    char message[MESSAGE_SIZE];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    diag->warn(message);
}

bool diag_loss(struct diag *diag, const char *format, ...) {
    char message[MESSAGE_SIZE];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    if (diag->strict)
        return diag_fail(diag, "%s (--strict makes this an error)", message);
    diag_warn(diag, "%s", message);
    return true;
}

const char *diag_take_error(struct diag *diag) {
    if (atomic_exchange(&diag->failed, false))
        return diag->error;
    if (memory_was_exhausted())
        return "out of memory; raise the limit (ulimit -v), or work on a part of the input";
    return "failed without saying why, which is a fault in stacktools; please report it, with the "
           "command and its input";
}
