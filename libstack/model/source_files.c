#include "model/source_files.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buf.h"
#include "base/map.h"

// No larger file is taken for source.
enum { LARGEST_SOURCE = 64 << 20 };

#define NOT_FOUND "the file was not found; give --source-dir or --prefix-map"

struct kept_file {
    struct source_file file;
    struct buf path; // owns the file's `path`
    struct buf text; // owns its lines
};

struct source_files {
    const struct source_search *search;
    struct diag *diag;
    struct map files; // from recorded paths to struct kept_file
};

struct source_files *source_files_new(const struct source_search *search, struct diag *diag) {
    struct source_files *files = calloc(1, sizeof *files);
    if (!files)
        return NULL;
    files->search = search;
    files->diag = diag;
    return files;
}

void source_files_free(struct source_files *files) {
    if (!files)
        return;
    struct map *map = &files->files;
    for (struct kept_file *kept = map_next(map, NULL); kept; kept = map_next(map, kept)) {
        vec_free(&kept->file.lines);
        buf_free(&kept->path);
        buf_free(&kept->text);
    }
    map_free(map);
    free(files);
}

// Reads no more than the stated size, since the "regular" files of /proc state none and may block.
static const char *read_text(struct kept_file *kept, int fd) {
    struct stat status;
    if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode))
        return "it is not a regular file";
    if (status.st_size > LARGEST_SOURCE)
        return "the file is larger than 64 MiB";

    size_t size = (size_t)status.st_size;
    struct buf *text = &kept->text;
    text->len = 0;
    if (!buf_reserve(text, size))
        return "memory ran out";
    while (text->len < size) {
        ssize_t count = read(fd, text->ptr + text->len, size - text->len);
        if (count == 0)
            break;
        if (count > 0)
            text->len += (size_t)count;
        else if (errno != EINTR)
            return "the file cannot be read";
    }
    kept->file.modified = status.st_mtime;
    return NULL;
}

// Returns whether the file was read from `head` followed by `tail`.
static bool try_path(struct kept_file *kept, struct str head, const char *joint, struct str tail) {
    buf_set(&kept->path, head);
    buf_text(&kept->path, joint);
    buf_add(&kept->path, tail);
    const char *path = buf_cstr(&kept->path);
    struct stat status;
    if (strlen(path) != kept->path.len || stat(path, &status) != 0)
        return false;
    // Merely opening a device or a FIFO can have effects.
    if (!S_ISREG(status.st_mode)) {
        kept->file.why_missing = "it is not a regular file";
        return false;
    }

    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    if (fd < 0) {
        kept->file.why_missing = "the file cannot be opened; check its permissions";
        return false;
    }
    kept->file.why_missing = read_text(kept, fd);
    close(fd);
    return !kept->file.why_missing;
}

static struct str without_last_slashes(struct str path) {
    while (str_last(path) == '/')
        path.len--;
    return path;
}

// A prefix matches whole components, so /src is none of /src2/a.c.
static bool try_prefix(struct kept_file *kept, const struct prefix_map *map, struct str path) {
    struct str from = without_last_slashes(map->from);
    if (!str_eq(str_upto(path, from.len), from))
        return false;
    struct str rest = str_from(path, from.len);
    if (rest.len && !str_eat(&rest, "/"))
        return false;
    bool needs_slash = rest.len && map->to.len && str_last(map->to) != '/';
    return try_path(kept, map->to, needs_slash ? "/" : "", rest);
}

// Tries ever shorter ends of the path, so that of many a mod.rs the best match is taken.
static bool try_directories(struct kept_file *kept, const struct source_search *search,
                            struct str path) {
    str_eat(&path, "./");
    str_eat(&path, "/");
    for (; path.len; str_split(&path, '/')) {
        vec_each (directory, &search->directories)
            if (try_path(kept, without_last_slashes(str_of(*directory)), "/", path))
                return true;
    }
    return false;
}

static bool find_file(struct kept_file *kept, const struct source_search *search, struct str path) {
    kept->file.why_missing = NOT_FOUND;
    vec_each (map, &search->prefixes)
        if (try_prefix(kept, map, path))
            return true;

    // A relative path says less about the file's place than the user does.
    bool is_absolute = str_starts(path, "/");
    if (is_absolute && try_path(kept, path, "", STR("")))
        return true;
    if (try_directories(kept, search, path))
        return true;
    return !is_absolute && try_path(kept, path, "", STR(""));
}

// JavaScript engines name a module by its URL.
static void add_local_path(struct buf *out, struct str path) {
    if (!str_eat(&path, "file://")) {
        buf_add(out, path);
        return;
    }
    while (path.len) {
        struct str digits = str_upto(str_from(path, 1), 2);
        uint64_t byte;
        if (path.ptr[0] == '%' && digits.len == 2 && str_to_hex(digits, &byte)) {
            buf_char(out, (char)byte);
            path = str_from(path, 1 + digits.len);
        } else {
            buf_char(out, path.ptr[0]);
            path = str_from(path, 1);
        }
    }
}

static bool split_lines(struct kept_file *kept) {
    struct str text = buf_str(&kept->text);
    str_eat(&text, "\xef\xbb\xbf"); // a byte order mark
    while (text.len) {
        struct str line = str_split(&text, '\n');
        str_chop(&line, "\r");
        if (!vec_push(&kept->file.lines, line))
            return false;
    }
    return true;
}

const struct source_file *source_files_get(struct source_files *files, struct str path) {
    struct kept_file *kept = map_find(&files->files, path);
    if (kept)
        return &kept->file;
    kept = map_push(&files->files, path, sizeof *kept);
    if (!kept)
        return NULL;

    struct buf local = {0};
    add_local_path(&local, path);
    bool is_found = find_file(kept, files->search, buf_str(&local));
    bool ok = !local.failed && !kept->path.failed && !kept->text.failed;
    buf_free(&local);
    if (!is_found)
        buf_set(&kept->path, path);
    else if (!split_lines(kept))
        return NULL;
    kept->file.path = buf_str(&kept->path);
    return ok ? &kept->file : NULL;
}

void source_files_check(struct source_files *files, struct str path, uint64_t line, int64_t built) {
    struct kept_file *kept = map_find(&files->files, path);
    if (!kept || kept->file.why_missing || kept->file.why_doubtful)
        return;
    struct source_file *file = &kept->file;
    if (built && file->modified > built) {
        file->why_doubtful = "the file is newer than its binary, so its lines may have moved";
        diag_warn(files->diag,
                  "%.*s is newer than its binary, so its lines may have moved; --prefix-map can "
                  "name the source that was built",
                  STR_ARG(file->path));
    } else if (line > file->lines.len) {
        file->why_doubtful = "the file ends too early, so it is not the source that ran";
        diag_warn(files->diag,
                  "%.*s has no line %" PRIu64 ", so it is not the source that ran; --prefix-map "
                  "can name the right one",
                  STR_ARG(file->path), line);
    }
}
