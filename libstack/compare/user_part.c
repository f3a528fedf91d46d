#include "compare/user_part.h"

#include <assert.h>

enum role {
    ROLE_USER,
    ROLE_KERNEL,  // The user's part ends before it.
    ROLE_ADDED,   // Likewise, but it is a tool's addition, and tells nothing of the kernel.
    ROLE_LEAD_IN, // It is the kernel's only if the kernel's frames follow.
};

// The outermost frames of Linux's stacks. A final * stands for any ending. Names that a program
// might well have too, such as `schedule`, must stay out.
static const char *const entry_points[] = {
    // x86-64: system calls
    "entry_SYSCALL_*",
    "entry_SYSENTER_*",
    "entry_INT80_*",
    "asm_int80_emulation",
    "asm_fred_entrypoint_*",
    "do_syscall_64",
    "__x64_sys_*",
    "__ia32_sys_*",
    "system_call_fastpath",
    "system_call_after_swapgs",
    "tracesys",
    // x86-64: faults and interrupts
    "asm_exc_*",
    "asm_sysvec_*",
    "asm_common_interrupt",
    "asm_spurious_interrupt",
    "error_entry",
    "__irqentry_text_*",
    "async_page_fault",
    "do_page_fault",
    "__do_page_fault",
    "apic_timer_interrupt",
    "reschedule_interrupt",
    "call_function_interrupt",
    "call_function_single_interrupt",
    // x86-64: the ways back
    "syscall_return_via_sysret",
    "swapgs_restore_regs_and_return_to_usermode",
    "native_irq_return_iret",
    "int_ret_from_sys_call",
    "ret_from_intr",
    "retint_user",
    "retint_careful",
    // AArch64
    "el0t_64_*",
    "el0t_32_*",
    "el1h_64_*",
    "el0_sync*",
    "el0_svc*",
    "el0_irq*",
    "el0_da",
    "el0_ia",
    "__arm64_sys_*",
    "ret_to_user",
    // New threads, the kernel's own among them, and idle CPUs
    "ret_from_fork*",
    "secondary_startup_64*",
    "common_startup_64",
    "secondary_start_kernel",
    "__secondary_switched",
    "__primary_switched",
};

// bcc puts "-" between the two halves of a stack. The others are entry points of older kernels.
static const char *const lead_ins[] = {"-", "page_fault", "system_call", "work_pending"};

static bool matches(struct str symbol, const char *pattern) {
    struct str wanted = str_of(pattern);
    if (str_chop(&wanted, "*"))
        symbol = str_upto(symbol, wanted.len);
    return str_eq(symbol, wanted);
}

static bool is_entry_point(struct str name) {
    // An offset, a source line or a compiler's suffix may follow, but not the rest of a C++ name.
    struct str symbol = str_take(&name, is_word);
    if (str_starts(name, "::"))
        return false;
    if (name.len && !is_one_of(name.ptr[0], "+:."))
        return false;
    for (size_t i = 0; i < COUNT_OF(entry_points); i++)
        if (matches(symbol, entry_points[i]))
            return true;
    return false;
}

static enum role role_of(struct str name) {
    if (str_ends(name, "_[k]") || str_starts(name, "[kernel.kallsyms") || is_entry_point(name))
        return ROLE_KERNEL;
    if (str_is(name, OFF_CPU_NAME) || str_is(name, PREEMPTED_NAME))
        return ROLE_ADDED;
    if (str_is(name, "--") || str_ends(name, "_[w]"))
        return ROLE_ADDED;
    for (size_t i = 0; i < COUNT_OF(lead_ins); i++)
        if (str_is(name, lead_ins[i]))
            return ROLE_LEAD_IN;
    return ROLE_USER;
}

bool user_part_init(struct user_part *part, struct profile *profile) {
    *part = (struct user_part){.stand_in = name_intern(&profile->names, STR(NO_USER_FRAME_NAME))};
    if (part->stand_in == NO_ID)
        return false;
    for (size_t id = 0; id < intern_count(&profile->names); id++) {
        enum role role = role_of(profile_name(profile, id));
        if (role == ROLE_KERNEL)
            part->knows_kernel = true;
        if (!vec_push(&part->roles, (uint8_t)role))
            return false;
    }
    return true;
}

static enum role role_at(const struct user_part *part, struct stack stack, size_t index) {
    assert(stack.frames[index] < part->roles.len);
    return (enum role)part->roles.at[stack.frames[index]];
}

static size_t user_depth(const struct user_part *part, struct stack stack) {
    for (size_t depth = 0; depth < stack.depth; depth++) {
        enum role role = role_at(part, stack, depth);
        if (role == ROLE_ADDED)
            return depth;
        if (role != ROLE_KERNEL)
            continue;
        while (depth > 0 && role_at(part, stack, depth - 1) == ROLE_LEAD_IN)
            depth--;
        return depth;
    }
    return stack.depth;
}

struct stack user_part_of(const struct user_part *part, struct stack stack) {
    stack.depth = user_depth(part, stack);
    if (!stack.depth)
        return (struct stack){&part->stand_in, 1};
    return stack;
}

static bool cut_row(void *context, const struct row *row, id_vec *frames, bool *keep) {
    (void)row;
    struct stack kept = user_part_of(context, stack_of(frames));
    *keep = true;
    ids_keep(frames, kept.frames, kept.depth);
    return true;
}

bool user_part_cut_all(struct user_part *part, struct profile *profile) {
    return profile_restack(profile, cut_row, part);
}
