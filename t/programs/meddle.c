// Preloaded to stage a race: runs the shell command in MEDDLE at the first call of the function
// that MEDDLE_AT names. With NO_LEASES, leases are refused, as they are on another user's file.
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <libelf.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REAL(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))

static void meddle(const char *function) {
    const char *wanted = getenv("MEDDLE_AT"), *command = getenv("MEDDLE");
    if (!wanted || !command || strcmp(wanted, function) != 0)
        return;
    unsetenv("MEDDLE_AT");
    unsetenv("LD_PRELOAD");
    if (system(command) < 0) // NOLINT(cert-env33-c)
        abort();
}

int fsync(int fd) {
    meddle("fsync");
    return REAL(fsync)(fd);
}

int rename(const char *old, const char *new) {
    meddle("rename");
    return REAL(rename)(old, new);
}

int renameat2(int oldfd, const char *old, int newfd, const char *new, unsigned flags) {
    meddle("renameat2");
    return REAL(renameat2)(oldfd, old, newfd, new, flags);
}

// Meddles only once the program called "app" is mapped.
Elf *elf_begin(int fildes, Elf_Cmd cmd, Elf *ref) {
    Elf *elf = REAL(elf_begin)(fildes, cmd, ref);
    char link[64], path[4096] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", fildes);
    if (readlink(link, path, sizeof path - 1) > 0 && !strcmp(basename(path), "app"))
        meddle("elf_begin");
    return elf;
}

int fcntl64(int fd, int cmd, ...) {
    va_list args;
    va_start(args, cmd);
    long argument = va_arg(args, long);
    va_end(args);
    if (cmd == F_SETLEASE && getenv("NO_LEASES")) {
        errno = EACCES;
        return -1;
    }
    return REAL(fcntl64)(fd, cmd, argument);
}
