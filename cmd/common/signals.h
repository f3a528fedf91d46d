// Signals end a tool without leaving its temporary file behind.
#pragma once

#include <signal.h>

#include "base/diag.h"

// Installs the handlers. A crash that the diag has foreseen becomes an ordinary failure, and so
// do the fault from a mapped file that was cut short, and that of a library which lacked memory.
void signals_start(const struct diag *diag);

// Fills a set with the signals that signals_start has found to be fatal, but for the crashes.
void signals_that_end_us(sigset_t *set);

// Makes signals wait, while a temporary file is being created or removed.
void signals_hold(void);
// Lets them through again. From now on a fatal signal removes this file, which may be NULL.
void signals_resume(const char *temporary_file);

// Waits for the first byte on a piped standard input. The terminal sends Ctrl-C to a whole
// pipeline, but in `stackrecord | flamesvg` it means "stop recording": so while nothing has
// arrived, the first Ctrl-C ends this tool only if it ends the producer too.
void signals_await_producer(void);
