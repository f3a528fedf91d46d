#include "read/perf_text/sample.h"

#include <assert.h>

#include "read/perf_text/deliver.h"

#define NO_HEADER_TEXT "these frames have no header"

// Later lines are judged by the layout of the last good sample.
static void learn_layout(struct text_state *s) {
    const struct text_sample *sample = &s->sample;
    s->seen_sample = true;
    if (sample->has_header)
        s->seen_header = true;
    s->layout = sample->header.event.has;
    s->had_name = sample->header.event.name.len > 0;
    s->had_chain = sample->has_chain;
}

bool text_finish_sample(struct text_state *s) {
    struct text_sample *sample = &s->sample;
    if (!sample->open)
        return true;
    sample->open = false;
    bool is_plausible = s->frames.len || s->seen_header || sample_header_is_sure(&sample->header);
    if (!is_plausible)
        text_spoil(sample, STRAY_TEXT);
    if (sample->fault)
        return damage_note(&s->damage, sample->line, sample->fault);
    s->damage.good++;
    if (!sample->header.is_deferred)
        learn_layout(s);
    return text_deliver_sample(s);
}

void text_spoil(struct text_sample *sample, const char *fault) {
    if (!sample->fault)
        sample->fault = fault;
}

bool text_start_sample(struct text_state *s, const struct sample_header *header, uint64_t line) {
    struct text_sample *sample = &s->sample;
    // Text that begins amid a sample looks like a layout without headers, until one comes.
    bool began_amid_sample = !s->seen_sample && sample->open && !sample->has_header;
    if (header && began_amid_sample)
        sample->fault = NO_HEADER_TEXT;
    if (!text_finish_sample(s))
        return false;
    s->frames.len = 0;
    s->field_lines.len = 0;
    // To clear the large header too would take several times as long.
    memset(sample, 0, offsetof(struct text_sample, header));
    sample->open = true;
    sample->line = line;
    if (header) {
        sample->has_header = true;
        sample->header = *header;
        return true;
    }
    sample->header = (struct sample_header){0};
    if (s->seen_header)
        sample->fault = NO_HEADER_TEXT;
    return true;
}

static bool append_names(struct text_state *s, const struct text_frame *frame) {
    return ids_append(&s->frames, text_frame_names(&s->distinct, frame), frame->count);
}

static uint64_t address_in(struct str line) {
    uint64_t address = 0;
    str_to_hex(str_word(&line), &address);
    return address;
}

// Gives places to the frames that perf has printed for one address, which are the latest. `line` is
// the outermost of them.
static bool place_expanded(struct text_state *s, struct str line) {
    size_t first = s->sample.first_at_address;
    size_t end = s->frames.len;
    struct text_question question = {s->sample.last_is_leaf, !s->drops_inlined};
    if (!text_lookup_frame(&s->lookup, s->collector, line, question, &s->frames))
        return false;
    bool agrees_with_perf = s->frames.len - end == end - first;
    for (size_t i = 0; agrees_with_perf && first + i < end; i++) {
        struct frame place = collector_kept_frame(s->collector, s->frames.at[end + i]);
        if (!collector_set_place(s->collector, &s->frames.at[first + i], &place))
            return false;
    }
    s->frames.len = end;
    return true;
}

// For --inline, --context, --no-inline and places, which depend on the frame before.
static bool add_frame_in_context(struct text_state *s, uint32_t id) {
    const struct text_frame *frame = &s->distinct.all.at[id];
    struct text_sample *sample = &s->sample;
    if (frame->torn) {
        text_spoil(sample, TORN_TEXT);
        return true;
    }
    struct str line = intern_key(&s->distinct.lines, id);
    uint64_t address = address_in(line);
    bool follows_inlined = s->frames.len && sample->last_inlined;
    bool expanded_by_perf = follows_inlined && address == sample->last_address;
    if (!expanded_by_perf) {
        sample->last_is_leaf = !s->frames.len || sample->last_in_kernel;
        sample->first_at_address = s->frames.len;
    }
    if (expanded_by_perf && s->drops_inlined)
        s->frames.len--;
    sample->classes[frame->kind]++;
    sample->last_inlined = frame->kind == FRAME_INLINED;
    sample->last_in_kernel = address > INT64_MAX; // The kernel has the upper half.
    sample->last_address = address;

    if (s->looks_up && !expanded_by_perf) {
        size_t depth = s->frames.len;
        struct text_question question = {sample->last_is_leaf, s->adds_inlined};
        if (!text_lookup_frame(&s->lookup, s->collector, line, question, &s->frames))
            return false;
        if (s->frames.len > depth) {
            // perf's own line still helps where the binary has none.
            sample->last_placed = s->needs_places && s->frames.len == depth + 1;
            return true;
        }
    }
    sample->last_placed = frame->placed;
    if (!append_names(s, frame))
        return false;
    if (!expanded_by_perf || !s->needs_places)
        return true;
    return place_expanded(s, line);
}

// Adds the leading frames that are one known function each, and returns their number. Nearly all
// frames pass through this loop, so it touches nothing else. Room must have been reserved.
static uint32_t add_plain_frames(struct text_state *s, const uint32_t *ids, uint32_t count) {
    assert(s->frames.cap - s->frames.len >= count);
    const struct text_frame *all = s->distinct.all.at;
    uint32_t *names = s->frames.at + s->frames.len;
    uint32_t added = 0;
    for (; added < count; added++) {
        const struct text_frame *frame = &all[ids[added]];
        if (frame->count != 1 || frame->kind != FRAME_KNOWN)
            break;
        names[added] = frame->name;
    }
    s->frames.len += added;
    s->sample.classes[FRAME_KNOWN] += added;
    return added;
}

static bool add_unusual_frame(struct text_state *s, uint32_t id) {
    const struct text_frame *frame = &s->distinct.all.at[id];
    if (frame->torn) {
        text_spoil(&s->sample, TORN_TEXT);
        return true;
    }
    s->sample.classes[frame->kind]++;
    return append_names(s, frame);
}

bool text_add_frames(struct text_state *s, const uint32_t *ids, uint32_t count) {
    assert(s->sample.open);
    assert(count > 0);
    if (s->frames.len > MAX_DEPTH)
        return diag_fail(s->in->diag, "%s:%" PRIu64 ": " TOO_DEEP_TEXT, s->in->name,
                         s->sample.line);
    const struct text_frame *first = &s->distinct.all.at[ids[0]];
    const struct text_frame *last = &s->distinct.all.at[ids[count - 1]];
    s->sample.last_whole = last->whole;
    if (first->whole || last->whole)
        s->seen_object = true;
    if (last->is_cookie) {
        s->sample.cookie = address_in(intern_key(&s->distinct.lines, ids[count - 1]));
        s->sample.last_placed = false;
        count--;
    }
    if (s->drops_inlined || s->looks_up) {
        for (uint32_t i = 0; i < count; i++)
            if (!add_frame_in_context(s, ids[i]))
                return false;
        return true;
    }
    s->sample.last_placed = last->placed;
    for (uint32_t done = 0; done < count; done++) {
        if (!vec_reserve(&s->frames, count - done))
            return false;
        done += add_plain_frames(s, ids + done, count - done);
        if (done < count && !add_unusual_frame(s, ids[done]))
            return false;
    }
    return true;
}
