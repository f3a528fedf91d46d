#include "perf/jit_files.h"

#include <dirent.h>
#include <stdio.h>
#include <sys/stat.h>

#include "symbol/jit_origin.h"
#include "symbol/live.h"

enum { USUAL_NAME_SIZE = 32, MOST_PID_DIGITS = 9 };

// The processes that take names from one file.
struct claim {
    char *path;
    int32_t lowest, highest; // of their pids
};

// Returns the pid in a name such as jit-7.dump, or 0 if the name has another form.
static int32_t pid_in_name(struct str name, const char *prefix, const char *suffix) {
    if (!str_eat(&name, prefix) || !str_chop(&name, suffix) || name.len > MOST_PID_DIGITS)
        return 0;
    int32_t pid = 0;
    for (size_t i = 0; i < name.len; i++) {
        if (name.ptr[i] < '0' || name.ptr[i] > '9')
            return 0;
        pid = 10 * pid + (name.ptr[i] - '0');
    }
    return pid;
}

// Pids are reused. The vdso's address is drawn anew for each program, and where that is turned off,
// the time of the start still tells a later process.
static bool is_still_running(int32_t pid, const struct space *space) {
    const struct mapping *vdso = space_find(space, space->vdso);
    if (!vdso || !vdso->binary)
        return false;
    const struct binary_identity *identity = &vdso->binary->identity;
    if (identity->foreign_kernel || !live_has_mapping(pid, space->vdso, "[vdso]"))
        return false;
    return !identity->recorded.tv_sec || live_started_by(pid, identity->recorded);
}

void jit_identify(struct jit_process *process, const struct space *space) {
    int32_t pid = process->pid;
    if (is_still_running(pid, space)) {
        process->inner_pid = live_inner_pid(pid);
        bool has_other_pid = process->inner_pid && process->inner_pid != pid;
        process->is_live_container = has_other_pid || live_other_mounts(pid);
    }
    if (!process->inner_pid && process->dump_name)
        process->inner_pid = pid_in_name(str_basename(str_of(process->dump_name)), "jit-", ".dump");
}

// Sets `path` to the three parts joined, and returns whether that is a regular file.
static bool try_path(struct buf *path, const char *root, const char *separator, struct str rest) {
    path->len = 0;
    buf_printf(path, "%s%s%.*s", root, separator, STR_ARG(rest));
    struct stat status;
    return stat(buf_cstr(path), &status) == 0 && S_ISREG(status.st_mode);
}

// Looks only where the user has told us to.
static bool locate_copy(const struct jit *jit, const char *recorded, const char *directory,
                        struct buf *path) {
    const char *root = jit->options->search.symfs;
    if (directory && try_path(path, directory, "/", str_basename(str_of(recorded))))
        return true;
    return root && try_path(path, root, "", str_of(recorded));
}

bool jit_locate_file(const struct jit *jit, const char *recorded, const char *directory,
                     struct buf *path) {
    return jit_find_file(str_of(recorded), str_of(directory), jit->options->search.symfs, path);
}

static bool locate_in_container(const struct jit_process *process, const char *recorded,
                                struct buf *path) {
    struct live_root root = live_root_of(process->pid);
    if (!try_path(path, root.path, "", str_of(recorded)))
        return false;
    // A link would be followed from our root, and so lead to another's file.
    struct stat status;
    return lstat(buf_cstr(path), &status) == 0 && S_ISREG(status.st_mode);
}

static int32_t own_pid(const struct jit_process *process) {
    return process->inner_pid ? process->inner_pid : process->pid;
}

bool jit_locate_dump(const struct jit *jit, const struct jit_process *process, struct buf *path) {
    const char *directory = jit->options->jit_directory;
    const char *name = process->dump_name;
    char usual[USUAL_NAME_SIZE];
    if (!name) {
        // A process that was attached to may have no map record for its dump.
        snprintf(usual, sizeof usual, "jit-%d.dump", (int)own_pid(process));
        return directory && jit_locate_file(jit, usual, directory, path);
    }
    // The outer pid is unique, so a user can settle a doubt by renaming the file.
    snprintf(usual, sizeof usual, "jit-%d.dump", (int)process->pid);
    if (directory && try_path(path, directory, "/", str_of(usual)))
        return true;
    if (process->is_live_container)
        return locate_in_container(process, name, path) || locate_copy(jit, name, directory, path);
    return jit_locate_file(jit, name, directory, path);
}

bool jit_locate_map(const struct jit *jit, const struct jit_process *process, struct buf *path) {
    const char *directory = jit->options->jit_directory;
    char outer[USUAL_NAME_SIZE];
    char inner[USUAL_NAME_SIZE];
    snprintf(outer, sizeof outer, "/tmp/perf-%d.map", (int)process->pid);
    snprintf(inner, sizeof inner, "/tmp/perf-%d.map", (int)own_pid(process));
    if (!process->is_live_container && own_pid(process) == process->pid)
        return jit_locate_file(jit, outer, directory, path);

    // Whatever our own /tmp has under either pid is likely to be another process's.
    if (directory && try_path(path, directory, "/", str_basename(str_of(outer))))
        return true;
    if (process->is_live_container && locate_in_container(process, inner, path))
        return true;
    return locate_copy(jit, inner, directory, path);
}

