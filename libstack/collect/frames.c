// Turns the frames that readers describe into ids, and those into names.
#include <assert.h>

#include "collect/place_text.h"
#include "collect/state.h"
#include "model/tier.h"

static bool is_left_out(const struct read_options *options, const struct frame *frame) {
    if (frame->flags & FRAME_IS_INLINED)
        return options->inlining == INLINE_NO || options->style.level == LEVEL_OBJECT;
    if (frame->flags & FRAME_IS_LABEL)
        return options->no_comm;
    return false;
}

static uint32_t name_of(struct collector *c, const struct frame *frame) {
    struct buf *text = &c->frames.text;
    text->len = 0;
    frame_render(text, frame, &c->options->style);
    if (text->failed)
        return NO_ID;
    // Our own text may have an empty name amid a stack, and it stays so.
    if (!text->len)
        return intern_add(&c->profile->names, STR(""));
    return name_intern(&c->profile->names, buf_str(text));
}

// Returns the id of a frame in the table. If it is new, it gets the name of `shown`.
static uint32_t keep(struct collector *c, const struct frame *frame, const struct frame *shown) {
    struct collected_frames *frames = &c->frames;
    uint32_t id = frame_table_add(&frames->table, frame);
    if (id != frames->names.len)
        return id;
    uint32_t name = name_of(c, shown);
    bool is_label = frame->flags & FRAME_IS_LABEL;
    if (name == NO_ID || !vec_push(&frames->names, name) || !vec_push(&frames->is_label, is_label))
        return NO_ID;
    return id;
}

static void note_detail(struct collector *c, const struct frame *frame) {
    if (frame->flags & FRAME_IS_LABEL)
        return;
    c->input_has_code = true;
    struct str wanted = c->options->style.level == LEVEL_FILE ? frame->file : frame->object;
    if (wanted.len)
        c->input_has_level = true;
    if (frame->file.len || (frame->flags & FRAME_HAS_BARE_LINE))
        c->input_has_lines = true;
}

static uint32_t id_of(struct collector *c, const struct frame *frame) {
    if (!c->frames.are_kept)
        return name_of(c, frame);
    const struct frame_style *style = &c->options->style;
    struct frame resolved = *frame;
    if (collector_needs_places(c) || style->full_paths)
        place_text_resolve(&resolved, &c->frames.path);
    if (c->frames.path.failed)
        return NO_ID;
    note_detail(c, &resolved);
    bool shows_path = style->level == LEVEL_FILE || style->full_paths;
    return keep(c, &resolved, shows_path ? &resolved : frame);
}

uint32_t collector_frame(struct collector *c, const struct frame *frame) {
    assert(!(frame->flags & (FRAME_IS_INLINED | FRAME_IS_LABEL)));
    return id_of(c, frame);
}

bool collector_push(struct collector *c, id_vec *frames, const struct frame *frame) {
    if (frame->flags & FRAME_IS_LABEL)
        c->input_has_roots = true;
    if (is_left_out(c->options, frame))
        return true;
    uint32_t id = id_of(c, frame);
    return id != NO_ID && vec_push(frames, id);
}

bool collector_push_function(struct collector *c, id_vec *frames, struct str function) {
    return collector_push(c, frames, &(struct frame){.function = function});
}

bool collector_add_place(struct collector *c, uint32_t *id, struct str place) {
    if (!c->frames.are_kept || !place.len)
        return true;
    struct frame frame = frame_table_get(&c->frames.table, *id);
    // What the binary has told is fuller.
    if (frame.file.len && collector_needs_places(c))
        return true;
    frame.file = place;
    frame.flags |= FRAME_HAS_PLACE_TEXT;
    *id = id_of(c, &frame);
    return *id != NO_ID;
}

struct frame collector_kept_frame(const struct collector *c, uint32_t id) {
    assert(c->frames.are_kept);
    return frame_table_get(&c->frames.table, id);
}

