#include "perf/header.h"

enum { SMALLEST_ATTR = 64, UPDATE_NAME = 2, BUILD_ID_FIELD = 24 };

bool header_damaged(const struct perf_header *h, const char *what) {
    return diag_fail(
        h->in->diag,
        "%s: the perf.data file is damaged or cut short in %s; copy or record it again",
        h->in->name, what);
}

bool header_refuse_joined(const struct input *in, uint64_t offset) {
    return diag_fail(in->diag,
                     "%s: a second recording starts at byte %" PRIu64
                     "; perf.data files cannot be joined, so name each: stackcollapse FILE FILE",
                     in->name, offset);
}

static bool refuse(const struct perf_header *h, const char *feature) {
    return diag_fail(
        h->in->diag,
        "%s: this recording has %s, which only perf can decode; run: perf script | stackcollapse",
        h->in->name, feature);
}

static bool keep_text(struct perf_header *h, struct str text, struct str *kept) {
    *kept = (struct str){arena_copy(&h->text, text), text.len};
    return kept->ptr != NULL;
}

// An unfinished recording has no names.
static bool name_by_config(struct perf_header *h, struct perf_attr *attr) {
    static const char *const names[][7] = {
        [TYPE_HARDWARE] = {"cycles", "instructions", "cache-references", "cache-misses", "branches",
                           "branch-misses", "bus-cycles"},
        [TYPE_SOFTWARE] = {"cpu-clock", "task-clock", "page-faults", "context-switches",
                           "cpu-migrations", "minor-faults", "major-faults"},
    };
    uint32_t config = (uint32_t)attr->config; // a hybrid CPU's PMU is in the upper half
    struct buf name = {0};
    if (attr->type < COUNT_OF(names) && config < COUNT_OF(names[0]))
        buf_text(&name, names[attr->type][config]);
    else
        buf_printf(&name, "event-%" PRIu32 "-%#" PRIx64, attr->type, attr->config);
    bool ok = !name.failed && keep_text(h, buf_str(&name), &attr->name);
    buf_free(&name);
    return ok;
}

bool header_add_attr(struct perf_header *h, struct str bytes, struct str ids) {
    if (bytes.len < SMALLEST_ATTR)
        return header_damaged(h, "an event's description");
    struct cursor c =
        cursor_over(bytes); // an older attr is shorter, and its missing fields are zero
    struct perf_attr attr = {.type = cursor_u32(&c)};
    cursor_u32(&c); // its size
    attr.config = cursor_u64(&c);
    attr.period = cursor_u64(&c);
    attr.sample_type = cursor_u64(&c);
    attr.read_format = cursor_u64(&c);
    attr.flags = cursor_u64(&c);
    cursor_array(&c, 3, sizeof(uint64_t)); // wake-ups and breakpoints
    attr.branch_type = cursor_u64(&c);
    attr.user_registers = cursor_u64(&c);
    cursor_u32(&c); // the size of the stack copy
    attr.clock = (int32_t)cursor_u32(&c);
    cursor_array(&c, 3, sizeof(uint32_t)); // more registers, and the AUX area
    attr.max_stack = cursor_u16(&c);
    if (attr.sample_type & SAMPLE_BRANCH_STACK && attr.branch_type & BRANCH_CALL_STACK)
        return refuse(h, "LBR call stacks");
    for (; ids.len >= sizeof(uint64_t); ids = str_from(ids, sizeof(uint64_t))) {
        uint32_t number = intern_add(&h->ids, str_upto(ids, sizeof(uint64_t)));
        if (number == NO_ID ||
            (number == h->id_attrs.len && !vec_push(&h->id_attrs, (uint32_t)h->attrs.len)))
            return false;
    }
    return name_by_config(h, &attr) && vec_push(&h->attrs, attr);
}

