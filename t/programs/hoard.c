// At the peak, heavy holds 300 blocks of 4096 bytes, light 100, and crumb 16 bytes. Then light's
// are freed, unless there is an argument.
#include <stdlib.h>

enum { BLOCK = 4096, HEAVY_BLOCKS = 300, LIGHT_BLOCKS = 100, CRUMB = 16 };

static void *volatile kept;
static void *light_blocks[LIGHT_BLOCKS];

static void heavy(void) {
    for (int i = 0; i < HEAVY_BLOCKS; i++)
        kept = malloc(BLOCK);
}

static void light(void) {
    for (int i = 0; i < LIGHT_BLOCKS; i++)
        light_blocks[i] = malloc(BLOCK);
}

static void crumb(void) {
    kept = malloc(CRUMB);
}

static void outer(void) {
    crumb();
    heavy();
    light();
}

int main(int argc, char **argv) {
    (void)argv;
    outer();
    if (argc > 1)
        return 0;
    for (int i = 0; i < LIGHT_BLOCKS; i++)
        free(light_blocks[i]);
    return 0;
}
