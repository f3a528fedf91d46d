#include "model/tier.h"

// Removes SpiderMonkey's "Ion: " and the like.
static enum tier take_spidermonkey_tier(struct str *name) {
    if (str_eat(name, "Interpreter: ") || str_eat(name, "BaselineInterpreter: "))
        return TIER_INTERPRETED;
    if (str_eat(name, "Baseline: "))
        return TIER_BASELINE;
    if (str_eat(name, "Ion: "))
        return TIER_OPTIMISED;
    return TIER_NONE;
}

// Removes V8's mark of a tier. An "o" before it says that the code was entered in mid-loop (OSR),
// and a "'" after it that the code is specialised for one closure.
static enum tier take_v8_mark(struct str *name) {
    if (str_eat(name, "~"))
        return TIER_INTERPRETED;
    if (str_eat(name, "^"))
        return TIER_BASELINE;
    enum tier tier;
    if (str_eat(name, "+") || str_eat(name, "o+"))
        tier = TIER_MIDDLE;
    else if (str_eat(name, "*") || str_eat(name, "o*"))
        tier = TIER_OPTIMISED;
    else
        return TIER_NONE;
    str_eat(name, "'");
    return tier;
}

// Removes V8's kind of code and its mark, as in "JS:*".
static enum tier take_v8_tier(struct str *name) {
    static const char *const kinds[] = {
        "JS:", "LazyCompile:", "Function:", "InterpretedFunction:", "Script:", "Eval:"};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        struct str rest = *name;
        if (!str_eat(&rest, kinds[i]))
            continue;
        enum tier tier = take_v8_mark(&rest);
        if (tier)
            *name = rest;
        return tier;
    }
    return TIER_NONE;
}

enum tier name_tier(struct str name) {
    enum tier tier = take_v8_tier(&name);
    if (tier != TIER_NONE)
        return tier;
    return take_spidermonkey_tier(&name);
}

// Returns the index of the digit in _[0] or _[1], or the length. A line number may follow the mark.
static size_t find_java_tier(struct str name) {
    struct str marked = name;
    struct str line = str_take_back(&marked, is_digit);
    if (line.len && !str_chop(&marked, ":"))
        return name.len;
    if (!str_ends(marked, "_[0]") && !str_ends(marked, "_[1]"))
        return name.len;
    return marked.len - strlen("0]");
}

bool name_has_java_tier(struct str name) {
    return find_java_tier(name) < name.len;
}

void name_without_tier(struct buf *out, struct str name) {
    size_t digit = find_java_tier(name);
    if (digit < name.len) {
        buf_add(out, str_upto(name, digit));
        buf_char(out, 'j');
        buf_add(out, str_from(name, digit + 1));
        return;
    }
    if (take_v8_tier(&name))
        buf_text(out, "JS:");
    else
        take_spidermonkey_tier(&name);
    buf_add(out, name);
}
