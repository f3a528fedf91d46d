// Signals end a tool without leaving its temporary file behind.
#pragma once

void signals_start(void);

// Signals wait from `hold` to `resume`, which names the file to remove from then on, or NULL.
void signals_hold(void);
void signals_resume(const char *temporary_file);

// Waits for the first byte on a piped standard input. The terminal sends Ctrl-C to a whole
// pipeline, but in `stackrecord | flamesvg` it means "stop recording": so while nothing has
// arrived, the first Ctrl-C ends this tool only if it ends the producer too.
void signals_await_producer(void);
