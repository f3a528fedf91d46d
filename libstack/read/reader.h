// The table of input formats.
#pragma once

#include "collect/collector.h"
#include "model/lines.h"

// How much the start of an input looks like a format.
enum verdict { VERDICT_NO, VERDICT_MAYBE, VERDICT_SURE };

// The code for one format. Its name and signatures are in the table of formats.
struct reader {
    // Reads the whole input into the collector.
    bool (*read)(struct input *in, struct collector *collector);
    // Judges the input's first bytes. It is NULL where the table's signatures are enough.
    enum verdict (*sniff)(struct str head);
};

extern const struct reader bcc_reader, bpftrace_reader, chrome_reader, heaptrack_reader,
    perf_data_reader, pprof_reader, dtrace_reader, folded_reader, perf_text_reader, strace_reader,
    svg_reader;

const struct reader *reader_named(const char *name);
void reader_list_names(struct buf *out);

// Reads one input in the named format, or with NULL in the format that it turns out to have.
bool read_input(struct input *in, const char *format, struct collector *collector);

// For sniffers: removes the next whole line that is neither blank nor a comment.
bool sniff_line(struct str *head, struct str *line);
