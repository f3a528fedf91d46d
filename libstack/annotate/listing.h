// The reports that stackannotate writes.
#pragma once

#include "annotate/annotation.h"
#include "base/output.h"
#include "model/source_files.h"

// How reports look.
struct listing_style {
    size_t context; // so many cold lines or instructions stand on either side of a hot one
    size_t columns; // the terminal's width, or SIZE_MAX in a pipe
    bool color;     // heat colours are allowed
    size_t rows;    // the most functions in a ranking
};

// What every report works with.
struct listing {
    const struct annotation *annotation;
    struct source_files *files;
    struct listing_style style;
    struct output *out;
};

// The ways in which text can stand out.
enum listing_ink { LISTING_PLAIN, LISTING_BOLD, LISTING_DIM, LISTING_WARM, LISTING_HOT };

// Changes the look of what follows, if colours are allowed.
void listing_ink(const struct listing *listing, enum listing_ink ink);
// Appends a weight for people, in a column of LISTING_AMOUNT_WIDTH.
void listing_amount(const struct listing *listing, weight_t amount);
enum { LISTING_AMOUNT_WIDTH = 11 };
// Appends a function's name without the arguments of its templates. It is not yet made safe.
void listing_short_name(struct buf *out, struct str name);
// Returns whether a row is worth showing with its context, rather than folding away.
bool listing_is_hot(const struct listing *listing, const struct hot_function *function,
                    weight_t self, weight_t total);

// Appends the line that states the weight of all samples.
void listing_grand_total(const struct listing *listing);
// Appends an empty line and the heading of a function's listing.
void listing_heading(const struct listing *listing, const struct hot_function *function);
// Appends the titles of the columns that listing_weights fills.
void listing_weight_titles(const struct listing *listing);
// Appends a row's self weight, share and, if there are totals, its total, in columns of one width,
// and a gap. The share is of `function`'s self weight. They are blank for a row without weight, and
// have the colour of the row's heat.
void listing_weights(const struct listing *listing, const struct hot_function *function,
                     weight_t self, weight_t total);
// Appends untrusted text, such as source, made safe and cut to fit, and ends the row. `row_start`
// is where the row began in the output's buffer. Tabs become spaces, and the ink becomes plain.
void listing_end_row(const struct listing *listing, size_t row_start, struct str text);

// Sets `is_at_hand` to whether any file that has a function's lines can be read.
bool source_is_at_hand(const struct listing *listing, const struct hot_function *function,
                       bool *is_at_hand);
// Says which of a function's source files are missing, and warns of those that have changed.
bool source_explain(const struct listing *listing, const struct hot_function *function);
// Writes a function's heading and source lines.
bool source_listing_write(const struct listing *listing, const struct hot_function *function);
// Writes the table of --source --tsv.
bool source_table_write(const struct listing *listing, const function_choice *functions);

// Writes a function's instructions. `marks_spills` adds the marks of stack traffic, and the
// busiest slots.
bool asm_listing_write(const struct listing *listing, const struct hot_function *function,
                       bool marks_spills);
// Writes the table of --asm --tsv.
bool asm_table_write(const struct listing *listing, const function_choice *functions);

// Writes the ranking of --spills, for people or as a table.
bool spills_ranking_write(const struct listing *listing, const function_choice *functions,
                          bool as_tsv);
// Writes the stacks of --spills --folded.
bool spills_folded_write(const struct listing *listing, int threads);
