// Writes one byte from under 300 calls. Then allocates 4,000 bytes from an inlined function.
#include <stdlib.h>
#include <unistd.h>

void *volatile kept;

static void descend(int depth) {
    if (depth)
        descend(depth - 1);
    else if (write(STDOUT_FILENO, "\n", 1) != 1)
        exit(1);
}

__attribute__((always_inline)) static inline void reserve(void) {
    kept = malloc(4000);
}

static void prepare(void) {
    reserve();
}

int main(void) {
    descend(300);
    prepare();
    return 0;
}
