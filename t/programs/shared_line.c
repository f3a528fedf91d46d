// One line of work is inlined into two functions that call each other, so that a stack passes the
// same lines many times.
#include <stdio.h>

enum { DEPTH = 12, ROUNDS = 3000000 };

static volatile unsigned state = 1;

__attribute__((always_inline)) static inline void stir(void) {
    for (unsigned i = 0; i < ROUNDS; i++)
        state = state * state + i; // the work
}

static void pong(int depth);

__attribute__((noinline)) static void ping(int depth) {
    stir();      // ping stirs
    pong(depth); // ping calls pong
}

__attribute__((noinline)) static void pong(int depth) {
    stir();
    if (depth > 0)
        ping(depth - 1);
}

int main(void) {
    ping(DEPTH);
    printf("%u\n", state);
    return 0;
}
