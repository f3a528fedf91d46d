// What the programs of the stored recordings share. They run on x86-64 and use no C library.
// Their work is page faults, so that a recording of every fault holds exact numbers.
#pragma once

#include <linux/mman.h>
#include <sys/syscall.h>

#define KEPT __attribute__((noinline))

enum { PAGE = 4096 };

// Makes a system call. Any fifth and sixth arguments are `fifth` and 0.
static inline long call_kernel(long number, long first, long second, long third, long fourth,
                               long fifth) {
    register long r10 __asm__("r10") = fourth;
    register long r8 __asm__("r8") = fifth;
    register long r9 __asm__("r9") = 0;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(first), "S"(second), "d"(third), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
}

// Maps pages that nothing has touched yet.
static inline char *fresh_pages(long count) {
    long address = call_kernel(SYS_mmap, 0, count * PAGE, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS, -1);
    return (char *)address; // NOLINT(performance-no-int-to-ptr)
}

// Causes exactly `count` page faults.
KEPT __attribute__((unused)) static void touch(long count) {
    volatile char *pages = fresh_pages(count);
    for (long i = 0; i < count; i++)
        pages[i * PAGE] = 1; // the fault
}

// Defines the entry point, which calls `function` and exits. It ends both kinds of stack walk.
#define START_AT(function)                                                                         \
    __asm__(".text; .globl _start; .type _start, @function; _start: .cfi_startproc;"               \
            ".cfi_undefined rip; xor %ebp, %ebp; call " #function ";"                              \
            "mov $60, %eax; xor %edi, %edi; syscall; .cfi_endproc; .size _start, . - _start")
