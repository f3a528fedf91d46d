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

// An older attr is shorter, and its missing fields are zero.
static struct perf_attr parse_attr(struct str bytes) {
    struct cursor c = cursor_over(bytes);
    struct perf_attr attr = {.type = cursor_u32(&c)};
    cursor_u32(&c); // This is its size.
    attr.config = cursor_u64(&c);
    attr.period = cursor_u64(&c);
    attr.sample_type = cursor_u64(&c);
    attr.read_format = cursor_u64(&c);
    attr.flags = cursor_u64(&c);
    cursor_array(&c, 3, sizeof(uint64_t)); // These are for wake-ups and breakpoints.
    attr.branch_type = cursor_u64(&c);
    attr.user_registers = cursor_u64(&c);
    cursor_u32(&c); // This is the size of the stack copy.
    attr.clock = (int32_t)cursor_u32(&c);
    cursor_array(&c, 3, sizeof(uint32_t)); // These are for more registers, and the AUX area.
    attr.max_stack = cursor_u16(&c);
    return attr;
}

// Gives these ids to the attr that is added next, unless an earlier one has them.
static bool add_ids(struct perf_header *h, struct str ids) {
    struct cursor c = cursor_over(ids);
    while (c.rest.len >= sizeof(uint64_t)) {
        uint32_t number = intern_add(&h->ids, cursor_bytes(&c, sizeof(uint64_t)));
        if (number == NO_ID)
            return false;
        if (number < h->id_attrs.len)
            continue;
        if (!vec_push(&h->id_attrs, (uint32_t)h->attrs.len))
            return false;
    }
    return true;
}

bool header_add_attr(struct perf_header *h, struct str bytes, struct str ids) {
    if (bytes.len < SMALLEST_ATTR)
        return header_damaged(h, "an event's description");
    struct perf_attr attr = parse_attr(bytes);
    if ((attr.sample_type & SAMPLE_BRANCH_STACK) && (attr.branch_type & BRANCH_CALL_STACK))
        return refuse(h, "LBR call stacks");
    if (!add_ids(h, ids))
        return false;
    if (!name_by_config(h, &attr))
        return false;
    return vec_push(&h->attrs, attr);
}

static bool is_kernel_image(struct str path, uint16_t misc) {
    if (str_starts(path, "[kernel.kallsyms]"))
        return true;
    return (misc & MISC_MODE) == MODE_KERNEL && str_starts(str_basename(path), "vmlinux");
}

static bool add_build_id(struct perf_header *h, uint16_t misc, struct str body) {
    struct cursor c = cursor_over(body);
    cursor_u32(&c); // This is a pid.
    struct str field = cursor_bytes(&c, BUILD_ID_FIELD);
    struct str path = cursor_padded_text(&c, c.rest.len);
    if (c.overrun)
        return header_damaged(h, "its build-ids");
    size_t size = LONGEST_BUILD_ID;
    if (misc & MISC_BUILD_ID_SIZE)
        size = (uint8_t)str_at(field, LONGEST_BUILD_ID);
    struct build_id id = build_id_of(str_upto(field, size));
    if (is_kernel_image(path, misc))
        h->kernel.build_id = id;
    uint32_t number = intern_add(&h->paths, path);
    if (number == NO_ID)
        return false;
    if (number < h->build_ids.len)
        return true;
    return vec_push(&h->build_ids, id);
}

static bool add_build_ids(struct perf_header *h, struct cursor c) {
    while (c.rest.len) {
        struct record_header header;
        cursor_read(&c, &header, sizeof header);
        struct str body = cursor_bytes(&c, (uint64_t)header.size - sizeof header);
        if (!add_build_id(h, header.misc, body))
            return false;
    }
    return true;
}

static struct str take_string(struct cursor *c) {
    return cursor_padded_text(c, cursor_u32(c));
}

