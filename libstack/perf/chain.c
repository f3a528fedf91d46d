#include "perf/chain.h"

#include "symbol/trampoline.h"
#include "symbol/unwind.h"

enum { WORD = sizeof(uint64_t), DEEPEST_UNWOUND = 8192 };

// The modes above this one are a guest's.
enum { MODE_OF_HYPERVISOR = 3 };

// One stack in the making.
struct walk {
    struct resolver *resolver;
    const struct chain_source *source;
    id_vec *places;
    struct chain_result *result;
};

// The code of a guest or a hypervisor, of which we know nothing.
static const struct space elsewhere = {.number = INT32_MAX};

static bool is_of_guest(const struct chain_source *source) {
    return (source->misc & MISC_MODE) > MODE_OF_HYPERVISOR;
}

// Returns the code in which the sample's own address lies.
static const struct space *own_space(const struct chain_source *source) {
    int mode = source->misc & MISC_MODE;
    if (mode == MODE_KERNEL)
        return source->kernel;
    if (mode >= MODE_OF_HYPERVISOR)
        return &elsewhere;
    return source->user;
}

// Returns the code in which the addresses after a marker lie.
static const struct space *space_after(const struct walk *walk, uint64_t marker) {
    if (is_of_guest(walk->source))
        return &elsewhere;
    if (marker == CONTEXT_KERNEL)
        return walk->source->kernel;
    if (marker == CONTEXT_USER)
        return walk->source->user;
    return &elsewhere;
}

// The first address after a marker is where that side stopped; the others are return addresses.
static bool add_entries(struct walk *walk, const struct space *space, struct str entries,
                        bool kernel_only) {
    id_vec *places = walk->places;
    size_t count = entries.len / WORD;
    if (!vec_reserve(places, count))
        return false;
    size_t length = places->len; // a local, since this loop runs for every frame
    bool returns = false;
    for (size_t i = 0; i < count; i++) {
        uint64_t entry;
        memcpy(&entry, entries.ptr + i * WORD, WORD);
        if (entry < CONTEXT_FIRST) {
            uint32_t place = resolve(walk->resolver, space, entry, returns);
            if (place == NO_ID)
                return false;
            places->at[length++] = place;
            returns = true;
            continue;
        }
        if (entry == CONTEXT_DEFERRED || (entry == CONTEXT_USER && kernel_only))
            break;
        space = space_after(walk, entry);
        returns = false;
    }
    places->len = length;
    return true;
}

// Returns a user address without the signature that pointer authentication puts in its top bits.
// A recording does not say how many bits are the address, so the widest that is mapped counts.
static uint64_t without_signature(const struct walk *walk, uint64_t address) {
    static const int usual_widths[] = {48, 47, 42, 39};
    uint64_t mask = walk->resolver->places->settings.arch->address_mask;
    if (mask == UINT64_MAX)
        return address;
    for (size_t i = 0; i < COUNT_OF(usual_widths); i++) {
        uint64_t bare = address & (((uint64_t)1 << usual_widths[i]) - 1);
        if (space_find(walk->source->user, bare))
            return bare;
    }
    return address & mask;
}

// Returns whether the sample has the registers that unwinding starts from.
static bool load_registers(struct unwinding *u, const struct perf_sample *sample) {
    struct cursor values = cursor_over(sample->registers);
    // The sample has a value for each bit of the mask, in perf's own numbering.
    for (int index = 0; index < MOST_REGISTERS && values.rest.len; index++) {
        if (!(sample->attr->user_registers & register_bit(index)))
            continue;
        uint64_t value = cursor_u64(&values);
        int number = (int)u->arch->from_perf[index];
        if (number < 0)
            continue;
        u->registers[number] = value;
        u->known |= register_bit(number);
    }
    u->stack_start = u->registers[u->arch->sp];
    return unwinding_knows(u, u->arch->pc) && unwinding_knows(u, u->arch->sp);
}

// Steps out of JIT code, which has no CFI. A Python trampoline is known only by its name and its
// size, so the caller that it gives must lie in a binary's code.
static bool step_out_of_jit(const struct walk *walk, const struct place *place,
                            const struct cfi_rule *usual_rule, struct unwinding *u) {
    struct cfi_rule rule;
    if (!trampoline_rule(place->key.owner, u, &rule))
        return unwind_step(u, NULL, usual_rule);
    if (!unwind_step(u, NULL, &rule))
        return false;
    const struct mapping *caller = space_find(walk->source->user, u->registers[u->arch->pc] - 1);
    return caller && caller->binary;
}

static bool step(const struct walk *walk, const struct place *place, const struct cfi_rule *rule,
                 struct unwinding *u) {
    if (place->key.kind == PLACE_IN_JIT)
        return step_out_of_jit(walk, place, rule, u);
    return object_unwind_step(place->object, rule, u);
}

// Notes why no caller was found for a place.
static void note_end(struct walk *walk, const struct place *place, const struct cfi_rule *rule,
                     const struct unwinding *u) {
    const struct perf_sample *sample = &walk->source->sample;
    walk->result->cut_by_copy = u->ran_out && sample->stack_full;
    if (walk->result->cut_by_copy || sample->is_32_bit)
        return;
    bool is_root = place->key.kind == PLACE_IN_FILE && unwind_is_at_root(u, rule);
    walk->result->is_rootless = !is_root;
}

