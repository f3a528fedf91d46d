// The grammar of a sample's header, as line.c needs it to tell headers from other lines.
#pragma once

#include "read/perf_text/line.h"

// The width to which perf pads an address, with the space that precedes it.
enum { ADDRESS_WIDTH = 17 };

// Returns the width of the column that a word ends: the word itself, and the blanks back to
// `start` or to the word before.
size_t perf_column_width(const char *start, struct str word);

// Returns the word of the line that is most likely its time, and sets `ns` to that time. If there
// is none, the word is empty and `ns` is left alone.
struct str perf_find_time(struct str line, int64_t *ns);

// Reads a line as a header. Any text can be read so, if only as the name of a thread.
void perf_parse_header(struct str line, struct sample_header *header);
