#include "annotate/weighed.h"

#include "base/sort.h"

size_t instructions_find(const instruction_vec *instructions, uint64_t address) {
    size_t count = vec_count_at_most(instructions, address);
    if (count == 0)
        return instructions->len;
    const struct instruction *nearest = &instructions->at[count - 1];
    if (address - nearest->address >= nearest->size)
        return instructions->len;
    return count - 1;
}

size_t instructions_jump_target(const instruction_vec *instructions, size_t index) {
    const struct instruction *jump = &instructions->at[index];
    bool is_jump = jump->flow == FLOW_JUMP || jump->flow == FLOW_BRANCH;
    if (!is_jump || !jump->has_target)
        return instructions->len;
    size_t target = instructions_find(instructions, jump->target);
    if (target < instructions->len && instructions->at[target].address == jump->target)
        return target;
    return instructions->len;
}

const char *why_no_instructions(const struct hot_function *function) {
    if (function->why_no_code)
        return function->why_no_code;
    return "its symbol covers no instructions";
}

bool weighed_code_load(struct weighed_code *code, struct code_library *library,
                       const struct hot_function *function, bool with_sources) {
    code->instructions.len = 0;
    code->weights.len = 0;
    if (!function->routine)
        return true;
    if (!routine_decode(library, function->routine, with_sources, &code->instructions))
        return false;
    if (!vec_extend(&code->weights, code->instructions.len))
        return false;

    vec_each (hot, &function->addresses) {
        size_t index = instructions_find(&code->instructions, hot->address);
        if (index == code->instructions.len)
            continue;
        weight_add(&code->weights.at[index].self, hot->self);
        weight_add(&code->weights.at[index].total, hot->total);
    }
    return true;
}

struct stack_traffic weighed_code_traffic(const struct weighed_code *code,
                                          const struct hot_function *function) {
    struct stack_traffic traffic = {.unknown = function->self};
    for (size_t i = 0; i < code->instructions.len; i++) {
        weight_t self = code->weights.at[i].self;
        weight_add(&traffic.unknown, -self);
        if (code->instructions.at[i].access == STACK_LOAD)
            weight_add(&traffic.load, self);
        if (code->instructions.at[i].access == STACK_STORE)
            weight_add(&traffic.store, self);
    }
    return traffic;
}

void weighed_code_free(struct weighed_code *code) {
    vec_free(&code->instructions);
    vec_free(&code->weights);
}