static bool add_build_id(struct perf_header *h, uint16_t misc, struct str body) {
    struct cursor c = cursor_over(body);
    cursor_u32(&c); // a pid
    struct str field = cursor_bytes(&c, BUILD_ID_FIELD), path = cursor_padded_text(&c, c.rest.len);
    if (c.overrun)
        return header_damaged(h, "its build-ids");
    size_t size =
        misc & MISC_BUILD_ID_SIZE ? (uint8_t)str_at(field, LONGEST_BUILD_ID) : LONGEST_BUILD_ID;
    struct build_id id = build_id_of(str_upto(field, size));
    if (str_starts(path, "[kernel.kallsyms]") ||
        ((misc & MISC_MODE) == MODE_KERNEL && str_starts(str_basename(path), "vmlinux")))
        h->kernel.build_id = id;
    uint32_t number = intern_add(&h->paths, path);
    return number != NO_ID && (number < h->build_ids.len || vec_push(&h->build_ids, id));
}

static bool add_build_ids(struct perf_header *h, struct cursor c) {
    while (c.rest.len) {
        struct record_header header;
        cursor_read(&c, &header, sizeof header);
        if (!add_build_id(h, header.misc, cursor_bytes(&c, (uint64_t)header.size - sizeof header)))
            return false;
    }
    return true;
}

static struct str take_string(struct cursor *c) {
    return cursor_padded_text(c, cursor_u32(c));
}

// The events come in the order of the attrs.
static bool add_event_names(struct perf_header *h, struct cursor c) {
    uint32_t count = cursor_u32(&c), attr_size = cursor_u32(&c);
    for (size_t i = 0; i < MIN(count, h->attrs.len); i++) {
        cursor_bytes(&c, attr_size);
        uint32_t id_count = cursor_u32(&c);
        struct str name = take_string(&c);
        cursor_array(&c, id_count, sizeof(uint64_t));
        if (c.overrun)
            return header_damaged(h, "its events' names");
        if (name.len && !keep_text(h, name, &h->attrs.at[i].name))
            return false;
    }
    return true;
}

bool header_add_feature(struct perf_header *h, uint64_t feature, struct str bytes) {
    struct cursor c = cursor_over(bytes);
    switch (feature) {
    case FEATURE_TRACING_DATA:
        return !bytes.len || keep_text(h, bytes, &h->tracing_data);
    case FEATURE_BUILD_ID:
        return add_build_ids(h, c);
    case FEATURE_RELEASE:
        return (h->kernel.release = arena_copy(&h->text, take_string(&c))) != NULL;
    case FEATURE_ARCH:
        return (h->arch = arena_copy(&h->text, take_string(&c))) != NULL;
    case FEATURE_EVENT_NAMES:
        return add_event_names(h, c);
    case FEATURE_AUXTRACE:
        return refuse(h, "an AUX trace (Intel PT, CoreSight or SPE)");
    default:
        return true;
    }
}

bool header_add_record(struct perf_header *h, const struct perf_record *record) {
    struct cursor c = cursor_over(record->body);
    switch (record->type) {
    case RECORD_ATTR: {
        uint64_t size = cursor_u64(&c) >> 32; // after the type
        return header_add_attr(h, str_upto(record->body, size), str_from(record->body, size));
    }
    case RECORD_FEATURE: {
        uint64_t feature = cursor_u64(&c);
        return feature == FEATURE_AUXTRACE || header_add_feature(h, feature, c.rest);
    }
    case RECORD_EVENT_UPDATE: {
        bool names = cursor_u64(&c) == UPDATE_NAME;
        uint32_t number = header_find_id(h, cursor_u64(&c));
        return !names || number == NO_ID ||
               keep_text(h, cursor_padded_text(&c, c.rest.len),
                         &h->attrs.at[h->id_attrs.at[number]].name);
    }
    case RECORD_BUILD_ID:
        return add_build_id(h, record->misc, record->body);
    case RECORD_AUXTRACE_INFO:
    case RECORD_AUXTRACE:
        return header_add_feature(h, FEATURE_AUXTRACE, STR(""));
    default:
        return true;
    }
}

struct build_id header_build_id(const struct perf_header *h, struct str path) {
    uint32_t number = intern_find(&h->paths, path);
    return number == NO_ID ? (struct build_id){0} : h->build_ids.at[number];
}

void header_free(struct perf_header *h) {
    vec_free(&h->attrs);
    intern_free(&h->ids);
    vec_free(&h->id_attrs);
    intern_free(&h->paths);
    vec_free(&h->build_ids);
    arena_free(&h->text);
}
