// stacktop's output.
#pragma once

#include "base/output.h"
#include "compare/rank.h"
#include "compare/timeline.h"
#include "compare/verdict.h"

// How much to print, and how. The functions below fail if memory or the output does.
struct text_style {
    size_t rows;       // At most so many are printed. SIZE_MAX means all.
    size_t noise_rows; // The same limit, for the changes that are within noise.
    size_t columns;    // This is the terminal's width, or SIZE_MAX if there is none.
    bool color;        // Escape sequences may be used.
    bool bars;         // A timeline draws its totals as bars.
    double threshold;  // A tree leaves out branches under this percentage.
    int threads;       // So many may share the sorting.
};

// Writes a table for people; for a diff, one each of regressions, gains and noise.
bool table_write(const struct ranking *ranking, const struct text_style *style, struct output *out);
// Writes the same tables in Markdown.
bool markdown_write(const struct ranking *ranking, const struct text_style *style,
                    struct output *out);
// Writes exact numbers, separated by tabs, under a line of column names.
bool tsv_write(const struct ranking *ranking, const struct text_style *style, struct output *out);
// Writes the same columns for a spreadsheet, where no name may pass for a formula.
bool csv_write(const struct ranking *ranking, const struct text_style *style, struct output *out);
// Writes the same columns as an array of objects.
bool json_write(const struct ranking *ranking, const struct text_style *style, struct output *out);
// Reshapes the profile into the function's callers or callees, and prints that as a tree.
bool call_tree_write(struct profile *profile, const char *name, bool callers,
                     const struct text_style *style, struct output *out);
// Writes an icicle graph that is as wide as the style's columns, and at most as deep as its rows.
// Unless `name` is NULL, it first reshapes the profile into that function's callers or callees.
bool icicle_write(struct profile *profile, const char *name, bool callers,
                  const struct text_style *style, struct output *out);

// Writes a timeline as a table for people, with bars if the style has them.
bool timeline_table_write(const struct timeline *timeline, const struct text_style *style,
                          struct output *out);
// Writes a timeline's exact numbers, separated by tabs, under a line of column names.
bool timeline_tsv_write(const struct timeline *timeline, struct output *out);
// Writes the same columns for a spreadsheet.
bool timeline_csv_write(const struct timeline *timeline, struct output *out);
// Writes the same columns as an array of objects.
bool timeline_json_write(const struct timeline *timeline, struct output *out);

// Shared by the tables, the tree and the icicle graph:

// Makes a function the root of the stacks that hold it, with its callers or its callees below, and
// drops the others. Fails, suggesting similar names, if there is no such function.
bool call_tree_turn(struct profile *profile, const char *name, bool callers, struct diag *diag);

// The ways in which text can stand out.
enum ink { INK_NONE, INK_BOLD, INK_DIM, INK_GREW, INK_SHRANK };
// The columns that text_amount fills.
enum { AMOUNT_WIDTH = 13 };

// Switches to an ink, if the style allows colour.
void text_ink(struct buf *out, const struct text_style *style, enum ink ink);
// Appends a weight in its unit, right-aligned; with a sign if it is a change.
void text_amount(struct buf *out, const struct profile *profile, weight_t amount, bool is_change);
// Appends a label, and a total with its unit.
void text_total(struct buf *out, const struct profile *profile, const char *label, weight_t total);
// Appends a weight, rounded, with its unit in the singular where that is due, as in "1 sample".
void text_quantity(struct buf *out, const struct profile *profile, weight_t amount);
// Appends a weight, rounded, with its unit only if that scales; with a sign if it is a change.
void text_figure(struct buf *out, const struct profile *profile, weight_t amount, bool is_change);
// Returns a weight rounded to three digits, as befits an estimate.
weight_t text_rough(weight_t amount);
// Appends an interval, as in "-2 to +14".
void text_interval(struct buf *out, const struct profile *profile, struct bounds interval);
// Appends half an interval's width, as in "+/-8", right-aligned like text_amount.
void text_margin(struct buf *out, const struct profile *profile, struct bounds interval);
// Returns a diff's totals as they were before any scaling.
struct sides text_true_totals(const struct profile *profile, struct sides total);
// Appends a line that says that shares are compared, if the diff was scaled.
void text_scaling(struct buf *out, const struct profile *profile);
// Appends a name, fitted to what is left of the line after `used` columns, and the newline.
void text_name(struct buf *out, const struct text_style *style, struct str name, size_t used);
