// Keeps the record of base/memory.h. The linker's --wrap, which the Makefile passes, sends our own
// code's calls of each allocator NAME to __wrap_NAME, and calls of __real_NAME to the C library.
#include "base/memory.h"

#include <stdatomic.h>
#include <stddef.h>

static atomic_bool exhausted;
static atomic_bool spoiled;

void memory_note_exhausted(void) {
    exhausted = true;
}

bool memory_was_exhausted(void) {
    return exhausted;
}

void memory_note_spoiled(void) {
    exhausted = true;
    spoiled = true;
}

bool memory_spoiled_result(void) {
    return spoiled;
}

// Passes on an allocator's result, and records a failure.
static void *watch(void *memory) {
    if (!memory)
        memory_note_exhausted();
    return memory;
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker sets the names
#define DECLARE_WRAPPED(type, name, ...)                                                           \
    type __real_##name(__VA_ARGS__);                                                               \
    __attribute__((used)) type __wrap_##name(__VA_ARGS__)

DECLARE_WRAPPED(void *, malloc, size_t size);
DECLARE_WRAPPED(void *, calloc, size_t count, size_t size);
DECLARE_WRAPPED(void *, realloc, void *memory, size_t size);
DECLARE_WRAPPED(char *, strdup, const char *text);
DECLARE_WRAPPED(char *, strndup, const char *text, size_t most);
DECLARE_WRAPPED(int, posix_memalign, void **memory, size_t alignment, size_t size);

void *__wrap_malloc(size_t size) {
    return watch(__real_malloc(size));
}

void *__wrap_calloc(size_t count, size_t size) {
    return watch(__real_calloc(count, size));
}

void *__wrap_realloc(void *memory, size_t size) {
    return watch(__real_realloc(memory, size));
}

char *__wrap_strdup(const char *text) {
    return watch(__real_strdup(text));
}

char *__wrap_strndup(const char *text, size_t most) {
    return watch(__real_strndup(text, most));
}

int __wrap_posix_memalign(void **memory, size_t alignment, size_t size) {
    int error = __real_posix_memalign(memory, alignment, size);
    if (error)
        memory_note_exhausted();
    return error;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
