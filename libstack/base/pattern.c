#include "base/pattern.h"

#include <stdlib.h>
#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

struct pattern {
    pcre2_code *code;
    pcre2_code *for_utf8; // by characters; NULL if the pattern is no UTF-8 itself
    pcre2_match_data *match;
    char text[]; // for messages
};

static PCRE2_SPTR bytes_of(struct str text) {
    return (PCRE2_SPTR)(text.len ? text.ptr : "");
}

struct pattern *pattern_compile(struct str text, bool ignore_case, struct pattern_fault *fault) {
    *fault = (struct pattern_fault){0};
    struct pattern *pattern = calloc(1, sizeof *pattern + text.len + 1);
    if (!pattern)
        return NULL;
    memcpy(pattern->text, bytes_of(text), text.len);
    int error;
    uint32_t options = ignore_case ? PCRE2_CASELESS : 0;
    pattern->for_utf8 =
        pcre2_compile(bytes_of(text), text.len, options | PCRE2_UTF | PCRE2_NEVER_BACKSLASH_C,
                      &error, &fault->offset, NULL);
    pattern->code = pcre2_compile(bytes_of(text), text.len, options | PCRE2_NEVER_UTF, &error,
                                  &fault->offset, NULL);
    if (pattern->code) {
        pcre2_jit_compile(pattern->code, PCRE2_JIT_COMPLETE); // without it, matching is only slower
        pattern->match = pcre2_match_data_create_from_pattern(pattern->code, NULL);
    } else {
        pcre2_get_error_message(error, (PCRE2_UCHAR *)fault->message, sizeof fault->message);
    }
    if (pattern->match)
        return pattern;
    pattern_free(pattern);
    return NULL;
}

void pattern_free(struct pattern *pattern) {
    if (!pattern)
        return;
    pcre2_match_data_free(pattern->match);
    pcre2_code_free(pattern->code);
    pcre2_code_free(pattern->for_utf8);
    free(pattern);
}

// A dot takes a whole character where the subject is UTF-8, and else a byte.
static const pcre2_code *code_for(const struct pattern *pattern, struct str subject) {
    bool has_wide = false;
    for (size_t length; subject.len; subject = str_from(subject, length)) {
        uint32_t character;
        if (!(length = str_decode_utf8(subject, &character)))
            return pattern->code;
        has_wide |= length > 1;
    }
    return has_wide && pattern->for_utf8 ? pattern->for_utf8 : pattern->code;
}

static bool fail_with(const char *what, struct str text, int status, struct str subject,
                      struct diag *diag) {
    PCRE2_UCHAR message[160];
    pcre2_get_error_message(status, message, sizeof message);
    return diag_fail(diag, "the %s '%.*s' fails on '%.*s': %s; simplify or mend it", what,
                     STR_ARG(text), STR_ARG(str_upto(subject, 80)), (const char *)message);
}

bool pattern_match(struct pattern *pattern, struct str subject, bool *matched, struct diag *diag) {
    const pcre2_code *code = code_for(pattern, subject);
    int status = pcre2_match(code, bytes_of(subject), subject.len, 0, 0, pattern->match, NULL);
    if (status == PCRE2_ERROR_JIT_STACKLIMIT)
        status = pcre2_match(code, bytes_of(subject), subject.len, 0, PCRE2_NO_JIT, pattern->match,
                             NULL);
    *matched = status >= 0;
    return status >= PCRE2_ERROR_NOMATCH ||
           fail_with("pattern", str_of(pattern->text), status, subject, diag);
}

bool pattern_replace(struct pattern *pattern, struct str subject, struct str replacement, bool all,
                     struct buf *out, struct diag *diag) {
    uint32_t options = PCRE2_SUBSTITUTE_OVERFLOW_LENGTH | PCRE2_SUBSTITUTE_UNSET_EMPTY |
                       PCRE2_NO_JIT | (all ? PCRE2_SUBSTITUTE_GLOBAL : 0);
    out->len = 0;
    for (size_t size = subject.len + replacement.len + 1; buf_reserve(out, size);) {
        int status = pcre2_substitute(code_for(pattern, subject), bytes_of(subject), subject.len, 0,
                                      options, pattern->match, NULL, bytes_of(replacement),
                                      replacement.len, (PCRE2_UCHAR *)out->ptr, &size);
        if (status == PCRE2_ERROR_NOMEMORY)
            continue; // `size` now says how much is needed
        out->len = status < 0 ? 0 : size;
        return status >= 0 || fail_with("replacement", replacement, status, subject, diag);
    }
    return false;
}
