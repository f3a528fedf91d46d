// Signals end a tool without leaving its temporary file behind.
#pragma once

#include "base/diag.h"

// A crash that the diag has foreseen becomes an ordinary failure, and so does the fault from a
// mapped file that was cut short.
void signals_start(const struct diag *diag);

// Signals wait from `hold` to `resume`, which names the file to remove from then on, or NULL.
void signals_hold(void);
void signals_resume(const char *temporary_file);

// Waits for the first byte on a piped standard input. The terminal sends Ctrl-C to a whole
// pipeline, but in `stackrecord | flamesvg` it means "stop recording": so while nothing has
// arrived, the first Ctrl-C ends this tool only if it ends the producer too.
void signals_await_producer(void);
