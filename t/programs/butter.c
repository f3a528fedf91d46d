// Half the time goes to `butter`, spread over four callers, and half to `hot`.
#include <stdlib.h>

static volatile unsigned long sink;

#define KEPT __attribute__((noinline))

static inline __attribute__((always_inline)) void churn(long rounds) {
    for (long i = 0; i < rounds; i++)
        sink += (unsigned long)i;
}

KEPT static void butter(void) {
    churn(100000);
}

KEPT static void hot(void) {
    churn(400000);
}

#define CALLER(name, tag)                                                                          \
    KEPT static void name(void) {                                                                  \
        butter();                                                                                  \
        sink += (tag);                                                                             \
    }
CALLER(north, 1)
CALLER(east, 2)
CALLER(south, 3)
CALLER(west, 4)

int main(int argc, char **argv) {
    for (long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 400; rounds > 0; rounds--) {
        north();
        east();
        south();
        west();
        hot();
    }
    return 0;
}
