#include "read/firefox/samples.h"

#include <assert.h>

#include "base/sort.h"
#include "base/time_units.h"

enum { SAMPLE_STACK, SAMPLE_TIME, SAMPLE_DELTA, SAMPLE_WEIGHT, SAMPLE_CPU };
#define SAMPLE_COLUMNS "stack time timeDeltas weight threadCPUDelta"

static const struct {
    const char *name;
    const char *unit;
    enum metric_role role;
} metrics[FIREFOX_METRICS] = {
    [FIREFOX_SAMPLES] = {"samples", "samples", METRIC_IF_FIRST},
    [FIREFOX_TRACING] = {"tracing", "ns", METRIC_IF_FIRST},
    [FIREFOX_BYTES] = {"bytes", "bytes", METRIC_IF_FIRST},
    [FIREFOX_CPU] = {"cpu", "ns", METRIC_ON_REQUEST},
    [FIREFOX_JS_BYTES] = {"js-allocations", "bytes", METRIC_ON_REQUEST},
    [FIREFOX_NATIVE_BYTES] = {"native-allocations", "bytes", METRIC_ON_REQUEST},
};

// `clock` is the time of the previous row, and becomes this one's.
static bool read_time(const struct firefox_table *table, size_t row, int64_t *clock) {
    if (table->columns[SAMPLE_TIME].len)
        return json_scaled(firefox_cell(table, SAMPLE_TIME, row), MS_TO_NS, clock);
    int64_t delta;
    if (!json_scaled(firefox_cell(table, SAMPLE_DELTA, row), MS_TO_NS, &delta))
        return false;
    return !__builtin_add_overflow(*clock, delta, clock);
}

static bool read_weight(const struct firefox_table *table, size_t row,
                        struct firefox_sample *sample) {
    sample->weight = WEIGHT_ONE;
    struct str cell = firefox_cell(table, SAMPLE_WEIGHT, row);
    bool is_stated = table->columns[SAMPLE_WEIGHT].len && !str_is(cell, "null");
    if (is_stated && weight_parse(cell, &sample->weight) != NUMBER_OK)
        return false;
    if (sample->metric != FIREFOX_TRACING)
        return true;
    // What lies below a nanosecond is the noise of floating point.
    sample->weight = (sample->weight * NS_PER_MS + WEIGHT_ONE / 2) / WEIGHT_ONE * WEIGHT_ONE;
    return weight_fits(sample->weight);
}

// Reads all of a row but its stack. Returns what is wrong with it, or NULL.
static const char *read_row(const struct firefox_thread *thread, const struct firefox_table *table,
                            size_t row, int64_t *clock, struct firefox_sample *sample) {
    sample->has_time = table->columns[SAMPLE_TIME].len || table->columns[SAMPLE_DELTA].len;
    if (sample->has_time && !read_time(table, row, clock))
        return "a sample's time is missing or out of range";
    if (__builtin_add_overflow(thread->start, *clock, &sample->time))
        return "a sample's time is out of range";
    if (!read_weight(table, row, sample))
        return "a sample's weight is missing or out of range";
    if (sample->weight < 0 && sample->metric != FIREFOX_NATIVE_BYTES)
        return "a sample's weight is negative, as in a comparison of profiles";
    struct str cpu = firefox_cell(table, SAMPLE_CPU, row);
    if (!thread->cpu_unit || firefox_is_none(cpu))
        return NULL;
    int64_t used;
    if (!json_scaled(cpu, 0, &used) ||
        __builtin_mul_overflow(used, thread->cpu_unit, &sample->cpu_time))
        return "a sample's CPU time is out of range";
    return NULL;
}

// Returns whether a sample differs from an earlier one of its stack only in its times.
static bool is_repeat(const struct firefox_sample *earlier, const struct firefox_sample *sample) {
    return sample->thread == earlier->thread && sample->metric == earlier->metric &&
           sample->weight == earlier->weight && sample->time >= earlier->time;
}

static bool add_repeat(struct firefox_samples *s, struct firefox_sample *earlier,
                       int64_t cpu_time) {
    earlier->repeats++;
    if (cpu_time <= 0)
        return true;
    if (!vec_push(&s->cpu_times, (struct firefox_cpu_time){cpu_time, earlier->more_cpu}))
        return false;
    earlier->more_cpu = s->cpu_times.len;
    return true;
}

