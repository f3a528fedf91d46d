#include "read/perf_text/lookup.h"

#include "read/perf_text/line.h"
#include "symbol/tidy.h"

// Code is relocated by whole pages, which are at least this large.
enum { SMALLEST_PAGE = 4096 };

// The start of a name that several functions share.
#define AMBIGUOUS_START UINT64_MAX

void text_lookup_init(struct text_lookup *lookup, struct collector *collector) {
    *lookup = (struct text_lookup){.binaries.search = &collector_reading(collector)->search};
}

static struct str name_key(struct text_lookup *lookup, const struct binary *binary,
                           struct str symbol) {
    buf_set(&lookup->key, STR_OBJECT(binary));
    symbol_tidy(&lookup->key, symbol);
    return buf_str(&lookup->key);
}

static uint32_t find_name(struct text_lookup *lookup, const struct binary *binary,
                          struct str symbol) {
    return intern_find(&lookup->names, name_key(lookup, binary, symbol));
}

static bool index_names(struct text_lookup *lookup, const struct binary *binary) {
    vec_each (done, &lookup->indexed)
        if (*done == binary)
            return true;
    vec_each (symbol, &binary->symtab.symbols) {
        uint32_t id = intern_add(&lookup->names, name_key(lookup, binary, str_of(symbol->name)));
        if (id == NO_ID || !vec_extend(&lookup->starts, (size_t)id + 1))
            return false;
        bool is_overloaded = lookup->starts.at[id] && lookup->starts.at[id] != symbol->start;
        lookup->starts.at[id] = is_overloaded ? AMBIGUOUS_START : symbol->start;
    }
    return vec_push(&lookup->indexed, binary);
}

// Whether the symbol there is the one that perf printed, which also shows that it is the same
// build.
static bool agrees(struct text_lookup *lookup, struct binary *binary,
                   const struct native_frame *frame, uint64_t address) {
    const struct symbol *symbol = symtab_find(&binary->symtab, address);
    if (!symbol)
        return false;
    uint64_t offset;
    if (str_to_hex(frame->offset, &offset) && symbol->start + offset != address)
        return false;
    uint32_t own = find_name(lookup, binary, str_of(symbol->name));
    uint32_t printed = find_name(lookup, binary, frame->symbol);
    return own == printed;
}

// perf prints an offset in the file, or in some versions and layouts the address in memory, which
// for relocated code only the symbol can place. Leaves 0 if nothing fits.
static uint64_t find_address(struct text_lookup *lookup, struct binary *binary,
                             const struct native_frame *frame) {
    uint64_t printed = 0;
    str_to_hex(frame->address, &printed);
    uint64_t address;
    if (binary_address(binary, printed, &address) && agrees(lookup, binary, frame, address))
        return address;
    if (agrees(lookup, binary, frame, printed))
        return printed;
    uint32_t id = find_name(lookup, binary, frame->symbol);
    if (id == NO_ID || lookup->starts.at[id] == AMBIGUOUS_START)
        return 0;
    uint64_t offset;
    if (!str_to_hex(frame->offset, &offset))
        return 0;
    address = lookup->starts.at[id] + offset;
    if ((address - printed) % SMALLEST_PAGE != 0)
        return 0;
    return address;
}

// Tells whether a frame is a known function in a file of user code.
static bool can_look_up(const struct native_frame *frame) {
    if (!str_starts(frame->object, "/") || str_is(frame->symbol, UNKNOWN_NAME))
        return false;
    return !native_is_kernel(frame->object) && !native_is_jit(frame->object);
}

// A binary that has the frame's function, but in another place, has been rebuilt since.
static void note_misplaced(struct text_lookup *lookup, struct binary *binary,
                           const struct native_frame *frame) {
    if (binary->located)
        return;
    if (!frame->offset.len || str_ends(frame->symbol, "@plt"))
        return;
    if (find_name(lookup, binary, frame->symbol) != NO_ID)
        binary->located = LOCATE_REBUILT;
}

// Appends the frame's names to `expansions`.
static bool expand(struct text_lookup *lookup, struct collector *collector,
                   struct native_frame frame, struct text_question question) {
    if (!can_look_up(&frame))
        return true;
    struct binary *binary =
        binary_set_add(&lookup->binaries, frame.object, (struct binary_identity){0});
    if (!binary)
        return false;
    if (!binary_open(binary) || !binary_load_symbols(binary) || !index_names(lookup, binary))
        return false;
    uint64_t address = find_address(lookup, binary, &frame);
    if (!address) {
        note_misplaced(lookup, binary, &frame);
        return !lookup->key.failed;
    }
    if (!question.is_leaf)
        address--; // A return address lies just after its call.
    struct detail detail = {.inlined = question.needs_inlined,
                            .lines = collector_reading(collector)->context ||
                                     collector_needs_places(collector)};
    if (!binary_describe(binary, address, detail, &lookup->frames))
        return false;
    if (!lookup->frames.len)
        return true;
    lookup->frames.at[0].function = frame.symbol;
    struct code_site site;
    uint64_t offset;
    if (collector_needs_offsets(collector) && binary_offset(binary, address, &offset)) {
        site = code_site_in(binary, offset);
        frame.site = &site;
    }
    size_t first = lookup->expansions.len;
    if (!native_push_sources(collector, frame, lookup->frames.at, lookup->frames.len,
                             &lookup->expansions))
        return false;
    ids_reverse(lookup->expansions.at + first, lookup->expansions.len - first);
    return true;
}

bool text_lookup_frame(struct text_lookup *lookup, struct collector *collector, struct str line,
                       struct text_question question, id_vec *frames) {
    buf_set(&lookup->key, line);
    buf_add(&lookup->key, STR_OBJECT(question));
    if (lookup->key.failed)
        return false;
    uint32_t id = intern_add(&lookup->lines, buf_str(&lookup->key));
    if (id == NO_ID)
        return false;
    bool is_new = id == lookup->ends.len;
    if (is_new) {
        if (!expand(lookup, collector, perf_parse_frame(line), question))
            return false;
        if (!vec_push(&lookup->ends, (uint32_t)lookup->expansions.len))
            return false;
    }
    uint32_t first = id ? lookup->ends.at[id - 1] : 0;
    uint32_t count = lookup->ends.at[id] - first;
    if (!count)
        return true;
    return ids_append(frames, lookup->expansions.at + first, count);
}

void text_lookup_free(struct text_lookup *lookup) {
    binary_set_free(&lookup->binaries);
    intern_free(&lookup->names);
    vec_free(&lookup->starts);
    vec_free(&lookup->indexed);
    intern_free(&lookup->lines);
    vec_free(&lookup->ends);
    vec_free(&lookup->expansions);
    vec_free(&lookup->frames);
    buf_free(&lookup->key);
}
