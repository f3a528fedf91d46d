#include "perf/chain.h"

#include "symbol/unwind.h"

enum { WORD = sizeof(uint64_t), DEEPEST_UNWOUND = 8192 };

// Adds the frames at an address.
static inline const struct place *add_address(struct chain *chain, struct resolver *r,
                                              const struct process *process, uint64_t address,
                                              bool returns) {
    const struct place *place = resolve(r, process, address, returns);
    if (!place)
        return NULL;
    chain->classes[place->kind]++;
    if (place->count == 1)
        return vec_push(&chain->frames, place->name) ? place : NULL;
    chain->classes[FRAME_INLINED] += place->count - 1u;
    return ids_append(&chain->frames, r->expansions.at + place->name, place->count) ? place : NULL;
}

// Adds return addresses for as long as the cache has a plain name for each, as it nearly always
// has. Returns how many bytes that was.
static size_t add_cached_callers(struct chain *chain, struct resolver *r,
                                 const struct process *side, struct str entries) {
    if (!vec_reserve(&chain->frames, entries.len / WORD))
        return 0;
    uint32_t version = 2 * side->version + 1, *names = chain->frames.at + chain->frames.len,
             count = 0;
    for (; count < entries.len / WORD; count++) {
        uint64_t address;
        memcpy(&address, entries.ptr + count * WORD, WORD);
        const struct cached_place *slot = resolve_slot(r, address, version);
        if (!slot_holds(slot, address, version) || slot->place.count != 1 ||
            slot->place.kind != FRAME_KNOWN)
            break;
        names[count] = slot->place.name;
    }
    chain->frames.len += count;
    chain->classes[FRAME_KNOWN] += count;
    return count * WORD;
}

// The first address after a marker is where that side stopped; the others are return addresses.
static bool add_entries(struct chain *chain, struct resolver *r, const struct process *user,
                        const struct process *side, struct str entries, bool kernel_only) {
    static const struct process elsewhere = {.version = INT32_MAX}; // a guest or a hypervisor
    bool returns = false;
    for (size_t at = 0; at + WORD <= entries.len; at += WORD) {
        uint64_t address;
        memcpy(&address, entries.ptr + at, WORD);
        if (address >= CONTEXT_FIRST) {
            if (address == CONTEXT_DEFERRED || (address == CONTEXT_USER && kernel_only))
                break;
            side = address == CONTEXT_KERNEL ? &r->machine->kernel
                   : address == CONTEXT_USER ? user
                                             : &elsewhere;
        } else if (!add_address(chain, r, side, address, returns)) {
            return false;
        } else {
            at += add_cached_callers(chain, r, side, str_from(entries, at + WORD));
        }
        returns = address < CONTEXT_FIRST;
    }
    return true;
}

static bool load_registers(struct unwinding *u, const struct perf_sample *sample) {
    struct cursor c = cursor_over(sample->registers);
    for (uint64_t left = sample->attr->user_registers; left && c.rest.len; left &= left - 1) {
        int index = __builtin_ctzll(left),
            number = index < MOST_REGISTERS ? u->arch->from_perf[index] : -1;
        uint64_t value = cursor_u64(&c);
        if (number < 0)
            continue;
        u->registers[number] = value;
        u->known |= (uint64_t)1 << number;
    }
    u->stack_start = u->registers[u->arch->sp];
    return u->known >> u->arch->pc & u->known >> u->arch->sp & 1;
}

static bool add_unwound(struct chain *chain, struct resolver *r, const struct process *process,
                        const struct perf_sample *sample) {
    struct unwinding u = {
        .arch = r->arch, .stack = sample->is_32_bit ? STR("") : sample->stack, .interrupted = true};
    if (!load_registers(&u, sample))
        return true;
    for (int depth = 0; depth < DEEPEST_UNWOUND; depth++) {
        const struct place *place =
            add_address(chain, r, process, u.registers[u.arch->pc], !u.interrupted);
        if (!place)
            return false;
        if (!unwind_step(&u, place->binary, place->rule))
            break;
    }
    chain->cut_by_copy = u.ran_out && sample->stack_full;
    return true;
}

bool chain_build(struct chain *chain, struct resolver *r, const struct process *process,
                 const struct perf_sample *sample, uint16_t misc, struct str deferred) {
    const struct process *side = (misc & MISC_MODE) == MODE_KERNEL ? &r->machine->kernel : process;
    const struct perf_attr *attr = sample->attr;
    bool unwinds = r->arch && sample->registers.len && attr->sample_type & SAMPLE_STACK_USER;
    *chain = (struct chain){.frames = chain->frames};
    chain->frames.len = 0;
    r->time = (uint64_t)sample->event.time;
    // As in perf script, a tracepoint's own address says nothing.
    if (!(attr->sample_type & SAMPLE_CALLCHAIN))
        return attr->type == TYPE_TRACEPOINT || !(attr->sample_type & SAMPLE_IP) ||
               add_address(chain, r, side, sample->ip, false);
    return add_entries(chain, r, process, side, sample->chain, unwinds) &&
           (unwinds ? add_unwound(chain, r, process, sample)
                    : add_entries(chain, r, process, process, deferred, false));
}

bool chain_is_deferred(struct str entries, uint64_t *cookie) {
    struct cursor tail = cursor_over(str_from(entries, entries.len - 2 * WORD));
    bool marked = cursor_u64(&tail) == CONTEXT_DEFERRED;
    *cookie = cursor_u64(&tail);
    return marked;
}
