#include "perf/file.h"

#include <unistd.h>

#include "base/mapped_file.h"

// These are sizes in bytes. A section is described by its offset and its size.
enum { PIPE_HEADER_SIZE = 16, FILE_HEADER_SIZE = 104, SECTION_SIZE = 16, MOST_PADDING = 64 << 10 };
enum { WORD_BITS = 64, FEATURE_WORDS = 4 };

// A recording that was written as a file, and not for a pipe.
struct file {
    struct perf_header *h;
    bool seekable; // Otherwise the input holds all of it in memory.
    uint64_t size;
    uint64_t end;    // This is the end of the sections seen so far.
    bool incomplete; // A section is missing, or lies beyond the end.
    uint64_t features[FEATURE_WORDS];
    struct buf bytes; // This holds the section that was read last.
};

static struct data_section take_section(struct cursor *c) {
    struct data_section section;
    section.offset = cursor_u64(c);
    section.size = cursor_u64(c);
    return section;
}

static bool has_feature(const struct file *f, unsigned feature) {
    uint64_t bit = (uint64_t)1 << (feature % WORD_BITS);
    return (f->features[feature / WORD_BITS] & bit) != 0;
}

static bool holds(const struct file *f, struct data_section section) {
    return section.offset <= f->size && section.size <= f->size - section.offset;
}

static void note_section(struct file *f, struct data_section section) {
    f->end = MAX(f->end, section.offset + section.size);
}

// Sets `f->bytes` to a section. `what` names it, in case it is damaged.
static bool read_section(struct file *f, struct data_section section, const char *what) {
    const struct input *in = f->h->in;
    struct buf *bytes = &f->bytes;
    bytes->len = 0;
    if (!holds(f, section))
        return header_damaged(f->h, what);
    if (!buf_reserve(bytes, section.size))
        return false;
    if (!f->seekable)
        buf_add(bytes, str_upto(str_from(input_buffered(in), section.offset), section.size));
    while (bytes->len < section.size) {
        ssize_t got = pread(in->fd, bytes->ptr + bytes->len, section.size - bytes->len,
                            (off_t)(section.offset + bytes->len));
        if (got <= 0)
            return header_damaged(f->h, what);
        bytes->len += (size_t)got;
    }
    return true;
}

// Each entry is an attr, and then the section with its ids.
static bool add_attrs(struct file *f, struct str entries, uint64_t entry_size) {
    if (!entries.len)
        return header_damaged(f->h, "its events");
    uint64_t id_bytes = 0; // This is limited, or entries could make us read the file over and over.
    struct cursor c = cursor_over(entries);
    while (c.rest.len) {
        struct str attr = cursor_bytes(&c, entry_size - SECTION_SIZE);
        if (!read_section(f, take_section(&c), "its events"))
            return false;
        id_bytes += f->bytes.len;
        if (id_bytes > f->size)
            return header_damaged(f->h, "its events");
        if (!header_add_attr(f->h, attr, buf_str(&f->bytes)))
            return false;
    }
    return true;
}

static bool read_attrs(struct file *f, struct data_section section, uint64_t entry_size) {
    if (entry_size <= SECTION_SIZE)
        return header_damaged(f->h, "its header");
    if (!read_section(f, section, "its events"))
        return false;
    // Take the entries away, because reading their ids would overwrite them.
    struct buf entries = f->bytes;
    f->bytes = (struct buf){0};
    bool ok = add_attrs(f, buf_str(&entries), entry_size);
    buf_free(&entries);
    return ok;
}

static bool is_wanted(unsigned feature) {
    switch (feature) {
    case FEATURE_TRACING_DATA:
    case FEATURE_BUILD_ID:
    case FEATURE_RELEASE:
    case FEATURE_ARCH:
    case FEATURE_EVENT_NAMES:
        return true;
    default:
        return false;
    }
}

// `entry` is the place in the table that describes the feature's section.
static bool read_feature(struct file *f, unsigned feature, struct data_section entry) {
    if (!holds(f, entry)) {
        f->incomplete = true;
        return true;
    }
    if (!read_section(f, entry, "its features"))
        return false;
    struct cursor c = cursor_over(buf_str(&f->bytes));
    struct data_section section = take_section(&c);
    if (!holds(f, section)) {
        f->incomplete = true;
        return true;
    }
    note_section(f, entry);
    note_section(f, section);
    if (!is_wanted(feature))
        return true;
    if (!read_section(f, section, "its features"))
        return false;
    return header_add_feature(f->h, feature, buf_str(&f->bytes));
}

