// Users' patterns, through PCRE2. They match bytes, since names need not be UTF-8.
#pragma once

#include "base/buf.h"
#include "base/diag.h"

// PCRE2's messages fit in so many bytes.
enum { PATTERN_MESSAGE_SIZE = 160 };

// A compiled pattern. Only one thread at a time may use it.
struct pattern;

// Why a pattern did not compile.
struct pattern_fault {
    size_t offset;                      // The fault is at this byte of the pattern.
    char message[PATTERN_MESSAGE_SIZE]; // It is empty if memory ran out.
};

// Compiles a pattern, or returns NULL and fills in the fault, for the caller to describe.
struct pattern *pattern_compile(struct str text, bool ignore_case, struct pattern_fault *fault);

// Frees a pattern, which may be NULL.
void pattern_free(struct pattern *pattern);

// Sets `matched` to whether the pattern occurs in the subject. It fails where a pattern backtracks
// beyond PCRE2's limits.
bool pattern_match(struct pattern *pattern, struct str subject, bool *matched, struct diag *diag);
// Sets `out` to the subject with its first match, or all, replaced. $1 stands for a group.
bool pattern_replace(struct pattern *pattern, struct str subject, struct str replacement, bool all,
                     struct buf *out, struct diag *diag);
