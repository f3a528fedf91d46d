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

static bool load_line(struct palette_map *map, struct input *in, struct str line) {
    size_t arrow = str_find_last(line, "->"); // a name may hold one too
    color_t color;
    if (!str_trim(line).len)
        return true;
    if (color_parse(str_trim(str_from(line, arrow + 2)), &color)) {
        struct str name = str_upto(line, arrow);
        return palette_map_put(map, str_trim(name).len ? str_trim(name) : name, color);
    }
    bool first = !map->unread.len;
    buf_add(&map->unread, line);
    buf_char(&map->unread, '\n');
    return !first ||
           diag_loss(in->diag,
                     "%s:%" PRIu64
                     ": the line is not NAME->rgb(R,G,B); such lines are kept but not used",
                     in->name, in->line);
}

bool palette_map_load(struct palette_map *map, const char *path, struct diag *diag) {
    if (access(path, F_OK) && errno == ENOENT)
        return true;
    struct input in;
    bool ok = input_open(&in, path, diag);
    for (struct str line; ok && input_line(&in, &line);)
        ok = load_line(map, &in, line);
    ok = ok && !in.failed && !map->unread.failed;
    input_close(&in);
    return ok;
}

struct entry {
    struct str name;
    color_t color;
};

static int compare_entries(const void *a, const void *b) {
    return str_compare(((const struct entry *)a)->name, ((const struct entry *)b)->name);
}

bool palette_map_save(const struct palette_map *map, const char *path, struct diag *diag) {
    VEC(struct entry) entries = {0};
    if (!vec_extend(&entries, map->colors.len))
        return false;
    for (size_t id = 0; id < entries.len; id++)
        entries.at[id] = (struct entry){intern_key(&map->names, id), map->colors.at[id]};
    vec_sort(&entries, compare_entries);
    // Signals wait for this short write, because no handler knows of its temporary file.
    sigset_t all, usual;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &usual);
    struct output out;
    bool ok = output_open(&out, path, diag);
    vec_each (entry, &entries) {
        buf_add(&out.buf, entry->name);
        buf_text(&out.buf, "->");
        color_format(&out.buf, entry->color);
        buf_char(&out.buf, '\n');
    }
    buf_add(&out.buf, buf_str(&map->unread));
    ok = ok && output_commit(&out);
    output_close(&out);
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    vec_free(&entries);
    return ok;
}

void palette_map_free(struct palette_map *map) {
    intern_free(&map->names);
    vec_free(&map->colors);
    buf_free(&map->unread);
}
