// Users' patterns, through PCRE2. They match bytes, since names need not be UTF-8.
#pragma once

#include "base/buf.h"
#include "base/diag.h"

struct pattern;

struct pattern_fault {
    size_t offset;
    char message[160]; // empty if memory ran out
};

struct pattern *pattern_compile(struct str text, bool ignore_case, struct pattern_fault *fault);
void pattern_free(struct pattern *pattern);

// Fails where a pattern backtracks beyond PCRE2's limits.
bool pattern_match(struct pattern *pattern, struct str subject, bool *matched, struct diag *diag);
// Sets `out` to the subject with its first match, or all, replaced. $1 stands for a group.
bool pattern_replace(struct pattern *pattern, struct str subject, struct str replacement, bool all,
                     struct buf *out, struct diag *diag);
