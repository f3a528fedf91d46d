// Nearly all CFI says "the frame is at a register plus a constant, and these registers are saved
// in it". That is cached for each address; libdw's own unwinder does the rest.
#include "symbol/unwind.h"

#include <dwarf.h>

#include "symbol/unwind_libdw.h"

enum { MOST_SAVED = 12, WORD = sizeof(uint64_t) };

struct rule {
    enum { RULE_NONE, RULE_SIMPLE, RULE_UNUSUAL, RULE_OUTERMOST } kind;
    bool is_signal_frame;
    uint8_t base, return_register, saved_count;
    int32_t offset; // of the frame from `base`
    struct {
        uint8_t number;
        int32_t offset;
    } saved[MOST_SAVED];
    uint64_t address;
};

struct unwind_cache {
    Dwarf_CFI *eh_frame;
    struct intern addresses;
    VEC(struct rule) rules;
    struct libdw_unwinder *libdw;
};

static bool fits_offset(Dwarf_Word word) {
    return (int64_t)word == (int32_t)word;
}

// Notes where a register is saved. False if that is unusual.
static bool add_register(struct rule *rule, Dwarf_Frame *frame, int number) {
    Dwarf_Op room[3], *ops;
    size_t count;
    if (dwarf_frame_register(frame, number, room, &ops, &count))
        return false;
    // An undefined register is kept too, since libdw says that of an untouched rbx.
    if (!count && ops && number == rule->return_register)
        rule->kind = RULE_OUTERMOST;
    if (!count)
        return true;
    Dwarf_Word offset = count == 2 ? ops[1].number : 0;
    if (count > 2 || ops[0].atom != DW_OP_call_frame_cfa ||
        (count == 2 && ops[1].atom != DW_OP_plus_uconst) || !fits_offset(offset) ||
        rule->saved_count == MOST_SAVED)
        return false;
    rule->saved[rule->saved_count].number = (uint8_t)number;
    rule->saved[rule->saved_count++].offset = (int32_t)offset;
    return true;
}

static bool simplify(struct rule *rule, const struct arch *arch, Dwarf_Frame *frame) {
    Dwarf_Op *ops;
    size_t count;
    int return_register = dwarf_frame_info(frame, NULL, NULL, &rule->is_signal_frame);
    if (return_register < 0 || (size_t)return_register >= arch->register_count ||
        dwarf_frame_cfa(frame, &ops, &count) || count != 1 || ops[0].atom != DW_OP_bregx ||
        ops[0].number >= arch->register_count || !fits_offset(ops[0].number2))
        return false;
    rule->kind = RULE_SIMPLE;
    rule->return_register = (uint8_t)return_register;
    rule->base = (uint8_t)ops[0].number;
    rule->offset = (int32_t)ops[0].number2;
    for (int number = 0; (size_t)number < arch->register_count; number++)
        if ((arch->preserved >> number & 1 || number == return_register) &&
            !add_register(rule, frame, number))
            return false;
    return true;
}

static struct rule find_rule(struct binary *binary, const struct arch *arch, uint64_t address) {
    struct rule rule = {.address = address};
    Dwarf_Frame *frame = NULL;
    if (dwarf_cfi_addrframe(binary->unwind->eh_frame, address, &frame) &&
        (!binary_dwarf(binary) ||
         dwarf_cfi_addrframe(dwarf_getcfi(binary->dwarf), address, &frame)))
        return rule;
    if (!simplify(&rule, arch, frame))
        rule.kind = RULE_UNUSUAL;
    free(frame);
    return rule;
}

uint32_t unwind_rule(struct binary *binary, const struct arch *arch, uint64_t address) {
    if (!binary->unwind) {
        if (!(binary->unwind = calloc(1, sizeof *binary->unwind)))
            return NO_ID;
        binary->unwind->eh_frame = dwarf_getcfi_elf(binary->file.elf);
    }
    struct unwind_cache *cache = binary->unwind;
    uint32_t id = intern_add(&cache->addresses, STR_OBJECT(address));
    return id != cache->rules.len || vec_push(&cache->rules, find_rule(binary, arch, address))
               ? id
               : NO_ID;
}

bool unwind_is_signal_frame(const struct binary *binary, uint32_t rule) {
    return binary->unwind->rules.at[rule].is_signal_frame;
}

bool unwinding_read(struct unwinding *u, uint64_t address, uint64_t *word) {
    uint64_t at = address - u->stack_start;
    if (at >= u->stack.len || u->stack.len - at < WORD) {
        u->ran_out = address >= u->stack_start;
        return false;
    }
    memcpy(word, u->stack.ptr + at, WORD);
    return true;
}

static bool step_simply(struct unwinding *u, const struct rule *rule) {
    const struct arch *arch = u->arch;
    if (!(u->known >> rule->base & 1))
        return false;
    uint64_t frame = u->registers[rule->base] + (uint64_t)rule->offset;
    for (size_t i = 0; i < rule->saved_count; i++) {
        uint64_t place = frame + (uint64_t)rule->saved[i].offset;
        // In an epilogue, CFI still places a register that has been popped: it has its value back.
        if (place < u->stack_start && u->interrupted)
            continue;
        if (!unwinding_read(u, place, &u->registers[rule->saved[i].number]))
            return false;
        u->known |= (uint64_t)1 << rule->saved[i].number;
    }
    u->registers[arch->pc] = u->registers[rule->return_register];
    u->registers[arch->sp] = frame;
    bool returns = u->known >> rule->return_register & 1;
    u->known = (u->known & arch->preserved) | (uint64_t)1 << arch->sp;
    return returns;
}

static bool step_by_frame_pointer(struct unwinding *u) {
    enum { LARGEST_FRAME = 1 << 20 }; // further away, the register holds something else
    const struct arch *arch = u->arch;
    uint64_t frame = u->registers[arch->fp];
    if (!(u->known >> arch->fp & 1) || frame % WORD ||
        frame - u->registers[arch->sp] > LARGEST_FRAME)
        return false;
    u->registers[arch->sp] = frame + 2 * WORD;
    u->known = (uint64_t)1 << arch->fp | (uint64_t)1 << arch->sp;
    return unwinding_read(u, frame + WORD, &u->registers[arch->pc]) &&
           unwinding_read(u, frame, &u->registers[arch->fp]);
}

bool unwind_step(struct unwinding *u, struct binary *binary, uint32_t rule_number) {
    static const struct rule no_rule;
    const struct rule *rule = binary ? &binary->unwind->rules.at[rule_number] : &no_rule;
    const struct arch *arch = u->arch;
    uint64_t old_sp = u->registers[arch->sp];
    bool stepped = rule->kind == RULE_SIMPLE ? step_simply(u, rule)
                   : rule->kind == RULE_NONE
                       ? step_by_frame_pointer(u)
                       : binary && rule->kind == RULE_UNUSUAL &&
                             libdw_step(&binary->unwind->libdw, binary, rule->address, u);
    // Only an interrupted function can be without a frame; and a handler may have a stack of its
    // own.
    bool advanced = u->registers[arch->sp] > old_sp ||
                    (u->interrupted && u->registers[arch->sp] == old_sp) || rule->is_signal_frame;
    u->interrupted = rule->is_signal_frame;
    u->registers[arch->pc] &= arch->address_mask;
    return stepped && advanced && u->registers[arch->pc];
}

void unwind_cache_free(struct unwind_cache *cache) {
    if (!cache)
        return;
    libdw_unwinder_free(cache->libdw);
    dwarf_cfi_end(cache->eh_frame);
    intern_free(&cache->addresses);
    vec_free(&cache->rules);
    free(cache);
}
