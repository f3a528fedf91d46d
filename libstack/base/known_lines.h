// Recognises lines, for many threads at once while one thread adds more. It may miss a line that
// it was given, so it stands in front of an `intern` table. That one's hashing and comparing branch
// on each line's length, and are mostly mispredicted; here no branch does.
#pragma once

#include <stdatomic.h>

#include "base/intern.h"

// Written once, its text last.
struct known_line {
    _Atomic(const char *) text;
    uint32_t length, id;
};

struct known_lines {
    struct known_line *slots;
    int bits; // of the number of slots
};

// Empties the table, and makes room for `count` lines and as many again. No other thread may be
// using it. The zero value needs this first.
bool known_lines_reset(struct known_lines *known, size_t count);
size_t known_lines_room(const struct known_lines *known);
void known_lines_free(struct known_lines *known);

// The line's text is borrowed.
void known_lines_add(struct known_lines *known, struct str line, uint32_t id);
// The line's id, or NO_ID.
uint32_t known_lines_find(const struct known_lines *known, struct str line);
// The same for each line that `newlines` ends. It is much faster, and misses a few more.
void known_lines_find_all(const struct known_lines *known, const char *text, const id_vec *newlines,
                          uint32_t *ids);