static bool add_unwound(struct walk *walk) {
    struct places *table = walk->resolver->places;
    const struct perf_sample *sample = &walk->source->sample;
    struct unwinding u = {.arch = table->settings.arch, .interrupted = true};
    if (!sample->is_32_bit)
        u.stack = sample->stack;
    if (!load_registers(&u, sample))
        return true;

    for (int depth = 0; depth < DEEPEST_UNWOUND; depth++) {
        uint64_t pc = without_signature(walk, u.registers[u.arch->pc]);
        uint32_t number = resolve(walk->resolver, walk->source->user, pc, !u.interrupted);
        if (number == NO_ID || !vec_push(walk->places, number))
            return false;
        struct place *place = places_at(table, number);
        const struct cfi_rule *rule = place_rule(table, place);
        if (!rule)
            return false;
        if (!step(walk, place, rule, &u)) {
            note_end(walk, place, rule, &u);
            break;
        }
    }
    return true;
}

static bool add_user_address(struct walk *walk, uint64_t address, bool returns) {
    uint32_t place = resolve(walk->resolver, walk->source->user, address, returns);
    return place != NO_ID && vec_push(walk->places, place);
}

// A function that has not saved the link register has no frame, so the frame pointers skip its
// caller. This adds that caller after the leaf, which is the last place. `callers` are the entries
// that follow the leaf.
static bool add_skipped_caller(struct walk *walk, struct str callers) {
    struct places *table = walk->resolver->places;
    const struct perf_sample *sample = &walk->source->sample;
    struct unwinding u = {.arch = table->settings.arch};
    load_registers(&u, sample);
    if (sample->is_32_bit || !unwinding_knows(&u, u.arch->lr))
        return true;
    const struct cfi_rule *rule = place_rule(table, places_at(table, vec_last(walk->places)));
    if (!rule)
        return false;
    if (!cfi_returns_by_link_register(rule, u.arch))
        return true;

    // Some compilers describe a frame only a few instructions after they have made it.
    uint64_t caller = without_signature(walk, u.registers[u.arch->lr]);
    struct cursor next = cursor_over(callers);
    if (!caller || caller == without_signature(walk, cursor_u64(&next)))
        return true;
    return add_user_address(walk, caller, true);
}

// Returns the entries of the user's part of the call chain.
static struct str user_entries(const struct chain_source *source) {
    if (source->deferred.len)
        return source->deferred;
    struct cursor entries = cursor_over(source->sample.chain);
    while (entries.rest.len >= WORD)
        if (cursor_u64(&entries) == CONTEXT_USER)
            break;
    return entries.rest;
}

// Adds the user's part of the call chain, for a processor that has a link register.
static bool add_linked_entries(struct walk *walk) {
    struct cursor entries = cursor_over(user_entries(walk->source));
    bool returns = false;
    while (entries.rest.len >= WORD) {
        uint64_t entry = cursor_u64(&entries);
        if (entry == CONTEXT_DEFERRED)
            break;
        if (entry >= CONTEXT_FIRST)
            continue;
        if (!add_user_address(walk, without_signature(walk, entry), returns))
            return false;
        if (!returns && !add_skipped_caller(walk, entries.rest))
            return false;
        returns = true;
    }
    return true;
}

static bool add_own_address(struct walk *walk, const struct space *space) {
    const struct perf_sample *sample = &walk->source->sample;
    // As in perf script, a tracepoint's own address says nothing.
    if (sample->attr->type == TYPE_TRACEPOINT || !(sample->attr->sample_type & SAMPLE_IP))
        return true;
    uint32_t place = resolve(walk->resolver, space, sample->ip, false);
    return place != NO_ID && vec_push(walk->places, place);
}

// The registers and the copy of the stack are the host's, so they say nothing about a guest.
static bool add_guest(struct walk *walk) {
    size_t start = walk->places->len;
    if (!add_entries(walk, &elsewhere, walk->source->sample.chain, false))
        return false;
    // Most kernels leave a guest's call chain empty.
    if (walk->places->len == start)
        return add_own_address(walk, &elsewhere);
    return true;
}

static bool add_all(struct walk *walk) {
    const struct chain_source *source = walk->source;
    const struct perf_sample *sample = &source->sample;
    const struct space *space = own_space(source);
    if (is_of_guest(source))
        return add_guest(walk);
    if (!(sample->attr->sample_type & SAMPLE_CALLCHAIN))
        return add_own_address(walk, space);

    bool has_copy = sample->registers.len && (sample->attr->sample_type & SAMPLE_STACK_USER);
    if (has_copy && walk->resolver->places->settings.unwinds)
        return add_entries(walk, space, sample->chain, true) && add_unwound(walk);
    const struct arch *arch = walk->resolver->places->settings.arch;
    if (arch && arch->lr >= 0)
        return add_entries(walk, space, sample->chain, true) && add_linked_entries(walk);
    return add_entries(walk, space, sample->chain, false) &&
           add_entries(walk, source->user, source->deferred, false);
}

bool chain_build(struct resolver *r, const struct chain_source *source, id_vec *places,
                 struct chain_result *result) {
    *result = (struct chain_result){0};
    r->time = (uint64_t)source->sample.event.time;
    size_t start = places->len;
    if (!add_all(&(struct walk){r, source, places, result}))
        return false;
    result->depth = (uint32_t)(places->len - start);
    return true;
}

bool chain_is_deferred(struct str entries, uint64_t *cookie) {
    if (entries.len < 2 * WORD)
        return false;
    struct cursor tail = cursor_over(str_from(entries, entries.len - 2 * WORD));
    uint64_t marker = cursor_u64(&tail);
    *cookie = cursor_u64(&tail);
    return marker == CONTEXT_DEFERRED;
}
