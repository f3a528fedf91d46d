// The layouts are those of Python/asm_trampoline.S in CPython. A perf map does not hold the code,
// but each layout has a size of its own.
#include "symbol/trampoline.h"

enum {
    WORD = sizeof(uint64_t),
    FRAME_SIZE = 2 * WORD, // of every trampoline, counting the return address
    LINK_REGISTER = 30,    // of AArch64
};

// One kind of trampoline. Positions count bytes from its start.
struct layout {
    const char *arch;   // the processor's name
    uint8_t size;       // of the code
    uint8_t framed;     // the first instruction that runs with the frame in place
    uint8_t after_call; // the last such instruction, to which the interpreter returns
    bool saves_fp;      // the word below the return address is the caller's frame pointer
};

static const struct layout layouts[] = {
    // 3.12 and early 3.13: sub, call, add, ret. Then the same after an endbr64.
    {"x86_64", 11, 4, 6, false},
    {"x86_64", 15, 8, 10, false},
    // Later releases: push, mov, call, pop, ret. Then the same after an endbr64.
    {"x86_64", 8, 1, 6, true},
    {"x86_64", 12, 5, 10, true},
    // stp, mov, blr, ldp, ret. Then the same with the return address signed and checked.
    {"aarch64", 20, 4, 12, true},
    {"aarch64", 28, 8, 16, true},
};

static const struct layout *find_layout(const struct arch *arch, uint64_t size) {
    for (size_t i = 0; i < COUNT_OF(layouts); i++)
        if (layouts[i].size == size && strcmp(layouts[i].arch, arch->name) == 0)
            return &layouts[i];
    return NULL;
}

static void add_saved(struct cfi_rule *rule, int number, int32_t offset) {
    rule->saved[rule->saved_count++] = (struct saved_register){(uint8_t)number, offset};
}

static struct cfi_rule rule_at(const struct arch *arch, const struct layout *layout,
                               uint64_t position) {
    struct cfi_rule rule = {
        .kind = RULE_SIMPLE, .base = (uint8_t)arch->sp, .return_register = (uint8_t)arch->pc};
    bool has_frame = position >= layout->framed && position <= layout->after_call;
    if (has_frame) {
        rule.offset = FRAME_SIZE;
        add_saved(&rule, arch->pc, -WORD);
        if (layout->saves_fp)
            add_saved(&rule, arch->fp, -FRAME_SIZE);
    } else if (strcmp(arch->name, "aarch64") == 0) {
        rule.return_register = LINK_REGISTER;
    } else {
        rule.offset = WORD;
        add_saved(&rule, arch->pc, -WORD);
    }
    return rule;
}

bool trampoline_rule(const struct jit_code *code, const struct unwinding *u,
                     struct cfi_rule *rule) {
    if (!str_starts(code->name, "py::"))
        return false;
    const struct layout *layout = find_layout(u->arch, code->end - code->start);
    if (!layout)
        return false;
    uint64_t position = u->registers[u->arch->pc] - code->start;
    if (!u->interrupted && position != layout->after_call)
        return false;
    *rule = rule_at(u->arch, layout, position);
    return true;
}
