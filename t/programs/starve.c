// Preload this to make one allocation fail: the one whose number, from 1, is in $STARVE_AT.
#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): glibc sets the names
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t nmemb, size_t size);
void *__libc_realloc(void *ptr, size_t size);
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static atomic_long calls_left;

__attribute__((constructor)) static void start(void) {
    const char *number = getenv("STARVE_AT");
    if (number)
        calls_left = strtol(number, NULL, 10);
}

static bool is_refused(void) {
    if (atomic_fetch_sub(&calls_left, 1) != 1)
        return false;
    errno = ENOMEM;
    return true;
}

void *malloc(size_t size) {
    if (is_refused())
        return NULL;
    return __libc_malloc(size);
}

void *calloc(size_t nmemb, size_t size) {
    if (is_refused())
        return NULL;
    return __libc_calloc(nmemb, size);
}

void *realloc(void *ptr, size_t size) {
    if (is_refused())
        return NULL;
    return __libc_realloc(ptr, size);
}
