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

static bool is_sorted(const struct symtab *table) {
    for (size_t i = 1; i < table->symbols.len; i++)
        if (table->symbols.at[i].start < table->symbols.at[i - 1].start)
            return false;
    return true;
}

// Aliases keep their order.
static bool sort_symbols(struct symtab *table) {
    struct symtab sorted = {0};
    keyed_vec order = {0};
    size_t count = table->symbols.len;
    bool ok = vec_extend(&order, count) && vec_reserve(&sorted.symbols, count);
    for (size_t i = 0; i < order.len; i++)
        order.at[i] = (struct keyed){table->symbols.at[i].start, i};
    ok = ok && sort_keyed(&order);
    for (size_t i = 0; ok && i < count; i++)
        sorted.symbols.at[sorted.symbols.len++] = table->symbols.at[order.at[i].value];
    vec_free(&order);
    vec_free(&table->symbols);
    table->symbols = sorted.symbols;
    return ok;
}

bool symtab_finish(struct symtab *table) {
    if (!is_sorted(table) && !sort_symbols(table))
        return false;
    vec_each (symbol, &table->symbols)
        if (symbol->end == symbol->start)
            symbol->end = symbol == &vec_last(&table->symbols) ? symbol->start + LAST_SYMBOL_SIZE
                                                               : symbol[1].start;
    return true;
}

// The index of the first symbol that starts where this one does.
static size_t first_alias(const struct symtab *table, size_t index) {
    uint64_t start = table->symbols.at[index].start;
    if (!index || table->symbols.at[index - 1].start != start)
        return index;
    return start ? vec_count_at_most(&table->symbols, start - 1) : 0;
}

// Moves the best to the front. That means demangling, so it waits until they are looked up.
static void choose_alias(struct symbol *aliases, size_t count) {
    size_t best = 0;
    for (size_t i = 1; i < count; i++)
        if (is_better(&aliases[i], &aliases[best]))
            best = i;
    struct symbol chosen = aliases[best];
    aliases[best] = aliases[0];
    aliases[0] = chosen;
    aliases[0].chosen = true;
}

const struct symbol *symtab_find(struct symtab *table, uint64_t address) {
    size_t after = vec_count_at_most(&table->symbols, address);
    for (int back = 0; after && back < MOST_NESTED; back++) {
        size_t first = first_alias(table, after - 1);
        struct symbol *symbol = &table->symbols.at[first];
        if (!symbol->chosen)
            choose_alias(symbol, after - first);
        if (address < symbol->end)
            return symbol;
        after = first;
    }
    return NULL;
}

void symtab_free(struct symtab *table) {
    vec_free(&table->symbols);
    arena_free(&table->names);
}
