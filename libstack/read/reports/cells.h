// Rows of CSV, and the numbers in them, as programs write them in any country's settings.
#pragma once

#include "base/vec.h"
#include "model/weight.h"

// The state of one table. Set `separator`, and leave the rest zero.
struct cells {
    char separator;      // what stands between cells
    char decimal_mark;   // '.' or ',' once a number has shown which it is, and 0 until then
    VEC(struct str) row; // the cells of the latest row, without quotes but with their indentation
    struct buf text;     // the bytes of those cells that had quotes
    struct buf digits;   // scratch for a number
};

// How reading a row or a number went.
enum cell_status {
    CELL_OK,
    CELL_INVALID,
    CELL_AMBIGUOUS, // a number such as 1,234 that may be a thousand times another
    CELL_NO_MEMORY,
};

// What is known of a number beforehand.
enum number_kind {
    WHOLE_NUMBER, // a count, so 1.234 has grouped digits
    SMALL_NUMBER, // below a thousand, so 1.234 has a fraction
    ANY_NUMBER,
};

// Splits a line into `row`, whose cells last as long as the line and until the next call. It is
// invalid if a quote is left open.
enum cell_status cells_split(struct cells *cells, struct str line);
// Parses a number without a sign, which may have grouped digits and either decimal mark.
enum cell_status cells_number(struct cells *cells, struct str text, enum number_kind kind,
                              weight_t *value);
// Frees what the table holds.
void cells_free(struct cells *cells);
