// The heap profiles of jemalloc and gperftools: a header, stacks of addresses with their counts,
// and the mapped libraries. jemalloc puts the counts on a line of their own after the stack.
#include <math.h>

#include "base/damage.h"
#include "read/by_address/records.h"
#include "read/line_loop.h"
#include "read/reader.h"

// The counts, in the order of the file.
enum { INUSE_OBJECTS, INUSE_SPACE, ALLOC_OBJECTS, ALLOC_SPACE, COUNTS };

static const char *const metric_names[COUNTS][2] = {
    {"inuse_objects", "count"},
    {"inuse_space", "bytes"},
    {"alloc_objects", "count"},
    {"alloc_space", "bytes"},
};

enum part { PART_PREAMBLE, PART_STACKS, PART_LIBRARIES };

struct state {
    struct input *in;
    struct collector *collector;
    struct damage damage;
    struct address_records records;
    enum part part;
    bool is_jemalloc;
    bool awaits_counts;  // jemalloc's latest stack has had no "t*" line yet
    uint64_t rate;       // the mean number of bytes between samples; 0 if all were recorded
    size_t metric_count; // how many of the counts mean something
};

// Notes a damaged line, and forgets any addresses that still lack their counts.
static bool skip_record(struct state *s, const char *fault) {
    struct address_records *records = &s->records;
    records->addresses.len = records->all.len ? vec_last(&records->all).end : 0;
    s->awaits_counts = false;
    return damage_note(&s->damage, s->in->line, fault);
}

// OBJECTS: BYTES [OBJECTS: BYTES]
static bool take_counts(struct str *line, uint64_t counts[static COUNTS]) {
    static const char *const endings[COUNTS] = {":", "[", ":", "]"};
    for (size_t i = 0; i < COUNTS; i++) {
        str_take(line, is_blank);
        if (!str_to_u64(str_take(line, is_digit), &counts[i]))
            return false;
        str_take(line, is_blank);
        if (!str_eat(line, endings[i]))
            return false;
    }
    str_take(line, is_blank);
    return true;
}

// Sampling is a Poisson process over bytes, so it catches an object with the probability
// 1 - exp(-size / rate). Like jeprof, this takes each object to have the stack's mean size.
static weight_t estimate(uint64_t count, uint64_t objects, uint64_t bytes, uint64_t rate) {
    if (!rate || !objects || !bytes)
        return count * WEIGHT_ONE;
    double mean_size = (double)bytes / (double)objects;
    double missed = (double)count / expm1(mean_size / (double)rate);
    // Anything beyond this is too large a weight, which the collector reports.
    missed = fmin(round(missed), 2 * (double)UINT64_MAX);
    return (count + (weight_t)missed) * WEIGHT_ONE;
}

static bool add_record(struct state *s, const uint64_t counts[static COUNTS]) {
    struct address_record record = {.end = s->records.addresses.len};
    for (size_t i = 0; i < COUNTS; i++) {
        size_t pair = i - i % 2;
        record.values[i] = estimate(counts[i], counts[pair], counts[pair + 1], s->rate);
    }
    s->damage.good++;
    s->awaits_counts = false;
    return vec_push(&s->records.all, record);
}

// Takes the addresses after an "@". If they are sound, the stack then awaits its counts.
static bool add_addresses(struct state *s, struct str line) {
    while (line.len) {
        str_take(&line, is_blank);
        str_eat(&line, "0x");
        size_t before = line.len;
        uint64_t address = str_take_hex(&line);
        bool is_whole = line.len < before && (!line.len || is_blank(line.ptr[0]));
        if (!is_whole)
            return skip_record(s, "an address is not a hexadecimal number");
        if (!vec_push(&s->records.addresses, address))
            return false;
    }
    s->awaits_counts = true;
    return true;
}

// COUNTS @ ADDRESS...
static bool accept_gperftools_line(struct state *s, struct str line) {
    uint64_t counts[COUNTS];
    if (!take_counts(&line, counts) || !str_eat(&line, "@"))
        return skip_record(s, "the line is not four counts, an @ and addresses");
    if (!add_addresses(s, line))
        return false;
    return !s->awaits_counts || add_record(s, counts);
}

static bool close_stack(struct state *s) {
    return !s->awaits_counts || skip_record(s, "the stack before this line has no t* counts");
}

static bool accept_jemalloc_line(struct state *s, struct str line) {
    if (str_eat(&line, "@"))
        return close_stack(s) && add_addresses(s, line);
    if (str_eat(&line, "t*:")) {
        uint64_t counts[COUNTS];
        if (!take_counts(&line, counts))
            return skip_record(s, "t* is not followed by four counts");
        if (s->awaits_counts)
            return add_record(s, counts);
        // The first such line is the sum of the whole profile.
        if (s->damage.good && !s->damage.bad)
            return skip_record(s, "these counts have no stack");
        return true;
    }
    bool is_share_of_thread = str_at(line, 0) == 't' && is_digit(str_at(line, 1));
    if (is_share_of_thread)
        return true;
    return damage_note(&s->damage, s->in->line, "jemalloc writes no such line");
}

