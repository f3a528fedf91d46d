#include "symbol/cfi.h"

#include <dwarf.h>
#include <errno.h>

#include "base/cursor.h"
#include "base/memory.h"
#include "symbol/elf.h"

static bool fits_offset(Dwarf_Word word) {
    return (int64_t)word == (int32_t)word;
}

// Tells whether an expression is the frame's address plus a constant, and if so sets `offset`.
static bool is_offset_from_frame(const Dwarf_Op *ops, size_t count, int32_t *offset) {
    if (count > 2 || ops[0].atom != DW_OP_call_frame_cfa)
        return false;
    if (count == 1) {
        *offset = 0;
        return true;
    }
    *offset = (int32_t)ops[1].number;
    return ops[1].atom == DW_OP_plus_uconst && fits_offset(ops[1].number);
}

// Notes where a register is saved. Returns false if a simple rule cannot say that.
static bool add_register(struct cfi_rule *rule, Dwarf_Frame *frame, int number) {
    Dwarf_Op room[3];
    Dwarf_Op *ops;
    size_t count;
    if (dwarf_frame_register(frame, number, room, &ops, &count) != 0)
        return false;
    if (count == 0) {
        // Other undefined registers keep their values, since libdw says that of an untouched rbx.
        bool is_undefined = ops != NULL;
        if (is_undefined && number == rule->return_register)
            rule->kind = RULE_OUTERMOST;
        return true;
    }
    struct saved_register saved = {.number = (uint8_t)number};
    if (!is_offset_from_frame(ops, count, &saved.offset))
        return false;
    if (rule->saved_count == MOST_SAVED)
        return false;
    rule->saved[rule->saved_count++] = saved;
    return true;
}

// Notes where the frame is. Returns false unless that is a register plus a constant.
static bool set_base(struct cfi_rule *rule, const struct arch *arch, Dwarf_Frame *frame) {
    Dwarf_Op *ops;
    size_t count;
    if (dwarf_frame_cfa(frame, &ops, &count) != 0)
        return false;
    if (count != 1 || ops[0].atom != DW_OP_bregx)
        return false;
    if (ops[0].number >= arch->register_count || !fits_offset(ops[0].number2))
        return false;
    rule->base = (uint8_t)ops[0].number;
    rule->offset = (int32_t)ops[0].number2;
    return true;
}

// Fills in the rule. Returns false if it is an unusual one.
static bool simplify(struct cfi_rule *rule, const struct arch *arch, Dwarf_Frame *frame) {
    int return_register = dwarf_frame_info(frame, NULL, NULL, &rule->is_signal_frame);
    if (return_register < 0 || (size_t)return_register >= arch->register_count)
        return false;
    if (!set_base(rule, arch, frame))
        return false;
    rule->kind = RULE_SIMPLE;
    rule->return_register = (uint8_t)return_register;

    uint64_t needed = arch->preserved | register_bit(return_register);
    for (int number = 0; (size_t)number < arch->register_count; number++) {
        if (!(needed & register_bit(number)))
            continue;
        if (!add_register(rule, frame, number))
            return false;
    }
    return true;
}

static bool find_frame(Dwarf_CFI *cfi, uint64_t address, Dwarf_Frame **frame) {
    errno = 0;
    if (dwarf_cfi_addrframe(cfi, address, frame) == 0)
        return true;
    memory_check_library_failure();
    return false;
}

struct cfi_rule cfi_find_rule(Dwarf_CFI *cfi, const struct arch *arch, uint64_t address) {
    struct cfi_rule rule = {.kind = RULE_NONE, .address = address};
    Dwarf_Frame *frame = NULL;
    if (!find_frame(cfi, address, &frame))
        return rule;
    if (!simplify(&rule, arch, frame))
        rule.kind = RULE_UNUSUAL;
    free(frame);
    return rule;
}

bool cfi_returns_by_link_register(const struct cfi_rule *rule, const struct arch *arch) {
    if (rule->kind != RULE_SIMPLE || rule->is_signal_frame || rule->return_register != arch->lr)
        return false;
    for (size_t i = 0; i < rule->saved_count; i++)
        if (rule->saved[i].number == arch->lr)
            return false;
    return true;
}

static bool is_based_on(const Dwarf_Op *op, int number) {
    if (op->atom == DW_OP_bregx)
        return op->number == (Dwarf_Word)number;
    // A function that aligns its stack keeps the frame's address in a slot.
    return op->atom == DW_OP_breg0 + number;
}

bool cfi_find_frame_base(Dwarf_CFI *cfi, int frame_pointer, uint64_t address,
                         struct cfi_frame_base *base) {
    Dwarf_Frame *frame = NULL;
    if (!find_frame(cfi, address, &frame))
        return false;
    *base = (struct cfi_frame_base){0};
    dwarf_frame_info(frame, NULL, &base->end, NULL);
    Dwarf_Op *ops;
    size_t count;
    if (dwarf_frame_cfa(frame, &ops, &count) == 0 && count > 0)
        base->is_frame_pointer = is_based_on(&ops[0], frame_pointer);
    free(frame);
    return true;
}

// Tells whether an entry gives its range as compilers do, in 32 bits and relative to itself.
static bool has_usual_encoding(const unsigned char *ident, Elf_Data *data, const Dwarf_FDE *fde,
                               bool *is_signal_frame) {
    Dwarf_CFI_Entry common;
    Dwarf_Off next;
    if (dwarf_next_cfi(ident, data, true, fde->CIE_pointer, &next, &common) != 0)
        return false;
    if (!dwarf_cfi_cie_p(&common) || !common.cie.augmentation_data_size)
        return false;
    *is_signal_frame = strchr(common.cie.augmentation, 'S') != NULL;
    // Of the letters that have data, R, for the encoding, comes last.
    if (!strchr(common.cie.augmentation, 'R'))
        return false;
    uint8_t encoding = common.cie.augmentation_data[common.cie.augmentation_data_size - 1];
    return encoding == (DW_EH_PE_pcrel | DW_EH_PE_sdata4);
}

bool cfi_list_functions(Elf *elf, keyed_vec *ranges) {
    GElf_Shdr section;
    Elf_Data *data = elf_section_data(elf, ".eh_frame", &section);
    if (!data || !data->d_buf)
        return true;
    const unsigned char *ident = (const unsigned char *)elf_getident(elf, NULL);
    Dwarf_CFI_Entry entry;
    Dwarf_Off next;
    for (Dwarf_Off at = 0; dwarf_next_cfi(ident, data, true, at, &next, &entry) == 0; at = next) {
        bool is_signal_frame;
        if (dwarf_cfi_cie_p(&entry))
            continue;
        if (!has_usual_encoding(ident, data, &entry.fde, &is_signal_frame))
            continue;
        const char *fields = (const char *)entry.fde.start;
        struct cursor c = cursor_over(str_span(fields, (const char *)entry.fde.end));
        uint64_t start = section.sh_addr + (uint64_t)(fields - (const char *)data->d_buf);
        start += (uint64_t)(int32_t)cursor_u32(&c);
        uint64_t end = start + cursor_u32(&c);
        // A signal trampoline's range starts a byte early, since unwinders look before a return.
        if (is_signal_frame && start % 2 != 0)
            start++;
        if (start < end && !vec_push(ranges, (struct keyed){start, end}))
            return false;
    }
    return sort_keyed(ranges);
}

void cfi_reader_free(struct cfi_reader *reader) {
    libdw_unwinder_free(&reader->libdw);
    dwarf_cfi_end(reader->eh_frame);
}
