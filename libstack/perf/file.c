#include "perf/file.h"

#include <unistd.h>

enum { PIPE_HEADER_SIZE = 16, FILE_HEADER_SIZE = 104, FEATURE_WORDS = 4, SECTION_SIZE = 16 };
enum { MOST_PADDING = 64 << 10 };

struct file {
    struct perf_header *h;
    bool seekable;
    uint64_t size;
    uint64_t end; // of the sections seen so far
};

static struct data_section take_section(struct cursor *c) {
    uint64_t offset = cursor_u64(c);
    return (struct data_section){offset, cursor_u64(c)};
}

static bool holds(const struct file *f, struct data_section section) {
    return section.offset <= f->size && section.size <= f->size - section.offset;
}

static void note_section(struct file *f, struct data_section section) {
    f->end = MAX(f->end, section.offset + section.size);
}

static bool read_section(const struct file *f, struct data_section section, struct buf *bytes,
                         const char *what) {
    const struct input *in = f->h->in;
    bytes->len = 0;
    if (!holds(f, section))
        return header_damaged(f->h, what);
    if (!f->seekable)
        buf_add(bytes, str_upto(str_from(input_buffered(in), section.offset), section.size));
    if (!buf_reserve(bytes, section.size - MIN(bytes->len, section.size)) || bytes->failed)
        return false;
    while (bytes->len < section.size) {
        ssize_t got = pread(in->fd, bytes->ptr + bytes->len, section.size - bytes->len,
                            (off_t)(section.offset + bytes->len));
        if (got <= 0)
            return header_damaged(f->h, what);
        bytes->len += (size_t)got;
    }
    return true;
}

// Each entry is an attr, then the place of its ids.
static bool read_attrs(const struct file *f, struct data_section section, uint64_t entry_size) {
    struct buf entries = {0}, ids = {0};
    uint64_t all_ids = 0; // so that entries cannot make us read the file over and over
    bool ok = (entry_size > SECTION_SIZE || header_damaged(f->h, "its header")) &&
              read_section(f, section, &entries, "its events");
    for (struct cursor c = cursor_over(buf_str(&entries)); ok && c.rest.len;) {
        struct str attr = cursor_bytes(&c, entry_size - SECTION_SIZE);
        ok = read_section(f, take_section(&c), &ids, "its events") &&
             ((all_ids += ids.len) <= f->size || header_damaged(f->h, "its events")) &&
             header_add_attr(f->h, attr, buf_str(&ids));
    }
    buf_free(&entries);
    buf_free(&ids);
    return ok && (f->h->attrs.len || header_damaged(f->h, "its events"));
}

// The table after the records has a section for each bit that is set.
static bool read_features(struct file *f, uint64_t table_offset, const uint64_t bits[FEATURE_WORDS],
                          bool *whole) {
    const uint64_t wanted = 1 << FEATURE_TRACING_DATA | 1 << FEATURE_BUILD_ID |
                            1 << FEATURE_RELEASE | 1 << FEATURE_ARCH | 1 << FEATURE_EVENT_NAMES;
    struct data_section entry = {table_offset, SECTION_SIZE};
    struct buf bytes = {0};
    bool ok = true;
    for (unsigned feature = 0; ok && feature < 64 * FEATURE_WORDS; feature++) {
        if (!(bits[feature / 64] >> feature % 64 & 1))
            continue;
        if (!(*whole = holds(f, entry)) || !(ok = read_section(f, entry, &bytes, "its features")))
            break;
        struct cursor c = cursor_over(buf_str(&bytes));
        struct data_section section = take_section(&c);
        if (!(*whole = holds(f, section)))
            break;
        note_section(f, entry);
        note_section(f, section);
        if (feature < 64 && wanted >> feature & 1)
            ok = read_section(f, section, &bytes, "its features") &&
                 header_add_feature(f->h, feature, buf_str(&bytes));
        entry.offset += SECTION_SIZE;
    }
    buf_free(&bytes);
    return ok;
}

// Fails if another recording follows this one's last section, perhaps after some padding.
static bool check_end(const struct file *f) {
    struct data_section rest = {f->end, MIN(f->size - f->end, MOST_PADDING)};
    struct buf bytes = {0};
    bool ok = read_section(f, rest, &bytes, "its end");
    struct str text = buf_str(&bytes);
    size_t second = MIN(str_find(text, PERF_MAGIC), str_find(text, PERF_MAGIC_SWAPPED));
    if (ok && second < text.len)
        ok = header_refuse_joined(f->h->in, f->end + second);
    buf_free(&bytes);
    return ok;
}

static bool open_file_mode(struct file *f, struct cursor c, struct data_section *data) {
    struct input *in = f->h->in;
    uint64_t entry_size = cursor_u64(&c), bits[FEATURE_WORDS];
    struct data_section attrs = take_section(&c);
    *data = take_section(&c);
    take_section(&c); // event types, which are no longer written
    cursor_read(&c, bits, sizeof bits);
    if (c.overrun || data->offset < FILE_HEADER_SIZE)
        return header_damaged(f->h, "its header");
    if (bits[0] >> FEATURE_AUXTRACE & 1)
        return header_add_feature(f->h, FEATURE_AUXTRACE, STR(""));
    f->h->is_directory = bits[0] >> FEATURE_DIRECTORY & 1;
    // The features follow the records, so what cannot seek is held in memory.
    f->seekable =
        !in->lower && in->file_size && lseek(in->fd, 0, SEEK_CUR) == (off_t)in->bytes_read;
    f->size = f->seekable ? in->file_size : input_peek(in, SIZE_MAX).len;
    bool whole = data->size && holds(f, *data);
    if (in->failed || !read_attrs(f, attrs, entry_size) ||
        (whole && !read_features(f, data->offset + data->size, bits, &whole)))
        return false;
    if (whole) {
        note_section(f, attrs);
        note_section(f, *data);
        return check_end(f);
    }
    if (!diag_loss(in->diag,
                   "%s: the recording is %s; reading as far as it goes, perhaps without its "
                   "build-ids and its events' names",
                   in->name, data->size ? "cut short" : "unfinished, as when perf is killed"))
        return false;
    if (!data->size || !holds(f, *data))
        data->size = UINT64_MAX;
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
    if (!str_is(magic, PERF_MAGIC) || (size != PIPE_HEADER_SIZE && size < FILE_HEADER_SIZE))
        return header_damaged(h, "its header");
    *data = (struct data_section){PIPE_HEADER_SIZE, UINT64_MAX};
    if (size != PIPE_HEADER_SIZE && !open_file_mode(&(struct file){.h = h}, c, data))
        return false;
    for (uint64_t left = data->offset; left;) {
        size_t count = MIN(input_peek(in, 1).len, left);
        if (!count)
            return !in->failed && header_damaged(h, "its header");
        input_consume(in, count);
        left -= count;
    }
    return true;
}
