#include "model/packed_sections.h"

#include <assert.h>

#include "model/packed_bytes.h"
#include "model/packed_runs.h"

// What the writers of the sections share.
struct sections {
    const struct packed_context *context;
    const struct sample_log *log; // may be NULL
    keyed_vec order;              // the indices of its samples, by time
};

static const struct sample *sample_at(const struct sections *s, size_t place) {
    return &s->log->samples.at[s->order.at[place].value];
}

// The nanoseconds since the sample before.
static uint64_t gap_before(const struct sections *s, size_t place) {
    if (place == 0)
        return 0;
    return s->order.at[place].key - s->order.at[place - 1].key;
}

static uint64_t find_tick(const struct sections *s) {
    weight_t tick = 0;
    for (size_t i = 0; i < s->order.len && tick != 1; i++) {
        tick = packed_common_step(tick, gap_before(s, i));
        tick = packed_common_step(tick, sample_log_amount(s->log, sample_at(s, i)).duration);
    }
    return (uint64_t)MAX(tick, 1);
}

static void add_threads(struct buf *out, const struct sample_log *log) {
    pack_number(out, log->threads.len);
    vec_each (thread, &log->threads) {
        unsigned flags = 0;
        if (thread->has & HAS_PID)
            flags |= PACKED_HAS_PID;
        if (thread->has & HAS_TID)
            flags |= PACKED_HAS_TID;
        if (thread->has & HAS_COMM)
            flags |= PACKED_HAS_NAME;
        pack_number(out, flags);
        pack_signed(out, thread->pid, 1);
        pack_signed(out, thread->tid, 1);
        pack_text(out, thread->comm);
    }
}

static bool add_stack_column(struct buf *out, const struct sections *s) {
    const id_vec *rows = &s->context->tree->order;
    assert(rows->len == intern_count(&s->log->stacks));
    id_vec places = {0}; // by the id of a stack, which is also the number of its row
    if (!vec_extend(&places, rows->len))
        return false;
    for (uint32_t place = 0; place < rows->len; place++)
        places.at[rows->at[place]] = place;
    for (size_t i = 0; i < s->order.len; i++)
        pack_number(out, places.at[sample_at(s, i)->stack]);
    vec_free(&places);
    return true;
}

static void add_duration_column(struct buf *out, const struct sections *s, uint64_t tick) {
    for (size_t i = 0; i < s->order.len; i++) {
        struct sample_amount amount = sample_log_amount(s->log, sample_at(s, i));
        if (amount.has_duration && amount.duration >= 0)
            pack_number(out, (uint64_t)amount.duration / tick + 1);
        else
            pack_number(out, 0);
    }
}

static bool has_samples(const struct packed_contents *contents) {
    return contents->samples != NULL;
}

static bool add_samples(struct buf *out, const struct sections *s) {
    size_t count = s->order.len;
    uint64_t tick = find_tick(s);
    pack_text(out, buf_str(&s->log->event_name));
    pack_signed(out, sample_at(s, 0)->time, 1);
    pack_number(out, tick);
    add_threads(out, s->log);
    pack_number(out, count);

    for (size_t i = 0; i < count; i++)
        pack_number(out, gap_before(s, i) / tick);
    if (!add_stack_column(out, s))
        return false;
    for (size_t i = 0; i < count; i++)
        pack_number(out, sample_at(s, i)->thread);
    for (size_t i = 0; i < count; i++)
        pack_signed(out, sample_log_amount(s->log, sample_at(s, i)).weight, s->context->step);
    add_duration_column(out, s, tick);
    return true;
}

static bool has_renamed_threads(const struct packed_contents *contents) {
    return has_samples(contents) && contents->samples->has_renamed_threads;
}

static bool add_thread_names(struct buf *out, const struct sections *s) {
    const struct intern *names = &s->log->comms;
    pack_number(out, intern_count(names));
    for (size_t id = 0; id < intern_count(names); id++)
        pack_text(out, intern_key(names, id));
    for (size_t i = 0; i < s->order.len; i++) {
        uint32_t id = s->log->sample_comms.at[s->order.at[i].value];
        if (id == NO_ID)
            pack_number(out, 0);
        else
            pack_number(out, id + 1);
    }
    return true;
}

static bool has_source(const struct packed_contents *contents) {
    return contents->source != NULL;
}

