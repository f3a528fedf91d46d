// Recognises lines, for many threads at once while one thread adds more. It may miss a line that
// it was given, so it stands in front of an `intern` table. That one's hashing and comparing branch
// on each line's length, and are mostly mispredicted; here no branch does.
#pragma once

#include <stdatomic.h>

#include "base/intern.h"

// A slot of the table. It is written once, its text last, so that readers need no lock.
struct known_line {
    _Atomic(const char *) text; // It is NULL in an empty slot.
    uint32_t length;            // The text has so many bytes.
    uint32_t id;                // A look-up returns this.
};

// A table of lines, whose size changes only when it is reset.
struct known_lines {
    struct known_line *slots; // They are owned.
    int bits;                 // The number of slots is about two to this power.
};

// Empties the table, and makes room for `count` lines and as many again. No other thread may be
// using it. The zero value needs this first.
bool known_lines_reset(struct known_lines *known, size_t count);

// Returns how many lines the table can hold before it misses many.
size_t known_lines_room(const struct known_lines *known);

// Frees the table, but not the text of its lines.
void known_lines_free(struct known_lines *known);

// Adds a line, whose text is borrowed, unless its part of the table is full.
void known_lines_add(struct known_lines *known, struct str line, uint32_t id);

// Returns a line's id, or NO_ID.
uint32_t known_lines_find(const struct known_lines *known, struct str line);

// So many bytes must be readable after the text that known_lines_find_all is given.
enum { KNOWN_LINES_PADDING = 32 };

// Stores in `ids` the id, or NO_ID, of each line of the text that `newlines` ends. It is much
// faster than known_lines_find, and misses a few more.
void known_lines_find_all(const struct known_lines *known, const char *text, const id_vec *newlines,
                          uint32_t *ids);
