// A small real JIT for x86-64 that writes its dump as SpiderMonkey does. At one address it runs
// `first` and then `second`, which works three times as long; then it moves `second` and runs it
// again. Each function has two loops, of one part and three, which are its IR and its lines.
// With "kill" as its argument it dies in the middle of a record; with "wait" it first waits for
// a line of input, and ends when it has run. With "fork" a child runs `first` after its parent has
// replaced it; with "secret" the dump does not mention the move. With MINIJIT_OLD_NAMES in the
// environment, the IR files are named as by older releases.
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { LOAD, MOVE, DEBUG_INFO, SECOND_LOOP = 64, CODE_SIZE = 128, ROUNDS = 20 };

static FILE *dump;
static const char *directory, *mode;

static void put32(uint32_t value) {
    fwrite(&value, sizeof value, 1, dump);
}
static void put64(uint64_t value) {
    fwrite(&value, sizeof value, 1, dump);
}
static void put_text(const char *text) {
    fwrite(text, strlen(text) + 1, 1, dump);
}

static void start_record(uint32_t type, size_t body_size) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    put32(type);
    put32((uint32_t)(16 + body_size));
    put64((uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec);
}

static void put_thread_and_address(const void *code) {
    put32((uint32_t)getpid());
    put32((uint32_t)getpid());
    put64((uintptr_t)code);
}

static void open_dump(void) {
    char path[4096];
    snprintf(path, sizeof path, "%s/jit-%d.dump", directory, (int)getpid());
    if (!(dump = fopen(path, "w+")))
        exit(1);
    const uint32_t header[10] = {0x4a695444, 1, sizeof header, 62, 0, (uint32_t)getpid()};
    fwrite(header, sizeof header, 1, dump);
    // This mapping is how a recording learns of the dump.
    if (mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(dump), 0) == MAP_FAILED)
        exit(1);
}

static void emit_loop(uint8_t *code, uint32_t count) {
    const uint8_t loop[] = {0xb9, 0,    0,    0,    0,    0x48, 0x0f,
                            0xaf, 0xc0, 0xff, 0xc9, 0x75, 0xf8}; // mov ecx; imul; dec; jnz
    memcpy(code, loop, sizeof loop);
    memcpy(code + 1, &count, sizeof count);
}

static void describe_lines(const uint8_t *code, uint64_t index) {
    char file[4096] = "script.js";
    int has_ir = !strncmp(mode, "ir", 2);
    if (has_ir) {
        const char *kind = getenv("MINIJIT_OLD_NAMES") ? "script" : "ir";
        snprintf(file, sizeof file, "%s/jitdump-%s-%d.%d.txt", directory, kind, (int)index,
                 (int)getpid());
        FILE *ir = fopen(file, "w");
        if (!ir)
            exit(1);
        fputs(strcmp(mode, "ir-ops") ? "AddI\nMulI\n"
                                     : "AddI (rax) <- (rcx)\nMulI (rax) <- (rax)\n",
              ir);
        fclose(ir);
    }
    start_record(DEBUG_INFO, 16 + 2 * (16 + strlen(file) + 1));
    put64((uintptr_t)code);
    put64(2);
    for (uint32_t loop = 0; loop < 2; loop++) {
        put64((uintptr_t)code + loop * SECOND_LOOP);
        put64(has_ir ? loop + 1 : 10 * (loop + 1));
        put_text(file);
    }
}

static void compile(uint8_t *code, const char *name, uint64_t index, uint32_t work) {
    const uint8_t prologue[] = {0x55, 0x48, 0x89, 0xe5}, epilogue[] = {0x5d, 0xc3};
    memset(code, 0x90, CODE_SIZE);
    memcpy(code, prologue, sizeof prologue);
    emit_loop(code + sizeof prologue, work);
    emit_loop(code + SECOND_LOOP, 3 * work);
    memcpy(code + CODE_SIZE - sizeof epilogue, epilogue, sizeof epilogue);
    if (strcmp(mode, "func") != 0)
        describe_lines(code, index);
    start_record(LOAD, 40 + strlen(name) + 1 + CODE_SIZE);
    put_thread_and_address(code);
    put64((uintptr_t)code);
    put64(CODE_SIZE);
    put64(index);
    put_text(name);
    fwrite(code, CODE_SIZE, 1, dump);
}

static void move(uint8_t *to, const uint8_t *from, uint64_t index) {
    memcpy(to, from, CODE_SIZE);
    start_record(MOVE, 48);
    put_thread_and_address(to);
    put64((uintptr_t)from);
    put64((uintptr_t)to);
    put64(CODE_SIZE);
    put64(index);
}

__attribute__((noinline)) static void enter(uint8_t *code) {
    void (*function)(void);
    memcpy(&function, &code, sizeof function);
    for (int round = 0; round < ROUNDS; round++)
        function();
}

int main(int argc, char **argv) {
    const char *how = argc > 1 ? argv[1] : "";
    directory = getenv("PERF_SPEW_DIR");
    mode = getenv("IONPERF");
    uint8_t *memory =
        mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (!directory || !mode || memory == MAP_FAILED)
        return 1;
    open_dump();
    compile(memory, "Baseline: first (script.js:1:1)", 0, 1000000);
    if (!strcmp(how, "wait") && getchar() == EOF)
        return 1;
    int forks = !strcmp(how, "fork");
    if (forks && !fork()) {
        usleep(50000);
        enter(memory);
        _exit(0);
    }
    if (!forks)
        enter(memory);
    compile(memory, "Ion: second (script.js:5:1)", 1, 1500000);
    enter(memory);
    if (strcmp(how, "secret") != 0)
        move(memory + 1024, memory, 1);
    else
        memcpy(memory + 1024, memory, CODE_SIZE);
    enter(memory + 1024);
    if (!strcmp(how, "kill"))
        start_record(LOAD, 100);
    wait(NULL);
    return fclose(dump) != 0;
}
