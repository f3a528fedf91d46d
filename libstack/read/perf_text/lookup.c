#include "read/perf_text/lookup.h"

#include "read/perf_text/line.h"
#include "symbol/tidy.h"

static struct str name_key(struct text_lookup *t, const struct binary *binary, struct str symbol) {
    buf_set(&t->key, STR_OBJECT(binary));
    symbol_tidy(&t->key, symbol);
    return buf_str(&t->key);
}

static bool index_names(struct text_lookup *t, const struct binary *binary) {
    vec_each (done, &t->indexed)
        if (*done == binary)
            return true;
    vec_each (symbol, &binary->symtab.symbols) {
        uint32_t id = intern_add(&t->names, name_key(t, binary, str_of(symbol->name)));
        if (id == NO_ID || !vec_extend(&t->starts, (size_t)id + 1))
            return false;
        bool is_overloaded = t->starts.at[id] && t->starts.at[id] != symbol->start;
        t->starts.at[id] = is_overloaded ? UINT64_MAX : symbol->start;
    }
    return vec_push(&t->indexed, binary);
}

// Whether the symbol there is the one that perf printed, which also shows that it is the same
// build.
static bool agrees(struct text_lookup *t, struct binary *binary, const struct native_frame *frame,
                   uint64_t address) {
    const struct symbol *symbol = symtab_find(&binary->symtab, address);
    if (!symbol)
        return false;
    uint64_t offset;
    if (!str_to_hex(frame->offset, &offset))
        offset = address - symbol->start;
    uint32_t own = intern_find(&t->names, name_key(t, binary, str_of(symbol->name)));
    return symbol->start + offset == address &&
           own == intern_find(&t->names, name_key(t, binary, frame->symbol));
}

// perf prints an offset in the file, or in some versions and layouts the address in memory, which
// for relocated code only the symbol can place. Leaves 0 if nothing fits.
static uint64_t find_address(struct text_lookup *t, struct binary *binary,
                             const struct native_frame *frame) {
    uint64_t printed = 0, address, offset;
    str_to_hex(frame->address, &printed);
    if (binary_address(binary, printed, &address) && agrees(t, binary, frame, address))
        return address;
    if (agrees(t, binary, frame, printed))
        return printed;
    uint32_t id = intern_find(&t->names, name_key(t, binary, frame->symbol));
    if (id == NO_ID || t->starts.at[id] == UINT64_MAX || !str_to_hex(frame->offset, &offset))
        return 0;
    address = t->starts.at[id] + offset;
    return (address - printed) % 4096 ? 0 : address; // code moves by whole pages
}

static bool expand(struct text_lookup *t, struct collector *c, struct native_frame frame,
                   bool is_leaf) {
    if (!str_starts(frame.object, "/") || native_is_kernel(frame.object) ||
        native_is_jit(frame.object) || str_is(frame.symbol, UNKNOWN_NAME))
        return true;
    struct binary *binary = binary_set_add(&t->binaries, frame.object, (struct binary_identity){0});
    if (!binary || !binary_open(binary) || !binary_load_symbols(binary) || !index_names(t, binary))
        return false;
    uint64_t address = find_address(t, binary, &frame);
    if (!address) {
        if (!binary->located && frame.offset.len && !str_ends(frame.symbol, "@plt") &&
            intern_find(&t->names, name_key(t, binary, frame.symbol)) != NO_ID)
            binary->located = LOCATE_REBUILT;
        return !t->key.failed;
    }
    size_t first = t->expansions.len;
    if (!binary_describe(
            binary, address - !is_leaf,
            (struct detail){collector_needs_inlines(c, true), collector_reading(c)->context},
            &t->frames))
        return false;
    if (!t->frames.len)
        return true;
    t->frames.at[0].function = frame.symbol;
    if (!native_push_sources(c, frame, &t->frames, &t->expansions))
        return false;
    ids_reverse(t->expansions.at + first, t->expansions.len - first);
    return true;
}

bool text_lookup_frame(struct text_lookup *t, struct collector *c, struct str line, bool is_leaf,
                       id_vec *frames) {
    buf_set(&t->key, line);
    buf_char(&t->key, is_leaf ? 'L' : 'C');
    uint32_t id = t->key.failed ? NO_ID : intern_add(&t->lines, buf_str(&t->key));
    if (id == NO_ID || (id == t->ends.len && !(expand(t, c, perf_parse_frame(line), is_leaf) &&
                                               vec_push(&t->ends, (uint32_t)t->expansions.len))))
        return false;
    uint32_t first = id ? t->ends.at[id - 1] : 0;
    return first == t->ends.at[id] ||
           ids_append(frames, t->expansions.at + first, t->ends.at[id] - first);
}

void text_lookup_free(struct text_lookup *t) {
    binary_set_free(&t->binaries);
    intern_free(&t->names);
    vec_free(&t->starts);
    vec_free(&t->indexed);
    intern_free(&t->lines);
    vec_free(&t->ends);
    vec_free(&t->expansions);
    vec_free(&t->frames);
    buf_free(&t->key);
}
