// stacktop's output.
#pragma once

#include "base/output.h"
#include "compare/rank.h"

struct text_style {
    size_t rows;    // SIZE_MAX for all
    size_t columns; // of the terminal; SIZE_MAX if there is none
    bool color;
    double threshold; // the percentage under which a tree leaves branches out
    int threads;
};

bool table_write(const struct ranking *ranking, const struct text_style *style, struct output *out);
bool tsv_write(const struct ranking *ranking, const struct text_style *style, struct output *out);
// The same columns for a spreadsheet, where no name may pass for a formula.
bool csv_write(const struct ranking *ranking, const struct text_style *style, struct output *out);
bool json_write(const struct ranking *ranking, const struct text_style *style, struct output *out);
// Reshapes the profile into the function's callers or callees, and prints that as a tree.
bool call_tree_write(struct profile *profile, const char *name, bool callers,
                     const struct text_style *style, struct output *out);

// Shared by the table and the tree:

enum ink { INK_NONE, INK_BOLD, INK_DIM, INK_GREW, INK_SHRANK };
enum { AMOUNT_WIDTH = 13 };

void text_ink(struct buf *out, const struct text_style *style, enum ink ink);
// A weight in its unit, right-aligned; with a sign if it is a change.
void text_amount(struct buf *out, const struct profile *profile, weight_t amount, bool is_change);
// A name, fitted to what is left of the line after `used` columns, and the newline.
void text_name(struct buf *out, const struct text_style *style, struct str name, size_t used);
