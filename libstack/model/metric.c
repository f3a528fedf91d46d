#include "model/metric.h"

// The parts of a name such as cpu_core/cycles,period=9/P. Any but the base may be empty.
struct event_name {
    struct str core_pmu;  // "cpu_core"
    struct str base;      // "cycles"
    struct str terms;     // "period=9"
    struct str modifiers; // "P"
};

static bool is_modifier(char c) {
    return is_one_of(c, "ukhIGHpPSDWebR");
}

static bool is_core_pmu(struct str pmu) {
    return str_is(pmu, "cpu") || str_starts(pmu, "cpu_") || str_starts(pmu, "armv");
}

static void split_modifiers(struct event_name *name) {
    struct str rest = name->base;
    struct str modifiers = str_take_back(&rest, is_modifier);
    if (modifiers.len && str_chop(&rest, ":")) {
        name->base = rest;
        name->modifiers = modifiers;
    }
}

// NAME:MODIFIERS, NAME/TERMS/MODIFIERS or PMU/NAME,TERMS/MODIFIERS.
static struct event_name parse_name(struct str text) {
    struct event_name name = {.base = text};
    size_t first = str_index(text, '/');
    size_t last = str_find_last(text, "/");
    if (first < last) {
        struct str outer = str_upto(text, first);
        struct str inner = str_from(str_upto(text, last), first + 1);
        name = (struct event_name){
            .base = outer, .terms = inner, .modifiers = str_from(text, last + 1)};
        str_eat(&name.modifiers, ":");
        if (is_core_pmu(outer)) {
            name.core_pmu = outer;
            name.base = str_split(&name.terms, ',');
        }
    }
    split_modifiers(&name);
    return name;
}

// Returns whether `modifiers` has each of `others`, apart from those that are `ignored`.
static bool has_all(struct str modifiers, struct str others, const char *ignored) {
    for (size_t i = 0; i < others.len; i++) {
        if (is_one_of(others.ptr[i], ignored))
            continue;
        if (str_index(modifiers, others.ptr[i]) == modifiers.len)
            return false;
    }
    return true;
}

// A part that the user leaves out matches anything.
static bool part_matches(struct str wanted, struct str part) {
    return !wanted.len || str_eq(wanted, part);
}

static bool modifiers_match(struct str wanted, struct str modifiers) {
    if (!wanted.len)
        return true;
    // Precision does not change what is counted, so it need not be given.
    return has_all(modifiers, wanted, "") && has_all(wanted, modifiers, "pP");
}

bool metric_matches(struct str wanted, struct str event) {
    if (str_eq(wanted, event))
        return true;
    // A bpftrace map may be named without its '@'.
    if (str_starts(event, "@") && str_eq(wanted, str_from(event, 1)))
        return true;

    struct event_name asked = parse_name(wanted);
    struct event_name name = parse_name(event);
    if (!str_eq(asked.base, name.base))
        return false;
    return part_matches(asked.core_pmu, name.core_pmu) && part_matches(asked.terms, name.terms) &&
           modifiers_match(asked.modifiers, name.modifiers);
}

void metric_canonical(struct buf *out, struct str event) {
    struct event_name name = parse_name(event);
    if (!str_starts(name.core_pmu, "cpu_")) {
        buf_add(out, event);
        return;
    }
    buf_add(out, name.base);
    if (name.terms.len)
        buf_printf(out, "/%.*s/", STR_ARG(name.terms));
    else if (name.modifiers.len)
        buf_char(out, ':');
    buf_add(out, name.modifiers);
}

struct str metric_base(struct str event) {
    return parse_name(event).base;
}