bool collector_set_place(struct collector *c, uint32_t *id, const struct frame *place) {
    assert(c->frames.are_kept);
    struct frame frame = *place;
    if (c->options->style.level != LEVEL_FUNCTION) {
        *id = id_of(c, &frame);
        return *id != NO_ID;
    }
    struct frame shown = {.function = profile_name(c->profile, c->frames.names.at[*id]),
                          .flags = FRAME_IS_NAMED};
    frame.function = shown.function;
    frame.flags |= FRAME_IS_NAMED;
    *id = keep(c, &frame, &shown);
    return *id != NO_ID;
}

static void add_id(struct buf *name, char separator, bool is_known, int64_t id) {
    if (name->len)
        buf_char(name, separator);
    if (is_known)
        buf_i64(name, id);
    else
        buf_char(name, '?');
}

static void format_thread(struct buf *name, const struct read_options *options,
                          const struct event *event) {
    name->len = 0;
    if (!options->no_comm)
        buf_add(name, event->comm);
    for (size_t i = 0; i < name->len; i++)
        if (name->ptr[i] == ' ')
            name->ptr[i] = '_';
    if (options->pid || options->tid)
        add_id(name, '-', event->has & HAS_PID, event->pid);
    if (options->tid)
        add_id(name, '/', event->has & HAS_TID, event->tid);
}

bool collector_push_thread(struct collector *c, id_vec *frames, const struct event *event) {
    struct collected_frames *own = &c->frames;
    c->input_has_roots = true;
    format_thread(&own->next_root_name, c->options, event);
    if (own->next_root_name.failed)
        return false;
    struct str name = buf_str(&own->next_root_name);
    if (!name.len)
        return true;
    if (!str_eq(name, buf_str(&own->root_name))) {
        buf_set(&own->root_name, name);
        own->root = id_of(c, &(struct frame){.function = name, .flags = FRAME_IS_LABEL});
        if (own->root == NO_ID || own->root_name.failed)
            return false;
    }
    return vec_push(frames, own->root);
}

bool collector_push_owner(struct collector *c, id_vec *frames, const struct owner_frame *owner) {
    c->input_has_roots = true;
    bool id_is_asked_for = c->options->tid || (c->options->pid && owner->is_process);
    bool id_is_the_name = !owner->name.len && !owner->is_alone;
    bool shows_id = owner->id.len && (id_is_asked_for || id_is_the_name);
    if (!owner->name.len && !shows_id)
        return true;

    struct buf *name = &c->frames.next_root_name;
    buf_set(name, owner->name);
    if (shows_id) {
        if (owner->name.len)
            buf_char(name, '-');
        else
            buf_text(name, owner->is_process ? "pid " : "tid ");
        buf_add(name, owner->id);
    }
    struct frame frame = {.function = buf_str(name), .flags = FRAME_IS_LABEL};
    return !name->failed && collector_push(c, frames, &frame);
}

// A label stays apart, since a process is often named like its program.
static void join_neighbours(struct collected_frames *frames, const uint32_t *ids) {
    id_vec *named = &frames->named;
    size_t kept = MIN(named->len, 1);
    for (size_t i = 1; i < named->len; i++) {
        bool has_label = frames->is_label.at[ids[i - 1]] || frames->is_label.at[ids[i]];
        if (has_label || named->at[i] != named->at[kept - 1])
            named->at[kept++] = named->at[i];
    }
    named->len = kept;
}

bool frames_refuse_level(const struct collector *c) {
    if (c->options->style.level == LEVEL_OBJECT)
        return diag_fail(c->diag,
                         "%s: no frame names its binary, so --level object cannot work; give a "
                         "profile that has them, such as perf.data or pprof",
                         c->input_name);
    return diag_fail(c->diag,
                     "%s: no frame has a known source file, so --level file cannot work; give the "
                     "profiler's own output, and build native code with -g",
                     c->input_name);
}

