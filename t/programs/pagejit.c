// A JIT whose code faults four pages a call: one in its first opcode and three in its second.
// It calls `first` twice and then `second`, at the same address, five times, and describes both in
// a jitdump. With -DPERF_MAP it runs only `first`, and writes a perf map. Either file goes into
// the current directory.
#include "pages.h"

#include <linux/fcntl.h>
#include <stdint.h>

enum { CODE_ADDRESS = 0x10000000, SECOND_OPCODE = 7, PAGES_PER_CALL = 4 };
enum { LOAD = 0, DEBUG_INFO = 2 };

static const unsigned char code[] = {
    0x55, 0x48, 0x89, 0xe5,          // push %rbp; mov %rsp, %rbp
    0xc6, 0x07, 1,                   // movb $1, (%rdi)
    0xc6, 0x87, 0,    0x10, 0, 0, 1, // movb $1, 0x1000(%rdi)
    0xc6, 0x87, 0,    0x20, 0, 0, 1, // movb $1, 0x2000(%rdi)
    0xc6, 0x87, 0,    0x30, 0, 0, 1, // movb $1, 0x3000(%rdi)
    0x5d, 0xc3,                      // pop %rbp; ret
};

void run(void);

static long output;

static char *append(char *to, const char *text) {
    while (*text)
        *to++ = *text++;
    *to = 0;
    return to;
}

// Creates the file that has this process's id between `prefix` and `suffix`.
static void open_output(const char *prefix, const char *suffix) {
    char digits[16];
    char *first = digits + sizeof digits - 1;
    *first = 0;
    for (long pid = call_kernel(SYS_getpid, 0, 0, 0, 0, 0); pid; pid /= 10)
        *--first = (char)('0' + pid % 10);
    char path[64];
    append(append(append(path, prefix), first), suffix);
    output = call_kernel(SYS_open, (long)path, O_RDWR | O_CREAT, 0644, 0, 0);
}

static void put(const void *bytes, long size) {
    call_kernel(SYS_write, output, (long)bytes, size, 0, 0);
}

KEPT static void enter(int calls) {
    void (*function)(char *) = (void (*)(char *))CODE_ADDRESS; // NOLINT(performance-no-int-to-ptr)
    for (int i = 0; i < calls; i++)
        function(fresh_pages(PAGES_PER_CALL));
}

static void place_code(void) {
    call_kernel(SYS_mmap, CODE_ADDRESS, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1);
    volatile unsigned char *to = (unsigned char *)CODE_ADDRESS; // NOLINT(performance-no-int-to-ptr)
    for (unsigned i = 0; i < sizeof code; i++)
        to[i] = code[i];
}

#ifdef PERF_MAP

void run(void) {
    static const char map[] = "10000000 1e mapped first\n";
    place_code();
    open_output("perf-", ".map");
    put(map, sizeof map - 1);
    enter(2);
}

#else

static void put64(uint64_t value) {
    put(&value, sizeof value);
}

static void put32_twice(uint64_t low, uint64_t high) {
    put64(low | high << 32);
}

static long size_with_nul(const char *text) {
    long size = 1;
    while (*text++)
        size++;
    return size;
}

static void start_record(uint64_t type, long body_size) {
    uint64_t now[2] = {0, 0};
    call_kernel(SYS_clock_gettime, 1, (long)now, 0, 0, 0);
    put32_twice(type, 16 + (uint64_t)body_size);
    put64(now[0] * 1000000000 + now[1]);
}

// The opcodes are lines 1 and 2 of `file`.
static void describe(const char *name, const char *file, uint64_t index, uint64_t pid) {
    start_record(DEBUG_INFO, 16 + 2 * (16 + size_with_nul(file)));
    put64(CODE_ADDRESS);
    put64(2);
    for (uint64_t opcode = 0; opcode < 2; opcode++) {
        put64(CODE_ADDRESS + opcode * SECOND_OPCODE);
        put64(opcode + 1);
        put(file, size_with_nul(file));
    }
    start_record(LOAD, 40 + size_with_nul(name) + (long)sizeof code);
    put32_twice(pid, pid);
    put64(CODE_ADDRESS);
    put64(CODE_ADDRESS);
    put64(sizeof code);
    put64(index);
    put(name, size_with_nul(name));
    put(code, sizeof code);
}

void run(void) {
    enum { MAGIC = 0x4a695444, VERSION = 1, HEADER_SIZE = 40, X86_64 = 62 };
    uint64_t pid = (uint64_t)call_kernel(SYS_getpid, 0, 0, 0, 0, 0);
    open_output("jit-", ".dump");
    put32_twice(MAGIC, VERSION);
    put32_twice(HEADER_SIZE, X86_64);
    put32_twice(0, pid);
    put64(0);
    put64(0);
    // This mapping is how a recording learns of the dump.
    call_kernel(SYS_mmap, 0, PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE, output);
    place_code();
    describe("Baseline: first", "script.js", 0, pid);
    enter(2);
    describe("Ion: second", "/opt/demo/jit/jitdump-ir-1.txt", 1, pid);
    enter(5);
}

#endif

START_AT(run);
