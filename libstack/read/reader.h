// The readers of the formats in model/format_list.h, and the choice among them.
#pragma once

#include "collect/collector.h"
#include "model/detect.h"
#include "model/lines.h"

// The frame that stands for those which a profiler left out of a stack.
#define TRUNCATED_NAME "[truncated]"

// The code for one format. Its name and its signs are in the format's row.
struct reader {
    // Reads the whole input into the collector. It is NULL for a format that is only refused.
    bool (*read)(struct input *in, struct collector *collector);
    // Judges the start of an input, and is asked again as that grows. Text ends after a whole line
    // unless that line is huge. It is NULL where the row's signs are enough.
    enum verdict (*sniff)(struct str head);
};

// Returns the reader of the format with this name or alias, or NULL.
const struct reader *reader_named(const char *name);

// Appends the names that --format takes, separated by commas.
void reader_list_names(struct buf *out);

// Reads one input in the named format, or with NULL in the format that it turns out to have.
bool read_input(struct input *in, const char *format, struct collector *collector);

// For sniffers: removes the next whole line that is neither blank nor a comment, if there is one.
bool sniff_line(struct str *head, struct str *line);
