#include "base/diag.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/memory.h"

#define VPRINTF_LIKE(index) __attribute__((format(printf, index, 0)))

// The first failure is the cause, and later ones are its effects.
VPRINTF_LIKE(2) static void keep_failure(struct diag *diag, const char *format, va_list args) {
    bool had_failed = atomic_exchange(&diag->failed, true);
    if (!had_failed)
        vsnprintf(diag->error, sizeof diag->error, format, args);
}

VPRINTF_LIKE(2) static void send_warning(struct diag *diag, const char *format, va_list args) {
    if (!diag->warn)
        return;
    char message[MESSAGE_SIZE];
    vsnprintf(message, sizeof message, format, args);
    diag->warn(message);
}

void diag_describe(struct diag *diag, const char *format, ...) {
    va_list args;
    va_start(args, format);
    keep_failure(diag, format, args);
    va_end(args);
}

void diag_warn(struct diag *diag, const char *format, ...) {
    va_list args;
    va_start(args, format);
    send_warning(diag, format, args);
    va_end(args);
}

bool diag_loss(struct diag *diag, const char *format, ...) {
    va_list args;
    va_start(args, format);
    if (diag->strict)
        keep_failure(diag, format, args);
    else
        send_warning(diag, format, args);
    va_end(args);
    return !diag->strict;
}

const char *diag_take_error(struct diag *diag) {
    if (atomic_exchange(&diag->failed, false))
        return diag->error;
    if (memory_was_exhausted())
        return "out of memory; raise the limit (ulimit -v), or work on a part of the input";
    return "failed without saying why, which is a fault in stacktools; please report it, with the "
           "command and its input";
}
