// The tables of a Firefox profile. A processed one has an array for each column, and a raw one has
// a schema and an array for each row. All text here is JSON that has been scanned before.
#pragma once

#include "base/intern.h"
#include "base/vec.h"
#include "syntax/json.h"

enum { MOST_COLUMNS = 8 };

// An array of JSON values.
typedef VEC(struct str) value_vec;

// Some columns of a table. The zero value is empty.
struct firefox_table {
    value_vec columns[MOST_COLUMNS]; // in the order in which they were asked for
    size_t rows;                     // the length of the longest
};

// Sets each value to the object's member of that name, or to the empty string. The names are
// separated by spaces.
void firefox_members(struct str object, const char *names, struct str *values, size_t count);
// Appends the elements of an array. Returns false if memory runs out.
bool firefox_elements(struct str array, value_vec *values);

// Fills an empty table with the named columns. Returns false if memory runs out.
bool firefox_table_load(struct firefox_table *table, struct str object, const char *names);
// Empties the table, but keeps its memory.
void firefox_table_clear(struct firefox_table *table);
// Frees the table, and leaves it empty.
void firefox_table_free(struct firefox_table *table);

// Returns a cell, or the empty string if the table lacks it.
static inline struct str firefox_cell(const struct firefox_table *table, int column, size_t row) {
    if (row >= table->columns[column].len)
        return STR("");
    return table->columns[column].at[row];
}

// Returns whether a value is absent, or one of the ways to write "none".
static inline bool firefox_is_none(struct str value) {
    return !value.len || str_is(value, "null") || str_is(value, "-1");
}

// Returns a value as an index below `count`, or NO_ID if it is not one.
static inline uint32_t firefox_index(struct str value, size_t count) {
    uint64_t index;
    if (!str_to_u64(value, &index) || index >= MIN(count, NO_ID))
        return NO_ID;
    return (uint32_t)index;
}

// Returns a value as a whole number, or 0 if it is not one.
static inline uint64_t firefox_number(struct str value) {
    uint64_t number;
    if (!str_to_u64(value, &number))
        return 0;
    return number;
}
