#include "read/tracer.h"

#include <assert.h>

enum { MAX_STACK_MIB = 128 };

bool tracer_refuse_depth(const struct input *in, uint64_t line) {
    return diag_fail(in->diag, "%s:%" PRIu64 ": " TOO_DEEP_TEXT, in->name, line);
}

bool stack_lines_add(struct stack_lines *lines, const struct input *in, struct str line) {
    if (!lines->ends.len)
        lines->first = in->line;
    if (lines->ends.len >= MAX_DEPTH)
        return tracer_refuse_depth(in, lines->first);
    if (lines->text.len + line.len > (size_t)MAX_STACK_MIB << 20)
        return diag_fail(in->diag,
                         "%s:%" PRIu64 ": these frames take over %d MiB, as when " TOO_DEEP_TEXT,
                         in->name, lines->first, MAX_STACK_MIB);
    buf_add(&lines->text, line);
    return !lines->text.failed && vec_push(&lines->ends, (uint32_t)lines->text.len);
}

struct str stack_lines_at(const struct stack_lines *lines, size_t index) {
    assert(index < lines->ends.len);
    size_t start = index ? lines->ends.at[index - 1] : 0;
    return str_from(str_upto(buf_str(&lines->text), lines->ends.at[index]), start);
}

void stack_lines_clear(struct stack_lines *lines) {
    lines->text.len = 0;
    lines->ends.len = 0;
}

void stack_lines_free(struct stack_lines *lines) {
    buf_free(&lines->text);
    vec_free(&lines->ends);
}

bool tracer_check_weight_is_whole(const struct input *in) {
    if (!in->line_cut)
        return true;
    return diag_loss(in->diag,
                     "%s:%" PRIu64 ": the last number may be cut short; if it is whole, end its "
                     "line with a newline",
                     in->name, in->line);
}

bool tracer_is_kernel_address(struct str address) {
    // On AArch64, user addresses start with ffff too, but have only twelve digits.
    str_eat(&address, "0x");
    return address.len == 16 && str_starts(address, "ff") && str_all(address, is_hex);
}

bool tracer_is_kernel_root(struct str symbol) {
    // These are narrow, since programs have functions such as asm_main and entry_point.
    static const char *const prefixes[] = {
        "entry_SYSCALL",
        "entry_SYSENTER",
        "entry_INT80",
        "asm_exc_",
        "asm_sysvec_",
        "asm_common_interrupt",
        "asm_spurious_interrupt",
        "asm_call_",
        "asm_fred_",
        "asm_int80_",
        "ret_from_",
        "el0_",
        "el0t_",
        "el1_",
        "el1h_",
        "el1t_",
        "secondary_startup",
        "common_startup_64",
        "do_syscall_64",
        "do_syscall_32",
        "kthread_worker_fn",
    };
    if (str_is(symbol, "kthread") || str_is(symbol, "kthreadd"))
        return true;
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (str_starts(symbol, prefixes[i]))
            return true;
    return tracer_is_kernel_address(symbol);
}
