#include "perf/sample.h"

enum {
    WORD = sizeof(uint64_t),
    TRAILER_FIELDS =
        SAMPLE_TID | SAMPLE_TIME | SAMPLE_ID | SAMPLE_STREAM_ID | SAMPLE_CPU | SAMPLE_IDENTIFIER,
    BRANCH_ENTRY = 3 * WORD,
    ABI_32 = 1,
};

// The bytes that these fields take, if each is one word.
static size_t size_of(uint64_t fields) {
    return WORD * (size_t)__builtin_popcountll(fields);
}

static uint64_t word_at(struct str body, size_t offset) {
    struct cursor c = cursor_over(str_from(body, offset));
    return cursor_u64(&c);
}

// Where a record has its event's id. A sample has it near the start, and others near the end.
static size_t id_offset(const struct perf_record *record, uint64_t type) {
    if (record->type == RECORD_SAMPLE) {
        if (type & SAMPLE_IDENTIFIER)
            return 0;
        return size_of(type & (SAMPLE_IP | SAMPLE_TID | SAMPLE_TIME | SAMPLE_ADDR));
    }
    size_t last_word = record->body.len - WORD;
    if (type & SAMPLE_IDENTIFIER)
        return last_word;
    return last_word - size_of(type & (SAMPLE_STREAM_ID | SAMPLE_CPU));
}

// Returns NULL if there are no events, or if a sample is of an unknown one.
static const struct perf_attr *find_attr(const struct perf_header *h,
                                         const struct perf_record *record) {
    // All attrs agree on where the id is, so the first can say.
    const struct perf_attr *first = h->attrs.at;
    if (h->attrs.len < 2 || !(first->sample_type & (SAMPLE_IDENTIFIER | SAMPLE_ID)))
        return first;
    uint64_t id = word_at(record->body, id_offset(record, first->sample_type));
    uint32_t number = header_find_id(h, id);
    if (number != NO_ID)
        return &h->attrs.at[h->id_attrs.at[number]];
    if (id && record->type == RECORD_SAMPLE)
        return NULL;
    return first;
}

// The fields that end each of an event's records other than samples.
static uint64_t trailer_fields(const struct perf_attr *attr) {
    if (!(attr->flags & ATTR_SAMPLE_ID_ALL))
        return 0;
    return attr->sample_type & TRAILER_FIELDS;
}

uint64_t record_time(const struct perf_header *h, const struct perf_record *record) {
    const struct perf_attr *attr = find_attr(h, record);
    if (!attr || !(attr->sample_type & SAMPLE_TIME))
        return 0;
    if (record->type == RECORD_SAMPLE) {
        uint64_t before_time = attr->sample_type & (SAMPLE_IDENTIFIER | SAMPLE_IP | SAMPLE_TID);
        return word_at(record->body, size_of(before_time));
    }
    uint64_t from_time_on = trailer_fields(attr) & ~(uint64_t)SAMPLE_TID;
    if (!from_time_on)
        return 0;
    return word_at(record->body, record->body.len - size_of(from_time_on));
}

// Takes a word if `present` is not zero, and otherwise returns 0.
static uint64_t take_if(struct cursor *c, uint64_t present) {
    return present ? cursor_u64(c) : 0;
}

static void take_identity(struct cursor *c, uint64_t type, struct event *event) {
    if (type & SAMPLE_TID) {
        event->pid = (int32_t)cursor_u32(c);
        event->tid = (int32_t)cursor_u32(c);
        event->has |= HAS_PID | HAS_TID;
    }
    if (type & SAMPLE_TIME) {
        event->time = (int64_t)cursor_u64(c);
        event->has |= HAS_TIME;
    }
    cursor_bytes(c, size_of(type & (SAMPLE_ADDR | SAMPLE_ID | SAMPLE_STREAM_ID)));
    if (type & SAMPLE_CPU) {
        event->cpu = (uint32_t)cursor_u64(c);
        event->has |= HAS_CPU;
    }
}

static uint64_t take_period(struct cursor *c, const struct perf_attr *attr) {
    if (attr->sample_type & SAMPLE_PERIOD)
        return cursor_u64(c);
    if (attr->flags & ATTR_FREQUENCY)
        return 1;
    return attr->period;
}

