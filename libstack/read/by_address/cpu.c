// The CPU profiles of gperftools. They are words of the profiled machine: a header, records of a
// count, a depth and addresses, and a closing record. The mapped libraries follow as text.
#include "base/damage.h"
#include "base/time_units.h"
#include "read/by_address/records.h"
#include "read/reader.h"

// The words of the header. Its length is the number of words that follow that word.
enum { HEADER_ZERO, HEADER_LENGTH, HEADER_VERSION, HEADER_PERIOD, HEADER_PADDING, HEADER_WORDS };
enum { SAMPLES, CPU, METRICS };

struct state {
    struct input *in;
    struct collector *collector;
    struct damage damage;
    struct address_records records;
    uint64_t offset;    // of the next byte in the input
    size_t word_size;   // in bytes
    bool is_big_endian; // the byte order of the words
    uint32_t period;    // in microseconds
};

static bool refuse(struct state *s, const char *fault) {
    return diag_fail(s->in->diag, "%s: byte %" PRIu64 ": %s", s->in->name, s->offset, fault);
}

static void consume(struct state *s, size_t count) {
    input_consume(s->in, count);
    s->offset += count;
}

static uint64_t word_at(const struct state *s, struct str bytes, size_t index) {
    const char *first = bytes.ptr + index * s->word_size;
    uint64_t word = 0;
    for (size_t i = 0; i < s->word_size; i++) {
        size_t place = s->is_big_endian ? i : s->word_size - 1 - i;
        word = word << 8 | (uint8_t)first[place];
    }
    return word;
}

// Tries to read the header with words of one size and order.
static bool try_header(struct state *s, size_t word_size, bool is_big_endian) {
    s->word_size = word_size;
    s->is_big_endian = is_big_endian;
    struct str bytes = input_peek(s->in, HEADER_WORDS * word_size);
    if (bytes.len < HEADER_WORDS * word_size)
        return false;
    if (word_at(s, bytes, HEADER_ZERO) || word_at(s, bytes, HEADER_VERSION))
        return false;
    if (word_at(s, bytes, HEADER_LENGTH) != HEADER_WORDS - HEADER_VERSION)
        return false;
    // Java's profilers set the padding, and their addresses mean something else.
    uint64_t period = word_at(s, bytes, HEADER_PERIOD);
    if (!period || period > UINT32_MAX || word_at(s, bytes, HEADER_PADDING))
        return false;
    s->period = (uint32_t)period;
    consume(s, HEADER_WORDS * word_size);
    return true;
}

static bool read_header(struct state *s) {
    for (size_t size = sizeof(uint32_t); size <= sizeof(uint64_t); size *= 2)
        if (try_header(s, size, false) || try_header(s, size, true))
            return true;
    return refuse(s, "the header of a gperftools CPU profile is missing or damaged; record again");
}

static bool add_record(struct state *s, struct str bytes, uint64_t count, size_t depth) {
    for (size_t i = 0; i < depth; i++)
        if (!vec_push(&s->records.addresses, word_at(s, bytes, 2 + i)))
            return false;
    uweight_t time = (uweight_t)count * s->period * NS_PER_US;
    if (time > UINT64_MAX)
        return refuse(s, "a stack's time is beyond " WEIGHT_LIMIT_TEXT "; record again");
    struct address_record record = {
        .values = {[SAMPLES] = count * WEIGHT_ONE, [CPU] = (weight_t)time * WEIGHT_ONE},
        .samples = count,
        .end = s->records.addresses.len};
    s->damage.good++;
    return vec_push(&s->records.all, record);
}

// Returns READ_END at the closing record, and also where the input ends before that.
static enum read_result read_record(struct state *s, bool *is_closed) {
    struct str bytes = input_peek(s->in, 2 * s->word_size);
    if (bytes.len < 2 * s->word_size)
        return READ_END;
    uint64_t count = word_at(s, bytes, 0);
    uint64_t depth = word_at(s, bytes, 1);
    if (depth > MAX_DEPTH) {
        refuse(s, TOO_DEEP_TEXT);
        return READ_FAILED;
    }
    size_t size = (2 + depth) * s->word_size;
    bytes = input_peek(s->in, size);
    if (bytes.len < size)
        return READ_END;
    *is_closed = !count && depth == 1 && !word_at(s, bytes, 2);
    if (!*is_closed && !count) {
        refuse(s, "a record has no samples, so the profile is damaged; record again");
        return READ_FAILED;
    }
    if (!*is_closed && !add_record(s, bytes, count, depth))
        return READ_FAILED;
    consume(s, size);
    return *is_closed ? READ_END : READ_DATA;
}

// The list ends with the input, or at the zero with which a joined profile starts.
static bool read_libraries(struct state *s) {
    enum { LONGEST_LINE = 8192 }; // a path has at most half as many bytes
    for (;;) {
        struct str rest = str_upto(input_peek(s->in, LONGEST_LINE), LONGEST_LINE);
        if (!str_at(rest, 0))
            return !s->in->failed;
        struct str line = str_upto(rest, str_index(rest, '\n'));
        line = str_upto(line, str_index(line, '\0'));
        bool is_whole = str_at(rest, line.len) == '\n';
        enum library_line result = LIBRARY_DAMAGED;
        if (is_whole)
            result = libraries_add(&s->records.libraries, line);
        if (result == LIBRARY_FAILED)
            return false;
        if (result == LIBRARY_READ)
            s->damage.good++;
        else if (!damage_note(&s->damage, s->offset, LIBRARY_DAMAGED_TEXT))
            return false;
        consume(s, line.len + is_whole);
    }
}

static bool emit_profile(struct state *s) {
    const struct metric_spec specs[METRICS] = {
        [SAMPLES] = {.name = STR("samples"), .unit = STR("count"), .period = WEIGHT_ONE},
        [CPU] = {.name = STR("cpu"),
                 .unit = STR("ns"),
                 .period = s->period * WEIGHT_ONE * NS_PER_US},
    };
    uint32_t metrics[METRICS];
    for (size_t i = 0; i < METRICS; i++) {
        metrics[i] = collector_metric(s->collector, &specs[i]);
        if (metrics[i] == NO_ID)
            return false;
    }
    struct metric_set set = {metrics, METRICS, CPU};
    return address_records_emit(&s->records, s->collector, &set);
}

static bool note_cut(struct state *s) {
    consume(s, input_buffered(s->in).len);
    return diag_loss(s->in->diag,
                     "%s: byte %" PRIu64 ": the profile is cut short before its mapped libraries, "
                     "so stacks and names may be missing; let the program exit by itself, or call "
                     "ProfilerStop",
                     s->in->name, s->offset);
}

static bool read_profile(struct state *s) {
    if (!read_header(s))
        return false;
    bool is_closed = false;
    enum read_result result = READ_DATA;
    while (result == READ_DATA)
        result = read_record(s, &is_closed);
    if (result == READ_FAILED || s->in->failed)
        return false;
    bool has_libraries = is_closed && input_peek(s->in, 1).len;
    bool ok = has_libraries ? read_libraries(s) : note_cut(s);
    return ok && emit_profile(s);
}

static bool read_cpu(struct input *in, struct collector *collector) {
    struct state s = {.in = in, .collector = collector, .damage = {.in = in, .binary = true}};
    do {
        bool ok = read_profile(&s);
        address_records_free(&s.records);
        if (!ok)
            return false;
    } while (input_peek(in, 1).len);
    return !in->failed && damage_report(&s.damage, "this is not a gperftools CPU profile");
}

const struct reader cpu_by_address_reader = {.read = read_cpu};
