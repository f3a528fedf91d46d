#include "symbol/unwind.h"

#include <assert.h>
#include <errno.h>

#include "base/memory.h"

enum {
    WORD = sizeof(uint64_t),
    // If the frame pointer is further from the stack pointer, it holds something else.
    LARGEST_FRAME = 1 << 20,
};

void unwind_open(struct binary *binary) {
    assert(binary->opened);
    if (binary->cfi.eh_frame)
        return;
    errno = 0;
    binary->cfi.eh_frame = dwarf_getcfi_elf(binary->file.elf);
    if (!binary->cfi.eh_frame)
        memory_check_library_failure();
}

struct cfi_rule unwind_eh_frame_rule(struct binary *binary, const struct arch *arch,
                                     uint64_t address) {
    return cfi_find_rule(binary->cfi.eh_frame, arch, address);
}

struct cfi_rule unwind_debug_frame_rule(struct binary *binary, const struct arch *arch,
                                        uint64_t address) {
    Dwarf *dwarf = binary_dwarf(binary);
    return cfi_find_rule(dwarf ? dwarf_getcfi(dwarf) : NULL, arch, address);
}

static bool step_simply(struct unwinding *u, const struct cfi_rule *rule) {
    const struct arch *arch = u->arch;
    if (!unwinding_knows(u, rule->base))
        return false;
    uint64_t frame = u->registers[rule->base] + (uint64_t)rule->offset;
    for (size_t i = 0; i < rule->saved_count; i++) {
        const struct saved_register *saved = &rule->saved[i];
        uint64_t place = frame + (uint64_t)saved->offset;
        // In an epilogue, CFI still places a register that has been popped: it has its value back.
        if (place < u->stack_start && u->interrupted)
            continue;
        if (!unwinding_read(u, place, &u->registers[saved->number]))
            return false;
        u->known |= register_bit(saved->number);
    }
    u->registers[arch->pc] = u->registers[rule->return_register];
    u->registers[arch->sp] = frame;
    bool knows_caller = unwinding_knows(u, rule->return_register);
    u->known = (u->known & arch->preserved) | register_bit(arch->sp);
    return knows_caller;
}

// The frame pointer points at the caller's frame pointer, which the return address follows.
static bool step_by_frame_pointer(struct unwinding *u) {
    const struct arch *arch = u->arch;
    if (!unwinding_knows(u, arch->fp))
        return false;
    uint64_t frame = u->registers[arch->fp];
    if (frame % WORD != 0 || frame - u->registers[arch->sp] > LARGEST_FRAME)
        return false;
    u->registers[arch->sp] = frame + 2 * WORD;
    u->known = register_bit(arch->fp) | register_bit(arch->sp);
    if (!unwinding_read(u, frame + WORD, &u->registers[arch->pc]))
        return false;
    return unwinding_read(u, frame, &u->registers[arch->fp]);
}

static bool apply_rule(struct unwinding *u, struct binary *binary, const struct cfi_rule *rule) {
    if (rule->kind == RULE_SIMPLE)
        return step_simply(u, rule);
    if (rule->kind == RULE_NONE)
        return step_by_frame_pointer(u);
    if (rule->kind == RULE_OUTERMOST)
        return false;
    assert(binary);
    return libdw_step(&binary->cfi.libdw, &binary->file, binary->identity.path, rule->address, u);
}

bool unwind_step(struct unwinding *u, struct binary *binary, const struct cfi_rule *rule) {
    const struct arch *arch = u->arch;
    uint64_t old_sp = u->registers[arch->sp];
    if (!apply_rule(u, binary, rule))
        return false;

    // The stack pointer must rise, or we might go round in circles. But an interrupted function
    // may be without a frame, and a signal handler may have a stack of its own.
    uint64_t new_sp = u->registers[arch->sp];
    bool was_frameless = u->interrupted && new_sp == old_sp;
    if (new_sp <= old_sp && !was_frameless && !rule->is_signal_frame)
        return false;
    u->interrupted = rule->is_signal_frame;
    u->registers[arch->pc] &= arch->address_mask;
    return u->registers[arch->pc] != 0;
}

bool unwind_is_at_root(const struct unwinding *u, const struct cfi_rule *rule) {
    const struct arch *arch = u->arch;
    if (rule->kind == RULE_OUTERMOST)
        return true;
    // Entry points without CFI, such as the dynamic loader's and musl's, clear the frame pointer.
    if (rule->kind == RULE_NONE)
        return unwinding_knows(u, arch->fp) && u->registers[arch->fp] == 0;
    // Runtimes that make their own stacks put a return address of zero at the top.
    return u->registers[arch->pc] == 0;
}
