#include "perf/resolve.h"

#include <stdio.h>

#include "symbol/unwind.h"

// Two addresses with equal keys have the same names. It has no padding.
struct key {
    const void *object;
    uint64_t offset, returns;
};

static bool load_kernel(struct resolver *r) {
    return r->kernel.status ||
           kernel_load(&r->kernel, &r->machine->header->kernel, &r->options->search, r->diag);
}

const struct symbol *resolve_kernel_symbol(struct resolver *r, uint64_t address, bool *ok) {
    const struct mapping *mapping = process_find(&r->machine->kernel, address);
    if (!load_kernel(r))
        *ok = false;
    return *ok ? kernel_find(
                     &r->kernel, address,
                     str_of(mapping && mapping->kind == MAPPED_MODULE ? mapping->name : NULL))
               : NULL;
}

static bool describe_kernel(struct resolver *r, const struct mapping *mapping, uint64_t address) {
    bool ok = true;
    if (mapping && mapping->kind == MAPPED_KERNEL_SYMBOL)
        return vec_push(&r->frames, (struct source_frame){.function = str_of(mapping->name)});
    // Not the byte before: kernel chains pass through interrupts, which may stop a function at its
    // start.
    const struct symbol *symbol = resolve_kernel_symbol(r, address, &ok);
    return ok && (!symbol ||
                  vec_push(&r->frames, (struct source_frame){.function = str_of(symbol->name)}));
}

static bool describe_file(struct resolver *r, struct binary *binary, struct key key,
                          struct place *place) {
    uint64_t address;
    if (!binary_open(binary))
        return false;
    if (!binary_address(binary, key.offset, &address))
        return true;
    if (r->arch && (place->rule = unwind_rule(place->binary = binary, r->arch,
                                              address - key.returns)) == NO_ID)
        return false;
    if (!binary_describe(binary, address - key.returns, r->detail, &r->frames))
        return false;
    // A signal handler returns to the very start of a trampoline, which no call precedes.
    bool is_trampoline = !r->frames.len || (r->arch && unwind_is_signal_frame(binary, place->rule));
    return !key.returns || !is_trampoline ||
           binary_describe(binary, address, r->detail, &r->frames);
}

static bool name_place(struct resolver *r, struct str object, uint64_t shown_address,
                       struct place *place) {
    char digits[sizeof "ffffffffffffffff"];
    snprintf(digits, sizeof digits, "%" PRIx64, shown_address);
    struct native_frame frame = {.address = str_of(digits),
                                 .symbol =
                                     r->frames.len ? r->frames.at[0].function : STR(UNKNOWN_NAME),
                                 .object = object};
    size_t first = r->expansions.len;
    if (!native_push_sources(&r->options->naming, frame, &r->frames, r->names, &r->expansions))
        return false;
    place->kind = (uint8_t)native_classify(&frame);
    place->count = (uint16_t)MIN(r->expansions.len - first, UINT16_MAX);
    ids_reverse(r->expansions.at + first, r->expansions.len - first);
    place->name = place->count == 1 ? r->expansions.at[--r->expansions.len] : (uint32_t)first;
    return true;
}

static bool make_place(struct resolver *r, const struct process *process,
                       const struct mapping *mapping, struct key key, struct place *place) {
    struct str object = mapping ? str_of(mapping->name) : STR(UNKNOWN_NAME);
    char map_path[sizeof "/tmp/perf--2147483648.map"];
    r->frames.len = 0;
    if (process == &r->machine->kernel) {
        if (!describe_kernel(r, mapping, key.offset))
            return false;
        if (r->frames.len)
            object = STR("[kernel.kallsyms]");
    } else if (mapping && mapping->kind == MAPPED_FILE) {
        if (!describe_file(r, mapping->binary, key, place))
            return false;
    } else if (mapping) {
        snprintf(map_path, sizeof map_path, "/tmp/perf-%d.map", (int)process->pid);
        object = str_of(map_path);
    }
    return name_place(r, object, key.offset, place);
}

const struct place *resolve_uncached(struct resolver *r, const struct process *process,
                                     uint64_t address, bool returns, struct cached_place *slot) {
    const struct mapping *mapping = process_find(process, address - returns);
    struct key key = {mapping, address, returns};
    if (process == &r->machine->kernel)
        key.object = mapping ? (const void *)mapping->name : process;
    else if (mapping && mapping->binary)
        key = (struct key){mapping->binary, address - mapping->start + mapping->offset, returns};
    else
        key = (struct key){mapping ? process : NULL, r->options->naming.addrs ? address : 0,
                           0}; // or stray addresses would fill memory
    uint32_t id = intern_add(&r->keys, STR_OBJECT(key));
    struct place place = {0};
    if (id == NO_ID || (id == r->places.len && !(make_place(r, process, mapping, key, &place) &&
                                                 vec_push(&r->places, place))))
        return NULL;
    *slot = (struct cached_place){address, 2 * process->version + returns, r->places.at[id]};
    return &slot->place;
}

void resolver_free(struct resolver *r) {
    intern_free(&r->keys);
    vec_free(&r->places);
    vec_free(&r->expansions);
    symtab_free(&r->kernel.symtab);
    vec_free(&r->frames);
}
