#include "model/packed_samples.h"

#include <assert.h>

// Roughly the memory that things take, here and in the profile that is built.
enum { BYTES_PER_SAMPLE = 160, BYTES_PER_THREAD = 128 };

// Returns the id of a thread's name, or NO_ID on failure.
static uint32_t take_comm(struct packed_samples *s, struct packed_source *source) {
    struct str name = source_text(source);
    if (source->stopped)
        return NO_ID;
    return intern_add(&s->comms, name);
}

static bool take_thread(struct packed_samples *s, struct packed_source *source) {
    unsigned flags =
        (unsigned)source_number(source, PACKED_HAS_PID | PACKED_HAS_TID | PACKED_HAS_NAME);
    struct packed_thread thread = {0};
    if (flags & PACKED_HAS_PID)
        thread.has |= HAS_PID;
    if (flags & PACKED_HAS_TID)
        thread.has |= HAS_TID;
    thread.pid = (int64_t)source_signed(source, 1, INT64_MAX);
    thread.tid = (int64_t)source_signed(source, 1, INT64_MAX);
    thread.comm = take_comm(s, source);
    if (thread.comm == NO_ID)
        return false;
    if (!(flags & PACKED_HAS_NAME))
        thread.comm = NO_ID;
    return vec_push(&s->threads, thread);
}

static bool take_threads(struct packed_samples *s, struct packed_source *source) {
    size_t count = (size_t)source_number(source, UINT32_MAX);
    if (!source_claim(source, count, BYTES_PER_THREAD))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!take_thread(s, source))
            return false;
    return true;
}

// Takes the number of samples and their times.
static bool take_times(struct packed_samples *s, struct packed_source *source, int64_t origin,
                       uint64_t tick) {
    size_t count = (size_t)source_number(source, SIZE_MAX);
    if (!source_claim(source, count, BYTES_PER_SAMPLE))
        return false;
    if (!count)
        return source_refuse_damaged(source);

    uint64_t most_ticks = UINT64_MAX / tick;
    weight_t time = origin;
    for (size_t i = 0; i < count; i++) {
        time += (weight_t)source_number(source, most_ticks) * tick;
        if (source->stopped)
            return false;
        if (time > INT64_MAX || (i == 0 && time != origin))
            return source_refuse_damaged(source);
        if (!vec_push(&s->samples, (struct packed_sample){.time = (int64_t)time}))
            return false;
    }
    return true;
}

static bool take_stack_column(struct packed_samples *s, struct packed_source *source,
                              const packed_row_vec *rows) {
    vec_each (sample, &s->samples) {
        sample->row = (uint32_t)source_index(source, rows->len);
        if (source->stopped || !source_count_frames(source, rows->at[sample->row].depth))
            return false;
    }
    return true;
}

static bool take_thread_column(struct packed_samples *s, struct packed_source *source) {
    vec_each (sample, &s->samples) {
        sample->thread = (uint32_t)source_index(source, s->threads.len);
        if (source->stopped)
            return false;
        sample->comm = s->threads.at[sample->thread].comm;
    }
    return true;
}

static bool take_amount_columns(struct packed_samples *s, struct packed_source *source,
                                weight_t step, uint64_t tick) {
    vec_each (sample, &s->samples)
        sample->weight = source_signed(source, step, WEIGHT_MAX);

    uint64_t most_ticks = INT64_MAX / tick;
    vec_each (sample, &s->samples) {
        uint64_t stored = (uint64_t)source_number(source, most_ticks + 1);
        sample->duration = -1;
        if (stored)
            sample->duration = (int64_t)((stored - 1) * tick);
    }
    return !source->stopped;
}

// The viewer shows the rows until a range is chosen, so the two must tell the same story.
static bool check_sums(const struct packed_samples *s, struct packed_source *source,
                       const packed_row_vec *rows) {
    VEC(weight_t) sums = {0}; // by row
    if (!vec_extend(&sums, rows->len))
        return false;
    vec_each (sample, &s->samples) {
        assert(sample->row < sums.len);
        weight_add(&sums.at[sample->row], sample->weight);
    }
    size_t row = 0;
    while (row < rows->len && sums.at[row] == rows->at[row].weight)
        row++;
    vec_free(&sums);
    if (row < rows->len)
        return source_refuse_damaged(source);
    return true;
}