bool frames_name_stack(struct collector *c, struct stack *stack) {
    struct collected_frames *frames = &c->frames;
    if (!frames->are_kept)
        return true;
    frames->named.len = 0;
    if (!vec_reserve(&frames->named, stack->depth))
        return false;
    for (size_t i = 0; i < stack->depth; i++) {
        assert(stack->frames[i] < frames->names.len);
        frames->named.at[i] = frames->names.at[stack->frames[i]];
    }
    frames->named.len = stack->depth;
    if (c->options->style.level != LEVEL_FUNCTION)
        join_neighbours(frames, stack->frames);
    *stack = stack_of(&frames->named);
    return true;
}

// Returns the id of the kept frame that has this name and nothing else, or NO_ID on failure.
static uint32_t frame_of_name(struct collector *c, uint32_t name) {
    id_vec *by_name = &c->frames.by_name;
    while (by_name->len <= name)
        if (!vec_push(by_name, NO_ID))
            return NO_ID;
    if (by_name->at[name] == NO_ID) {
        struct frame frame = {.function = profile_name(c->profile, name), .flags = FRAME_IS_NAMED};
        by_name->at[name] = id_of(c, &frame);
    }
    return by_name->at[name];
}

bool frames_place_stack(struct collector *c, struct stack *stack, struct frame place) {
    assert(c->frames.are_kept);
    if (!stack->depth)
        return true;
    id_vec *placed = &c->frames.placed;
    placed->len = 0;
    for (size_t i = 0; i + 1 < stack->depth; i++) {
        uint32_t caller = frame_of_name(c, stack->frames[i]);
        if (caller == NO_ID || !vec_push(placed, caller))
            return false;
    }

    place.function = profile_name(c->profile, stack->frames[stack->depth - 1]);
    place.flags |= FRAME_IS_NAMED;
    uint32_t leaf = id_of(c, &place);
    if (leaf == NO_ID || !vec_push(placed, leaf))
        return false;
    *stack = stack_of(placed);
    return true;
}

bool frames_need_restyling(const struct collector *c) {
    return c->options->merge_tiers || c->options->inlining == INLINE_NO;
}

// Works out what becomes of the next name that has not been looked at.
static bool restyle_next_name(struct collector *c) {
    struct collected_frames *frames = &c->frames;
    uint32_t id = (uint32_t)frames->restyled.len;
    struct str name = profile_name(c->profile, id);
    if (c->options->inlining == INLINE_NO && str_ends(name, "_[i]"))
        return vec_push(&frames->restyled, NO_ID);
    if (c->options->merge_tiers && (name_tier(name) || name_has_java_tier(name))) {
        frames->text.len = 0;
        name_without_tier(&frames->text, name);
        if (frames->text.failed)
            return false;
        id = name_intern(&c->profile->names, buf_str(&frames->text));
    }
    return id != NO_ID && vec_push(&frames->restyled, id);
}

bool frames_restyle_stack(struct collector *c, struct stack *stack) {
    struct collected_frames *frames = &c->frames;
    frames->styled.len = 0;
    for (size_t i = 0; i < stack->depth; i++) {
        while (frames->restyled.len <= stack->frames[i])
            if (!restyle_next_name(c))
                return false;
        uint32_t name = frames->restyled.at[stack->frames[i]];
        if (name != NO_ID && !vec_push(&frames->styled, name))
            return false;
    }
    *stack = stack_of(&frames->styled);
    return true;
}

void frames_free(struct collected_frames *frames) {
    frame_table_free(&frames->table);
    vec_free(&frames->names);
    vec_free(&frames->is_label);
    buf_free(&frames->path);
    vec_free(&frames->by_name);
    vec_free(&frames->placed);
    vec_free(&frames->restyled);
    vec_free(&frames->named);
    vec_free(&frames->styled);
    buf_free(&frames->text);
    buf_free(&frames->root_name);
    buf_free(&frames->next_root_name);
}
