#include "model/metric_table.h"

#include <assert.h>

#include "model/metric.h"

enum { MOST_METRICS_NAMED = 12 };

void metric_table_init(struct metric_table *table, const char *wanted, bool takes_all) {
    *table = (struct metric_table){
        .wanted = wanted, .takes_all = takes_all, .latest = NO_ID, .default_group = NO_ID};
}

void metric_table_free(struct metric_table *table) {
    vec_free(&table->metrics);
    intern_free(&table->names);
    intern_free(&table->groups);
    intern_free(&table->units);
}

static bool set_unit(struct metric_table *table, struct metric *metric, struct str unit) {
    uint32_t id = intern_add(&table->units, unit);
    if (id == NO_ID)
        return false;
    metric->spec.unit = intern_key(&table->units, id);
    return true;
}

static uint32_t find_group(struct metric_table *table, struct str name) {
    struct buf canonical = {0};
    metric_canonical(&canonical, name);
    uint32_t group = NO_ID;
    if (!canonical.failed)
        group = intern_add(&table->groups, buf_str(&canonical));
    buf_free(&canonical);
    return group;
}

static uint32_t find_or_add(struct metric_table *table, const struct metric_spec *spec) {
    uint32_t id = intern_add(&table->names, spec->name);
    if (id != table->metrics.len)
        return id;
    struct metric metric = {.spec = *spec, .group = find_group(table, spec->name)};
    metric.spec.name = intern_key(&table->names, id);
    if (metric.group == NO_ID || !set_unit(table, &metric, spec->unit))
        return NO_ID;
    if (!vec_push(&table->metrics, metric))
        return NO_ID;
    return id;
}

uint32_t metric_table_declare(struct metric_table *table, const struct metric_spec *spec) {
    if (table->latest == NO_ID || !str_eq(spec->name, intern_key(&table->names, table->latest)))
        table->latest = find_or_add(table, spec);
    if (table->latest == NO_ID)
        return NO_ID;

    // A later input may have a metric of the same name, and say something else about it.
    struct metric *metric = &table->metrics.at[table->latest];
    metric->spec.is_sampled &= spec->is_sampled;
    metric->spec.period = MAX(metric->spec.period, spec->period);
    if (metric->spec.role != spec->role) {
        metric->spec.role = spec->role;
        if (metric->verdict == METRIC_LEFT)
            metric->verdict = METRIC_UNDECIDED;
    }
    bool has_other_unit = spec->unit.len && !str_eq(spec->unit, metric->spec.unit);
    if (has_other_unit && !set_unit(table, metric, spec->unit))
        return NO_ID;
    return table->latest;
}

static bool decide(struct metric_table *table, const struct metric *metric) {
    if (table->wanted)
        return metric_matches(str_of(table->wanted), metric->spec.name);
    if (table->takes_all || !metric->spec.name.len || metric->spec.role == METRIC_ALWAYS)
        return true;
    if (table->default_group == NO_ID)
        table->default_group = metric->group;
    return metric->group == table->default_group;
}

bool metric_table_takes(struct metric_table *table, uint32_t id) {
    assert(id < table->metrics.len);
    struct metric *metric = &table->metrics.at[id];
    // This gets no verdict, because leaving it out needs no warning.
    if (metric->spec.role == METRIC_ON_REQUEST && !table->wanted)
        return false;
    if (metric->verdict == METRIC_UNDECIDED)
        metric->verdict = decide(table, metric) ? METRIC_TAKEN : METRIC_LEFT;
    return metric->verdict == METRIC_TAKEN;
}

void metric_table_tally(struct metric_table *table, uint32_t id, weight_t weight) {
    assert(id < table->metrics.len);
    table->metrics.at[id].samples++;
    weight_add(&table->metrics.at[id].total, weight);
}

static bool has_name(const struct metric *metric) {
    return metric->spec.name.len > 0;
}

static bool was_left_out(const struct metric *metric) {
    return has_name(metric) && metric->verdict == METRIC_LEFT && metric->samples;
}