// Where only sums matter, a repeat is counted rather than stored, which leaves far less to sort.
static bool tally_sample(struct firefox_samples *s, const struct firefox_sample *sample) {
    if (!vec_extend(&s->latest, s->tree.len))
        return false;
    size_t *latest = &s->latest.at[sample->node];
    if (*latest && is_repeat(&s->all.at[*latest - 1], sample))
        return add_repeat(s, &s->all.at[*latest - 1], sample->cpu_time);
    *latest = s->all.len + 1;
    return vec_push(&s->all, *sample);
}

// `place` is where the table is in the input.
static bool add_rows(struct firefox_samples *s, struct firefox_stacks *stacks,
                     const struct firefox_table *table, enum firefox_metric metric, size_t place) {
    bool only_sums = collector_grain(s->collector) == GRAIN_SUMS;
    int64_t clock = 0;
    for (size_t row = 0; row < table->rows; row++) {
        struct firefox_sample sample = {.metric = metric, .thread = (uint32_t)(s->threads.len - 1)};
        const char *fault = read_row(&vec_last(&s->threads), table, row, &clock, &sample);
        bool is_release = !fault && sample.weight < 0;
        if (is_release)
            continue;
        if (!firefox_stacks_find(stacks, firefox_cell(table, SAMPLE_STACK, row), &sample.node))
            return false;
        if (sample.node == NODE_DAMAGED)
            fault = "a sample's stack refers to a row that the tables lack";
        if (fault) {
            if (!damage_note(&s->damage, place, fault))
                return false;
            continue;
        }
        s->damage.good++;
        if (metric == FIREFOX_SAMPLES && sample.weight > WEIGHT_ONE)
            s->has_merged = true;
        bool ok = only_sums ? tally_sample(s, &sample) : vec_push(&s->all, sample);
        if (!ok)
            return false;
    }
    return true;
}

static bool read_weight_type(struct collector *c, struct str table, enum firefox_metric *metric) {
    struct str type;
    firefox_members(table, "weightType", &type, 1);
    if (str_is(type, "\"tracing-ms\""))
        *metric = FIREFOX_TRACING;
    else if (str_is(type, "\"bytes\""))
        *metric = FIREFOX_BYTES;
    else if (!firefox_is_none(type) && !str_is(type, "\"samples\""))
        return diag_fail(collector_diag(c),
                         "%s: the weightType %.*s is unknown; it has to be samples, tracing-ms or "
                         "bytes",
                         collector_input_name(c), STR_ARG(str_upto(type, 40)));
    return true;
}

bool firefox_samples_add(struct firefox_samples *s, struct firefox_stacks *stacks, struct str table,
                         enum firefox_metric metric) {
    assert(s->threads.len);
    if (firefox_is_none(table))
        return true;
    size_t place = (size_t)(table.ptr - s->text.ptr);
    if (!str_starts(table, "{"))
        return damage_note(&s->damage, place, "a thread's samples are not a table");
    if (metric == FIREFOX_SAMPLES && !read_weight_type(s->collector, table, &metric))
        return false;
    if (!vec_extend(&s->tree, SPECIAL_NODES))
        return false;
    firefox_table_clear(&s->rows);
    return firefox_table_load(&s->rows, table, SAMPLE_COLUMNS) &&
           add_rows(s, stacks, &s->rows, metric, place);
}

// The event of the latest sample, which the next one often shares.
struct emitter {
    struct firefox_samples *samples;
    uint32_t thread;
    uint32_t node;
    struct event event;
    id_vec frames;
    size_t root_depth; // how many of the frames stand for the thread
    struct buf comm;
    struct buf scratch;
    struct buf fields;
};

// samply writes "12.1" for the second use of the id 12.
static bool parse_owner(struct str value, int64_t *id) {
    str_eat(&value, "\"");
    return str_to_i64(str_take(&value, is_digit), id);
}

