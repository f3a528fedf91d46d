#include "symbol/live.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/str.h"

enum {
    PROC_PATH_SIZE = 64,
    // In /proc/PID/stat, so many spaces lie between the name and the start time.
    SPACES_BEFORE_START = 20,
};

// One of a process's files in /proc, which is read by lines.
struct proc_file {
    FILE *stream; // NULL if it could not be opened
    char *line;   // the latest, without its newline
    size_t capacity;
};

static struct proc_file proc_open(int32_t pid, const char *name) {
    char path[PROC_PATH_SIZE];
    snprintf(path, sizeof path, "/proc/%d/%s", (int)pid, name);
    return (struct proc_file){.stream = fopen(path, "re")};
}

static bool proc_next_line(struct proc_file *file) {
    if (!file->stream || getline(&file->line, &file->capacity, file->stream) < 0)
        return false;
    file->line[strcspn(file->line, "\n")] = '\0';
    return true;
}

static void proc_close(struct proc_file *file) {
    if (file->stream)
        fclose(file->stream);
    free(file->line);
}

struct live_root live_root_of(int32_t pid) {
    struct live_root root;
    snprintf(root.path, sizeof root.path, "/proc/%d/root", (int)pid);
    return root;
}

uint64_t live_other_mounts(int32_t pid) {
    char path[PROC_PATH_SIZE];
    snprintf(path, sizeof path, "/proc/%d/ns/mnt", (int)pid);
    struct stat theirs;
    struct stat ours;
    if (stat(path, &theirs) != 0 || stat("/proc/self/ns/mnt", &ours) != 0)
        return 0;
    if (theirs.st_ino == ours.st_ino)
        return 0;
    return theirs.st_ino;
}

int32_t live_inner_pid(int32_t pid) {
    int32_t inner = 0;
    struct proc_file status = proc_open(pid, "status");
    while (proc_next_line(&status)) {
        // The line has a pid for each namespace, from the outermost inwards.
        const char *last = strrchr(status.line, '\t');
        if (last && str_starts(str_of(status.line), "NSpid:"))
            inner = (int32_t)strtol(last, NULL, 10);
    }
    proc_close(&status);
    return inner;
}

bool live_has_mapping(int32_t pid, uint64_t address, const char *name) {
    bool found = false;
    struct proc_file maps = proc_open(pid, "maps");
    while (!found && proc_next_line(&maps)) {
        char *rest;
        uint64_t start = strtoull(maps.line, &rest, 16);
        if (*rest != '-')
            continue;
        uint64_t end = strtoull(rest + 1, &rest, 16);
        const char *its_name = rest + strcspn(rest, "/[");
        found = start <= address && address < end && strcmp(its_name, name) == 0;
    }
    proc_close(&maps);
    return found;
}

// Returns the seconds from boot to a process's start, or a negative number if they are unknown.
static double start_since_boot(int32_t pid) {
    double seconds = -1;
    struct proc_file file = proc_open(pid, "stat");
    // The name may hold newlines and brackets, so the last bracket of the last line counts.
    while (proc_next_line(&file)) {
        const char *field = strrchr(file.line, ')');
        for (int i = 0; field && i < SPACES_BEFORE_START; i++)
            field = strchr(field + 1, ' ');
        if (field)
            seconds = (double)strtoull(field, NULL, 10) / (double)sysconf(_SC_CLK_TCK);
    }
    proc_close(&file);
    return seconds;
}

static double seconds_of(struct timespec time) {
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

bool live_started_by(int32_t pid, struct timespec time) {
    double start = start_since_boot(pid);
    if (start < 0)
        return false;
    struct timespec now;
    struct timespec uptime;
    clock_gettime(CLOCK_REALTIME, &now);
    clock_gettime(CLOCK_BOOTTIME, &uptime);
    double boot = seconds_of(now) - seconds_of(uptime);
    return boot + start <= seconds_of(time);
}
