#include "base/pattern.h"

#include <stdlib.h>
#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "base/memory.h"

// A message quotes so many bytes of a subject.
enum { QUOTED_SUBJECT = 80 };

struct pattern {
    pcre2_code *code;
    pcre2_code *for_utf8; // by characters; NULL if the pattern is no UTF-8 itself
    pcre2_match_data *match;
    char text[]; // for messages
};

static PCRE2_SPTR bytes_of(struct str text) {
    return (PCRE2_SPTR)(text.len ? text.ptr : "");
}

// Returns NULL, with an empty message in the fault if memory ran out.
static pcre2_code *compile(struct str text, uint32_t options, struct pattern_fault *fault) {
    *fault = (struct pattern_fault){0};
    int error;
    pcre2_code *code =
        pcre2_compile(bytes_of(text), text.len, options, &error, &fault->offset, NULL);
    if (code)
        return code;
    if (error == PCRE2_ERROR_HEAP_FAILED)
        memory_note_exhausted();
    else
        pcre2_get_error_message(error, (PCRE2_UCHAR *)fault->message, sizeof fault->message);
    return NULL;
}

static bool prepare(struct pattern *pattern, struct str text, uint32_t options,
                    struct pattern_fault *fault) {
    pattern->for_utf8 = compile(text, options | PCRE2_UTF | PCRE2_NEVER_BACKSLASH_C, fault);
    if (!pattern->for_utf8 && !fault->message[0])
        return false;
    pattern->code = compile(text, options | PCRE2_NEVER_UTF, fault);
    if (!pattern->code)
        return false;
    pcre2_jit_compile(pattern->code, PCRE2_JIT_COMPLETE); // without it, matching is only slower
    pattern->match = pcre2_match_data_create_from_pattern(pattern->code, NULL);
    if (!pattern->match)
        memory_note_exhausted();
    return pattern->match != NULL;
}

struct pattern *pattern_compile(struct str text, bool ignore_case, struct pattern_fault *fault) {
    *fault = (struct pattern_fault){0};
    struct pattern *pattern = calloc(1, sizeof *pattern + text.len + 1);
    if (!pattern)
        return NULL;
    memcpy(pattern->text, bytes_of(text), text.len);
    if (prepare(pattern, text, ignore_case ? PCRE2_CASELESS : 0, fault))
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
    const pcre2_code *code = pattern->code;
    while (subject.len) {
        uint32_t character;
        size_t length = str_decode_utf8(subject, &character);
        if (!length)
            return pattern->code;
        if (length > 1 && pattern->for_utf8)
            code = pattern->for_utf8;
        subject = str_from(subject, length);
    }
    return code;
}

static bool fail_with(const char *what, struct str text, int status, struct str subject,
                      struct diag *diag) {
    if (status == PCRE2_ERROR_NOMEMORY) {
        memory_note_exhausted();
        return false;
    }
    PCRE2_UCHAR message[PATTERN_MESSAGE_SIZE];
    pcre2_get_error_message(status, message, sizeof message);
    return diag_fail(diag, "the %s '%.*s' fails on '%.*s': %s; simplify or mend it", what,
                     STR_ARG(text), STR_ARG(str_upto(subject, QUOTED_SUBJECT)),
                     (const char *)message);
}

bool pattern_match(struct pattern *pattern, struct str subject, bool *matched, struct diag *diag) {
    const pcre2_code *code = code_for(pattern, subject);
    int status = pcre2_match(code, bytes_of(subject), subject.len, 0, 0, pattern->match, NULL);
    if (status == PCRE2_ERROR_JIT_STACKLIMIT)
        status = pcre2_match(code, bytes_of(subject), subject.len, 0, PCRE2_NO_JIT, pattern->match,
                             NULL);
    *matched = status >= 0;
    if (*matched || status == PCRE2_ERROR_NOMATCH)
        return true;
    return fail_with("pattern", str_of(pattern->text), status, subject, diag);
}

bool pattern_replace(struct pattern *pattern, struct str subject, struct str replacement, bool all,
                     struct buf *out, struct diag *diag) {
    uint32_t options = PCRE2_SUBSTITUTE_OVERFLOW_LENGTH | PCRE2_SUBSTITUTE_UNSET_EMPTY |
                       PCRE2_NO_JIT | (all ? PCRE2_SUBSTITUTE_GLOBAL : 0);
    out->len = 0;
    size_t size = subject.len + replacement.len + 1;
    while (buf_reserve(out, size)) {
        size_t offered = size;
        int status = pcre2_substitute(code_for(pattern, subject), bytes_of(subject), subject.len, 0,
                                      options, pattern->match, NULL, bytes_of(replacement),
                                      replacement.len, (PCRE2_UCHAR *)out->ptr, &size);
        // One status means both that the buffer is too small and that memory ran out.
        bool wants_more_room =
            status == PCRE2_ERROR_NOMEMORY && size != PCRE2_UNSET && size > offered;
        if (wants_more_room)
            continue;
        if (status < 0)
            return fail_with("replacement", replacement, status, subject, diag);
        out->len = size;
        return true;
    }
    return false;
}