// The events come in the order of the attrs.
static bool add_event_names(struct perf_header *h, struct cursor c) {
    uint32_t count = cursor_u32(&c);
    uint32_t attr_size = cursor_u32(&c);
    for (size_t i = 0; i < MIN(count, h->attrs.len); i++) {
        cursor_bytes(&c, attr_size);
        uint32_t id_count = cursor_u32(&c);
        struct str name = take_string(&c);
        cursor_array(&c, id_count, sizeof(uint64_t));
        if (c.overrun)
            return header_damaged(h, "its events' names");
        if (!name.len)
            continue;
        if (!keep_text(h, name, &h->attrs.at[i].name))
            return false;
    }
    return true;
}

bool header_add_feature(struct perf_header *h, uint64_t feature, struct str bytes) {
    struct cursor c = cursor_over(bytes);
    switch (feature) {
    case FEATURE_TRACING_DATA:
        if (!bytes.len)
            return true;
        return keep_text(h, bytes, &h->tracing_data);
    case FEATURE_BUILD_ID:
        return add_build_ids(h, c);
    case FEATURE_RELEASE:
        h->kernel.release = arena_copy(&h->text, take_string(&c));
        return h->kernel.release != NULL;
    case FEATURE_ARCH:
        h->arch = arena_copy(&h->text, take_string(&c));
        return h->arch != NULL;
    case FEATURE_EVENT_NAMES:
        return add_event_names(h, c);
    case FEATURE_AUXTRACE:
        return refuse(h, "an AUX trace (Intel PT, CoreSight or SPE)");
    default:
        return true;
    }
}

// The record holds an attr, which states its own size, and then its ids.
static bool add_attr_record(struct perf_header *h, struct str body) {
    struct cursor c = cursor_over(body);
    cursor_u32(&c); // This is the attr's type.
    uint32_t size = cursor_u32(&c);
    return header_add_attr(h, str_upto(body, size), str_from(body, size));
}

static bool add_feature_record(struct perf_header *h, struct str body) {
    struct cursor c = cursor_over(body);
    uint64_t feature = cursor_u64(&c);
    if (feature == FEATURE_AUXTRACE)
        return true; // In a pipe, a real trace is known by its own records.
    return header_add_feature(h, feature, c.rest);
}

static bool add_event_update(struct perf_header *h, struct str body) {
    struct cursor c = cursor_over(body);
    uint64_t kind = cursor_u64(&c);
    uint32_t number = header_find_id(h, cursor_u64(&c));
    if (kind != UPDATE_NAME || number == NO_ID)
        return true;
    struct perf_attr *attr = &h->attrs.at[h->id_attrs.at[number]];
    return keep_text(h, cursor_padded_text(&c, c.rest.len), &attr->name);
}

bool header_add_record(struct perf_header *h, const struct perf_record *record) {
    switch (record->type) {
    case RECORD_ATTR:
        return add_attr_record(h, record->body);
    case RECORD_FEATURE:
        return add_feature_record(h, record->body);
    case RECORD_EVENT_UPDATE:
        return add_event_update(h, record->body);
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
    if (number == NO_ID)
        return (struct build_id){0};
    return h->build_ids.at[number];
}

bool header_has_off_cpu(const struct perf_header *h) {
    vec_each (attr, &h->attrs)
        if (attr_is_off_cpu(attr))
            return true;
    return false;
}

bool header_add_module(struct perf_header *h, const char *path, uint64_t start) {
    struct recorded_module *module = malloc(sizeof *module);
    if (!module)
        return false;
    *module = (struct recorded_module){.path = path, .start = start, .next = h->kernel.modules};
    h->kernel.modules = module;
    return true;
}

void header_free(struct perf_header *h) {
    while (h->kernel.modules) {
        struct recorded_module *module = h->kernel.modules;
        h->kernel.modules = module->next;
        free(module);
    }
    vec_free(&h->attrs);
    intern_free(&h->ids);
    vec_free(&h->id_attrs);
    intern_free(&h->paths);
    vec_free(&h->build_ids);
    arena_free(&h->text);
}
