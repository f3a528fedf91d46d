// x86 instructions, through Zydis.
#include <Zydis/Zydis.h>

#include "annotate/decoder.h"
#include "annotate/spell_x86.h"

enum { DWARF_EBP = 5, DWARF_RBP = 6, TEXT_SIZE = 256 };

struct x86_decoder {
    struct decoder base;
    ZydisDecoder zydis;
    ZydisFormatter formatter;
    enum asm_syntax syntax;
    ZydisRegister sp, fp;

    // JITs reach far code by moving its address into a register, and calling that at once.
    ZydisRegister constant_register;
    uint64_t constant;
};

static bool is_register(const ZydisDecodedOperand *operand, ZydisRegister wanted) {
    return operand->type == ZYDIS_OPERAND_TYPE_REGISTER && operand->reg.value == wanted;
}

static bool is_based_on(const ZydisDecodedOperand *operand, ZydisRegister base) {
    if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY || operand->mem.base != base)
        return false;
    return operand->mem.segment != ZYDIS_REGISTER_FS && operand->mem.segment != ZYDIS_REGISTER_GS;
}

static enum flow flow_of(const struct x86_instruction *in) {
    // Zydis counts these among the branches, but they go on to the next instruction.
    if (in->info.mnemonic == ZYDIS_MNEMONIC_XEND || in->info.mnemonic == ZYDIS_MNEMONIC_XABORT)
        return FLOW_NEXT;
    switch (in->info.meta.category) {
    case ZYDIS_CATEGORY_UNCOND_BR:
        return FLOW_JUMP;
    case ZYDIS_CATEGORY_COND_BR:
        return FLOW_BRANCH;
    case ZYDIS_CATEGORY_CALL:
        return FLOW_CALL;
    case ZYDIS_CATEGORY_RET:
        return FLOW_RETURN;
    default:
        return FLOW_NEXT;
    }
}

static void find_target(const struct x86_decoder *x86, const struct x86_instruction *in,
                        struct decoded *out) {
    struct instruction *instruction = &out->instruction;
    if (instruction->flow == FLOW_NEXT || instruction->flow == FLOW_RETURN)
        return;
    const ZydisDecodedOperand *operand = &in->operands[0];
    if (is_register(operand, x86->constant_register)) {
        instruction->has_target = true;
        instruction->target = x86->constant;
        return;
    }
    ZyanU64 address;
    if (ZYAN_FAILED(ZydisCalcAbsoluteAddress(&in->info, operand, instruction->address, &address)))
        return;
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
        out->pointer = address;
        return;
    }
    instruction->has_target = true;
    instruction->target = address;
}

static void note_constant(struct x86_decoder *x86, const struct x86_instruction *in) {
    x86->constant_register = ZYDIS_REGISTER_NONE;
    if (in->info.mnemonic != ZYDIS_MNEMONIC_MOV)
        return;
    const ZydisDecodedOperand *to = &in->operands[0];
    const ZydisDecodedOperand *from = &in->operands[1];
    if (to->type != ZYDIS_OPERAND_TYPE_REGISTER || from->type != ZYDIS_OPERAND_TYPE_IMMEDIATE)
        return;
    x86->constant_register = to->reg.value;
    x86->constant = from->imm.value.u;
}

static void add_displacement(struct buf *slot, int64_t displacement, const char *plus) {
    if (displacement > 0)
        buf_printf(slot, "%s0x%" PRIx64, plus, (uint64_t)displacement);
    if (displacement < 0)
        buf_printf(slot, "-0x%" PRIx64, -(uint64_t)displacement);
}

// Zydis would add the operand's size, and so give one slot several names.
static void name_slot(const struct x86_decoder *x86, const ZydisDecodedOperandMem *place,
                      struct buf *slot) {
    const char *base = ZydisRegisterGetString(place->base);
    const char *index = ZydisRegisterGetString(place->index);
    bool has_index = place->index != ZYDIS_REGISTER_NONE;
    if (x86->syntax == SYNTAX_INTEL) {
        buf_printf(slot, "[%s", base);
        if (has_index)
            buf_printf(slot, "+%s*%d", index, place->scale);
        add_displacement(slot, place->disp.value, "+");
        buf_char(slot, ']');
        return;
    }
    add_displacement(slot, place->disp.value, "");
    buf_printf(slot, "(%%%s", base);
    if (has_index)
        buf_printf(slot, ",%%%s,%d", index, place->scale);
    buf_char(slot, ')');
}

static bool ignores_memory_operand(const struct x86_instruction *in) {
    switch (in->info.meta.category) {
    case ZYDIS_CATEGORY_NOP:
    case ZYDIS_CATEGORY_WIDENOP:
    case ZYDIS_CATEGORY_PREFETCH:
    case ZYDIS_CATEGORY_PREFETCHWT1:
    case ZYDIS_CATEGORY_CALL:
        return true;
    default:
        return false;
    }
}

// Returns the written-out operand that lies on the stack, or NULL.
static const ZydisDecodedOperand *find_stack_operand(const struct x86_decoder *x86,
                                                     const struct x86_instruction *in,
                                                     bool has_frame_pointer) {
    if (ignores_memory_operand(in))
        return NULL;
    for (size_t i = 0; i < in->info.operand_count_visible; i++) {
        const ZydisDecodedOperand *operand = &in->operands[i];
        bool is_in_frame = has_frame_pointer && is_based_on(operand, x86->fp);
        if (!is_in_frame && !is_based_on(operand, x86->sp))
            continue;
        if (operand->mem.type == ZYDIS_MEMOP_TYPE_MEM || operand->mem.type == ZYDIS_MEMOP_TYPE_VSIB)
            return operand;
    }
    return NULL;
}

