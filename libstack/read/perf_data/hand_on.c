// The third stage: turns places into frames, and gives the samples to the collector in order.
#include <assert.h>
#include <stdio.h>

#include "read/perf_data/state.h"
#include "read/perf_payload.h"

// Returns the name that perf prints for a place's object, which may lie in `scratch`.
static struct str object_name(const struct place *place, struct buf *scratch) {
    if (place->key.kind == PLACE_IN_JIT)
        return STR("[JIT]");
    if (place->key.kind == PLACE_IN_KERNEL && place->source_count)
        return STR("[kernel.kallsyms]");
    if (!place->mapping_name)
        return STR(UNKNOWN_NAME);
    if (place->key.kind != PLACE_IN_ANONYMOUS || place->mapping_name[0] == '[')
        return str_of(place->mapping_name);
    buf_printf(scratch, "/tmp/perf-%d.map", (int)place->key.pid);
    return buf_str(scratch);
}

// The kernel has no file, so its addresses stand for offsets.
static struct code_site site_of(const struct collector *c, const struct place *place) {
    const struct place_key *key = &place->key;
    struct code_site site = {.path = str_of(place->dump_path)};
    if (place->source_count && place->mapping_name && place->mapping_kind == MAPPED_MODULE)
        site.path = str_of(place->mapping_name);
    if (!collector_needs_offsets(c))
        return site;

    if (key->kind == PLACE_IN_FILE)
        return code_site_in(place->object->binary, key->offset - key->returns);
    if (key->kind == PLACE_IN_KERNEL) {
        site.has_offset = true;
        site.offset = key->offset;
    } else if (place->dump_path) {
        const struct jit_code *code = key->owner;
        site.has_offset = true;
        site.offset = code->bytes_offset + (key->offset - key->returns - code->start);
    }
    return site;
}

// Appends the leaf for an IR opcode, which has the place of the frame before it.
static bool push_opcode(struct collector *c, id_vec *frames, struct str opcode) {
    uint32_t function = vec_last(frames);
    if (!collector_push_function(c, frames, opcode))
        return false;
    if (!collector_needs_places(c))
        return true;
    struct frame place = collector_kept_frame(c, function);
    return collector_set_place(c, &vec_last(frames), &place);
}

// Appends a described place's frames to the expansions, and sets its class.
static bool expand_place(struct perf_reader *reader, const struct place *place,
                         struct named_place *named) {
    struct naming *naming = &reader->naming;
    char digits[sizeof "ffffffffffffffff"];
    snprintf(digits, sizeof digits, "%" PRIx64, place->key.offset);
    naming->fields.len = 0;
    struct code_site site = site_of(reader->collector, place);
    struct native_frame frame = {.site = &site,
                                 .address = str_of(digits),
                                 .symbol = STR(UNKNOWN_NAME),
                                 .object = object_name(place, &naming->fields),
                                 .is_tidy = place->has_tidy_names};
    if (place->source_count)
        frame.symbol = place->sources[0].function;
    named->class = (uint8_t)native_classify(&frame);

    struct collector *c = reader->collector;
    if (naming->fields.failed ||
        !native_push_sources(c, frame, place->sources, place->source_count, &naming->expansions))
        return false;
    return !place->opcode.len || push_opcode(c, &naming->expansions, place->opcode);
}

static bool name_place(struct perf_reader *reader, uint32_t number) {
    struct naming *naming = &reader->naming;
    struct place *place = places_at(reader->places, number);
    if (!place_describe(reader->places, place, WAIT_IF_BUSY, &naming->scratch) ||
        !vec_extend(&naming->places, (size_t)number + 1))
        return false;
    struct named_place *named = &naming->places.at[number];
    size_t first = naming->expansions.len;
    if (!expand_place(reader, place, named))
        return false;

    assert(naming->expansions.len > first);
    named->count = (uint16_t)MIN(naming->expansions.len - first, UINT16_MAX);
    named->frame = (uint32_t)first;
    if (named->count == 1) {
        named->frame = naming->expansions.at[first];
        naming->expansions.len = first;
    }
    return true;
}

static bool add_place(struct perf_reader *reader, uint32_t number,
                      uint32_t classes[FRAME_CLASSES]) {
    struct naming *naming = &reader->naming;
    bool is_named = number < naming->places.len && naming->places.at[number].count;
    if (!is_named && !name_place(reader, number))
        return false;
    struct named_place named = naming->places.at[number];
    classes[named.class]++;
    if (named.count == 1)
        return vec_push(&naming->frames, named.frame);
    classes[FRAME_INLINED] += named.count - 1u;
    return ids_append(&naming->frames, naming->expansions.at + named.frame, named.count);
}

