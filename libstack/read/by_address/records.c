#include "read/by_address/records.h"

#include <assert.h>

#include "read/by_address/names.h"

struct emitter {
    const struct address_records *records;
    struct address_names names;
    VEC(struct named_address) calls; // of the current stack, innermost first
    id_vec frames;                   // of the current stack, from the root
};

// An allocator's own library is usually stripped, so only its file's name tells it.
static bool is_in_allocator_library(const struct emitter *e, uint64_t address) {
    const struct library *library = libraries_find(&e->records->libraries, address);
    if (!library)
        return false;
    struct str file = str_basename(library->path);
    return str_starts(file, "libjemalloc") || str_starts(file, "libtcmalloc");
}

// A return address is the instruction after the call, which may be in another line or function.
static uint64_t call_before(uint64_t address) {
    return address ? address - 1 : 0;
}

// Finds the calls that led to an allocation. A stack that is all the allocator's keeps its root.
static bool find_heap_calls(struct emitter *e, size_t from, size_t to) {
    const uint64_t *addresses = e->records->addresses.at;
    while (from + 1 < to && is_in_allocator_library(e, addresses[from]))
        from++;
    for (size_t i = from; i < to; i++) {
        struct named_address call;
        if (!address_names_find(&e->names, call_before(addresses[i]), &call))
            return false;
        if (call.owner == OWNER_ALLOCATOR && i + 1 < to)
            e->calls.len = 0;
        else if (!vec_push(&e->calls, call))
            return false;
    }
    return true;
}

// The first address is the interrupted instruction. Depending on the unwinder, the signal's handler
// and that same address may follow it.
static bool find_cpu_calls(struct emitter *e, size_t from, size_t to) {
    const uint64_t *addresses = e->records->addresses.at;
    for (size_t i = from; i < to; i++) {
        bool follows_leaf = e->calls.len == 1;
        if (follows_leaf && addresses[i] == addresses[from])
            continue;
        uint64_t address = i == from ? addresses[i] : call_before(addresses[i]);
        struct named_address call;
        if (!address_names_find(&e->names, address, &call))
            return false;
        if (follows_leaf && call.owner == OWNER_HANDLER)
            continue;
        if (!vec_push(&e->calls, call))
            return false;
    }
    return true;
}

static bool build_stack(struct emitter *e, size_t from, size_t to) {
    e->calls.len = 0;
    bool found = e->records->is_heap ? find_heap_calls(e, from, to) : find_cpu_calls(e, from, to);
    if (!found)
        return false;
    for (size_t i = e->calls.len; i > 0; i--) {
        struct named_address call = e->calls.at[i - 1];
        if (call.count && !ids_append(&e->frames, e->names.frames.at + call.first, call.count))
            return false;
        if (e->frames.len > MAX_DEPTH) {
            struct collector *c = e->names.collector;
            return diag_fail(collector_diag(c), "%s: " TOO_DEEP_TEXT, collector_input_name(c));
        }
    }
    return true;
}

static bool emit_all(struct emitter *e, struct collector *c, const struct metric_set *set) {
    size_t from = 0;
    vec_each (record, &e->records->all) {
        e->frames.len = 0;
        bool needs_stack = collector_values_need_stack(c, set, record->values);
        if (needs_stack && !build_stack(e, from, record->end))
            return false;
        struct event event = {.stack = stack_of(&e->frames), .merged = record->samples};
        if (!collector_add_values(c, set, record->values, &event))
            return false;
        from = record->end;
    }
    address_names_report(&e->names);
    return true;
}

bool address_records_emit(struct address_records *records, struct collector *collector,
                          const struct metric_set *set) {
    assert(set->count <= MOST_VALUES);
    libraries_sort(&records->libraries);
    struct emitter e = {.records = records};
    address_names_init(&e.names, collector, &records->libraries);
    bool ok = emit_all(&e, collector, set);
    address_names_free(&e.names);
    vec_free(&e.calls);
    vec_free(&e.frames);
    return ok;
}

void address_records_free(struct address_records *records) {
    vec_free(&records->addresses);
    vec_free(&records->all);
    libraries_free(&records->libraries);
}
