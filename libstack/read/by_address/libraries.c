#include "read/by_address/libraries.h"

#include <sys/sysmacros.h>

#include "base/sort.h"

static bool is_shared_library(struct str path) {
    struct str file = str_basename(path);
    return str_ends(file, ".so") || str_has(file, ".so.") || str_ends(file, ".dylib");
}

// START-END PERMISSIONS OFFSET DEVICE INODE [PATH]
static bool parse_line(struct str line, struct library *library, bool *has_code) {
    struct str range = str_word(&line);
    struct str start = str_split(&range, '-');
    if (!str_to_hex(start, &library->start) || !str_to_hex(range, &library->end))
        return false;
    *has_code = str_at(str_word(&line), 2) == 'x';
    if (!str_to_hex(str_word(&line), &library->offset))
        return false;
    struct str device = str_word(&line);
    uint64_t major;
    uint64_t minor;
    if (!str_to_hex(str_split(&device, ':'), &major) || !str_to_hex(device, &minor))
        return false;
    library->device = makedev((unsigned)major, (unsigned)minor);
    struct str inode = str_word(&line);
    library->path = str_trim(line);
    return str_to_u64(inode, &library->inode);
}

enum library_line libraries_add(struct libraries *libraries, struct str line) {
    line = str_trim(line);
    if (!line.len || str_starts(line, "build="))
        return LIBRARY_READ;
    struct library library;
    bool has_code;
    if (!parse_line(line, &library, &has_code))
        return LIBRARY_DAMAGED;
    if (!has_code || !library.path.len)
        return LIBRARY_READ;

    library.path.ptr = arena_copy(&libraries->text, library.path);
    if (!library.path.ptr || !vec_push(&libraries->all, library))
        return LIBRARY_FAILED;
    bool may_be_program = str_starts(library.path, "/") && !is_shared_library(library.path);
    if (may_be_program && !libraries->program.len)
        libraries->program = library.path;
    return LIBRARY_READ;
}

static int compare_starts(const void *left, const void *right) {
    const struct library *a = left;
    const struct library *b = right;
    return COMPARE(a->start, b->start);
}

void libraries_sort(struct libraries *libraries) {
    vec_sort(&libraries->all, compare_starts);
}

const struct library *libraries_find(const struct libraries *libraries, uint64_t address) {
    size_t count = vec_count_at_most(&libraries->all, address);
    if (!count || address >= libraries->all.at[count - 1].end)
        return NULL;
    return &libraries->all.at[count - 1];
}

struct str libraries_original_of(const struct libraries *libraries, struct str given) {
    vec_each (library, &libraries->all) {
        struct str file = str_basename(library->path);
        str_chop(&file, " (deleted)");
        if (str_eq(file, str_basename(given)))
            return library->path;
    }
    return libraries->program;
}

void libraries_free(struct libraries *libraries) {
    vec_free(&libraries->all);
    arena_free(&libraries->text);
    *libraries = (struct libraries){0};
}
