// What the parts of the reader of speedscope's JSON share.
#pragma once

#include "read/json_document.h"

// The members of a profile.
enum profile_key {
    PROFILE_TYPE,
    PROFILE_NAME,
    PROFILE_UNIT,
    PROFILE_START,
    PROFILE_END,
    PROFILE_SAMPLES,
    PROFILE_WEIGHTS,
    PROFILE_EVENTS,
    PROFILE_KEYS,
};

// What a profile's values measure. Each is a metric.
enum measure { MEASURE_TIME, MEASURE_BYTES, MEASURE_COUNT, MEASURES };

// One profile of a file, which is usually one thread.
struct scope_profile {
    struct str members[PROFILE_KEYS]; // raw values
    enum measure measure;
    int places; // the power of ten that turns its values into our unit
    bool is_evented;
};

// The state while one file is read.
struct speedscope {
    struct json_document *doc;
    id_vec frames;                      // the collector's id for each shared frame
    id_vec open_counts;                 // for each shared frame, how often it is open
    VEC(struct scope_profile) profiles; // in the file's order
    size_t profile_counts[MEASURES];    // how many of them have each measure
    struct buf number;                  // scratch space for speedscope_value
    struct buf name;                    // scratch space for a frame's or a profile's name
    struct buf file;                    // scratch space for a frame's file

    const struct scope_profile *profile; // the one being read
    uint32_t metric;                     // its metric
    struct event base;                   // what all its samples have in common
    id_vec stack;                        // its root frame, if any, and then a sample's frames
};

// Converts a raw value of the current profile to our unit, exactly. Returns false if it is no
// number, or is too large.
bool speedscope_value(struct speedscope *s, struct str raw, weight_t *value);

// Returns a value in ns as an event's time.
int64_t speedscope_time(weight_t value);

// Adds a sample with the current stack. Its start counts only if the profile measures time.
bool speedscope_add(struct speedscope *s, weight_t start, weight_t weight);

// Reads the current profile, whose type is "sampled".
bool speedscope_read_samples(struct speedscope *s);

// Reads the current profile, whose type is "evented".
bool speedscope_read_events(struct speedscope *s);
