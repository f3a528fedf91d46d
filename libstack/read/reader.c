#include "read/reader.h"

#include <assert.h>

#include "base/damage.h"
#include "collect/control.h"

#define FORMAT(stem, ...) extern const struct reader stem##_reader;
#include "model/format_list.h"
#undef FORMAT

// Stands in the rows of formats that are only refused.
const struct reader no_reader = {0};

// The reader of each row of `formats`.
static const struct reader *const readers[FORMAT_COUNT] = {
#define FORMAT(stem, ...) &stem##_reader,
#include "model/format_list.h"
#undef FORMAT
};

static const struct reader *reader_of(const struct format *format) {
    return readers[format - formats];
}

const struct reader *reader_named(const char *name) {
    const struct format *format = format_named(name);
    if (!format)
        return NULL;
    return reader_of(format);
}

void reader_list_names(struct buf *out) {
    for (size_t i = 0; i < FORMAT_COUNT; i++)
        if (formats[i].name)
            buf_list_item(out, str_of(formats[i].name));
}

bool sniff_line(struct str *head, struct str *line) {
    while (str_index(*head, '\n') < head->len) {
        *line = str_trim_end(str_split(head, '\n'));
        if (line->len && !line_is_comment(*line))
            return true;
    }
    return false;
}

static enum verdict ask_sniffer(const struct format *format, struct str head) {
    const struct reader *reader = reader_of(format);
    if (!reader->sniff)
        return VERDICT_NO;
    return reader->sniff(head);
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

static bool refuse_by_name(struct input *in, const struct format *format) {
    assert(format->cure);
    return diag_fail(in->diag, "%s: this is %s, which stackcollapse does not read; %s", in->name,
                     format->description, format->cure);
}

// Tells whether there was no line to judge: the text is empty, or its first line is very long.
static bool is_unjudged(const struct input *in, const struct detection *found) {
    struct str head = str_upto(input_buffered(in), found->length);
    struct str line;
    if (found->is_binary || sniff_line(&head, &line))
        return false;
    bool is_whole_input = in->ended && found->length == input_buffered(in).len;
    return !is_whole_input || !str_trim(head).len;
}

static bool read_as(struct input *in, const struct format *format, struct collector *collector) {
    const struct reader *reader = reader_of(format);
    if (!reader->read)
        return refuse_by_name(in, format);
    if (reader->read(in, collector))
        return true;
    if (!format->cure || in->failed)
        return false;
    // The reader was only tried, so its complaint is beside the point.
    diag_take_error(in->diag);
    return refuse_by_name(in, format);
}

static bool read_detected(struct input *in, struct collector *collector) {
    if (in->is_directory)
        return read_as(in, format_named("perf.data"), collector);
    struct detection found;
    if (!detect_format(in, ask_sniffer, &found))
        return false;
    if (!found.format && !is_unjudged(in, &found))
        return refuse_unknown(in);
    if (!found.format)
        return read_as(in, own_format(), collector);
    if (found.is_guess)
        in->guessed_format = found.format->description;
    return read_as(in, found.format, collector);
}

bool read_input(struct input *in, const char *format, struct collector *collector) {
    collector_start_input(collector, in->name);
    bool ok = format ? read_as(in, format_named(format), collector) : read_detected(in, collector);
    return ok && collector_end_input(collector);
}