// The table after the records has an entry for each feature that the file has.
static bool read_features(struct file *f, struct data_section data) {
    f->incomplete = !data.size || !holds(f, data);
    struct data_section entry = {data.offset + data.size, SECTION_SIZE};
    for (unsigned feature = 0; feature < WORD_BITS * FEATURE_WORDS && !f->incomplete; feature++) {
        if (!has_feature(f, feature))
            continue;
        if (!read_feature(f, feature, entry))
            return false;
        entry.offset += SECTION_SIZE;
    }
    return true;
}

// Fails if another recording follows this one's last section, perhaps after some padding.
static bool check_end(struct file *f) {
    struct data_section rest = {f->end, MIN(f->size - f->end, MOST_PADDING)};
    if (!read_section(f, rest, "its end"))
        return false;
    struct str text = buf_str(&f->bytes);
    size_t second = MIN(str_find(text, PERF_MAGIC), str_find(text, PERF_MAGIC_SWAPPED));
    if (second < text.len)
        return header_refuse_joined(f->h->in, f->end + second);
    return true;
}

// Warns, and lets the records run to the end of the input unless they are all there.
static bool accept_incomplete(const struct file *f, struct data_section *data) {
    struct input *in = f->h->in;
    const char *state = data->size ? "cut short" : "unfinished, as when perf is killed";
    if (!data->size || !holds(f, *data))
        data->size = UINT64_MAX;
    return diag_loss(in->diag,
                     "%s: the recording is %s; reading as far as it goes, perhaps without its "
                     "build-ids and its events' names",
                     in->name, state);
}

// `c` holds the header, from after its size.
static bool read_file_header(struct file *f, struct cursor c, struct data_section *data) {
    struct input *in = f->h->in;
    uint64_t entry_size = cursor_u64(&c);
    struct data_section attrs = take_section(&c);
    *data = take_section(&c);
    take_section(&c); // This is for event types, which are no longer written.
    cursor_read(&c, f->features, sizeof f->features);
    if (c.overrun || data->offset < FILE_HEADER_SIZE)
        return header_damaged(f->h, "its header");
    if (has_feature(f, FEATURE_AUXTRACE))
        return header_add_feature(f->h, FEATURE_AUXTRACE, STR(""));
    f->h->is_directory = has_feature(f, FEATURE_DIRECTORY);

    // The features follow the records, so what cannot seek is held in memory.
    f->seekable = input_is_whole_file(in);
    if (f->seekable)
        f->size = in->file_size;
    else
        f->size = input_peek(in, SIZE_MAX).len;
    if (in->failed)
        return false;
    if (!read_attrs(f, attrs, entry_size))
        return false;
    if (!read_features(f, *data))
        return false;
    if (f->incomplete)
        return accept_incomplete(f, data);
    note_section(f, attrs);
    note_section(f, *data);
    return check_end(f);
}

static bool skip_to_records(struct perf_header *h, uint64_t offset) {
    uint64_t left = offset;
    while (left) {
        size_t available = input_peek(h->in, 1).len;
        if (!available && h->in->failed)
            return false;
        if (!available)
            return header_damaged(h, "its header");
        size_t count = MIN(available, left);
        input_consume(h->in, count);
        left -= count;
    }
    return true;
}

bool perf_file_open(struct perf_header *h, struct data_section *data) {
    struct input *in = h->in;
    struct cursor c = cursor_over(input_peek(in, FILE_HEADER_SIZE));
    struct str magic = cursor_bytes(&c, strlen(PERF_MAGIC));
    uint64_t size = cursor_u64(&c);
    if (in->failed)
        return false;
    if (str_is(magic, PERF_MAGIC_SWAPPED))
        return diag_fail(
            in->diag,
            "%s: this recording has the other byte order; run: perf script | stackcollapse",
            in->name);
    if (!str_is(magic, PERF_MAGIC))
        return header_damaged(h, "its header");
    if (size == PIPE_HEADER_SIZE) {
        *data = (struct data_section){PIPE_HEADER_SIZE, UINT64_MAX};
        return skip_to_records(h, data->offset);
    }
    if (size < FILE_HEADER_SIZE)
        return header_damaged(h, "its header");

    struct file file = {.h = h};
    bool ok = read_file_header(&file, c, data);
    buf_free(&file.bytes);
    if (!ok)
        return false;
    return skip_to_records(h, data->offset);
}
