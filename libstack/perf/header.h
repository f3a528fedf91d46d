// What a recording says about itself: in a file's header and features, or in a pipe's records.
#pragma once

#include "base/input.h"
#include "base/intern.h"
#include "perf/format.h"
#include "symbol/kernel.h"

// The part of a perf_event_attr that reading needs.
struct perf_attr {
    uint32_t type;
    uint64_t config, period, sample_type, read_format, flags, branch_type, user_registers;
    int32_t clock;
    uint16_t max_stack; // 0 for the kernel's own limit
    struct str name;
};

// The zero value, with `in` set, is empty.
struct perf_header {
    struct input *in;
    VEC(struct perf_attr) attrs;
    struct intern ids; // of events, as uint64_t
    id_vec id_attrs;
    struct intern paths; // of the binaries with build-ids
    VEC(struct build_id) build_ids;
    struct kernel_identity kernel;
    const char *arch; // NULL if unknown
    struct str tracing_data;
    bool is_directory;
    struct arena text;
};

// These fail on damage, and on what we cannot read.
bool header_add_attr(struct perf_header *h, struct str attr, struct str ids);
bool header_add_feature(struct perf_header *h, uint64_t feature, struct str bytes);
// One of perf's own records; ignores those that say nothing of use.
bool header_add_record(struct perf_header *h, const struct perf_record *record);
bool header_damaged(const struct perf_header *h, const char *what);

// Fails with the message for a second recording that starts at this offset of the input.
bool header_refuse_joined(const struct input *in, uint64_t offset);

// The id's number in `ids`, or NO_ID.
static inline uint32_t header_find_id(const struct perf_header *h, uint64_t id) {
    return intern_find(&h->ids, STR_OBJECT(id));
}
struct build_id header_build_id(const struct perf_header *h, struct str path);
void header_free(struct perf_header *h);
