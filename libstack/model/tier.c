#include "model/tier.h"

// Removes SpiderMonkey's "Ion: " and the like.
static enum tier take_spidermonkey_tier(struct str *name) {
    if (str_eat(name, "Interpreter: ") || str_eat(name, "BaselineInterpreter: "))
        return TIER_INTERPRETED;
    return str_eat(name, "Baseline: ") ? TIER_BASELINE
           : str_eat(name, "Ion: ")    ? TIER_OPTIMISED
                                       : TIER_NONE;
}

// Removes V8's kind of code and its mark, as in "JS:*".
static enum tier take_v8_tier(struct str *name) {
    static const char *const kinds[] = {
        "JS:", "LazyCompile:", "Function:", "InterpretedFunction:", "Script:", "Eval:"};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        struct str rest = *name, marks = STR("~^+*");
        if (!str_eat(&rest, kinds[i]) || !is_one_of(str_at(rest, 0), marks.ptr))
            continue;
        *name = str_from(rest, 1);
        return (enum tier)(TIER_INTERPRETED + str_index(marks, rest.ptr[0]));
    }
    return TIER_NONE;
}

enum tier name_tier(struct str name) {
    enum tier tier = take_v8_tier(&name);
    return tier ? tier : take_spidermonkey_tier(&name);
}

void name_without_tier(struct buf *out, struct str name) {
    if (take_v8_tier(&name))
        buf_text(out, "JS:");
    else
        take_spidermonkey_tier(&name);
    buf_add(out, name);
}