static bool switch_thread(struct emitter *e, uint32_t index) {
    const struct firefox_thread *thread = &e->samples->threads.at[index];
    struct collector *c = e->samples->collector;
    e->thread = index;
    e->node = NODE_UNSEEN;
    e->event = (struct event){.has = HAS_WEIGHT};
    if (!firefox_is_none(thread->name)) {
        e->event.comm = json_text(thread->name, &e->comm);
        e->event.has |= HAS_COMM;
    }
    if (parse_owner(thread->pid, &e->event.pid))
        e->event.has |= HAS_PID;
    if (parse_owner(thread->tid, &e->event.tid))
        e->event.has |= HAS_TID;
    e->fields.len = 0;
    if (collector_needs_fields(c) && !firefox_is_none(thread->process))
        field_add(&e->fields, STR("process"), json_text(thread->process, &e->scratch));
    e->event.fields = buf_str(&e->fields);
    if (e->comm.failed || e->scratch.failed || e->fields.failed)
        return false;
    e->frames.len = 0;
    if (!collector_push_thread(c, &e->frames, &e->event))
        return false;
    e->root_depth = e->frames.len;
    return true;
}

static bool switch_stack(struct emitter *e, uint32_t node) {
    const struct firefox_node *tree = e->samples->tree.at;
    e->node = node;
    e->frames.len = e->root_depth;
    for (; node != NODE_EMPTY; node = tree[node].parent)
        if (!vec_push(&e->frames, tree[node].frame))
            return false;
    if (e->frames.len)
        ids_reverse(e->frames.at + e->root_depth, e->frames.len - e->root_depth);
    e->event.stack = stack_of(&e->frames);
    return true;
}

static bool emit_value(struct emitter *e, enum firefox_metric metric, weight_t weight,
                       size_t count) {
    struct metric_spec spec = {.name = str_of(metrics[metric].name),
                               .unit = str_of(metrics[metric].unit),
                               .role = metrics[metric].role,
                               .is_sampled = true};
    e->event.name = spec.name;
    e->event.weight = weight;
    struct collector *c = e->samples->collector;
    uint32_t id = collector_metric(c, &spec);
    for (size_t i = 0; i < count; i++)
        if (!collector_add(c, id, &e->event))
            return false;
    return true;
}

static bool emit_sample(struct emitter *e, const struct firefox_sample *sample) {
    if (sample->thread != e->thread && !switch_thread(e, sample->thread))
        return false;
    if (sample->node != e->node && !switch_stack(e, sample->node))
        return false;
    e->event.time = sample->time;
    e->event.has &= ~(unsigned)HAS_TIME;
    if (sample->has_time)
        e->event.has |= HAS_TIME;
    if (!emit_value(e, sample->metric, sample->weight, 1 + sample->repeats))
        return false;
    if (sample->cpu_time > 0 && !emit_value(e, FIREFOX_CPU, sample->cpu_time * WEIGHT_ONE, 1))
        return false;
    for (size_t link = sample->more_cpu; link;) {
        const struct firefox_cpu_time *cpu = &e->samples->cpu_times.at[link - 1];
        if (!emit_value(e, FIREFOX_CPU, cpu->ns * WEIGHT_ONE, 1))
            return false;
        link = cpu->next;
    }
    return true;
}

static bool sort_by_time(const struct firefox_samples *s, keyed_vec *order) {
    if (!vec_extend(order, s->all.len))
        return false;
    // Flipping the sign bit puts negative times first.
    for (size_t i = 0; i < order->len; i++)
        order->at[i] = (struct keyed){(uint64_t)s->all.at[i].time ^ (uint64_t)INT64_MIN, i};
    return sort_keyed(order);
}

bool firefox_samples_emit(struct firefox_samples *s) {
    if (s->has_merged)
        collector_note_merged(s->collector, "this profile");
    struct emitter e = {.samples = s, .thread = NO_ID};
    keyed_vec order = {0};
    bool ok = sort_by_time(s, &order);
    for (size_t i = 0; ok && i < order.len; i++)
        ok = emit_sample(&e, &s->all.at[order.at[i].value]);
    vec_free(&order);
    vec_free(&e.frames);
    buf_free(&e.comm);
    buf_free(&e.scratch);
    buf_free(&e.fields);
    return ok;
}

void firefox_samples_free(struct firefox_samples *s) {
    vec_free(&s->tree);
    vec_free(&s->threads);
    vec_free(&s->all);
    vec_free(&s->latest);
    vec_free(&s->cpu_times);
    firefox_table_free(&s->rows);
}
