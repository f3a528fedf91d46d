#include "write/track.h"

#include <assert.h>

// A delay of up to so many ns, or up to the sample's own length, is a timer's usual jitter.
enum { HARMLESS_DELAY = 1000000 };

bool tracks_find(struct tracks *tracks, const struct sample_log *log) {
    if (!sample_log_order_by_thread(log, &tracks->order))
        return false;
    vec_each (entry, &tracks->order) {
        uint32_t thread = log->samples.at[entry->value].thread;
        bool is_new = !tracks->list.len || vec_last(&tracks->list).thread != thread;
        if (is_new && !vec_push(&tracks->list, (struct track){thread, entry, 0}))
            return false;
        vec_last(&tracks->list).count++;
    }
    return true;
}

void tracks_free(struct tracks *tracks) {
    vec_free(&tracks->list);
    vec_free(&tracks->order);
}

bool samples_are_spans(const struct export_job *job, const struct weight_survey *survey) {
    const struct time_unit *unit = export_time_unit(job);
    if (!unit || survey->has_negative || survey->scale > unit->ns)
        return false;
    int64_t latest = 0;
    vec_each (sample, &job->log->samples) {
        if (sample->time < 0 || sample->time > LAST_SPAN_TIME)
            return false;
        latest = MAX(latest, sample->time);
    }
    return survey_fits(survey, unit->ns, LAST_SPAN_TIME - latest);
}

// A sample in its place on a track.
struct slot {
    struct stack stack;
    int64_t start;
    int64_t length;
};

// Ends the spans of a slot's frames, from its leaf down to a depth.
static bool end_spans(struct span_walk *walk, const struct slot *slot, size_t depth) {
    for (size_t i = slot->stack.depth; i > depth; i--) {
        struct span_edge edge = {slot->stack.frames[i - 1], slot->start + slot->length, false};
        if (!walk->visit(walk->context, &edge))
            return false;
    }
    return true;
}

static bool begin_spans(struct span_walk *walk, const struct slot *slot, size_t depth) {
    for (size_t i = depth; i < slot->stack.depth; i++) {
        struct span_edge edge = {slot->stack.frames[i], slot->start, true};
        if (!walk->visit(walk->context, &edge))
            return false;
    }
    return true;
}

static int64_t choose_start(struct span_walk *walk, const struct sample *sample, int64_t length,
                            const struct slot *previous) {
    int64_t free_from = previous->start + previous->length;
    if (!walk->uses_times)
        return free_from;
    int64_t time = sample->time - walk->origin;
    if (time < free_from) {
        int64_t delay = free_from - time;
        if (delay > MAX(length, HARMLESS_DELAY))
            walk->longest_delay = MAX(walk->longest_delay, delay);
        return free_from;
    }

    // A timer's jitter would otherwise cut every caller into a span for each sample.
    bool is_measured = sample_log_amount(walk->job->log, sample).has_duration;
    bool is_near = time - free_from < MIN(length, previous->length) / 2;
    if (is_near && !is_measured)
        return free_from;
    return time;
}

static struct stack shown_stack(const struct span_walk *walk, const struct sample *sample) {
    struct stack stack = sample_log_stack(walk->job->log, sample);
    if (stack.depth > 1 && stack.frames[0] == walk->hidden_root)
        return (struct stack){stack.frames + 1, stack.depth - 1};
    return stack;
}

bool span_walk_track(struct span_walk *walk, const struct track *track) {
    struct slot previous = {0};
    for (size_t i = 0; i < track->count; i++) {
        const struct sample *sample = track_sample(track, walk->job->log, i);
        weight_t length = export_weight(walk->job, sample) * walk->factor;
        assert(length >= 0 && length % WEIGHT_ONE == 0);
        if (!length)
            continue;
        struct slot slot = {.stack = shown_stack(walk, sample)};
        slot.length = (int64_t)(length / WEIGHT_ONE);
        slot.start = choose_start(walk, sample, slot.length, &previous);

        size_t shared = 0;
        if (slot.start == previous.start + previous.length)
            shared = stack_common_depth(previous.stack, slot.stack);
        if (!end_spans(walk, &previous, shared) || !begin_spans(walk, &slot, shared))
            return false;
        previous = slot;
    }
    walk->end = previous.start + previous.length;
    return end_spans(walk, &previous, 0);
}

void span_walk_report(const struct span_walk *walk) {
    if (!walk->longest_delay)
        return;
    struct buf delay = {0};
    weight_format_human(&delay, walk->longest_delay * WEIGHT_ONE, "ns");
    diag_warn(walk->job->diag,
              "samples of one thread overlap, so some start up to %s late; their weights are exact",
              buf_cstr(&delay));
    buf_free(&delay);
}
