#include "perf/resolve.h"

#include <stdio.h>

#include "symbol/unwind.h"

// Two addresses with equal keys have the same names. It has no padding.
struct key {
    const void *object;
    uint64_t offset, returns;
};

static bool load_kernel(struct resolver *r) {
    return r->kernel.status || kernel_load(&r->kernel, &r->machine->header->kernel,
                                           &collector_reading(r->collector)->search, r->diag);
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

static bool is_label(struct binary *binary, uint64_t address) {
    const struct symbol *symbol = symtab_find(&binary->symtab, address);
    return symbol && symbol->is_label;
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
    if (!key.returns)
        return true;
    // A signal handler returns to the very start of a trampoline, which no call precedes.
    bool is_trampoline = !r->frames.len || (r->arch && unwind_is_signal_frame(binary, place->rule));
    // Between two labels either name is right, and perf takes the later unless it unwinds.
    bool takes_later =
        is_trampoline || (!r->arch && is_label(binary, address - 1) && is_label(binary, address));
    return !takes_later || binary_describe(binary, address, r->detail, &r->frames);
}

// Names r->frames, and then `leaf` if that is not empty.
static bool name_place(struct resolver *r, struct native_frame frame, struct str leaf,
                       struct place *place) {
    frame.symbol = r->frames.len ? r->frames.at[0].function : STR(UNKNOWN_NAME);
    size_t first = r->expansions.len;
    if (!native_push_sources(r->collector, frame, &r->frames, &r->expansions) ||
        (leaf.len && !collector_push_function(r->collector, &r->expansions, leaf)))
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
    } else if (mapping && !str_starts(object, "[")) {
        snprintf(map_path, sizeof map_path, "/tmp/perf-%d.map", (int)process->pid);
        object = str_of(map_path);
    }
    char digits[sizeof "ffffffffffffffff"];
    snprintf(digits, sizeof digits, "%" PRIx64, key.offset);
    return name_place(
        r, (struct native_frame){.address = str_of(digits), .object = object, .tidied = &r->tidied},
        STR(""), place);
}

// An opcode is the leaf, where the thread stopped in this code.
static bool make_jit_place(struct resolver *r, const struct jit_place *jit, struct key key,
                           struct place *place) {
    struct str opcode;
    r->frames.len = 0;
    if (!vec_extend(&r->frames, 1) ||
        !jit_describe(&r->jit, jit, key.offset - key.returns, r->frames.at, &opcode))
        return false;
    struct native_frame frame = {.object = STR("[JIT]")};
    return name_place(r, frame, key.returns ? STR("") : opcode, place);
}

static struct key choose_key(const struct resolver *r, const struct process *process,
                             const struct mapping *mapping, const struct jit_code *code,
                             uint64_t address, bool returns) {
    if (code)
        return (struct key){code, r->jit.needs_lines || r->jit.options->jit_ir ? address : 0,
                            returns};
    if (process == &r->machine->kernel)
        return (struct key){mapping ? (const void *)mapping->name : process, address, returns};
    if (mapping && mapping->binary)
        return (struct key){mapping->binary, address - mapping->start + mapping->offset, returns};
    return (struct key){mapping ? process : NULL,
                        collector_needs_addresses(r->collector) ? address : 0,
                        0}; // or stray addresses would fill memory
}

const struct place *resolve_uncached(struct resolver *r, const struct process *process,
                                     uint64_t address, bool returns, struct cached_place *slot) {
    const struct mapping *mapping = process_find(process, address - returns);
    struct jit_place jit;
    if (!jit_find(&r->jit, process, mapping, address - returns, r->time, &jit))
        return NULL;
    struct key key = choose_key(r, process, mapping, jit.code, address, returns);
    uint32_t id = intern_add(&r->keys, STR_OBJECT(key));
    if (id == NO_ID)
        return NULL;
    if (id == r->places.len) {
        struct place place = {0};
        if (!(jit.code ? make_jit_place(r, &jit, key, &place)
                       : make_place(r, process, mapping, key, &place)) ||
            !vec_push(&r->places, place))
            return NULL;
    }
    if (!jit.varies)
        *slot = (struct cached_place){address, 2 * process->version + returns, r->places.at[id]};
    return &r->places.at[id];
}

void resolver_free(struct resolver *r) {
    intern_free(&r->keys);
    tidy_cache_free(&r->tidied);
    vec_free(&r->places);
    vec_free(&r->expansions);
    symtab_free(&r->kernel.symtab);
    vec_free(&r->frames);
    jit_free(&r->jit);
}