static void find_access(const struct x86_decoder *x86, const struct x86_instruction *in,
                        bool has_frame_pointer, struct decoded *out) {
    ZydisInstructionCategory category = in->info.meta.category;
    if (category == ZYDIS_CATEGORY_PUSH || in->info.mnemonic == ZYDIS_MNEMONIC_ENTER) {
        out->instruction.access = STACK_STORE;
        return;
    }
    if (category == ZYDIS_CATEGORY_POP || in->info.mnemonic == ZYDIS_MNEMONIC_LEAVE)
        out->instruction.access = STACK_LOAD;
    const ZydisDecodedOperand *operand = find_stack_operand(x86, in, has_frame_pointer);
    if (!operand)
        return;
    bool writes = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
    out->instruction.access = writes ? STACK_STORE : STACK_LOAD;
    name_slot(x86, &operand->mem, &out->slot);
}

static void find_prologue_step(const struct x86_decoder *x86, const struct x86_instruction *in,
                               struct decoded *out) {
    ZydisMnemonic mnemonic = in->info.mnemonic;
    const ZydisDecodedOperand *first = &in->operands[0];
    const ZydisDecodedOperand *second = &in->operands[1];
    if (mnemonic == ZYDIS_MNEMONIC_PUSH && is_register(first, x86->fp))
        out->step = PROLOGUE_SAVE;
    if (mnemonic != ZYDIS_MNEMONIC_MOV && mnemonic != ZYDIS_MNEMONIC_LEA)
        return;
    if (is_based_on(first, x86->sp) && is_register(second, x86->fp)) {
        out->step = PROLOGUE_SAVE;
        out->step_offset = first->mem.disp.value;
    }
    if (!is_register(first, x86->fp))
        return;
    if (is_register(second, x86->sp))
        out->step = PROLOGUE_SET;
    if (mnemonic == ZYDIS_MNEMONIC_LEA && is_based_on(second, x86->sp)) {
        out->step = PROLOGUE_SET;
        out->step_offset = second->mem.disp.value;
    }
}

static bool decode(struct decoder *decoder, struct str bytes, bool has_frame_pointer,
                   struct decoded *out) {
    struct x86_decoder *x86 = (struct x86_decoder *)decoder;
    struct x86_instruction in;
    if (ZYAN_FAILED(
            ZydisDecoderDecodeFull(&x86->zydis, bytes.ptr, bytes.len, &in.info, in.operands)))
        return false;
    x86_hide_unused_operand(&in);
    char text[TEXT_SIZE];
    if (ZYAN_FAILED(ZydisFormatterFormatInstruction(&x86->formatter, &in.info, in.operands,
                                                    in.info.operand_count_visible, text,
                                                    sizeof text, out->instruction.address, NULL)))
        return false;
    out->instruction.size = in.info.length;
    out->instruction.flow = flow_of(&in);
    x86_respell(&out->text, &in, str_of(text), x86->syntax == SYNTAX_ATT);
    find_target(x86, &in, out);
    note_constant(x86, &in);
    find_access(x86, &in, has_frame_pointer, out);
    find_prologue_step(x86, &in, out);
    return true;
}

// Numbers are to look as they do in objdump and perf.
static void start_formatter(ZydisFormatter *formatter, enum asm_syntax syntax) {
    static const struct {
        ZydisFormatterProperty property;
        ZyanUPointer value;
    } settings[] = {
        {ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE},
        {ZYDIS_FORMATTER_PROP_FORCE_RELATIVE_RIPREL, ZYAN_TRUE},
        {ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, ZYDIS_PADDING_DISABLED},
        {ZYDIS_FORMATTER_PROP_DISP_PADDING, ZYDIS_PADDING_DISABLED},
        {ZYDIS_FORMATTER_PROP_IMM_PADDING, ZYDIS_PADDING_DISABLED},
    };
    bool is_intel = syntax == SYNTAX_INTEL;
    ZydisFormatterInit(formatter,
                       is_intel ? ZYDIS_FORMATTER_STYLE_INTEL : ZYDIS_FORMATTER_STYLE_ATT);
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        ZydisFormatterSetProperty(formatter, settings[i].property, settings[i].value);
}

static void free_decoder(struct decoder *decoder) {
    free(decoder);
}

struct decoder *x86_decoder_new(bool is_64_bit, enum asm_syntax syntax) {
    struct x86_decoder *x86 = calloc(1, sizeof *x86);
    if (!x86)
        return NULL;
    x86->base = (struct decoder){.decode = decode, .free = free_decoder, .alignment = 1};
    x86->syntax = syntax;
    start_formatter(&x86->formatter, syntax);
    if (is_64_bit) {
        ZydisDecoderInit(&x86->zydis, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
        x86->sp = ZYDIS_REGISTER_RSP;
        x86->fp = ZYDIS_REGISTER_RBP;
        x86->base.frame_pointer = DWARF_RBP;
    } else {
        ZydisDecoderInit(&x86->zydis, ZYDIS_MACHINE_MODE_LEGACY_32, ZYDIS_STACK_WIDTH_32);
        x86->sp = ZYDIS_REGISTER_ESP;
        x86->fp = ZYDIS_REGISTER_EBP;
        x86->base.frame_pointer = DWARF_EBP;
    }
    return &x86->base;
}
