#include "perf/recording.h"

#include <assert.h>
#include <sys/stat.h>
#include <unistd.h>

// A directory's files have no rounds, but each is nearly in order.
enum { LARGEST_ROUND = 512 << 20, DIRECTORY_ROUND = 8 << 20 };

// If `in` is NULL, the part reads its own input, which the caller must open.
static struct recording_part *add_part(struct recording *r, struct input *in) {
    struct recording_part *part = calloc(1, sizeof *part);
    if (!part)
        return NULL;
    if (!in)
        in = &part->input;
    size_t most_held = r->parts.len ? DIRECTORY_ROUND : LARGEST_ROUND;
    stream_init(&part->stream, in, &r->header, &r->damage, most_held);
    if (!vec_push(&r->parts, part)) {
        free(part);
        return NULL;
    }
    return part;
}

enum opening { PART_OPENED, PART_ABSENT, PART_FAILED };

// Adds a part for a file of a directory.
static enum opening open_part(struct recording *r, struct buf *path) {
    const char *name = buf_cstr(path);
    if (path->failed)
        return PART_FAILED;
    if (access(name, F_OK) != 0)
        return PART_ABSENT;
    struct recording_part *part = add_part(r, NULL);
    if (!part)
        return PART_FAILED;
    part->path = strdup(name);
    if (!part->path)
        return PART_FAILED;
    if (!input_open_raw(&part->input, part->path, r->damage.in->diag))
        return PART_FAILED;
    return PART_OPENED;
}

// Adds the part that has the header, and sets `path` to its name.
static bool add_first_part(struct recording *r, struct input *in, struct buf *path) {
    buf_text(path, in->name);
    if (!in->is_directory)
        return add_part(r, in) != NULL;
    buf_text(path, "/data");
    enum opening result = open_part(r, path);
    if (result == PART_ABSENT)
        return diag_fail(
            in->diag,
            "%s: is a directory, and not one that `perf record --threads` wrote; name a file",
            in->name);
    return result == PART_OPENED;
}

// The other files of a directory are named like the first, with .0, .1 and so on.
static bool add_numbered_parts(struct recording *r, struct input *in, struct buf *path) {
    size_t stem = path->len;
    enum opening result = PART_OPENED;
    for (size_t number = 0; result == PART_OPENED; number++) {
        path->len = stem;
        buf_printf(path, ".%zu", number);
        result = open_part(r, path);
    }
    if (result == PART_FAILED)
        return false;
    if (r->parts.len == 1)
        return diag_fail(
            in->diag,
            "%s: this is one file of a `perf record --threads` directory; name the directory",
            in->name);
    return true;
}

// `path` is room to work in, which the caller frees.
static bool open_parts(struct recording *r, struct input *in, struct buf *path) {
    if (!add_first_part(r, in, path))
        return false;
    assert(r->parts.len == 1);
    struct stream *first = &r->parts.at[0]->stream;
    r->header.in = first->in;
    struct stat status;
    if (fstat(first->in->fd, &status) == 0 && S_ISREG(status.st_mode))
        r->modified = status.st_mtim;
    if (!perf_file_open(&r->header, &first->data))
        return false;
    if (!r->header.is_directory)
        return true;
    return add_numbered_parts(r, in, path);
}

// Reads a part's next record, if it has one. Returns false on failure.
static bool advance(struct recording *r, struct recording_part *part) {
    enum stream_result result = stream_next(&part->stream, &part->record);
    part->has_record = result == STREAM_RECORD;
    if (result == STREAM_FAILED)
        r->failed = true;
    return !r->failed;
}

bool recording_open(struct recording *r, struct input *in) {
    *r = (struct recording){.damage = {.in = in, .binary = true}};
    struct buf path = {0};
    bool ok = open_parts(r, in, &path);
    buf_free(&path);
    if (!ok)
        return false;
    for (size_t i = 0; i < r->parts.len; i++) {
        struct stream *stream = &r->parts.at[i]->stream;
        mapped_file_open(&stream->file, stream->in);
        if (!advance(r, r->parts.at[i]))
            return false;
    }
    return true;
}

// Returns NULL if all parts have ended.
static struct recording_part *earliest_part(const struct recording *r) {
    struct recording_part *earliest = NULL;
    for (size_t i = 0; i < r->parts.len; i++) {
        struct recording_part *part = r->parts.at[i];
        if (!part->has_record)
            continue;
        if (!earliest || part->record.time < earliest->record.time)
            earliest = part;
    }
    return earliest;
}

enum stream_result recording_next(struct recording *r, struct perf_record *record) {
    if (r->taken)
        advance(r, r->taken);
    if (r->failed)
        return STREAM_FAILED;
    r->taken = earliest_part(r);
    if (!r->taken)
        return STREAM_END;
    *record = r->taken->record;
    return STREAM_RECORD;
}

bool recording_keeps(const struct recording *r, struct str bytes) {
    return r->taken && mapped_file_holds(&r->taken->stream.file, bytes);
}

bool recording_may_wait(const struct recording *r) {
    const struct stream *stream = &r->parts.at[0]->stream;
    bool is_live = !r->modified.tv_sec && !stream->in->ended;
    return is_live && stream->next == stream->released;
}

void recording_close(struct recording *r) {
    for (size_t i = 0; i < r->parts.len; i++) {
        struct recording_part *part = r->parts.at[i];
        stream_free(&part->stream);
        input_close(&part->input);
        free(part->path);
        free(part);
    }
    vec_free(&r->parts);
    header_free(&r->header);
}
