// Calls `work` through each x86-64 form of CPython's perf trampoline, one inside the other, and so
// often that samples land on every instruction. The argument starts the names in its perf map,
// which goes into the current directory. With a second argument, the map gives each trampoline the
// size of another form.
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define ENDBR "\xf3\x0f\x1e\xfa"
#define BARE "\x48\x83\xec\x08\xff\xd1\x48\x83\xc4\x08\xc3" // sub, call, add, ret
#define FRAMED "\x55\x48\x89\xe5\xff\xd1\x5d\xc3"           // push, mov, call, pop, ret

enum { FORMS = 4, SPACING = 32 };

static const struct {
    const char *name, *code;
} forms[FORMS] = {
    {"bare", BARE}, {"framed", FRAMED}, {"bare_cet", ENDBR BARE}, {"framed_cet", ENDBR FRAMED}};

typedef void evaluator(long depth);
typedef void trampoline(long depth, long unused, long unused_too, evaluator *next);

static char *arena;

__attribute__((noinline)) static void work(long depth) {
    // As in an interpreter built without frame pointers, that register holds something else.
    __asm__ volatile("mov $1, %%ebp" : : : "rbp");
    if (depth < FORMS)
        ((trampoline *)(arena + depth * SPACING))(depth + 1, 0, 0, work);
    __asm__ volatile(""); // keeps the call from becoming a jump
}

int main(int argc, char **argv) {
    char path[64];
    snprintf(path, sizeof path, "perf-%d.map", getpid());
    FILE *map = fopen(path, "w");
    arena = mmap(NULL, (size_t)FORMS * SPACING, PROT_READ | PROT_WRITE | PROT_EXEC,
                 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (argc < 2 || !map || arena == MAP_FAILED)
        return 1;
    for (long i = 0; i < FORMS; i++) {
        char *start = arena + i * SPACING;
        memcpy(start, forms[i].code, strlen(forms[i].code) + 1);
        size_t size = strlen(forms[argc > 2 ? FORMS - 1 - i : i].code);
        fprintf(map, "%lx %zx %s%s\n", (unsigned long)start, size, argv[1], forms[i].name);
    }
    fclose(map);
    while (clock() < CLOCKS_PER_SEC / 5)
        for (int i = 0; i < 1000000; i++)
            work(0);
    return 0;
}