static bool was_used(const struct metric *metric) {
    return metric->verdict == METRIC_TAKEN && metric->samples;
}

static void list_names(const struct metric_table *table, bool (*belongs)(const struct metric *),
                       struct buf *names) {
    size_t listed = 0;
    vec_each (metric, &table->metrics) {
        if (!belongs(metric))
            continue;
        if (listed == MOST_METRICS_NAMED) {
            buf_list_item(names, STR("and more (see --list)"));
            return;
        }
        buf_list_item(names, metric->spec.name);
        listed++;
    }
}

bool metric_table_check_wanted(struct metric_table *table, const char *input_name,
                               struct diag *diag) {
    if (!table->wanted || !table->metrics.len)
        return true;
    for (uint32_t id = 0; id < table->metrics.len; id++)
        if (metric_table_takes(table, id))
            return true;
    struct buf names = {0};
    list_names(table, has_name, &names);
    const char *cure = names.len ? "choose from: " : "this input names none, so leave out --metric";
    diag_describe(diag, "%s: no metric matches %s; %s%s", input_name, table->wanted, cure,
                  buf_cstr(&names));
    buf_free(&names);
    return false;
}

void metric_table_warn_of_others(const struct metric_table *table, const char *input_name,
                                 struct diag *diag) {
    if (table->wanted)
        return;
    struct buf others = {0};
    list_names(table, was_left_out, &others);
    if (others.len)
        diag_warn(diag, "%s: took %s and left out %s; choose with --metric NAME", input_name,
                  intern_key(&table->groups, table->default_group).ptr, buf_cstr(&others));
    buf_free(&others);
}

static struct str implied_unit(const struct metric *metric) {
    struct str event = metric_base(metric->spec.name);
    bool is_clock = str_is(event, "cpu-clock") || str_is(event, "task-clock");
    bool is_never_one = is_clock || str_is(event, "cycles") || str_is(event, "instructions");
    // Where perf printed no periods, each sample weighs 1, and that is not one nanosecond.
    if (is_never_one && metric->total == metric->samples * WEIGHT_ONE)
        return STR("samples");
    if (is_clock || str_is(event, "offcpu-time"))
        return STR("ns");
    return event;
}

struct str metric_table_implied_unit(const struct metric_table *table) {
    struct str unit = {0};
    bool is_first = true;
    vec_each (metric, &table->metrics) {
        if (!was_used(metric))
            continue;
        if (!is_first && !str_eq(unit, implied_unit(metric)))
            return STR("");
        unit = implied_unit(metric);
        is_first = false;
    }
    return unit;
}

bool metric_table_is_uniform(const struct metric_table *table) {
    uint32_t group = NO_ID;
    vec_each (metric, &table->metrics) {
        if (!was_used(metric))
            continue;
        if (group != NO_ID && group != metric->group)
            return false;
        group = metric->group;
    }
    return true;
}

bool metric_table_is_sampled(const struct metric_table *table) {
    bool found = false;
    vec_each (metric, &table->metrics) {
        if (!was_used(metric))
            continue;
        if (!metric->spec.is_sampled)
            return false;
        found = true;
    }
    return found;
}

void metric_table_start_input(struct metric_table *table) {
    vec_each (metric, &table->metrics) {
        metric->earlier_samples = metric->samples;
        metric->earlier_total = metric->total;
    }
}

weight_t metric_table_period(const struct metric_table *table) {
    weight_t stated = 0;
    weight_t total = 0;
    uint64_t samples = 0;
    vec_each (metric, &table->metrics) {
        if (!was_used(metric) || metric->samples == metric->earlier_samples)
            continue;
        if (metric->spec.is_sampled) {
            weight_add(&total, metric->total - metric->earlier_total);
            samples += metric->samples - metric->earlier_samples;
        } else if (metric->spec.period) {
            stated = MAX(stated, metric->spec.period);
        } else {
            return 0;
        }
    }
    if (total <= 0)
        return stated;
    return MAX(stated, weight_mean(total, samples));
}