bool packed_samples_take(struct packed_samples *s, struct packed_source *source,
                         const packed_row_vec *rows, weight_t step) {
    assert(!s->samples.len);
    buf_set(&s->event_name, source_text(source));
    int64_t origin = (int64_t)source_signed(source, 1, INT64_MAX);
    uint64_t tick = (uint64_t)source_number(source, UINT64_MAX);
    if (source->stopped || s->event_name.failed)
        return false;
    if (!tick)
        return source_refuse_damaged(source);
    return take_threads(s, source) && take_times(s, source, origin, tick) &&
           take_stack_column(s, source, rows) && take_thread_column(s, source) &&
           take_amount_columns(s, source, step, tick) && check_sums(s, source, rows);
}

// Fills `comms` with the id for each number that a sample may have.
static bool take_name_list(struct packed_samples *s, struct packed_source *source, id_vec *comms) {
    size_t count = (size_t)source_number(source, UINT32_MAX);
    if (!source_claim(source, count, BYTES_PER_THREAD) || !vec_push(comms, NO_ID))
        return false;
    for (size_t i = 0; i < count; i++) {
        uint32_t comm = take_comm(s, source);
        if (comm == NO_ID || !vec_push(comms, comm))
            return false;
    }
    return true;
}

bool packed_samples_take_names(struct packed_samples *s, struct packed_source *source) {
    id_vec comms = {0};
    bool ok = take_name_list(s, source, &comms);
    for (size_t i = 0; ok && i < s->samples.len; i++)
        s->samples.at[i].comm = comms.at[source_index(source, comms.len)];
    vec_free(&comms);
    return ok && !source->stopped;
}

// Fills `indices` with those of the samples, as values.
static bool arrange(const struct packed_samples *s, enum packed_order order, keyed_vec *indices) {
    id_vec ranks = {0}; // by thread; they count from 1, and 0 means "not met yet"
    if (!vec_extend(indices, s->samples.len) || !vec_extend(&ranks, s->threads.len))
        return false;
    uint32_t threads_met = 0;
    for (size_t i = 0; i < s->samples.len; i++) {
        uint32_t thread = s->samples.at[i].thread;
        assert(thread < ranks.len);
        if (!ranks.at[thread]) {
            threads_met++;
            ranks.at[thread] = threads_met;
        }
        indices->at[i] = (struct keyed){.key = ranks.at[thread], .value = i};
    }
    vec_free(&ranks);
    if (order == PACKED_BY_TIME)
        return true;
    return sort_keyed(indices);
}

// Returns all of a sample's event but the stack.
static struct event describe(const struct packed_samples *s, const struct packed_sample *sample) {
    const struct packed_thread *thread = &s->threads.at[sample->thread];
    struct event event = {.name = buf_str(&s->event_name),
                          .has = thread->has | HAS_TIME | HAS_WEIGHT,
                          .time = sample->time,
                          .pid = thread->pid,
                          .tid = thread->tid,
                          .weight = sample->weight};
    if (sample->comm != NO_ID) {
        event.has |= HAS_COMM;
        event.comm = intern_key(&s->comms, sample->comm);
    }
    return event;
}

bool packed_samples_deliver(const struct packed_samples *s, const packed_row_vec *rows,
                            const uint32_t *frames, const struct packed_sink *sink,
                            enum packed_order order) {
    keyed_vec indices = {0};
    bool ok = arrange(s, order, &indices);
    for (size_t i = 0; ok && i < indices.len; i++) {
        const struct packed_sample *sample = &s->samples.at[indices.at[i].value];
        const struct packed_row *row = &rows->at[sample->row];
        struct event event = describe(s, sample);
        if (row->depth)
            event.stack = (struct stack){frames + row->start, row->depth};
        const int64_t *duration = sample->duration < 0 ? NULL : &sample->duration;
        ok = sink->add_sample(sink->context, &event, duration);
    }
    vec_free(&indices);
    return ok;
}

void packed_samples_free(struct packed_samples *s) {
    buf_free(&s->event_name);
    vec_free(&s->samples);
    vec_free(&s->threads);
    intern_free(&s->comms);
}
