#include "model/sample_log.h"

#include <assert.h>

static_assert(sizeof(struct sample) == 24, "a million samples should take 24 MB");

// The low bits of a sample's amount say what the number in its other bits means.
enum amount_form {
    FORM_WEIGHT,              // a whole weight, without a duration
    FORM_WEIGHT_AND_DURATION, // a whole weight that is the duration too, as in time off the CPU
    FORM_ODD,                 // an index into the odd amounts
};
enum { FORM_BITS = 2, FORM_MASK = (1 << FORM_BITS) - 1 };
#define LARGEST_PACKED (UINT64_MAX >> FORM_BITS)

static bool is_small_whole_number(weight_t weight) {
    return weight >= 0 && weight <= LARGEST_PACKED * WEIGHT_ONE && weight % WEIGHT_ONE == 0;
}

static uint64_t pack(uint64_t number, enum amount_form form) {
    assert(number <= LARGEST_PACKED);
    return (number << FORM_BITS) | form;
}

static bool pack_amount(struct sample_log *log, struct sample_amount amount, uint64_t *packed) {
    if (is_small_whole_number(amount.weight)) {
        int64_t whole = (int64_t)(amount.weight / WEIGHT_ONE);
        if (!amount.has_duration) {
            *packed = pack((uint64_t)whole, FORM_WEIGHT);
            return true;
        }
        if (amount.duration == whole) {
            *packed = pack((uint64_t)whole, FORM_WEIGHT_AND_DURATION);
            return true;
        }
    }
    *packed = pack(log->odd_amounts.len, FORM_ODD);
    return vec_push(&log->odd_amounts, amount);
}

struct sample_amount sample_log_amount(const struct sample_log *log, const struct sample *sample) {
    uint64_t number = sample->amount >> FORM_BITS;
    enum amount_form form = (enum amount_form)(sample->amount & FORM_MASK);
    if (form == FORM_ODD)
        return log->odd_amounts.at[number];
    struct sample_amount amount = {.weight = number * WEIGHT_ONE};
    if (form == FORM_WEIGHT_AND_DURATION) {
        amount.has_duration = true;
        amount.duration = (int64_t)number;
    }
    return amount;
}

struct stack sample_log_stack(const struct sample_log *log, const struct sample *sample) {
    assert(!log->queue.count);
    return stack_from_key(intern_key(&log->stacks, sample->stack));
}

// Returns the index of an event's thread, which is added if it is new, or NO_ID.
static uint32_t find_thread(struct sample_log *log, const struct event *event, uint32_t comm) {
    unsigned ids = event->has & (HAS_PID | HAS_TID);
    // A thread may change its name, so the name counts only where there is no tid.
    uint32_t telling_comm = (ids & HAS_TID) ? NO_ID : comm;
    const int64_t key[] = {ids, event->pid, event->tid, telling_comm};
    uint32_t index = intern_add(&log->thread_keys, STR_OBJECT(key));
    bool is_known = index < log->threads.len;
    if (index == NO_ID || !vec_extend(&log->threads, (size_t)index + 1))
        return NO_ID;

    struct sample_thread *thread = &log->threads.at[index];
    bool has_same_name =
        (thread->has & HAS_COMM) == (event->has & HAS_COMM) && str_eq(thread->comm, event->comm);
    if (is_known && !has_same_name)
        log->has_renamed_threads = true;
    thread->has |= event->has & (HAS_PID | HAS_TID | HAS_COMM);
    thread->pid = event->pid;
    thread->tid = event->tid;
    if (event->has & HAS_COMM)
        thread->comm = intern_key(&log->comms, comm);
    return index;
}

static bool is_owner(const struct sample_log *log, struct sample_owner owner,
                     const struct event *event) {
    if (!owner.is_set)
        return false;
    const struct sample_thread *thread = &log->threads.at[owner.thread];
    return thread->pid == event->pid && thread->tid == event->tid &&
           str_eq(thread->comm, event->comm);
}

