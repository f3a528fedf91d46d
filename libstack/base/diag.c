#include "base/diag.h"

#include <stdarg.h>
#include <stdio.h>

__attribute__((format(printf, 3, 0))) static void report(struct diag *diag, bool fatal,
                                                         const char *format, va_list args) {
    char message[MESSAGE_SIZE];
    if (fatal && !atomic_exchange(&diag->failed, true)) {
        vsnprintf(diag->error, sizeof diag->error, format, args);
    } else if (!fatal && diag->warn) {
        vsnprintf(message, sizeof message, format, args);
        diag->warn(message);
    }
}

void diag_describe(struct diag *diag, const char *format, ...) {
    va_list args;
    va_start(args, format);
    report(diag, true, format, args);
    va_end(args);
}

void diag_warn(struct diag *diag, const char *format, ...) {
    va_list args;
    va_start(args, format);
    report(diag, false, format, args);
    va_end(args);
}

bool diag_loss(struct diag *diag, const char *format, ...) {
    va_list args;
    va_start(args, format);
    report(diag, diag->strict, format, args);
    va_end(args);
    return !diag->strict;
}

const char *diag_take_error(struct diag *diag) {
    if (atomic_exchange(&diag->failed, false))
        return diag->error;
    return "out of memory; raise the limit (ulimit -v), or work on a part of the input";
}
