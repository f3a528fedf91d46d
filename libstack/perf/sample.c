#include "perf/sample.h"

enum {
    WORD = sizeof(uint64_t),
    TRAILER_FIELDS =
        SAMPLE_TID | SAMPLE_TIME | SAMPLE_ID | SAMPLE_STREAM_ID | SAMPLE_CPU | SAMPLE_IDENTIFIER,
    BRANCH_ENTRY = 3 * WORD,
    ABI_32 = 1,
};

static size_t size_of(uint64_t fields) {
    return WORD * (size_t)__builtin_popcountll(fields);
}

static uint64_t word_at(struct str body, size_t offset) {
    return cursor_u64(&(struct cursor){str_from(body, offset), false});
}

// All attrs agree on where the id is, so the first can say.
static const struct perf_attr *find_attr(const struct perf_header *h,
                                         const struct perf_record *record) {
    if (h->attrs.len < 2)
        return h->attrs.at;
    uint64_t type = h->attrs.at[0].sample_type;
    size_t offset;
    if (!(type & (SAMPLE_IDENTIFIER | SAMPLE_ID)))
        return h->attrs.at;
    if (record->type == RECORD_SAMPLE)
        offset = type & SAMPLE_IDENTIFIER
                     ? 0
                     : size_of(type & (SAMPLE_IP | SAMPLE_TID | SAMPLE_TIME | SAMPLE_ADDR));
    else
        offset = record->body.len - WORD -
                 (type & SAMPLE_IDENTIFIER ? 0 : size_of(type & (SAMPLE_STREAM_ID | SAMPLE_CPU)));
    uint64_t id = word_at(record->body, offset);
    uint32_t number = header_find_id(h, id);
    if (number != NO_ID)
        return &h->attrs.at[h->id_attrs.at[number]];
    return id && record->type == RECORD_SAMPLE ? NULL : h->attrs.at;
}

uint64_t record_time(const struct perf_header *h, const struct perf_record *record) {
    const struct perf_attr *attr = find_attr(h, record);
    if (!attr || !(attr->sample_type & SAMPLE_TIME))
        return 0;
    if (record->type == RECORD_SAMPLE)
        return word_at(record->body,
                       size_of(attr->sample_type & (SAMPLE_IDENTIFIER | SAMPLE_IP | SAMPLE_TID)));
    return attr->flags & ATTR_SAMPLE_ID_ALL
               ? word_at(record->body,
                         record->body.len -
                             size_of(attr->sample_type & TRAILER_FIELDS & ~(uint64_t)SAMPLE_TID))
               : 0;
}

static uint64_t take_if(struct cursor *c, uint64_t present) {
    return present ? cursor_u64(c) : 0;
}

static void take_identity(struct cursor *c, uint64_t type, struct event *event) {
    if (type & SAMPLE_TID) {
        event->pid = (int32_t)cursor_u32(c);
        event->tid = (int32_t)cursor_u32(c);
    }
    event->time = (int64_t)take_if(c, type & SAMPLE_TIME);
    cursor_bytes(c, size_of(type & (SAMPLE_ADDR | SAMPLE_ID | SAMPLE_STREAM_ID)));
    event->cpu = (uint32_t)take_if(c, type & SAMPLE_CPU);
    event->has = (type & SAMPLE_TID ? HAS_PID | HAS_TID : 0) | (type & SAMPLE_TIME ? HAS_TIME : 0) |
                 (type & SAMPLE_CPU ? HAS_CPU : 0);
}

static void take_counters(struct cursor *c, uint64_t format, struct perf_sample *sample) {
    size_t times = size_of(format & (READ_TIME_ENABLED | READ_TIME_RUNNING));
    uint64_t count = 1;
    sample->counter_id_offset = WORD + (format & READ_GROUP ? 0 : times);
    sample->counter_size = sample->counter_id_offset + size_of(format & (READ_ID | READ_LOST));
    if (format & READ_GROUP) {
        count = cursor_u64(c);
        cursor_bytes(c, times);
    }
    struct str counters = cursor_array(c, count, sample->counter_size);
    if (format & READ_ID)
        sample->counters = counters;
}

static void skip_branches(struct cursor *c, uint64_t branch_type) {
    uint64_t count = cursor_u64(c);
    take_if(c, branch_type & BRANCH_HW_INDEX);
    cursor_array(c, count, BRANCH_ENTRY + (branch_type & BRANCH_COUNTERS ? WORD : 0));
}

static void take_user_state(struct cursor *c, const struct perf_attr *attr,
                            struct perf_sample *sample) {
    uint64_t abi = take_if(c, attr->sample_type & SAMPLE_REGS_USER);
    sample->is_32_bit = abi == ABI_32;
    if (abi)
        sample->registers = cursor_bytes(c, size_of(attr->user_registers));
    struct str copy = cursor_bytes(c, take_if(c, attr->sample_type & SAMPLE_STACK_USER));
    uint64_t valid = take_if(c, copy.len);
    c->overrun |= valid > copy.len;
    sample->stack = str_upto(copy, valid);
    sample->stack_full = valid && valid == copy.len;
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
        type &= attr->flags & ATTR_SAMPLE_ID_ALL ? TRAILER_FIELDS : 0;
        cursor_bytes(&c, record->body.len - size_of(type));
        take_identity(&c, type, &sample->event);
        return !c.overrun;
    }
    take_if(&c, type & SAMPLE_IDENTIFIER);
    sample->ip = take_if(&c, type & SAMPLE_IP);
    take_identity(&c, type, &sample->event);
    sample->period = type & SAMPLE_PERIOD           ? cursor_u64(&c)
                     : attr->flags & ATTR_FREQUENCY ? 1
                                                    : attr->period;
    if (type & SAMPLE_READ)
        take_counters(&c, attr->read_format, sample);
    sample->chain = cursor_array(&c, take_if(&c, type & SAMPLE_CALLCHAIN), WORD);
    if (type & SAMPLE_RAW)
        sample->raw = cursor_bytes(&c, cursor_u32(&c));
    if (type & SAMPLE_BRANCH_STACK)
        skip_branches(&c, attr->branch_type);
    take_user_state(&c, attr, sample);
    return !c.overrun;
}
