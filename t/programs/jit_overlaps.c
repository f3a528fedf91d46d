// Checks jit_table_find against a search of all the code, at every address and time of many small
// tables. Their ranges are nested, repeated, empty and backwards, and many share a time.
#include <assert.h>

#include "base/memory.h"
#include "symbol/jit_code.h"

enum { TABLES = 200, MOST_CODES = 40, ADDRESSES = 48, TIMES = 12 };

void memory_note_exhausted(void) {
    abort();
}

static uint64_t pick(uint64_t limit) {
    static uint64_t state;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (state >> 33) % limit;
}

static struct jit_match search(const struct jit_code *codes, size_t count, uint64_t address,
                               uint64_t time) {
    struct jit_match match = {.until = UINT64_MAX};
    struct str name = {0};
    for (const struct jit_code *code = codes; code < codes + count; code++) {
        if (address < code->start || address >= code->end)
            continue;
        if (match.ever && !str_eq(name, code->name))
            match.ambiguous = true;
        match.ever = true;
        name = code->name;
        if (code->time > time) {
            match.until = MIN(match.until, code->time - 1);
        } else if (code->time >= match.from) {
            match.code = code;
            match.from = code->time;
        }
    }
    return match;
}

static void check_same(struct jit_match got, struct jit_match want) {
    assert(got.ever == want.ever && got.ambiguous == want.ambiguous);
    assert(got.from == want.from && got.until == want.until);
    assert(!got.code == !want.code);
    assert(!got.code || got.code->order == want.code->order);
}

static void check_table(size_t count) {
    struct jit_code codes[MOST_CODES];
    struct jit_table table = {0};
    for (size_t i = 0; i < count; i++) {
        codes[i] = (struct jit_code){.order = i, .name = str_of(pick(4) ? "f" : "g")};
        codes[i].time = pick(TIMES);
        codes[i].start = pick(ADDRESSES);
        codes[i].end = pick(3) ? codes[i].start + pick(6) : pick(ADDRESSES);
        if (!vec_push(&table.codes, codes[i]))
            abort();
    }
    if (!jit_table_finish(&table))
        abort();
    for (uint64_t address = 0; address < ADDRESSES + 6; address++)
        for (uint64_t time = 0; time <= TIMES; time++)
            check_same(jit_table_find(&table, address, time), search(codes, count, address, time));
    jit_table_free(&table);
}

int main(void) {
    for (size_t i = 0; i < TABLES; i++)
        check_table(i % MOST_CODES);
    return 0;
}
