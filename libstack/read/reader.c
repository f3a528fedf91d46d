#include "read/reader.h"

#include "base/line_ends.h"
#include "collect/control.h"
#include "model/foreign.h"

enum { MOST_SNIFFED = 4 << 20, PATIENCE_MS = 200, ENOUGH_SNIFFED = 32 << 10 };

static bool is_svg(struct str head) {
    head = str_trim(head);
    return str_starts(head, "<?xml") || str_starts(head, "<svg") || str_starts(head, "<!DOCTYPE");
}

static bool is_perf_data(struct str head) {
    return str_starts(head, "PERFILE2") || str_starts(head, "2ELIFREP");
}

static bool is_heaptrack(struct str head) {
    head = str_trim(head);
    struct str line = str_split(&head, '\n');
    head = str_trim(head);
    return str_eat(&line, "v ") && str_all(str_word(&line), is_hex) &&
           str_all(str_word(&line), is_hex) && is_one_of(str_at(head, 0), "XxI") &&
           str_at(head, 1) == ' ';
}

static bool is_chrome(struct str head) {
    head = str_trim(head);
    bool is_array = false;
    for (; str_eat(&head, "["); head = str_trim(head))
        is_array = true;
    if (!str_eat(&head, "{"))
        return is_array && (!head.len || str_is(head, "]"));
    return is_one_of(str_at(str_trim(head), 0), "\"}");
}

// In order of trial: those with sure signs first.
static const struct {
    const char *name;
    const struct reader *reader;
    bool (*has_signature)(struct str head);
    bool is_binary;
} readers[] = {
    {"perf.data", &perf_data_reader, is_perf_data, true},
    {"svg", &svg_reader, is_svg, false},
    {"chrome", &chrome_reader, is_chrome, false},
    {"heaptrack", &heaptrack_reader, is_heaptrack, false},
    {"pprof", &pprof_reader, NULL, true},
    {"bpftrace", &bpftrace_reader, NULL, false},
    {"bcc", &bcc_reader, NULL, false},
    {"strace", &strace_reader, NULL, false},
    {"dtrace", &dtrace_reader, NULL, false},
    {"perf", &perf_text_reader, NULL, false},
    {"folded", &folded_reader, NULL, false},
};

const struct reader *reader_named(const char *name) {
    if (!strcmp(name, "events"))
        return &folded_reader;
    if (!strcmp(name, "cpuprofile"))
        return &chrome_reader;
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        if (!strcmp(readers[i].name, name))
            return readers[i].reader;
    return NULL;
}

void reader_list_names(struct buf *out) {
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        buf_list_item(out, str_of(readers[i].name));
}

bool sniff_line(struct str *head, struct str *line) {
    while (str_index(*head, '\n') < head->len) {
        *line = str_trim_end(str_split(head, '\n'));
        if (line->len && !line_is_comment(*line))
            return true;
    }
    return false;
}

static const struct reader *sniff_buffered(const struct input *in) {
    struct buf head = {0};
    buf_add(&head, input_buffered(in));
    if (in->ended)
        buf_char(&head, '\n');
    bool is_binary = looks_binary(buf_str(&head));
    if (!is_binary)
        line_ends_unify(head.ptr, head.len, in->ended);
    const struct reader *found = NULL;
    if (lines_are_ours(str_upto(buf_str(&head), input_buffered(in).len)))
        found = &folded_reader;
    for (size_t i = 0; !found && i < COUNT_OF(readers); i++)
        if ((!is_binary || readers[i].is_binary) &&
            (readers[i].has_signature ? readers[i].has_signature(buf_str(&head))
                                      : readers[i].reader->sniff(buf_str(&head)) != VERDICT_NO))
            found = readers[i].reader;
    buf_free(&head);
    return found;
}

// Looks at a good deal of the input, unless a live producer makes us wait for it.
static const struct reader *detect(struct input *in) {
    for (size_t wanted = ENOUGH_SNIFFED;;) {
        size_t size = input_buffered(in).len;
        if (size < wanted && input_ready(in, PATIENCE_MS) && input_more(in))
            continue;
        const struct reader *found = sniff_buffered(in);
        if (found || size >= MOST_SNIFFED || in->ended || in->failed)
            return found;
        wanted = MAX(wanted, 2 * size);
        input_more(in);
    }
}

static bool refuse_unknown(struct input *in) {
    struct buf names = {0};
    reader_list_names(&names);
    diag_describe(in->diag,
                  "%s:1: not in any known format; if it is one of these, say so with --format: %s",
                  in->name, buf_cstr(&names));
    buf_free(&names);
    return false;
}

static bool read_as_found(struct input *in, const char *format, struct collector *collector) {
    const struct reader *reader = format             ? reader_named(format)
                                  : in->is_directory ? &perf_data_reader
                                                     : detect(in);
    if (in->failed)
        return false;
    if (reader)
        return reader->read(in, collector);
    // Text with no whole line to judge is empty, or has a very long line: folded text can be both.
    struct str head = input_buffered(in), line;
    bool unjudged =
        in->ended ? !sniff_line(&head, &line) && !str_trim(head).len : !sniff_line(&head, &line);
    return unjudged ? folded_reader.read(in, collector) : refuse_unknown(in);
}

bool read_input(struct input *in, const char *format, struct collector *collector) {
    collector_start_input(collector, in->name);
    if (!read_as_found(in, format, collector))
        return false;
    collector_end_input(collector);
    return true;
}