// Adds places from the end of `places` for as long as each is one known frame, as nearly all are.
// Returns how many that were. There must be room for them all.
static size_t add_plain_places(struct naming *naming, const uint32_t *places, size_t count) {
    const struct named_place *known = naming->places.at;
    size_t known_count = naming->places.len;
    uint32_t *frames = naming->frames.at + naming->frames.len;
    size_t added = 0;
    for (; added < count; added++) {
        uint32_t number = places[count - 1 - added];
        if (number >= known_count || known[number].count != 1 || known[number].class != FRAME_KNOWN)
            break;
        frames[added] = known[number].frame;
    }
    naming->frames.len += added;
    return added;
}

// Returns the name of a stack's outermost frame. An address in no mapping is a wrong guess of the
// unwinder's, so the frame before it counts.
static struct str last_frame(const struct places *table, const uint32_t *places, size_t depth) {
    while (depth--) {
        const struct place *place = places_at(table, places[depth]);
        if (place->source_count)
            return place->sources[0].function;
        if (place->key.kind == PLACE_IN_ANONYMOUS)
            return STR("JIT code without a name");
        if (place->mapping_name)
            return str_of(place->mapping_name);
    }
    return STR(UNKNOWN_NAME);
}

// Sets the frames from the thread's root to the leaf. `places` are leaf first.
static bool name_stack(struct perf_reader *reader, const struct job *job, const uint32_t *places,
                       const struct event *event) {
    struct naming *naming = &reader->naming;
    naming->frames.len = 0;
    if (!collector_push_thread(reader->collector, &naming->frames, event))
        return false;
    uint32_t classes[FRAME_CLASSES] = {0};
    for (size_t left = job->chain.depth; left;) {
        if (!vec_reserve(&naming->frames, left))
            return false;
        size_t plain = add_plain_places(naming, places, left);
        classes[FRAME_KNOWN] += (uint32_t)plain;
        left -= plain;
        if (!left)
            break;
        left--;
        if (!add_place(reader, places[left], classes))
            return false;
    }

    const struct perf_sample *sample = &job->source.sample;
    naming->health.max_stack = sample->attr->max_stack;
    health_count(&naming->health, classes, sample->attr->sample_type & SAMPLE_CALLCHAIN);
    if (job->chain.cut_by_copy)
        naming->health.cut_by_copy++;
    if (sample->is_32_bit && sample->stack.len)
        naming->health.not_unwound++;
    if (!job->chain.is_rootless)
        return true;
    struct str last = last_frame(reader->places, places, job->chain.depth);
    return health_count_rootless(&naming->health, last);
}

static bool set_fields(struct perf_reader *reader, const struct job *job) {
    struct naming *naming = &reader->naming;
    const struct perf_sample *sample = &job->source.sample;
    naming->fields.len = 0;
    if (sample->attr->type != TYPE_TRACEPOINT || !collector_needs_fields(reader->collector))
        return true;
    if (!naming->tracepoints)
        naming->tracepoints =
            tracepoints_new(reader->tracing_data, reader->places, reader->in->name);
    struct str text;
    if (!naming->tracepoints ||
        !tracepoints_print(naming->tracepoints, sample, job->source.kernel, &text))
        return false;
    if (text.ptr)
        perf_payload_fields(&naming->fields, sample->attr->name, str_trim(text));
    else
        naming->unprinted++;
    return !naming->fields.failed;
}

static bool hand_on_job(struct perf_reader *reader, const struct job *job, const uint32_t *places) {
    const struct perf_sample *sample = &job->source.sample;
    struct event event = sample->event;
    event.comm = str_of(job->comm);
    event.has |= HAS_COMM;
    if (!job->event) {
        reader->naming.health.switches++;
        uint16_t misc = job->source.misc;
        return perf_add_switch(reader->collector, event, misc & MISC_SWITCH_OUT,
                               misc & MISC_PREEMPTED);
    }
    event.name = sample->attr->name;
    event.weight = MAX(sample->period, 1) * WEIGHT_ONE;
    event.has |= HAS_WEIGHT;
    if (job->event->needs_stack) {
        if (!name_stack(reader, job, places, &event) || !set_fields(reader, job))
            return false;
        event.stack = stack_of(&reader->naming.frames);
        event.fields = buf_str(&reader->naming.fields);
    }
    return perf_add_sample(reader->collector, job->event->metric, &event);
}

static bool hand_on_jobs(struct perf_reader *reader, const struct piece *piece) {
    const uint32_t *places = piece->places.at;
    vec_each (job, &piece->jobs) {
        if (!hand_on_job(reader, job, places))
            return false;
        if (job->chain.depth)
            places += job->chain.depth;
    }
    return collector_pause(reader->collector);
}

bool hand_on_piece(struct perf_reader *reader, const struct piece *piece) {
    pthread_mutex_lock(&reader->collector_lock);
    bool ok = hand_on_jobs(reader, piece);
    pthread_mutex_unlock(&reader->collector_lock);
    return ok;
}

void naming_free(struct naming *naming) {
    vec_free(&naming->places);
    vec_free(&naming->expansions);
    vec_free(&naming->frames);
    vec_free(&naming->scratch);
    buf_free(&naming->fields);
    health_free(&naming->health);
    tracepoints_free(naming->tracepoints);
}
