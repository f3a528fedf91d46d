// A program whose function `parse` costs as much as PARSE_ROUNDS says.
#ifndef PARSE_ROUNDS
#define PARSE_ROUNDS 1
#endif

enum { ROUND = 10000000 };

static volatile unsigned sink;

static void parse(void) {
    for (unsigned i = 0; i < PARSE_ROUNDS * ROUND; i++)
        sink += i;
}

static void render(void) {
    for (unsigned i = 0; i < ROUND; i++)
        sink += i;
}

int main(void) {
    parse();
    render();
    return 0;
}
