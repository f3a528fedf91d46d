// What one line of folded, diff or event text is, by its shape alone, and where its parts lie.
#pragma once

#include "model/weight.h"

// Returns whether a line is a comment: a '#' that stands alone or before a blank.
bool line_is_comment(struct str line);

// Returns whether a line ends in a weight, as a folded line does.
bool line_is_folded(struct str line);

// Returns whether a line has a tab and then fields, as an event does.
bool line_is_event(struct str line);

// Returns whether every whole line at the start of an input is as our tools write them. A name may
// look like the start of any other format, so this outweighs their signatures.
bool lines_are_ours(struct str head);

// Returns a pointer to the first tab in a text, or NULL.
const char *line_find_tab(struct str text);

// Splits an event into its stack and its fields. `tab` is what line_find_tab gives for the line.
// Returns false if the line is no event.
bool line_split_event(struct str line, const char *tab, struct str *stack, struct str *fields);

// Splits a folded line into its stack and its last `count` numbers, which go into `weights`.
// Returns NUMBER_INVALID if it does not end in so many.
enum number_status line_split_folded(struct str line, struct str *stack, weight_t *weights,
                                     size_t count);

// Splits "NAME NUMBER". Returns false, and leaves the name alone, if it does not end in a number.
bool name_split_number(struct str *name, weight_t *number);
