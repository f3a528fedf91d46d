// The tables of a pprof file, which samples refer to and which may follow them.
#pragma once

#include "base/pattern.h"
#include "collect/collector.h"
#include "symbol/binary.h"
#include "syntax/protobuf.h"

// The fields of the outermost message.
enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE,
    PROFILE_MAPPING,
    PROFILE_LOCATION,
    PROFILE_FUNCTION,
    PROFILE_STRING,
    PROFILE_DROP_FRAMES,
    PROFILE_KEEP_FRAMES,
    PROFILE_PERIOD = 12,
    PROFILE_DEFAULT_SAMPLE_TYPE = 14,
    PROFILE_FIELDS = 16,
};

// Messages by their ids, which need not be dense.
struct pprof_table {
    struct intern ids;
    VEC(struct str) messages;
};

// A location's names, outermost first, as a range of `names`.
struct pprof_frames {
    bool known;
    uint32_t first, count;
};

struct pprof {
    struct collector *collector;
    struct str bytes;
    size_t largest; // The most bytes that the file may have, and also its tables.
    uint64_t scalars[PROFILE_FIELDS];
    VEC(struct str) strings, sample_types;
    struct pprof_table mappings, locations, functions;
    struct pattern *drop, *keep; // may be NULL

    VEC(struct pprof_frames) frames; // by location
    id_vec names;
    VEC(bool) prunes; // for each of `names`: it and all that it calls are to be dropped
    struct binary_set binaries;
    source_vec sources;
    struct buf scratch;
};

// Fails, stating the limit of a file's size.
bool pprof_too_large(const struct pprof *p);
bool pprof_index(struct pprof *p);
// Fails, naming the offset of `where`, which lies in the file.
bool pprof_damaged(const struct pprof *p, struct str where, const char *fault);
bool pprof_string(const struct pprof *p, struct str where, uint64_t index, struct str *text);
bool pprof_location(struct pprof *p, struct str where, uint64_t id, struct pprof_frames *frames);
void pprof_free(struct pprof *p);
