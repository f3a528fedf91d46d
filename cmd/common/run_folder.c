#include "common/run_folder.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <sys/stat.h>

#include "base/buf.h"
#include "model/header.h"

// Returns what a file with this name is, or NULL if it may be a run. Contents cannot tell these
// from runs: a backup is a valid profile, and so is a note that ends in a number.
static const char *stray_by_name(const char *name) {
    static const struct {
        const char *pattern;
        const char *description;
    } strays[] = {
        {".*", "a hidden file"},        {"*~", "a backup"},          {"*.bak", "a backup"},
        {"*.orig", "a backup"},         {"#*#", "a temporary file"}, {"*.tmp", "a temporary file"},
        {"*.part", "a temporary file"}, {"README*", "a document"},   {"*.md", "a document"},
    };
    for (size_t i = 0; i < COUNT_OF(strays); i++)
        if (fnmatch(strays[i].pattern, name, FNM_CASEFOLD) == 0)
            return strays[i].description;
    return NULL;
}

static bool add_path(struct run_list *list, const char *path) {
    if (!vec_reserve(&list->paths, 1))
        return false;
    char *copy = strdup(path);
    if (!copy)
        return false;
    list->paths.at[list->paths.len++] = copy;
    return true;
}

static bool add_entry(struct run_list *list, const char *path, const char *name,
                      struct diag *diag) {
    const char *stray = stray_by_name(name);
    if (stray)
        return diag_loss(diag, "%s: this is %s, so it is not taken for a run", path, stray);
    struct stat status;
    if (stat(path, &status) != 0)
        return diag_fail(diag, "%s: cannot read this run: %s", path, strerror(errno));
    if (S_ISDIR(status.st_mode))
        return diag_loss(diag, "%s: this is a folder, so it is not taken for a run", path);
    if (!S_ISREG(status.st_mode))
        return diag_fail(diag, "%s: this is not a regular file; move it out of the folder of runs",
                         path);
    return add_path(list, path);
}

static int is_not_dot(const struct dirent *entry) {
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

static int compare_names(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}

static bool add_entries(struct run_list *list, struct diag *diag) {
    struct dirent **entries;
    int count = scandir(list->folder, &entries, is_not_dot, compare_names);
    if (count < 0)
        return diag_fail(diag, "%s: cannot list the runs: %s", list->folder, strerror(errno));

    struct buf path = {0};
    bool ok = true;
    for (int i = 0; ok && i < count; i++) {
        if (str_last(buf_set(&path, str_of(list->folder))) != '/')
            buf_char(&path, '/');
        buf_text(&path, entries[i]->d_name);
        ok = !path.failed && add_entry(list, buf_cstr(&path), entries[i]->d_name, diag);
    }
    buf_free(&path);
    for (int i = 0; i < count; i++)
        free(entries[i]);
    free((void *)entries);
    return ok;
}

static bool is_folder(const char *operand) {
    if (strcmp(operand, "-") == 0)
        return false;
    struct stat status;
    return stat(operand, &status) == 0 && S_ISDIR(status.st_mode);
}

bool run_list_find(struct run_list *list, const char *operand, struct diag *diag) {
    if (!is_folder(operand))
        return add_path(list, operand);
    list->folder = operand;
    if (!add_entries(list, diag))
        return false;
    if (!list->paths.len)
        return diag_fail(diag,
                         "%s: this folder has no runs; record some, as in: "
                         "stackrecord --repeat 5 -o %s -- COMMAND",
                         operand, operand);
    if (list->paths.len > MAX_RUNS)
        return diag_fail(diag, "%s: this folder has %zu runs; leave at most %d in it", operand,
                         list->paths.len, MAX_RUNS);
    return true;
}

void run_list_free(struct run_list *list) {
    vec_each (path, &list->paths)
        free(*path);
    vec_free(&list->paths);
    list->folder = NULL;
}