static bool accept_library(struct state *s, struct str line) {
    enum library_line result = libraries_add(&s->records.libraries, line);
    if (result == LIBRARY_DAMAGED)
        return damage_note(&s->damage, s->in->line, LIBRARY_DAMAGED_TEXT);
    s->damage.good++;
    return result == LIBRARY_READ;
}

static bool emit_profile(struct state *s) {
    uint32_t metrics[COUNTS];
    for (size_t i = 0; i < s->metric_count; i++) {
        struct metric_spec spec = {.name = str_of(metric_names[i][0]),
                                   .unit = str_of(metric_names[i][1])};
        metrics[i] = collector_metric(s->collector, &spec);
        if (metrics[i] == NO_ID)
            return false;
    }
    collector_explain_empty(s->collector,
                            "no memory counts under this metric; --list shows the others, and "
                            "jemalloc counts what was freed only with prof_accum:true");
    struct metric_set set = {metrics, s->metric_count, INUSE_SPACE};
    return address_records_emit(&s->records, s->collector, &set);
}

static bool finish_profile(struct state *s) {
    if (s->part == PART_PREAMBLE)
        return refuse_line(s->in,
                           "there is no header of a jemalloc or gperftools heap profile; check "
                           "--format");
    if (!damage_report(&s->damage, "this is not a heap profile of jemalloc or gperftools"))
        return false;
    if (s->part != PART_LIBRARIES &&
        !diag_loss(s->in->diag,
                   "%s:%" PRIu64 ": the profile is cut short before MAPPED_LIBRARIES, so stacks "
                   "and names may be missing; copy the file again",
                   s->in->name, s->in->line))
        return false;
    return emit_profile(s);
}

// heap_v2/RATE, or heap profile: COUNTS @ KIND
static bool read_header(struct state *s, struct str line) {
    s->is_jemalloc = !str_eat(&line, "heap profile:");
    uint64_t totals[COUNTS];
    if (!s->is_jemalloc && !(take_counts(&line, totals) && str_eat(&line, "@")))
        return refuse_line(s->in, "the heap profile's header is damaged; copy the file again");
    struct str kind = str_trim(line);
    bool is_complete = str_is(kind, "heapprofile");
    // tcmalloc's own samples only repeat the first two counts in the other two.
    s->metric_count = s->is_jemalloc || is_complete ? COUNTS : ALLOC_OBJECTS;
    if (is_complete || str_starts(kind, "growth") || str_starts(kind, "fragmentation"))
        return true;
    if (str_eat(&kind, "heap_v2/") && str_to_u64(kind, &s->rate))
        return true;
    return refuse_line(s->in,
                       "this kind of heap profile is sampled in an unknown way; convert it with "
                       "go tool pprof -proto PROGRAM FILE");
}

// Files may have been joined, and each has its own libraries.
static bool start_profile(struct state *s, struct str header) {
    if (s->part != PART_PREAMBLE) {
        if (!finish_profile(s))
            return false;
        address_records_free(&s->records);
        s->damage = (struct damage){.in = s->in};
    }
    s->part = PART_STACKS;
    s->awaits_counts = false;
    s->rate = 0;
    return read_header(s, header);
}

static bool accept_line(void *state, struct str line) {
    struct state *s = state;
    line = str_trim(line);
    // tcmalloc's warnings start with a percent sign.
    if (!line.len || is_one_of(line.ptr[0], "%#"))
        return true;
    if (str_starts(line, "heap_v2/") || str_starts(line, "heap profile:"))
        return start_profile(s, line);
    if (str_is(line, "--- symbol"))
        return refuse_line(
            s->in, "this is the output of jeprof or pprof --raw; give the profile itself, or "
                   "convert this with jeprof --collapsed FILE");
    if (s->part == PART_PREAMBLE)
        return damage_note(&s->damage, s->in->line, "text stands before the profile's header");
    if (s->in->line_cut && s->part == PART_STACKS)
        return skip_record(s, "the file is cut short in mid-line");
    if (str_is(line, "MAPPED_LIBRARIES:") || str_starts(line, "--- Memory map:")) {
        s->part = PART_LIBRARIES;
        return close_stack(s);
    }
    if (s->part == PART_LIBRARIES)
        return accept_library(s, line);
    if (s->is_jemalloc)
        return accept_jemalloc_line(s, line);
    return accept_gperftools_line(s, line);
}

static bool read_heap(struct input *in, struct collector *collector) {
    struct state s = {.in = in, .collector = collector, .damage.in = in, .records.is_heap = true};
    collector_note_merged(collector, "a heap profile");
    bool ok = read_each_line(in, collector, accept_line, &s) && finish_profile(&s);
    address_records_free(&s.records);
    return ok;
}

const struct reader heap_by_address_reader = {.read = read_heap};
