// Faults a known number of pages directly, in an inlined function, in a shared library and in a
// child, before and after an exec. With -DLIBRARY this is the library, and with -DSECOND the
// program that the child executes.
#include "pages.h"

#include <elf.h>

void run(void);

#if defined LIBRARY

KEPT static void library_work(void) {
    touch(7);
}

void run(void) {
    library_work();
}

#elif defined SECOND

KEPT static void after_exec(void) {
    touch(4);
}

void run(void) {
    after_exec();
}

START_AT(run);

#else

KEPT static void direct(void) {
    touch(3); // direct calls touch
}

__attribute__((always_inline)) static inline void tucked(void) {
    touch(5); // tucked calls touch
}

KEPT static void outer(void) {
    tucked(); // outer calls tucked
}

// Stands in for the dynamic loader. The library has no data to relocate, and `run` is its entry.
KEPT static void in_library(void) {
    long file = call_kernel(SYS_open, (long)"libpages.so", 0, 0, 0, 0);
    long base = call_kernel(SYS_mmap, 0, PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE, file);
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)base; // NOLINT(performance-no-int-to-ptr)
    long entry = base + (long)header->e_entry;
    ((void (*)(void))entry)(); // NOLINT(performance-no-int-to-ptr)
}

KEPT static void in_child(void) {
    const char *arguments[] = {"second", 0};
    touch(2);
    call_kernel(SYS_execve, (long)arguments[0], (long)arguments, 0, 0, 0);
}

void run(void) {
    direct();
    outer();
    in_library();
    if (call_kernel(SYS_fork, 0, 0, 0, 0, 0) == 0)
        in_child();
    call_kernel(SYS_wait4, -1, 0, 0, 0, 0);
}

START_AT(run);

#endif
