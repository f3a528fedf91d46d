#include "symbol/symtab.h"

#include "base/sort.h"
#include "symbol/demangle.h"

enum { LAST_SYMBOL_SIZE = 4096, MOST_NESTED = 4 };

// perf compares the names that it shows.
static void measure_name(const char *name, size_t *underscores, size_t *length) {
    struct buf plain = {0};
    const char *shown = demangle(&plain, str_of(name)) ? buf_cstr(&plain) : name;
    *underscores = strspn(shown, "_");
    *length = strlen(shown);
    buf_free(&plain);
}

static bool is_better(const struct symbol *later, const struct symbol *earlier) {
    if ((later->end > later->start) != (earlier->end > earlier->start))
        return later->end > later->start;
    if (later->binding != earlier->binding)
        return later->binding > earlier->binding;
    if (!strcmp(later->name, earlier->name))
        return false; // in both .symtab and .dynsym
    size_t underscores[2], length[2];
    measure_name(later->name, &underscores[0], &length[0]);
    measure_name(earlier->name, &underscores[1], &length[1]);
    return underscores[0] != underscores[1] ? underscores[0] < underscores[1]
                                            : length[0] > length[1];
}

bool symtab_finish(struct symtab *table) {
    struct symtab sorted = {0};
    keyed_vec order = {0};
    size_t count = table->symbols.len;
    bool ok = vec_extend(&order, count) && vec_reserve(&sorted.symbols, count);
    for (size_t i = 0; i < order.len; i++)
        order.at[i] = (struct keyed){table->symbols.at[i].start, i};
    ok = ok && sort_keyed(&order);
    for (size_t i = 0; ok && i < count; i++) {
        struct symbol symbol = table->symbols.at[order.at[i].value];
        if (symbol.end == symbol.start)
            symbol.end = i + 1 < count ? order.at[i + 1].key : symbol.start + LAST_SYMBOL_SIZE;
        if (!i || symbol.start != order.at[i - 1].key)
            sorted.symbols.at[sorted.symbols.len++] = symbol;
        else if (is_better(&symbol, &vec_last(&sorted.symbols)))
            vec_last(&sorted.symbols) = symbol;
    }
    vec_free(&order);
    vec_free(&table->symbols);
    table->symbols = sorted.symbols;
    return ok;
}

const struct symbol *symtab_find(const struct symtab *table, uint64_t address) {
    size_t after = vec_count_at_most(&table->symbols, address);
    for (size_t back = 1; back <= MIN(after, MOST_NESTED); back++)
        if (address < table->symbols.at[after - back].end)
            return &table->symbols.at[after - back];
    return NULL;
}

void symtab_free(struct symtab *table) {
    vec_free(&table->symbols);
    arena_free(&table->names);
}