bool jit_claim_file(struct jit *jit, const struct jit_process *process, const char *path) {
    struct stat status;
    if (stat(path, &status) != 0)
        return true; // Reading it will say why.
    const uint64_t key[] = {status.st_dev, status.st_ino};
    struct claim *claim = map_ensure(&jit->owners.claims, STR_OBJECT(key), sizeof *claim);
    if (!claim)
        return false;
    if (!claim->path)
        *claim = (struct claim){strdup(path), process->pid, process->pid};
    claim->lowest = MIN(claim->lowest, process->pid);
    claim->highest = MAX(claim->highest, process->pid);
    return claim->path != NULL;
}

// The map may be nothing to do with this recording, so its faults are not reported.
static bool offer_map(struct jit_owners *owners, const char *path) {
    struct stat status;
    if (stat(path, &status) != 0)
        return true;
    vec_each (known, &owners->offered) {
        if (known->device == status.st_dev && known->inode == status.st_ino)
            return true;
    }
    struct offered_map map = {.device = status.st_dev, .inode = status.st_ino};
    if (!vec_push(&owners->offered, map))
        return false;
    struct offered_map *added = &vec_last(&owners->offered);
    added->path = strdup(path);
    struct diag quiet = {0};
    struct input in;
    bool was_read = input_open(&in, path, &quiet) && jit_read_map(&added->table, &in);
    input_close(&in);
    if (!jit_table_finish(&added->table))
        return false;
    return added->path && (was_read || quiet.failed);
}

// Reads the perf maps in the directory that `root` and `below` name together.
static bool offer_directory(struct jit_owners *owners, const char *root, const char *below) {
    if (!root)
        return true;
    struct buf path = {0};
    buf_printf(&path, "%s%s", root, below);
    struct dirent **entries = NULL;
    int count = scandir(buf_cstr(&path), &entries, NULL, alphasort);
    bool ok = true;
    for (int i = 0; i < count; i++) {
        struct str name = str_of(entries[i]->d_name);
        if (ok && pid_in_name(name, "perf-", ".map") && try_path(&path, root, below, name))
            ok = offer_map(owners, buf_cstr(&path));
        free(entries[i]);
    }
    free(entries);
    if (path.failed)
        ok = false;
    buf_free(&path);
    return ok;
}

static bool read_offered_maps(struct jit *jit) {
    if (jit->owners.has_offered)
        return true;
    jit->owners.has_offered = true;
    return offer_directory(&jit->owners, jit->options->jit_directory, "/") &&
           offer_directory(&jit->owners, jit->options->search.symfs, "/tmp/");
}

// Keeping the two extremes makes the report independent of the order of look-ups.
static void note_fit(struct jit_process *process, const struct offered_map *map) {
    if (!process->first_fit || map < process->first_fit)
        process->first_fit = map;
    if (!process->last_fit || map > process->last_fit)
        process->last_fit = map;
    process->has_map = true;
}

bool jit_guess_code(struct jit *jit, struct jit_process *process, uint64_t address,
                    const struct jit_code **code) {
    if (!read_offered_maps(jit))
        return false;
    size_t fits = 0;
    const struct jit_code *found = NULL;
    vec_each (map, &jit->owners.offered) {
        const struct jit_code *its = jit_table_find(&map->table, address, UINT64_MAX).code;
        if (!its)
            continue;
        note_fit(process, map);
        found = its;
        fits++;
    }
    if (fits == 1)
        *code = found;
    return true;
}

static void report_guess(const struct jit *jit, const struct jit_process *process,
                         const char *input_name) {
    int pid = (int)process->pid;
    if (process->first_fit == process->last_fit) {
        diag_warn(jit->diag,
                  "%s: process %d takes its names from %s, the only map that fits its addresses; "
                  "if that is its own, as from a container, rename it perf-%d.map",
                  input_name, pid, process->first_fit->path, pid);
        return;
    }
    diag_warn(jit->diag,
              "%s: the perf map of process %d is ambiguous: both %s and %s fit, so its names are "
              "missing or may be wrong; rename its own perf-%d.map",
              input_name, pid, process->first_fit->path, process->last_fit->path, pid);
}

// Returns the process with the lowest pid above `pid` for which a map was guessed, or NULL.
static const struct jit_process *next_guessed(const struct jit *jit, int32_t pid) {
    const struct jit_process *next = NULL;
    const struct jit_process *process = map_next(&jit->processes, NULL);
    for (; process; process = map_next(&jit->processes, process)) {
        if (!process->first_fit || process->pid <= pid)
            continue;
        if (!next || process->pid < next->pid)
            next = process;
    }
    return next;
}

void jit_report_owners(const struct jit *jit, const char *input_name) {
    const struct claim *claim = map_next(&jit->owners.claims, NULL);
    for (; claim; claim = map_next(&jit->owners.claims, claim)) {
        if (claim->lowest == claim->highest)
            continue;
        diag_warn(jit->diag,
                  "%s: %s is ambiguous: processes %d and %d both wrote a file of that name, so one "
                  "may have the other's names; put each one's file in --jit-dir, with that pid in "
                  "its name",
                  input_name, claim->path, (int)claim->lowest, (int)claim->highest);
    }
    const struct jit_process *process = next_guessed(jit, 0);
    for (; process; process = next_guessed(jit, process->pid))
        report_guess(jit, process, input_name);
}

void jit_owners_free(struct jit_owners *owners) {
    struct claim *claim = map_next(&owners->claims, NULL);
    for (; claim; claim = map_next(&owners->claims, claim))
        free(claim->path);
    map_free(&owners->claims);
    vec_each (map, &owners->offered) {
        free(map->path);
        jit_table_free(&map->table);
    }
    vec_free(&owners->offered);
}
