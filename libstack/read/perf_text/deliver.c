#include "read/perf_text/deliver.h"

#include "read/perf_payload.h"

// If so many records without a cookie queue up on a thread, its deferred call chain was lost.
enum { MOST_QUEUED_BEHIND = 10000 };

// A sample or a context switch that waits. It owns its text.
struct waiting_record {
    struct text_sample sample; // its header points into `text`
    struct str field_lines;    // in `text` too
    struct buf text;
    id_vec frames; // leaf first
};

// The records that wait for one deferred call chain.
struct queue {
    uint64_t cookie;
    size_t without_cookie; // the number of records that wait only to keep their order
    VEC(struct waiting_record) records;
};

// What a queue is found by: the thread, or the cookie in a layout that has no threads.
struct queue_key {
    int64_t tid;
    uint64_t cookie;
};

static struct queue_key key_of(const struct event *event, uint64_t cookie) {
    if (event->has & HAS_TID)
        return (struct queue_key){.tid = event->tid};
    return (struct queue_key){.cookie = cookie};
}

// Gives the event the fields of its payload, and those that came on lines of their own.
static bool gather_fields(struct text_state *s, struct sample_header *header,
                          struct str field_lines) {
    s->fields.len = 0;
    perf_payload_fields(&s->fields, header->event.name, header->payload);
    buf_add(&s->fields, field_lines);
    header->event.fields = buf_str(&s->fields);
    return !s->fields.failed;
}

static bool hand_on_sample(struct text_state *s, struct text_sample *sample, id_vec *frames,
                           struct str field_lines) {
    struct collector *collector = s->collector;
    struct event *event = &sample->header.event;
    uint32_t metric = perf_metric(collector, event->name);
    if (metric == NO_ID)
        return false;
    if (!collector_push_thread(collector, frames, event))
        return false;
    if (collector_uses(collector, metric))
        health_count(&s->health, sample->classes, sample->has_chain);
    ids_reverse(frames->at, frames->len);
    event->stack = stack_of(frames);
    if (collector_needs_fields(collector) && !gather_fields(s, &sample->header, field_lines))
        return false;
    return perf_add_sample(collector, metric, event);
}

static bool hand_on_switch(struct text_state *s, const struct sample_header *header) {
    return perf_add_switch(s->collector, header->event, str_starts(header->payload, "OUT"),
                           str_has(header->payload, "preempt"));
}

// Makes a record own the text that it has borrowed.
static bool copy_text(struct waiting_record *record) {
    struct sample_header *header = &record->sample.header;
    struct str *parts[] = {&header->event.comm, &header->event.name, &header->payload,
                           &record->field_lines};
    return text_copy_parts(&record->text, parts, COUNT_OF(parts));
}

static void remove_queue(struct text_state *s, struct queue *queue) {
    vec_each (record, &queue->records) {
        buf_free(&record->text);
        vec_free(&record->frames);
    }
    vec_free(&queue->records);
    map_remove(&s->waiting, queue);
}

// Appends the current sample's frames, which are those of a deferred call chain.
static bool add_user_stack(const struct text_state *s, struct waiting_record *record) {
    for (size_t i = 0; i < FRAME_CLASSES; i++)
        record->sample.classes[i] += s->sample.classes[i];
    return ids_append(&record->frames, s->frames.at, s->frames.len);
}

// Whether the call chain that a queue waits for is the current sample, or will never come.
enum outcome { CHAIN_ARRIVED, CHAIN_LOST };

static bool release_record(struct text_state *s, struct waiting_record *record,
                           enum outcome outcome) {
    struct text_sample *sample = &record->sample;
    if (sample->header.is_side)
        return hand_on_switch(s, &sample->header);
    if (sample->cookie) {
        if (outcome == CHAIN_LOST)
            s->without_user_stack++;
        else if (!add_user_stack(s, record))
            return false;
    }
    return hand_on_sample(s, sample, &record->frames, record->field_lines);
}