// A group has its times before all its counters. A lone counter has them after its value.
static void take_counters(struct cursor *c, uint64_t format, struct perf_sample *sample) {
    size_t times = size_of(format & (READ_TIME_ENABLED | READ_TIME_RUNNING));
    uint64_t count = 1;
    sample->counter_id_offset = WORD;
    if (format & READ_GROUP) {
        count = cursor_u64(c);
        cursor_bytes(c, times);
    } else {
        sample->counter_id_offset += times;
    }
    sample->counter_size = sample->counter_id_offset + size_of(format & (READ_ID | READ_LOST));
    struct str counters = cursor_array(c, count, sample->counter_size);
    if (format & READ_ID)
        sample->counters = counters;
}

static void skip_branches(struct cursor *c, uint64_t branch_type) {
    uint64_t count = cursor_u64(c);
    take_if(c, branch_type & BRANCH_HW_INDEX);
    size_t entry_size = BRANCH_ENTRY + size_of(branch_type & BRANCH_COUNTERS);
    cursor_array(c, count, entry_size);
}

static void take_user_state(struct cursor *c, const struct perf_attr *attr,
                            struct perf_sample *sample) {
    uint64_t abi = take_if(c, attr->sample_type & SAMPLE_REGS_USER);
    sample->is_32_bit = abi == ABI_32;
    if (abi)
        sample->registers = cursor_bytes(c, size_of(attr->user_registers));
    uint64_t copy_size = take_if(c, attr->sample_type & SAMPLE_STACK_USER);
    struct str copy = cursor_bytes(c, copy_size);
    uint64_t valid = take_if(c, copy.len);
    if (valid > copy.len)
        c->overrun = true;
    sample->stack = str_upto(copy, valid);
    sample->stack_full = valid && valid == copy.len;
}

// Newer perf reports a sleep from a BPF program that runs in whichever thread had the CPU. What
// concerns the sleeper is all in the raw data. Returns false if that is too short.
static bool unpack_sleep(struct perf_sample *sample) {
    struct cursor c = cursor_over(sample->raw);
    take_identity(&c, SAMPLE_TID, &sample->event);
    sample->period = cursor_u64(&c);
    uint64_t chain_length = cursor_u64(&c);
    sample->chain = cursor_array(&c, chain_length, WORD);
    sample->raw = STR("");
    return !c.overrun;
}

bool sample_parse(const struct perf_header *h, const struct perf_record *record,
                  struct perf_sample *sample) {
    const struct perf_attr *attr = find_attr(h, record);
    *sample = (struct perf_sample){.attr = attr};
    if (!attr)
        return false;
    uint64_t type = attr->sample_type;
    struct cursor c = cursor_over(record->body);
    if (record->type != RECORD_SAMPLE) {
        type = trailer_fields(attr);
        cursor_bytes(&c, record->body.len - size_of(type));
        take_identity(&c, type, &sample->event);
        return !c.overrun;
    }
    take_if(&c, type & SAMPLE_IDENTIFIER);
    sample->ip = take_if(&c, type & SAMPLE_IP);
    take_identity(&c, type, &sample->event);
    sample->period = take_period(&c, attr);
    if (type & SAMPLE_READ)
        take_counters(&c, attr->read_format, sample);
    uint64_t chain_length = take_if(&c, type & SAMPLE_CALLCHAIN);
    sample->chain = cursor_array(&c, chain_length, WORD);
    if (type & SAMPLE_RAW)
        sample->raw = cursor_bytes(&c, cursor_u32(&c));
    if (type & SAMPLE_BRANCH_STACK)
        skip_branches(&c, attr->branch_type);
    take_user_state(&c, attr, sample);
    if (c.overrun)
        return false;
    if (!attr_is_off_cpu(attr))
        return true;
    // A summary covers many sleeps, so its CPU is as made up as its time.
    if (sample->event.time < 0)
        sample->event.has &= ~(unsigned)HAS_CPU;
    if (type & SAMPLE_RAW)
        return unpack_sleep(sample);
    return true;
}
