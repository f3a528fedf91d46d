// A routine's instructions, with their targets, sources and IR opcodes.
#include "annotate/code_state.h"
#include "symbol/jit_origin.h"

// The work of decoding one routine.
struct decoding {
    struct code_library *library;
    const struct known_routine *known;
    bool with_sources;
    struct sweep sweep;
    source_vec sources; // room for those of one instruction
    instruction_vec *instructions;
};

static const struct known_routine *known_of(const struct routine *routine) {
    return (const struct known_routine *)routine;
}

// Replaces `found` with the sources at an address, whose names are not yet tidy.
static bool find_sources(const struct known_routine *known, uint64_t address, source_vec *found) {
    if (known->binary) {
        struct detail all = {.inlined = true, .lines = true};
        return binary_describe(known->binary->binary, address, all, found);
    }
    found->len = 0;
    struct jit_origin origin;
    if (!jit_code_origin(known->jit, address, &origin))
        return false;
    return vec_push(found, origin.source);
}

bool routine_sources(struct code_library *library, const struct routine *routine, uint64_t address,
                     source_vec *sources) {
    source_vec found = {0};
    bool ok = find_sources(known_of(routine), address, &found);
    bool has_only_name = found.len == 1 && !found.at[0].file.len;
    for (size_t i = 0; ok && !has_only_name && i < found.len; i++)
        ok = library_tidy(library, &found.at[i].function) && vec_push(sources, found.at[i]);
    vec_free(&found);
    return ok;
}

static bool has_sources(const struct instruction *instruction, const source_vec *sources) {
    if (instruction->source_count != sources->len)
        return false;
    return memcmp(instruction->sources, sources->at, sources->len * sizeof *sources->at) == 0;
}

static bool add_sources(struct decoding *d, struct instruction *instruction) {
    d->sources.len = 0;
    if (!routine_sources(d->library, &d->known->routine, instruction->address, &d->sources))
        return false;
    if (!d->sources.len)
        return true;
    instruction->source_count = d->sources.len;
    if (d->instructions->len && has_sources(&vec_last(d->instructions), &d->sources)) {
        instruction->sources = vec_last(d->instructions).sources;
        return true;
    }
    size_t size = d->sources.len * sizeof *d->sources.at;
    struct source_frame *copy = arena_alloc(&d->library->arena, size);
    if (!copy)
        return false;
    memcpy(copy, d->sources.at, size);
    instruction->sources = copy;
    return true;
}

// A call to the routine's own start leaves it too, for a new frame.
static bool leaves_routine(const struct routine *routine, const struct decoded *decoded) {
    const struct instruction *instruction = &decoded->instruction;
    if (!instruction->has_target)
        return decoded->pointer != 0;
    if (instruction->flow == FLOW_CALL && instruction->target == routine->start)
        return true;
    return instruction->target < routine->start || instruction->target >= routine->end;
}

static bool name_target(struct decoding *d, struct instruction *instruction) {
    const struct decoded *decoded = &d->sweep.decoded;
    if (!leaves_routine(&d->known->routine, decoded))
        return true;
    struct callee callee = {0};
    if (d->known->dump)
        callee = dump_find_callee(d->known, instruction);
    else if (!binary_find_callee(d->known->binary, decoded, &callee))
        return false;
    if (!library_tidy(d->library, &callee.symbol))
        return false;
    struct buf name = {0};
    buf_add(&name, callee.symbol);
    if (callee.offset)
        buf_printf(&name, "+0x%" PRIx64, callee.offset);
    bool ok = library_keep(d->library, &name, &instruction->target_name);
    buf_free(&name);
    return ok;
}

static bool add_instruction(struct decoding *d) {
    const struct decoded *decoded = &d->sweep.decoded;
    struct instruction instruction = decoded->instruction;
    if (!library_keep(d->library, &decoded->text, &instruction.text))
        return false;
    if (!library_keep(d->library, &decoded->slot, &instruction.slot))
        return false;
    if (!name_target(d, &instruction))
        return false;
    if (d->known->dump && !dump_find_opcode(d->library, d->known, &instruction))
        return false;
    if (d->with_sources && !add_sources(d, &instruction))
        return false;
    return vec_push(d->instructions, instruction);
}

bool routine_decode(struct code_library *library, const struct routine *routine, bool with_sources,
                    instruction_vec *instructions) {
    struct decoding d = {.library = library,
                         .known = known_of(routine),
                         .with_sources = with_sources,
                         .instructions = instructions};
    instructions->len = 0;
    bool ok = sweep_start(&d.sweep, &d.known->code, library->syntax, library->diag);
    while (ok && sweep_next(&d.sweep))
        ok = add_instruction(&d);
    sweep_free(&d.sweep);
    vec_free(&d.sources);
    return ok;
}