static bool look_up_owner(struct sample_log *log, const struct event *event,
                          struct sample_owner *owner) {
    *owner = (struct sample_owner){.is_set = true, .comm = NO_ID};
    if (event->has & HAS_COMM) {
        owner->comm = intern_add(&log->comms, event->comm);
        if (owner->comm == NO_ID)
            return false;
    }
    owner->thread = find_thread(log, event, owner->comm);
    return owner->thread != NO_ID;
}

// A few threads take turns, so most events need no look-up.
static bool find_owner(struct sample_log *log, const struct event *event,
                       struct sample_owner *owner) {
    enum { HAS_ALL = HAS_PID | HAS_TID | HAS_COMM };
    if ((event->has & HAS_ALL) != HAS_ALL)
        return look_up_owner(log, event, owner);
    size_t place = (uint64_t)event->tid % COUNT_OF(log->recent_owners);
    *owner = log->recent_owners[place];
    if (is_owner(log, *owner, event))
        return true;
    if (!look_up_owner(log, event, owner))
        return false;
    log->recent_owners[place] = *owner;
    return true;
}

bool sample_log_flush(struct sample_log *log) {
    struct stack_queue *queue = &log->queue;
    struct str keys[INTERN_BATCH];
    uint32_t hashes[INTERN_BATCH] = {0};
    size_t count = queue->count;
    const uint32_t *frames = queue->frames.at;
    for (size_t i = 0; i < count; i++) {
        keys[i] = stack_key((struct stack){frames, queue->depths[i]});
        hashes[i] = intern_hash(keys[i]);
        frames += queue->depths[i];
    }
    queue->count = 0;
    queue->frames.len = 0;

    intern_prefetch(&log->stacks, hashes, count);
    for (size_t i = 0; i < count; i++) {
        struct sample *sample = &log->samples.at[log->samples.len - count + i];
        sample->stack = intern_add_hashed(&log->stacks, keys[i], hashes[i]);
        if (sample->stack == NO_ID)
            return false;
    }
    return true;
}

// Queues the stack of the newest sample.
static bool queue_stack(struct sample_log *log, struct stack stack) {
    struct stack_queue *queue = &log->queue;
    if (!ids_append(&queue->frames, stack.frames, stack.depth))
        return false;
    queue->depths[queue->count++] = stack.depth;
    if (queue->count < INTERN_BATCH)
        return true;
    return sample_log_flush(log);
}

static bool keep_fields(struct sample_log *log, const struct event *event) {
    struct buf *text = &log->next_fields;
    text->len = 0;
    if (event->has & HAS_CPU)
        buf_printf(text, " cpu=%" PRId64, event->cpu);
    buf_add(text, event->fields);
    if (text->failed)
        return false;
    uint32_t id = intern_add(&log->field_texts, buf_str(text));
    if (id == NO_ID)
        return false;
    return vec_push(&log->sample_fields, id);
}

bool sample_log_add(struct sample_log *log, const struct event *event, const int64_t *duration) {
    assert(event->stack.depth > 0);
    assert(event->has & HAS_WEIGHT);

    struct sample_owner owner;
    if (!find_owner(log, event, &owner) || !vec_push(&log->sample_comms, owner.comm))
        return false;
    if (log->keeps_fields && !keep_fields(log, event))
        return false;

    struct sample sample = {.time = NO_TIME, .thread = owner.thread};
    if (event->has & HAS_TIME)
        sample.time = event->time;

    struct sample_amount amount = {.weight = event->weight};
    if (duration) {
        amount.has_duration = true;
        amount.duration = *duration;
    }
    return pack_amount(log, amount, &sample.amount) && vec_push(&log->samples, sample) &&
           queue_stack(log, event->stack);
}

bool sample_log_add_place(struct sample_log *log, const struct frame *leaf) {
    assert(log->sample_places.len + 1 == log->samples.len);
    struct sample_place place = {0};
    bool is_known = leaf->file.len && leaf->line > 0 && leaf->line <= UINT32_MAX;
    if (!is_known)
        return vec_push(&log->sample_places, place);

    place.line = (uint32_t)leaf->line;
    place.file = intern_add(&log->files, leaf->file);
    if (place.file == NO_ID)
        return false;
    if (place.file == log->file_objects.len) {
        uint32_t object = intern_add(&log->objects, leaf->object);
        if (object == NO_ID || !vec_push(&log->file_objects, object))
            return false;
    }
    return vec_push(&log->sample_places, place);
}

