#include "symbol/symtab.h"

#include "base/sort.h"
#include "symbol/demangle.h"

enum {
    LAST_SYMBOL_SIZE = 4096, // The last symbol is taken to be this long, if it has no size.
    MOST_NESTED = 4,         // A look-up tries this many symbols that start before the address.
};

// What perf compares in the names of aliases.
struct name_measure {
    size_t leading_underscores;
    size_t length;
};

// perf measures a name as it shows it, which is demangled.
static struct name_measure measure_name(const char *name) {
    struct buf plain = {0};
    if (demangle(&plain, str_of(name)))
        name = buf_cstr(&plain);
    struct name_measure measure = {strspn(name, "_"), strlen(name)};
    buf_free(&plain);
    return measure;
}

static bool has_size(const struct symbol *symbol) {
    return symbol->end > symbol->start;
}

static bool is_better(const struct symbol *later, const struct symbol *earlier) {
    if (has_size(later) != has_size(earlier))
        return has_size(later);
    if (later->binding != earlier->binding)
        return later->binding > earlier->binding;
    if (strcmp(later->name, earlier->name) == 0)
        return false; // It is in both .symtab and .dynsym.
    struct name_measure later_name = measure_name(later->name);
    struct name_measure earlier_name = measure_name(earlier->name);
    if (later_name.leading_underscores != earlier_name.leading_underscores)
        return later_name.leading_underscores < earlier_name.leading_underscores;
    return later_name.length > earlier_name.length;
}

static bool is_sorted(const struct symtab *table) {
    for (size_t i = 1; i < table->symbols.len; i++)
        if (table->symbols.at[i].start < table->symbols.at[i - 1].start)
            return false;
    return true;
}

// Aliases keep their order. `order` is room to work in, which the caller frees.
static bool sort_symbols(struct symtab *table, keyed_vec *order) {
    size_t count = table->symbols.len;
    if (!vec_extend(order, count))
        return false;
    for (size_t i = 0; i < count; i++)
        order->at[i] = (struct keyed){table->symbols.at[i].start, i};
    if (!sort_keyed(order))
        return false;

    struct symtab sorted = {0};
    if (!vec_reserve(&sorted.symbols, count))
        return false;
    for (size_t i = 0; i < count; i++)
        sorted.symbols.at[i] = table->symbols.at[order->at[i].value];
    sorted.symbols.len = count;
    vec_free(&table->symbols);
    table->symbols = sorted.symbols;
    return true;
}

bool symtab_finish(struct symtab *table) {
    if (!is_sorted(table)) {
        keyed_vec order = {0};
        bool ok = sort_symbols(table, &order);
        vec_free(&order);
        if (!ok)
            return false;
    }
    vec_each (symbol, &table->symbols) {
        if (symbol->end != symbol->start)
            continue;
        if (symbol == &vec_last(&table->symbols))
            symbol->end = symbol->start + LAST_SYMBOL_SIZE;
        else
            symbol->end = symbol[1].start;
    }
    return true;
}

// Returns the index of the first symbol that starts where this one does.
static size_t first_alias(const struct symtab *table, size_t index) {
    uint64_t start = table->symbols.at[index].start;
    if (index == 0 || table->symbols.at[index - 1].start != start)
        return index;
    if (start == 0)
        return 0;
    return vec_count_at_most(&table->symbols, start - 1);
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

const struct symbol *symtab_find_indirect(struct symtab *table, uint64_t address) {
    const struct symbol *found = symtab_find(table, address);
    if (!found || found->is_indirect)
        return found;
    const struct symbol *best = found;
    const struct symbol *end = table->symbols.at + table->symbols.len;
    for (const struct symbol *alias = found; alias < end && alias->start == found->start; alias++) {
        if (!alias->is_indirect)
            continue;
        if (best == found || strspn(alias->name, "_") < strspn(best->name, "_"))
            best = alias;
    }
    return best;
}

void symtab_free(struct symtab *table) {
    vec_free(&table->symbols);
    arena_free(&table->names);
}
