#include "draw/palette_map.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include "base/output.h"
#include "draw/palette.h"

bool palette_map_put(struct palette_map *map, struct str name, color_t color) {
    uint32_t id = intern_add(&map->names, name);
    if (id == NO_ID || !vec_extend(&map->colors, (size_t)id + 1))
        return false;
    map->colors.at[id] = color;
    return true;
}

void palette_map_find(const struct palette_map *map, struct str name, color_t *color) {
    uint32_t id = intern_find(&map->names, name);
    if (id != NO_ID)
        *color = map->colors.at[id];
}

// Keeps a line that we do not understand. Only the first is reported.
static bool keep_unread(struct palette_map *map, struct input *in, struct str line) {
    bool is_first = !map->unread.len;
    buf_add(&map->unread, line);
    buf_char(&map->unread, '\n');
    if (map->unread.failed)
        return false;
    if (!is_first)
        return true;
    return diag_loss(in->diag,
                     "%s:%" PRIu64
                     ": the line is not NAME->rgb(R,G,B); such lines are kept but not used",
                     in->name, in->line);
}

static bool load_line(struct palette_map *map, struct input *in, struct str line) {
    if (!str_trim(line).len)
        return true;
    size_t arrow = str_find_last(line, "->"); // a name may hold one too
    color_t color;
    if (!color_parse(str_trim(str_from(line, arrow + strlen("->"))), &color))
        return keep_unread(map, in, line);
    struct str name = str_upto(line, arrow);
    if (str_trim(name).len) // a name may be all blanks
        name = str_trim(name);
    return palette_map_put(map, name, color);
}

static bool load_lines(struct palette_map *map, struct input *in) {
    struct str line;
    while (input_line(in, &line) == READ_DATA)
        if (!load_line(map, in, line))
            return false;
    return !in->failed;
}

bool palette_map_load(struct palette_map *map, const char *path, struct diag *diag) {
    bool is_absent = access(path, F_OK) != 0 && errno == ENOENT;
    if (is_absent)
        return true;
    struct input in;
    bool ok = input_open(&in, path, diag) && load_lines(map, &in);
    input_close(&in);
    return ok;
}

struct entry {
    struct str name;
    color_t color;
};

static int compare_entries(const void *left, const void *right) {
    const struct entry *a = left;
    const struct entry *b = right;
    return str_compare(a->name, b->name);
}

static bool format_map(const struct palette_map *map, struct buf *out) {
    VEC(struct entry) entries = {0};
    if (!vec_extend(&entries, map->colors.len))
        return false;
    for (size_t id = 0; id < entries.len; id++)
        entries.at[id] = (struct entry){intern_key(&map->names, id), map->colors.at[id]};
    vec_sort(&entries, compare_entries);
    vec_each (entry, &entries) {
        buf_add(out, entry->name);
        buf_text(out, "->");
        color_format(out, entry->color);
        buf_char(out, '\n');
    }
    buf_add(out, buf_str(&map->unread));
    vec_free(&entries);
    return true;
}

bool palette_map_save(const struct palette_map *map, const char *path, struct diag *diag) {
    // Signals wait for this short write, because no handler knows of its temporary file.
    sigset_t all;
    sigset_t usual;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &usual);
    struct output out;
    bool ok = output_open(&out, path, diag) && format_map(map, &out.buf) && output_commit(&out);
    output_close(&out);
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    return ok;
}

void palette_map_free(struct palette_map *map) {
    intern_free(&map->names);
    vec_free(&map->colors);
    buf_free(&map->unread);
}