bool sample_log_is_timed(const struct sample_log *log) {
    vec_each (sample, &log->samples)
        if (sample->time == NO_TIME)
            return false;
    return log->samples.len > 0;
}

bool sample_log_order_by_time(const struct sample_log *log, keyed_vec *order) {
    if (!vec_extend(order, log->samples.len))
        return false;
    for (size_t i = 0; i < order->len; i++) {
        uint64_t since_earliest_possible = (uint64_t)log->samples.at[i].time - (uint64_t)INT64_MIN;
        order->at[i] = (struct keyed){.key = since_earliest_possible, .value = i};
    }
    return sort_keyed(order);
}

// Brings each thread's samples together. The sort is stable, so they stay in their order.
static bool group_by_thread(const struct sample_log *log, keyed_vec *order) {
    id_vec ranks = {0}; // by thread; they count from 1, and 0 means "not met yet"
    if (!vec_extend(&ranks, log->threads.len))
        return false;
    uint32_t threads_met = 0;
    vec_each (entry, order) {
        uint32_t thread = log->samples.at[entry->value].thread;
        assert(thread < ranks.len);
        if (!ranks.at[thread]) {
            threads_met++;
            ranks.at[thread] = threads_met;
        }
        entry->key = ranks.at[thread];
    }
    vec_free(&ranks);
    return sort_keyed(order);
}

bool sample_log_order_by_thread(const struct sample_log *log, keyed_vec *order) {
    return sample_log_order_by_time(log, order) && group_by_thread(log, order);
}

static bool add_sums(const struct sample_log *log, struct profile *profile, const weight_t *sums) {
    // The log's stacks are distinct, so an empty profile need not look them up.
    bool is_empty = !profile->rows.len && !profile_is_diff(profile);
    for (size_t id = 0; id < intern_count(&log->stacks); id++) {
        struct stack stack = stack_from_key(intern_key(&log->stacks, id));
        bool ok = is_empty ? profile_add_distinct(profile, stack, sums[id])
                           : profile_queue(profile, stack, sums[id]);
        if (!ok)
            return false;
    }
    return profile_flush(profile);
}

bool sample_log_sum(const struct sample_log *log, struct profile *profile) {
    assert(!profile->unmerged);
    if (!log->samples.len)
        return true;
    VEC(weight_t) sums = {0}; // by stack
    if (!profile_flush(profile) || !vec_extend(&sums, intern_count(&log->stacks)))
        return false;
    vec_each (sample, &log->samples) {
        assert(sample->stack < sums.len);
        weight_add(&sums.at[sample->stack], sample_log_amount(log, sample).weight);
    }
    bool ok = add_sums(log, profile, sums.at);
    vec_free(&sums);
    return ok;
}

static bool add_in_order(const struct sample_log *log, const keyed_vec *order,
                         struct profile *profile) {
    vec_each (entry, order) {
        const struct sample *sample = &log->samples.at[entry->value];
        weight_t weight = sample_log_amount(log, sample).weight;
        if (!profile_queue(profile, sample_log_stack(log, sample), weight))
            return false;
    }
    return profile_flush(profile);
}

bool sample_log_replay(const struct sample_log *log, struct profile *profile) {
    keyed_vec order = {0};
    bool ok = sample_log_order_by_thread(log, &order) && add_in_order(log, &order, profile);
    vec_free(&order);
    return ok;
}

void sample_log_free(struct sample_log *log) {
    vec_free(&log->samples);
    vec_free(&log->threads);
    buf_free(&log->event_name);
    vec_free(&log->sample_comms);
    vec_free(&log->sample_places);
    intern_free(&log->files);
    vec_free(&log->file_objects);
    intern_free(&log->objects);
    vec_free(&log->sample_fields);
    intern_free(&log->field_texts);
    buf_free(&log->next_fields);
    intern_free(&log->stacks);
    vec_free(&log->queue.frames);
    intern_free(&log->thread_keys);
    intern_free(&log->comms);
    vec_free(&log->odd_amounts);
    *log = (struct sample_log){0};
}
