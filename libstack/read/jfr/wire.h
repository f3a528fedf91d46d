// The numbers and strings of which a JFR file is made.
#pragma once

#include "base/buf.h"
#include "base/cursor.h"

// A place in a chunk. Anything malformed sets `cursor.overrun`, so a parser checks once.
struct jfr_wire {
    struct cursor cursor; // the bytes still to be read
    bool is_compressed;   // integers take seven bits a byte, and not their full width
};

// The widths of Java's integers, in bytes.
enum { JFR_BYTE = 1, JFR_SHORT = 2, JFR_INT = 4, JFR_LONG = 8 };

// The ways to write a string, by the byte that precedes it.
enum jfr_encoding { JFR_NULL, JFR_EMPTY, JFR_POOLED, JFR_UTF8, JFR_UTF16, JFR_LATIN1 };

// A string as the file has it.
struct jfr_string {
    enum jfr_encoding encoding; // how it is written
    struct jfr_wire units;      // its bytes, or its UTF-16 units
    uint64_t key;               // its key among the constants, if it is pooled
};

// Takes a big-endian number of this width, which is never compressed.
uint64_t jfr_fixed(struct jfr_wire *wire, size_t width);
// Takes an integer of this width, without extending its sign.
uint64_t jfr_integer(struct jfr_wire *wire, size_t width);
// Takes the number of things that follow. It is at most the number of bytes that are left.
size_t jfr_count(struct jfr_wire *wire);
// Takes a string.
struct jfr_string jfr_string(struct jfr_wire *wire);
// Appends a string as UTF-8. A pooled one adds nothing.
void jfr_string_decode(struct buf *out, struct jfr_string string);

// Marks the bytes as malformed, and passes them all.
static inline void jfr_reject(struct jfr_wire *wire) {
    cursor_bytes(&wire->cursor, UINT64_MAX);
}

// Returns whether all that was taken so far was well formed.
static inline bool jfr_is_sound(const struct jfr_wire *wire) {
    return !wire->cursor.overrun;
}
