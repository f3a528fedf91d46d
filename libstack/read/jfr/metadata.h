// A chunk's metadata: its types and their fields, without which nothing else in it can be read.
#pragma once

#include "base/intern.h"
#include "read/jfr/wire.h"

// How the values of a type are written.
enum jfr_kind { JFR_STRUCT, JFR_INTEGER, JFR_BOOLEAN, JFR_REAL, JFR_STRING };

// The fields that we look for, each called after its name in the file.
enum jfr_role {
    JFR_OTHER_FIELD,
    JFR_ALLOCATION_SIZE,
    JFR_DESCRIPTOR,
    JFR_DURATION,
    JFR_EVENT_THREAD,
    JFR_FRAMES,
    JFR_ID,
    JFR_JAVA_NAME,
    JFR_JAVA_THREAD_ID,
    JFR_LINE_NUMBER,
    JFR_METHOD,
    JFR_NAME,
    JFR_OS_NAME,
    JFR_OS_THREAD_ID,
    JFR_PID,
    JFR_SAMPLED_THREAD,
    JFR_SAMPLES,
    JFR_SIZE,
    JFR_STACK_TRACE,
    JFR_START_TIME,
    JFR_TLAB_SIZE,
    JFR_TRUNCATED,
    JFR_TYPE,
    JFR_VALUE,
    JFR_WEIGHT,
    JFR_ROLES,
};

// One field of a type.
struct jfr_field {
    struct str name;          // such as "stackTrace"
    enum jfr_role role;       // what that name means to us
    uint64_t type_id;         // the file's id of its type
    uint32_t type;            // the index of that type, or NO_ID if the file lacks it
    uint64_t tick_annotation; // the id of the annotation that says it counts ticks, or 0
    bool is_pooled;           // it holds the key of a constant, and not the value
    bool is_array;            // it holds a count, and then so many values
};

// A type of event, of constant or of field.
struct jfr_type {
    struct str name;    // such as "jdk.ExecutionSample"
    enum jfr_kind kind; // how its values are written
    size_t width;       // the bytes in a number, before compression
    size_t first_field; // the index of its first field
    size_t field_count; // the number of its fields
};

// All of a chunk's types. The zero value is empty.
struct jfr_metadata {
    struct arena text;            // the owner of all names
    VEC(struct str) strings;      // the table to which the description refers
    VEC(struct jfr_type) types;   // in the file's order
    VEC(struct jfr_field) fields; // those of each type in turn
    struct intern ids;            // the file's ids of the types, under the types' indices
};

// Reads what follows the size and type of a metadata record. Fails only if memory runs out; damage
// shows in the wire.
bool jfr_metadata_read(struct jfr_metadata *metadata, struct jfr_wire *wire);
// Returns the index of the type with this id, or NO_ID.
uint32_t jfr_type_with_id(const struct jfr_metadata *metadata, uint64_t id);
// Returns the index of the type with this name, or NO_ID.
uint32_t jfr_type_named(const struct jfr_metadata *metadata, const char *name);
// Frees the metadata, and leaves it empty.
void jfr_metadata_free(struct jfr_metadata *metadata);
