#include "perf/recording.h"

#include <sys/stat.h>
#include <unistd.h>

// A directory's files have no rounds, but each is nearly in order.
enum { LARGEST_ROUND = 512 << 20, DIRECTORY_ROUND = 8 << 20 };

static struct recording_part *add_part(struct recording *r, struct input *in) {
    struct recording_part *part = vec_reserve(&r->parts, 1) ? calloc(1, sizeof *part) : NULL;
    if (!part)
        return NULL;
    part->stream = (struct stream){.in = in ? in : &part->input,
                                   .header = &r->header,
                                   .damage = &r->damage,
                                   .data = {0, UINT64_MAX},
                                   .most_held = r->parts.len ? DIRECTORY_ROUND : LARGEST_ROUND};
    return r->parts.at[r->parts.len++] = part;
}

// Leaves `part` NULL if there is no such file.
static bool open_part(struct recording *r, struct buf *path, struct recording_part **part) {
    *part = NULL;
    if (access(buf_cstr(path), F_OK))
        return !path->failed;
    if (!(*part = add_part(r, NULL)) || !((*part)->path = strdup(path->ptr)))
        return false;
    return input_open_raw(&(*part)->input, (*part)->path, r->damage.in->diag);
}

static bool open_first_part(struct recording *r, struct input *in, struct buf *path) {
    struct recording_part *part;
    buf_printf(path, "%s%s", in->name, in->is_directory ? "/data" : "");
    if (in->is_directory ? !open_part(r, path, &part) : !(part = add_part(r, in)))
        return false;
    if (!part)
        return diag_fail(
            in->diag,
            "%s: is a directory, and not one that `perf record --threads` wrote; name a file",
            in->name);
    struct stat status;
    r->header.in = part->stream.in;
    if (!fstat(r->header.in->fd, &status) && S_ISREG(status.st_mode))
        r->modified = status.st_mtim;
    return perf_file_open(&r->header, &part->stream.data);
}

static void advance(struct recording *r, struct recording_part *part) {
    part->has_record = stream_next(&part->stream, &part->record);
    r->failed |= part->stream.failed;
}

bool recording_open(struct recording *r, struct input *in) {
    *r = (struct recording){.damage = {.in = in, .binary = true}};
    struct buf path = {0};
    bool ok = open_first_part(r, in, &path);
    size_t stem = path.len;
    for (struct recording_part *part = ok && r->header.is_directory ? r->parts.at[0] : NULL;
         ok && part;) {
        path.len = stem;
        buf_printf(&path, ".%zu", r->parts.len - 1);
        ok = open_part(r, &path, &part);
    }
    buf_free(&path);
    if (ok && r->header.is_directory && r->parts.len == 1)
        return diag_fail(
            in->diag,
            "%s: this is one file of a `perf record --threads` directory; name the directory",
            in->name);
    vec_each (part, &r->parts)
        if (ok && !r->failed && *part)
            advance(r, *part);
    return ok && !r->failed;
}

bool recording_next(struct recording *r, struct perf_record *record) {
    if (r->taken)
        advance(r, r->taken);
    r->taken = NULL;
    for (size_t i = 0; i < r->parts.len; i++)
        if (r->parts.at[i]->has_record &&
            (!r->taken || r->parts.at[i]->record.time < r->taken->record.time))
            r->taken = r->parts.at[i];
    if (r->taken)
        *record = r->taken->record;
    return r->taken && !r->failed;
}

void recording_close(struct recording *r) {
    for (size_t i = 0; i < r->parts.len; i++) {
        stream_free(&r->parts.at[i]->stream);
        input_close(&r->parts.at[i]->input);
        free(r->parts.at[i]->path);
        free(r->parts.at[i]);
    }
    vec_free(&r->parts);
    header_free(&r->header);
}
