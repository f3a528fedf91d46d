#include "base/destination.h"

#include <errno.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/str.h"

enum { MOST_LINKS = 40 }; // as in the kernel

// Replaces the path from index `at` on.
static bool set_tail(char path[PATH_MAX], size_t at, struct str tail) {
    if (at + tail.len >= PATH_MAX) {
        errno = ENAMETOOLONG;
        return false;
    }
    memcpy(path + at, tail.ptr, tail.len);
    path[at + tail.len] = '\0';
    return true;
}

static bool is_same_directory(const char *a, const char *b) {
    char real_a[PATH_MAX];
    char real_b[PATH_MAX];
    if (!realpath(a, real_a) || !realpath(b, real_b))
        return false;
    return strcmp(real_a, real_b) == 0;
}

static bool lists_our_descriptors(const char *directory) {
    // The usual names work even where /proc is not mounted.
    if (!strcmp(directory, "/dev/fd/.") || !strcmp(directory, "/proc/self/fd/."))
        return true;
    return is_same_directory(directory, "/proc/self/fd") ||
           is_same_directory(directory, "/proc/thread-self/fd");
}

static int descriptor_named(const char *path, const char *directory) {
    static const char *const standard[] = {"/dev/stdin", "/dev/stdout", "/dev/stderr"};
    for (size_t fd = 0; fd < COUNT_OF(standard); fd++)
        if (!strcmp(path, standard[fd]))
            return (int)fd;
    uint64_t number;
    if (!str_to_u64(str_basename(str_of(path)), &number) || number > INT_MAX)
        return -1;
    if (!lists_our_descriptors(directory))
        return -1;
    return (int)number;
}

static bool is_in_proc(const char *directory) {
    struct statfs system;
    if (statfs(directory, &system) != 0)
        return false;
    return system.f_type == PROC_SUPER_MAGIC;
}

bool destination_find(struct destination *d, const char *path) {
    d->is_proc_link = false;
    if (!set_tail(d->path, 0, (struct str){path, strlen(path)}))
        return false;
    for (int links = 0; links <= MOST_LINKS; links++) {
        struct str current = str_of(d->path);
        size_t name_start = current.len - str_basename(current).len;
        char directory[PATH_MAX];
        memcpy(directory, d->path, name_start);
        if (!set_tail(directory, name_start, STR(".")))
            return false;
        d->fd = descriptor_named(d->path, directory);
        if (d->fd >= 0)
            return true;
        char link[PATH_MAX];
        ssize_t length = readlink(d->path, link, sizeof link);
        if (length <= 0)
            return true;
        d->is_proc_link = is_in_proc(directory);
        if (d->is_proc_link)
            return true;
        size_t kept = link[0] == '/' ? 0 : name_start;
        if (!set_tail(d->path, kept, (struct str){link, (size_t)length}))
            return false;
    }
    errno = ELOOP;
    return false;
}
