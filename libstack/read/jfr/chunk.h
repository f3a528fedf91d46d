// A chunk of a JFR file: a header, and records that are metadata, pools of constants or events.
// Each chunk stands by itself, and its records come in any order.
#pragma once

#include "read/jfr/metadata.h"

enum { JFR_HEADER_SIZE = 68 };

// What a chunk says of itself.
struct jfr_header {
    uint64_t major;            // the version of the format
    uint64_t size;             // its bytes, with the header's
    uint64_t metadata_offset;  // the place of its fullest metadata; 0 if none is written yet
    uint64_t start_time;       // in ns since 1970
    uint64_t start_ticks;      // the events' clock at that time
    uint64_t ticks_per_second; // the rate of that clock
    bool is_compressed;        // as in struct jfr_wire
    bool is_unfinished;        // the JVM was still adding to it
};

// An event, or an entry of a pool.
struct jfr_object {
    uint32_t type;    // the index of its type; NO_ID for an event of an undescribed type
    struct str bytes; // its fields
};

// A chunk, indexed. Set the first two members, and leave the rest zero.
struct jfr_chunk {
    struct jfr_header header;         // as jfr_header_read gives it
    struct str bytes;                 // all of it, borrowed
    struct jfr_metadata metadata;     // its types
    uint32_t string_type;             // the type of pooled strings, or NO_ID
    struct intern keys;               // the type and key of each constant, under its index
    VEC(struct jfr_object) constants; // the entries of all pools
    VEC(struct jfr_object) events;    // in the file's order
    const char *fault;                // why the chunk cannot be read, or NULL
    size_t fault_offset;              // the place of that in the chunk
};

// One field of an object. The zero value stands for a field that the type lacks.
struct jfr_value {
    const struct jfr_field *field; // its description
    const char *start;             // its first byte
};

// The fields of an object that we look for.
struct jfr_record {
    struct jfr_value at[JFR_ROLES]; // by role
};

// Reads a header from JFR_HEADER_SIZE bytes.
struct jfr_header jfr_header_read(struct str bytes);
// Reads the metadata, and finds constants and events. Fails only if memory runs out; damage sets
// `fault`.
bool jfr_chunk_index(struct jfr_chunk *chunk);
// Frees the index.
void jfr_chunk_free(struct jfr_chunk *chunk);

// Converts a length of time from ticks to ns.
int64_t jfr_span_ns(const struct jfr_chunk *chunk, int64_t ticks);
// Converts a moment from ticks to ns since 1970.
int64_t jfr_time_ns(const struct jfr_chunk *chunk, int64_t ticks);

// Returns a wire over some of the chunk's bytes.
struct jfr_wire jfr_wire_over(const struct jfr_chunk *chunk, struct str bytes);
// Returns a wire that starts at a value, which must be present.
struct jfr_wire jfr_wire_at(const struct jfr_chunk *chunk, struct jfr_value value);
// Takes the value of one field.
struct jfr_value jfr_take_value(const struct jfr_chunk *chunk, const struct jfr_field *field,
                                struct jfr_wire *wire);
// Takes all fields of an object of this type.
void jfr_take_record(const struct jfr_chunk *chunk, uint32_t type, struct jfr_wire *wire,
                     struct jfr_record *record);

// Returns the integer, boolean or key in a value, or 0 if it holds none.
int64_t jfr_number(const struct jfr_chunk *chunk, struct jfr_value value);
// Returns the index of the constant to which a value refers, or NO_ID.
uint32_t jfr_constant(const struct jfr_chunk *chunk, struct jfr_value value);
// Finds the fields of the constant with this index. NO_ID has none.
void jfr_constant_record(const struct jfr_chunk *chunk, uint32_t constant,
                         struct jfr_record *record);
// Appends the text of a string, or of a constant that wraps one, such as a symbol. Any other value
// adds nothing.
void jfr_text(struct buf *out, const struct jfr_chunk *chunk, struct jfr_value value);
