#include "record/proc.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

bool pids_have(const pid_vec *pids, pid_t pid) {
    for (size_t i = 0; i < pids->len; i++)
        if (pids->at[i] == pid)
            return true;
    return false;
}

bool pids_add(pid_vec *pids, pid_t pid) {
    if (pids_have(pids, pid))
        return true;
    return vec_push(pids, pid);
}

struct str proc_read(pid_t id, const char *name, struct buf *text) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "/proc/%d/%s", id, name);
    text->len = 0;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return buf_str(text);
    while (buf_reserve(text, BUFSIZ)) {
        ssize_t got = read(fd, text->ptr + text->len, BUFSIZ);
        if (got <= 0)
            break;
        text->len += (size_t)got;
    }
    close(fd);
    return buf_str(text);
}

// Returns the fields of `stat` after the name, which may itself hold spaces and parentheses.
static struct str read_stat(pid_t id, struct buf *text) {
    struct str stat = proc_read(id, "stat", text);
    return str_from(stat, str_find_last(stat, ")") + 1);
}

char proc_state(pid_t id) {
    struct buf text = {0};
    struct str fields = read_stat(id, &text);
    char state = str_at(str_word(&fields), 0);
    buf_free(&text);
    return state;
}

pid_t proc_parent(pid_t pid) {
    struct buf text = {0};
    struct str fields = read_stat(pid, &text);
    str_word(&fields);
    uint64_t parent;
    if (!str_to_u64(str_word(&fields), &parent))
        parent = 0;
    buf_free(&text);
    return (pid_t)parent;
}

bool proc_mentions(pid_t pid, const char *name, const char *text) {
    struct buf file = {0};
    bool found = str_has(proc_read(pid, name, &file), text);
    buf_free(&file);
    return found;
}

static bool add_numbered_entries(const char *path, pid_vec *ids) {
    DIR *folder = opendir(path);
    if (!folder)
        return true;
    bool ok = true;
    for (struct dirent *entry = readdir(folder); ok && entry; entry = readdir(folder)) {
        uint64_t id;
        if (str_to_u64(str_of(entry->d_name), &id))
            ok = vec_push(ids, (pid_t)id);
    }
    closedir(folder);
    return ok;
}

bool proc_add_threads(pid_t pid, pid_vec *threads) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "/proc/%d/task", pid);
    return add_numbered_entries(path, threads);
}

bool proc_add_descendants(pid_vec *pids) {
    pid_vec all = {0};
    pid_vec parents = {0};
    bool ok = add_numbered_entries("/proc", &all);
    for (size_t i = 0; ok && i < all.len; i++)
        ok = vec_push(&parents, proc_parent(all.at[i]));

    // The list grows as it is walked, a generation at a time.
    for (size_t next = 0; ok && next < pids->len; next++) {
        for (size_t i = 0; ok && i < all.len; i++) {
            pid_t pid = all.at[i];
            bool is_child = parents.at[i] == pids->at[next];
            if (is_child && pid != getpid() && proc_state(pid) != 'Z')
                ok = pids_add(pids, pid);
        }
    }
    vec_free(&all);
    vec_free(&parents);
    return ok;
}
