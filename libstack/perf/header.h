// What a recording says about itself: in a file's header and features, or in a pipe's records.
#pragma once

#include "base/input.h"
#include "base/intern.h"
#include "perf/format.h"
#include "symbol/kernel.h"

// The part of a perf_event_attr that reading needs.
struct perf_attr {
    uint32_t type;        // This is the kind of event, such as TYPE_TRACEPOINT.
    uint64_t config;      // This says which event of that kind it is.
    uint64_t period;      // This is the count between samples, or with ATTR_FREQUENCY their rate.
    uint64_t sample_type; // This holds the SAMPLE_ bits.
    uint64_t read_format; // This holds the READ_ bits.
    uint64_t flags;       // This holds the ATTR_ bits.
    uint64_t branch_type; // This holds the BRANCH_ bits.
    uint64_t user_registers; // This has a bit for each sampled register, by perf's numbers.
    int32_t clock;           // With ATTR_USE_CLOCKID, times are on this clock.
    uint16_t max_stack;      // Call chains are cut to this depth; 0 means the kernel's limit.
    struct str name;         // This is the event's name, which the header owns.
};

// Tells whether this is the event of `perf record --off-cpu`.
static inline bool attr_is_off_cpu(const struct perf_attr *attr) {
    return attr->config == SOFTWARE_BPF_OUTPUT && attr->type == TYPE_SOFTWARE &&
           str_starts(attr->name, "offcpu-time");
}

// Tells whether the counters in this event's samples are the sampled thread's own. Otherwise each
// id has one running total, whichever thread is sampled.
static inline bool attr_counts_per_thread(const struct perf_attr *attr) {
    return (attr->flags & ATTR_INHERIT) && (attr->sample_type & SAMPLE_TID);
}

// The description of a recording. The zero value, with `in` set, is empty.
struct perf_header {
    struct input *in;               // Messages name this input, and go to its diag.
    VEC(struct perf_attr) attrs;    // These are the recorded events.
    struct intern ids;              // This numbers the 64-bit ids by which records name events.
    id_vec id_attrs;                // For each such number, this is the index in `attrs`.
    struct intern paths;            // This numbers the paths of binaries with build-ids.
    VEC(struct build_id) build_ids; // For each such number, this is the build-id.
    struct kernel_identity kernel;  // This is what is known of the recorded kernel.
    const char *arch;               // This is the processor as uname names it, or NULL.
    struct str tracing_data;        // This holds the formats of tracepoints, still encoded.
    bool is_directory;              // The records are spread over the files of a directory.
    struct arena text;              // This owns all the text above.
};

// Adds an event, from the bytes of its perf_event_attr and of its ids. Like the next two functions,
// it fails with a message on damage and on what only perf can read.
bool header_add_attr(struct perf_header *h, struct str attr, struct str ids);

// Takes in the contents of a feature's section, unless it is of no use to us.
bool header_add_feature(struct perf_header *h, uint64_t feature, struct str bytes);

// Takes in one of perf's own records, unless it is of no use to us.
bool header_add_record(struct perf_header *h, const struct perf_record *record);

// Fails with the message that the file is damaged in `what`, such as "its header".
bool header_damaged(const struct perf_header *h, const char *what);

// Fails with the message for a second recording that starts at this offset of the input.
bool header_refuse_joined(const struct input *in, uint64_t offset);

// Returns the number of an event's id in `ids`, or NO_ID if it is unknown.
static inline uint32_t header_find_id(const struct perf_header *h, uint64_t id) {
    return intern_find(&h->ids, STR_OBJECT(id));
}

// Returns the build-id that was recorded for a path, or the zero value.
struct build_id header_build_id(const struct perf_header *h, struct str path);

// Tells whether the recording was made with `perf record --off-cpu`.
bool header_has_off_cpu(const struct perf_header *h);

// Notes where a kernel module was loaded. `path` must last as long as the header.
bool header_add_module(struct perf_header *h, const char *path, uint64_t start);

// Frees what the header holds. The input stays open.
void header_free(struct perf_header *h);
