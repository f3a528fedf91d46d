#include "weigh/interrupt.h"

// Each list has the starts of names, since compilers add suffixes, and ends in NULL.

// Where a hardware interrupt is handled: on any machine, on x86, on older x86, and on Arm.
static const char *const hard_handlers[] = {"hrtimer_interrupt",
                                            "handle_irq_event",
                                            "__handle_irq_event",
                                            "irq_work_run",
                                            "asm_sysvec_",
                                            "sysvec_",
                                            "__sysvec_",
                                            "asm_common_interrupt",
                                            "common_interrupt",
                                            "__common_interrupt",
                                            "fred_extint",
                                            "apic_timer_interrupt",
                                            "smp_apic_timer_interrupt",
                                            "do_IRQ",
                                            "ret_from_intr",
                                            "reschedule_interrupt",
                                            "call_function_single_interrupt",
                                            "gic_handle_irq",
                                            "el0_interrupt",
                                            "el1_interrupt",
                                            "el0_irq",
                                            "el1_irq",
                                            "el0t_64_irq",
                                            "el1h_64_irq",
                                            NULL};

static const char *const soft_handlers[] = {"handle_softirqs", "__do_softirq", "do_softirq",
                                            "__softirqentry_text_start", NULL};

// What runs here, after an interrupt, is the thread's own work again, such as dying of a signal.
static const char *const returns[] = {"irqentry_exit", "exit_to_user_mode", "do_notify_resume",
                                      "prepare_exit_to_usermode", NULL};

// Every wake-up passes through one of these.
static const char *const wake_functions[] = {"try_to_wake_up", "ttwu_", "perf_trace_sched_wakeup",
                                             NULL};

static bool starts_with_any(struct str name, const char *const *starts) {
    for (; *starts; starts++)
        if (str_starts(name, *starts))
            return true;
    return false;
}

// Tells whether the thread itself called for the softirq that is handled in frame `handler`.
static bool is_called_for(const struct profile *profile, struct stack stack, size_t handler) {
    for (size_t i = handler; i-- > 0;) {
        struct str name = profile_name(profile, stack.frames[i]);
        if (!str_has(name, "softirq"))
            return str_has(name, "local_bh_enable") || str_starts(name, "netif_rx");
    }
    return false;
}

enum stack_context interrupt_find(const struct profile *profile, struct stack stack,
                                  size_t *handler) {
    enum stack_context context = CONTEXT_UNKNOWN;
    bool is_local_packet = false;
    for (size_t i = stack.depth; i-- > 0;) {
        struct str name = profile_name(profile, stack.frames[i]);
        if (starts_with_any(name, returns))
            return CONTEXT_TASK;
        bool is_soft = starts_with_any(name, soft_handlers);
        if (is_soft && is_local_packet && is_called_for(profile, stack, i))
            return CONTEXT_OWN_SOFTIRQ;
        if (is_soft || starts_with_any(name, hard_handlers)) {
            *handler = i;
            return CONTEXT_INTERRUPT;
        }
        if (str_starts(name, "process_backlog"))
            is_local_packet = true;
        if (starts_with_any(name, wake_functions))
            context = CONTEXT_TASK;
    }
    return context;
}
