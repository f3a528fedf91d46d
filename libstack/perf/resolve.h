// Turns addresses into frame names. Each place in a binary is named once, and a small cache in
// front of that answers for nearly every address.
#pragma once

#include "collect/native.h"
#include "perf/jit.h"
#include "symbol/arch.h"

// What stands at an address.
struct place {
    struct binary *binary;
    uint32_t name;  // the only one, or the index of the first in `expansions`, which are leaf first
    uint16_t count; // of names
    uint8_t kind;   // an enum frame_class
    uint32_t rule;  // for unwinding, if there is a binary
};

struct cached_place {
    uint64_t address;
    uint32_t version; // of the process, doubled, plus one for a return address
    struct place place;
};

enum { PLACE_CACHE_BITS = 15 };

// Set the first seven members, and leave the rest zero.
struct resolver {
    struct machine *machine;
    struct collector *collector;
    struct diag *diag;
    struct detail detail;
    const struct arch *arch; // NULL unless stacks are to be unwound

    struct jit jit;

    uint64_t time; // of the sample, since JIT code comes and goes
    struct cached_place cache[1 << PLACE_CACHE_BITS];
    struct intern keys;
    VEC(struct place) places;
    id_vec expansions;
    struct tidy_cache tidied;
    struct kernel kernel;
    source_vec frames;
};

const struct place *resolve_uncached(struct resolver *r, const struct process *process,
                                     uint64_t address, bool returns, struct cached_place *slot);

static inline struct cached_place *resolve_slot(struct resolver *r, uint64_t address,
                                                uint32_t version) {
    return &r->cache[(address + version) * 0x9e3779b97f4a7c15u >> (64 - PLACE_CACHE_BITS)];
}

static inline bool slot_holds(const struct cached_place *slot, uint64_t address, uint32_t version) {
    return slot->address == address && slot->version == version && slot->place.count;
}

// Valid until the next call; NULL on failure. A return address is looked up as the call before it.
static inline const struct place *resolve(struct resolver *r, const struct process *process,
                                          uint64_t address, bool returns) {
    uint32_t version = 2 * process->version + returns;
    struct cached_place *slot = resolve_slot(r, address, version);
    if (slot_holds(slot, address, version))
        return &slot->place;
    return resolve_uncached(r, process, address, returns, slot);
}

// The kernel symbol at an address, or NULL; `ok` is cleared on failure.
const struct symbol *resolve_kernel_symbol(struct resolver *r, uint64_t address, bool *ok);
void resolver_free(struct resolver *r);