static bool release_queue(struct text_state *s, struct queue *queue, enum outcome outcome) {
    vec_each (record, &queue->records)
        if (!release_record(s, record, outcome))
            return false;
    remove_queue(s, queue);
    return true;
}

// Adds a copy of a record to a queue, which may be gone afterwards.
static bool enqueue(struct text_state *s, struct queue *queue, const struct text_sample *sample) {
    if (!vec_push(&queue->records, (struct waiting_record){.sample = *sample}))
        return false;
    struct waiting_record *record = &vec_last(&queue->records);
    if (!sample->header.is_side) {
        record->field_lines = buf_str(&s->field_lines);
        if (!ids_append(&record->frames, s->frames.at, s->frames.len))
            return false;
    }
    if (!copy_text(record))
        return false;
    if (!sample->cookie)
        queue->without_cookie++;
    if (queue->without_cookie == MOST_QUEUED_BEHIND)
        return release_queue(s, queue, CHAIN_LOST);
    return true;
}

static struct queue *find_queue(const struct text_state *s, const struct event *event,
                                uint64_t cookie) {
    if (!s->waiting.count)
        return NULL;
    struct queue_key key = key_of(event, cookie);
    return map_find(&s->waiting, STR_OBJECT(key));
}

static bool wait_for_chain(struct text_state *s) {
    const struct text_sample *sample = &s->sample;
    // A new cookie shows that the thread has left the kernel since the last.
    struct queue *old = find_queue(s, &sample->header.event, sample->cookie);
    bool is_stale = old && old->cookie != sample->cookie;
    if (is_stale && !release_queue(s, old, CHAIN_LOST))
        return false;

    struct queue_key key = key_of(&sample->header.event, sample->cookie);
    struct queue *queue = map_ensure(&s->waiting, STR_OBJECT(key), sizeof *queue);
    if (!queue)
        return false;
    queue->cookie = sample->cookie;
    return enqueue(s, queue, sample);
}

// A deferred call chain weighs nothing itself, so one that no sample waits for is left out.
static bool accept_deferred_chain(struct text_state *s) {
    const struct sample_header *header = &s->sample.header;
    struct queue *queue = find_queue(s, &header->event, header->cookie);
    if (!queue || queue->cookie != header->cookie)
        return true;
    return release_queue(s, queue, CHAIN_ARRIVED);
}

bool text_deliver_sample(struct text_state *s) {
    struct text_sample *sample = &s->sample;
    if (sample->header.is_deferred)
        return accept_deferred_chain(s);
    if (sample->cookie)
        return wait_for_chain(s);
    struct queue *queue = find_queue(s, &sample->header.event, 0);
    if (queue)
        return enqueue(s, queue, sample);
    return hand_on_sample(s, sample, &s->frames, buf_str(&s->field_lines));
}

bool text_deliver_switch(struct text_state *s, const struct sample_header *header) {
    struct queue *queue = find_queue(s, &header->event, 0);
    if (queue)
        return enqueue(s, queue, &(struct text_sample){.header = *header});
    return hand_on_switch(s, header);
}

bool text_deliver_rest(struct text_state *s) {
    struct queue *queue = map_next(&s->waiting, NULL);
    while (queue) {
        struct queue *next = map_next(&s->waiting, queue);
        if (!release_queue(s, queue, CHAIN_LOST))
            return false;
        queue = next;
    }
    if (s->without_user_stack)
        diag_warn(s->in->diag,
                  "%s: the deferred user stack is missing from %" PRIu64
                  " of the samples, which keep only their kernel frames",
                  s->in->name, s->without_user_stack);
    return true;
}

void text_drop_waiting(struct text_state *s) {
    struct queue *queue = map_next(&s->waiting, NULL);
    while (queue) {
        struct queue *next = map_next(&s->waiting, queue);
        remove_queue(s, queue);
        queue = next;
    }
    map_free(&s->waiting);
}
