// The folded and diff formats.
#pragma once

#include "base/output.h"
#include "model/lines.h"

enum diff_mode { DIFF_GUESS, DIFF_YES, DIFF_NO };

// Whether lines with two numbers are a diff is known only when all have been seen. Until then
// the first number stays in the leaf's name, and is summed as well.
struct diff_guess {
    enum diff_mode mode;
    enum diff_side side;
    size_t column;           // the one that takes the weights, if the input gives a side
    bool seen_plain;         // a line with one number, or a declaration
    bool seen_graph;         // a differential graph, whose rows have two weights for sure
    const char *diff_input;  // the name of an input in which every line had two
    uint64_t lines;          // of all inputs
    uint64_t pairs, singles; // lines of the current input
};

// Adds a folded line to the reader's profile.
bool folded_accept(struct diff_guess *guess, struct line_reader *reader,
                   const struct stack_line *line);
// Call after each input.
void folded_end_input(struct diff_guess *guess, const struct line_reader *reader);
// Call after the last input. Settles whether the profile is a diff.
bool folded_settle(const struct diff_guess *guess, struct profile *profile, struct diag *diag);

// Adds an input that should be folded or diff text, and explains if it is another tool's.
// `tool` is for that message.
bool folded_read(struct input *in, struct profile *profile, struct diff_guess *guess, int threads,
                 const char *tool);

bool folded_write(const struct profile *profile, struct output *out, int threads);
