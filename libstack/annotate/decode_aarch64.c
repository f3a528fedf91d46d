// AArch64 instructions, through Capstone.
#include <capstone/capstone.h>

#include "annotate/decoder.h"
#include "base/cursor.h"

enum { INSTRUCTION_SIZE = 4, DWARF_X29 = 29 };

// Capstone 4 does not know retaa and retab, the returns that check a signature. They differ in one
// bit.
#define RETAA 0xd65f0bffu
#define RETAB 0xd65f0fffu

struct aarch64_decoder {
    struct decoder base;
    csh handle;
    cs_insn *insn; // room for one instruction
};

static bool is_register(const cs_arm64_op *operand, arm64_reg wanted) {
    return operand->type == ARM64_OP_REG && operand->reg == wanted;
}

static enum flow flow_of(const cs_insn *insn) {
    switch (insn->id) {
    case ARM64_INS_B:
        return str_is(str_of(insn->mnemonic), "b") ? FLOW_JUMP : FLOW_BRANCH;
    case ARM64_INS_BR:
        return FLOW_JUMP;
    case ARM64_INS_CBZ:
    case ARM64_INS_CBNZ:
    case ARM64_INS_TBZ:
    case ARM64_INS_TBNZ:
        return FLOW_BRANCH;
    case ARM64_INS_BL:
    case ARM64_INS_BLR:
        return FLOW_CALL;
    case ARM64_INS_RET:
        return FLOW_RETURN;
    default:
        return FLOW_NEXT;
    }
}

static void find_target(const cs_arm64 *detail, struct instruction *instruction) {
    if (instruction->flow == FLOW_NEXT || !detail->op_count)
        return;
    const cs_arm64_op *last = &detail->operands[detail->op_count - 1];
    if (last->type != ARM64_OP_IMM)
        return;
    instruction->has_target = true;
    instruction->target = (uint64_t)last->imm;
}

// Capstone's own flags for reading and writing are often wrong for memory, but the mnemonics are
// regular.
static enum stack_access access_of(struct str mnemonic) {
    static const char *const stores[] = {"st",    "cas",    "swp",    "ldadd",  "ldclr", "ldeor",
                                         "ldset", "ldsmax", "ldsmin", "ldumax", "ldumin"};
    for (size_t i = 0; i < COUNT_OF(stores); i++)
        if (str_starts(mnemonic, stores[i]))
            return STACK_STORE;
    return str_starts(mnemonic, "ld") ? STACK_LOAD : STACK_NONE;
}

static const arm64_op_mem *find_memory_operand(const cs_arm64 *detail) {
    for (size_t i = 0; i < detail->op_count; i++)
        if (detail->operands[i].type == ARM64_OP_MEM)
            return &detail->operands[i].mem;
    return NULL;
}

static void find_access(const cs_insn *insn, bool has_frame_pointer, struct decoded *out) {
    const cs_arm64 *detail = &insn->detail->arm64;
    const arm64_op_mem *place = find_memory_operand(detail);
    if (!place)
        return;
    bool is_in_frame = has_frame_pointer && place->base == ARM64_REG_X29;
    if (!is_in_frame && place->base != ARM64_REG_SP)
        return;
    out->instruction.access = access_of(str_of(insn->mnemonic));
    bool is_push_or_pop = detail->writeback;
    if (out->instruction.access == STACK_NONE || is_push_or_pop)
        return;
    struct str operands = str_of(insn->op_str);
    buf_add(&out->slot, str_from(operands, str_find_last(operands, "[")));
}

static void find_prologue_step(const cs_insn *insn, struct decoded *out) {
    const cs_arm64 *detail = &insn->detail->arm64;
    if (detail->op_count < 2 || !is_register(&detail->operands[0], ARM64_REG_X29))
        return;
    if (out->instruction.access == STACK_STORE) {
        out->step = PROLOGUE_SAVE;
        if (!detail->writeback)
            out->step_offset = find_memory_operand(detail)->disp;
        return;
    }
    if (!is_register(&detail->operands[1], ARM64_REG_SP))
        return;
    out->step = PROLOGUE_SET;
    if (detail->op_count < 3 || detail->operands[2].type != ARM64_OP_IMM)
        return;
    out->step_offset = detail->operands[2].imm;
    if (insn->id == ARM64_INS_SUB)
        out->step_offset = -out->step_offset;
}

static bool decode_signed_return(struct str bytes, struct decoded *out) {
    struct cursor c = cursor_over(bytes);
    uint32_t word = cursor_u32(&c);
    if (word != RETAA && word != RETAB)
        return false;
    out->instruction.flow = FLOW_RETURN;
    buf_text(&out->text, word == RETAA ? "retaa" : "retab");
    return true;
}

static bool decode(struct decoder *decoder, struct str bytes, bool has_frame_pointer,
                   struct decoded *out) {
    struct aarch64_decoder *arm = (struct aarch64_decoder *)decoder;
    out->instruction.size = INSTRUCTION_SIZE;
    if (decode_signed_return(bytes, out))
        return true;
    const uint8_t *code = (const uint8_t *)bytes.ptr;
    uint64_t address = out->instruction.address;
    if (!cs_disasm_iter(arm->handle, &code, &bytes.len, &address, arm->insn))
        return false;
    const cs_insn *insn = arm->insn;
    buf_text(&out->text, insn->mnemonic);
    if (insn->op_str[0])
        buf_printf(&out->text, " %s", insn->op_str);
    out->instruction.flow = flow_of(insn);
    find_target(&insn->detail->arm64, &out->instruction);
    find_access(insn, has_frame_pointer, out);
    find_prologue_step(insn, out);
    return true;
}

static void free_decoder(struct decoder *decoder) {
    struct aarch64_decoder *arm = (struct aarch64_decoder *)decoder;
    if (arm->insn)
        cs_free(arm->insn, 1);
    cs_close(&arm->handle);
    free(arm);
}

struct decoder *aarch64_decoder_new(struct diag *diag) {
    struct aarch64_decoder *arm = calloc(1, sizeof *arm);
    if (!arm)
        return NULL;
    arm->base = (struct decoder){.decode = decode,
                                 .free = free_decoder,
                                 .alignment = INSTRUCTION_SIZE,
                                 .frame_pointer = DWARF_X29};
    cs_err error = cs_open(CS_ARCH_ARM64, CS_MODE_LITTLE_ENDIAN, &arm->handle);
    if (error == CS_ERR_OK) {
        cs_option(arm->handle, CS_OPT_DETAIL, CS_OPT_ON);
        arm->insn = cs_malloc(arm->handle);
        error = cs_errno(arm->handle);
    }
    if (arm->insn)
        return &arm->base;
    diag_describe(diag, "Capstone cannot decode AArch64: %s", cs_strerror(error));
    free_decoder(&arm->base);
    return NULL;
}
