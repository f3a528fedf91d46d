// What stacktop says about a diff, whichever form it is printed in.
#pragma once

#include "compare/text.h"

// The tables of a diff, in the order in which they are printed.
enum section { SECTION_REGRESSIONS, SECTION_GAINS, SECTION_NOISE, SECTIONS };

// A walk through the functions of one section, from the largest change to the smallest.
struct changes {
    const struct ranking *ranking; // borrowed
    enum section section;          // the functions to visit
    size_t count;                  // how many there are
    size_t shown;                  // how many of them the style has room for
    size_t start;                  // the first place in the ranking that is yet to be visited
    size_t end;                    // the place after the last
};

// Starts a walk.
struct changes changes_start(const struct ranking *ranking, enum section section,
                             const struct text_style *style);

// Returns the next function. It may be called `count` times.
const struct function *changes_next(struct changes *changes);

// Appends a section's title, without a newline.
void changes_title(struct buf *out, const struct changes *changes);

// Appends a function's change as a share of its own weight before, or "new" or "gone".
void changes_own_share(struct buf *out, const struct ranking *ranking,
                       const struct function *function, int width);

// The rest append whole lines, of one sentence each.

// Gives a diff's totals. If it was scaled, these are the true ones, and a second line says so.
void changes_totals(struct buf *out, const struct profile *profile, struct sides total);

// Says whether the change in the total is real. Adds nothing without several unscaled runs a side.
void changes_total_verdict(struct buf *out, const struct ranking *ranking);

// Says what the noise is known from, and what that leaves out. Adds nothing if it is not known.
void changes_basis(struct buf *out, const struct profile *profile);

// Says how small a change could have been detected. Adds nothing unless the ranking is judged.
void changes_sensitivity(struct buf *out, const struct ranking *ranking);