static void add_excerpts(struct buf *out, const struct hot_lines *hot) {
    pack_number(out, hot->excerpts.len);
    for (size_t id = 0; id < hot->excerpts.len; id++) {
        const struct excerpt *excerpt = &hot->excerpts.at[id];
        pack_text(out, intern_key(&hot->log->files, id));
        pack_text(out, str_of(excerpt->note));
        pack_number(out, excerpt->lines.len);
        vec_each (line, &excerpt->lines) {
            pack_number(out, line->number);
            pack_text(out, line->text);
        }
    }
}

// Finds the place of a row for each of a log's stacks, of which a flame chart may have several.
static bool find_rows(id_vec *places, const struct tree *tree, const struct sample_log *log) {
    if (!vec_extend(places, intern_count(&log->stacks)))
        return false;
    id_vec frames = {0};
    uint32_t place = 0;
    for (; place < tree->order.len; place++) {
        if (!stored_load(tree_row(tree, place)->stack, &frames))
            break;
        uint32_t id = intern_find(&log->stacks, stack_key(stack_of(&frames)));
        if (id == NO_ID)
            continue;
        assert(places->at);
        places->at[id] = place;
    }
    vec_free(&frames);
    return place == tree->order.len;
}

static bool add_line_sums(struct buf *out, const struct packed_context *context) {
    const struct hot_lines *hot = context->contents->source;
    id_vec places = {0};
    if (!find_rows(&places, context->tree, hot->log)) {
        vec_free(&places);
        return false;
    }
    pack_number(out, hot->sums.len);
    vec_each (sum, &hot->sums) {
        assert(places.at);
        pack_number(out, places.at[sum->stack]);
        pack_number(out, sum->place.file);
        pack_number(out, sum->place.line);
        pack_signed(out, sum->weight, context->step);
    }
    vec_free(&places);
    return true;
}

static bool add_source(struct buf *out, const struct sections *s) {
    const struct hot_lines *hot = s->context->contents->source;
    add_excerpts(out, hot);
    if (!add_line_sums(out, s->context))
        return false;
    vec_each (entry, &s->order) {
        uint32_t index = hot->sample_sums.at[entry->value];
        if (index == NO_ID)
            pack_number(out, 0);
        else
            pack_number(out, index + 1);
    }
    return true;
}

static bool has_runs(const struct packed_contents *contents) {
    return contents->has_runs;
}

static bool add_runs(struct buf *out, const struct sections *s) {
    packed_runs_add(out, s->context->tree);
    return true;
}

// One kind of section.
struct section {
    enum packed_tag tag;
    bool (*is_wanted)(const struct packed_contents *contents);
    bool (*add)(struct buf *out, const struct sections *s); // fails for lack of memory
};

static const struct section kinds[] = {
    {PACKED_SAMPLES, has_samples, add_samples},
    {PACKED_THREAD_NAMES, has_renamed_threads, add_thread_names},
    {PACKED_SOURCE, has_source, add_source},
    {PACKED_RUNS, has_runs, add_runs},
};
enum { KIND_COUNT = sizeof kinds / sizeof *kinds };

bool packed_has_sections(const struct packed_contents *contents) {
    for (size_t i = 0; i < KIND_COUNT; i++)
        if (kinds[i].is_wanted(contents))
            return true;
    return false;
}

weight_t packed_sections_step(const struct packed_contents *contents, weight_t step) {
    if (has_source(contents))
        vec_each (sum, &contents->source->sums)
            step = packed_common_step(step, sum->weight);
    if (!has_samples(contents))
        return step;
    const struct sample *previous = NULL;
    vec_each (sample, &contents->samples->samples) {
        // The samples of a timer all weigh the same, and division is slow.
        if (!previous || sample->amount != previous->amount)
            step = packed_common_step(step, sample_log_amount(contents->samples, sample).weight);
        previous = sample;
    }
    return step;
}

static bool add_section(struct buf *out, const struct section *kind, const struct sections *s) {
    struct buf body = {0};
    bool ok = kind->add(&body, s) && !body.failed;
    pack_number(out, kind->tag);
    pack_text(out, buf_str(&body));
    buf_free(&body);
    return ok && !out->failed;
}

bool packed_add_sections(struct buf *out, const struct packed_context *context) {
    struct sections s = {.context = context, .log = context->contents->samples};
    bool ok = true;
    if (s.log)
        ok = sample_log_order_by_time(s.log, &s.order);
    for (size_t i = 0; ok && i < KIND_COUNT; i++)
        if (kinds[i].is_wanted(context->contents))
            ok = add_section(out, &kinds[i], &s);
    vec_free(&s.order);
    return ok;
}
