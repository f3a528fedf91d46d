// Sleeps, writes, allocates, faults and computes in known amounts. Prints the ns spent in login.
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define KEPT __attribute__((noinline))

void crypto_init(void);

static char *volatile kept;

static long long now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

KEPT static long long login(void) {
    long long start = now();
    for (int i = 0; i < 4; i++)
        crypto_init();
    return now() - start;
}

KEPT static void save(void) {
    static char block[4096];
    int fd = open("app.out", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    for (int i = 0; i < 25; i++)
        if (write(fd, block, sizeof block) < 0)
            abort();
    if (write(-1, block, 1) >= 0)
        abort();
    fsync(fd);
    close(fd);
}

KEPT static void leak(void) {
    for (int i = 0; i < 10; i++)
        kept = malloc(1000);
}

KEPT static void touch(void) {
    kept = malloc(256 * 4096);
    for (size_t page = 0; page < 256; page++)
        kept[page * 4096] = 1;
    free(kept);
}

KEPT static void burn(void) {
    for (volatile long i = 0; i < 50000000; i++)
        continue;
}

int main(void) {
    long long slept = login();
    save();
    leak();
    touch();
    burn();
    printf("slept %lld\n", slept);
    return 0;
}
