#include "annotate/sweep.h"

#include <assert.h>

bool sweep_knows_machine(uint32_t machine) {
    return machine == EM_X86_64 || machine == EM_386 || machine == EM_AARCH64;
}

bool sweep_start(struct sweep *sweep, const struct machine_code *code, enum asm_syntax syntax,
                 struct diag *diag) {
    assert(sweep_knows_machine(code->machine));
    *sweep = (struct sweep){.code = *code, .is_reached = true};
    sweep->is_target = calloc(code->bytes.len + 1, sizeof *sweep->is_target);
    if (!sweep->is_target)
        return false;
    if (code->machine == EM_AARCH64)
        sweep->decoder = aarch64_decoder_new(diag);
    else
        sweep->decoder = x86_decoder_new(code->machine == EM_X86_64, syntax);
    return sweep->decoder != NULL;
}

static bool has_frame_pointer(struct sweep *sweep, uint64_t address) {
    if (sweep->code.sign == FRAME_POINTER_ALWAYS)
        return true;
    if (sweep->code.sign == FRAME_POINTER_BY_PROLOGUE && sweep->has_prologue)
        return true;
    if (address < sweep->base.end)
        return sweep->base.is_frame_pointer;
    if (!cfi_find_frame_base(sweep->code.cfi, sweep->decoder->frame_pointer, address, &sweep->base))
        return false;
    return sweep->base.is_frame_pointer;
}

// An epilogue does not undo this, since more of the function's body may follow it.
static void follow_prologue(struct sweep *sweep) {
    const struct decoded *decoded = &sweep->decoded;
    if (decoded->step == PROLOGUE_SAVE) {
        sweep->has_saved = true;
        sweep->saved_offset = decoded->step_offset;
    }
    bool points_at_saved = sweep->has_saved && decoded->step_offset == sweep->saved_offset;
    if (decoded->step == PROLOGUE_SET && points_at_saved)
        sweep->has_prologue = true;
}

static void follow_flow(struct sweep *sweep) {
    const struct instruction *instruction = &sweep->decoded.instruction;
    uint64_t target = instruction->target - sweep->code.address;
    if (sweep->is_reached && instruction->has_target && target < sweep->code.bytes.len)
        sweep->is_target[target] = true;
    if (instruction->flow == FLOW_JUMP || instruction->flow == FLOW_RETURN)
        sweep->is_reached = false;
}

// What nothing is known to reach may be data, and must not swallow the start of real code.
static struct str next_bytes(const struct sweep *sweep) {
    enum { LONGEST_INSTRUCTION = 15 };
    struct str bytes = str_upto(str_from(sweep->code.bytes, sweep->offset), LONGEST_INSTRUCTION);
    if (sweep->is_reached)
        return bytes;
    for (size_t size = 1; size < bytes.len; size++)
        if (sweep->is_target[sweep->offset + size])
            return str_upto(bytes, size);
    return bytes;
}

static void reset(struct decoded *decoded, uint64_t address) {
    *decoded = (struct decoded){
        .instruction = {.address = address}, .text = decoded->text, .slot = decoded->slot};
    decoded->text.len = 0;
    decoded->slot.len = 0;
}

bool sweep_next(struct sweep *sweep) {
    if (sweep->offset >= sweep->code.bytes.len)
        return false;
    if (sweep->is_target[sweep->offset])
        sweep->is_reached = true;
    struct decoder *decoder = sweep->decoder;
    struct decoded *decoded = &sweep->decoded;
    uint64_t address = sweep->code.address + sweep->offset;
    struct str bytes = next_bytes(sweep);
    reset(decoded, address);
    if (decoder->decode(decoder, bytes, has_frame_pointer(sweep, address), decoded)) {
        follow_prologue(sweep);
        follow_flow(sweep);
    } else {
        decoded->instruction.size = (uint8_t)MIN(decoder->alignment, bytes.len);
        buf_text(&decoded->text, "(bad)");
        sweep->is_reached = false;
    }
    sweep->offset += decoded->instruction.size;
    return true;
}

void sweep_free(struct sweep *sweep) {
    if (sweep->decoder)
        sweep->decoder->free(sweep->decoder);
    free(sweep->is_target);
    buf_free(&sweep->decoded.text);
    buf_free(&sweep->decoded.slot);
}
