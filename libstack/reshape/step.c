#include "reshape/step.h"

// The parts of s/PATTERN/REPLACEMENT/FLAGS.
struct substitution {
    struct str pattern;
    struct str replacement;
    struct str flags;
};

// Removes the text up to an unescaped delimiter, and the delimiter. False if there is none.
static bool take_delimited(struct str *text, char delimiter, struct str *part) {
    for (size_t i = 0; i < text->len; i++) {
        if (text->ptr[i] == delimiter) {
            *part = str_upto(*text, i);
            *text = str_from(*text, i + 1);
            return true;
        }
        if (text->ptr[i] == '\\')
            i++;
    }
    return false;
}

static bool is_rename_flag(char c) {
    return c == 'g' || c == 'i';
}

static bool parse_substitution(struct str text, struct substitution *parts) {
    char delimiter = str_at(text, 1);
    if (!str_starts(text, "s") || is_word(delimiter))
        return false;
    struct str rest = str_from(text, 2);
    if (!take_delimited(&rest, delimiter, &parts->pattern))
        return false;
    if (!take_delimited(&rest, delimiter, &parts->replacement))
        return false;
    parts->flags = str_take(&rest, is_rename_flag);
    return rest.len == 0;
}

// sed's \1 becomes PCRE2's ${1}, and a $ that names no group is plain.
static void convert_replacement(struct buf *out, struct str text) {
    for (size_t i = 0; i < text.len; i++) {
        bool is_escaped = text.ptr[i] == '\\' && i + 1 < text.len;
        if (is_escaped)
            i++;
        char c = text.ptr[i];
        char next = str_at(text, i + 1);
        bool could_name_group = !is_escaped && (is_digit(next) || next == '{');
        if (is_escaped && is_digit(c))
            buf_printf(out, "${%c}", c);
        else if (c == '$' && !could_name_group)
            buf_text(out, "$$");
        else
            buf_char(out, c);
    }
}

static bool compile_pattern(struct step *step, struct str pattern, bool ignore_case,
                            struct diag *diag) {
    struct pattern_fault fault;
    step->pattern = pattern_compile(pattern, ignore_case, &fault);
    if (step->pattern)
        return true;
    bool is_out_of_memory = !fault.message[0];
    if (is_out_of_memory)
        return false;
    return diag_fail(diag, "the pattern '%.*s' is wrong at column %zu: %s", STR_ARG(pattern),
                     fault.offset + 1, fault.message);
}

bool step_compile(struct step *step, const char *text, struct diag *diag) {
    if (step->kind != STEP_RENAME)
        return compile_pattern(step, str_of(text), false, diag);

    struct substitution parts;
    if (!parse_substitution(str_of(text), &parts))
        return diag_fail(
            diag, "--rename needs s/PATTERN/REPLACEMENT/, perhaps with g or i after it, not '%s'",
            text);
    convert_replacement(&step->replacement, parts.replacement);
    if (step->replacement.failed)
        return false;
    step->replace_all = str_has(parts.flags, "g");
    return compile_pattern(step, parts.pattern, str_has(parts.flags, "i"), diag);
}

void step_free(struct step *step) {
    pattern_free(step->pattern);
    buf_free(&step->replacement);
    vec_free(&step->answers);
}
