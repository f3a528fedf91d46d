#include "annotate/gather.h"

#include <assert.h>

// Listings recurse into inlined calls, so the middle of a deeper chain is left out.
enum { DEEPEST_INLINING = 256 };

static bool take_sample(void *context, const struct taken_sample *sample) {
    struct gathered_samples *samples = context;
    samples->table = sample->table;
    uint32_t id = intern_add(&samples->stacks, stack_key(sample->frames));
    if (id == NO_ID)
        return false;
    if (id < samples->weights.len) {
        weight_add(&samples->weights.at[id], sample->weight);
        return true;
    }

    for (size_t i = 0; i < sample->frames.depth; i++) {
        size_t frame = sample->frames.frames[i];
        if (!vec_extend(&samples->names, frame + 1))
            return false;
        samples->names.at[frame] = sample->names.frames[i];
    }
    return vec_push(&samples->weights, sample->weight);
}

struct sample_sink gather_sink(struct gathered_samples *samples) {
    return (struct sample_sink){take_sample, samples};
}

// An annotation in the making.
struct builder {
    const struct gathered_samples *samples;
    struct annotation *annotation;
    struct intern sites;     // the keys are the ids of their frames; numbered as the annotation's
    struct intern functions; // the keys are from find_function; numbered likewise
    struct buf key;          // of the current function
    source_vec sources;      // of the current site
    id_vec ids;              // of the current stack
    bool has_place;          // some site has a line or an address
    bool has_placed_caller;  // so has some caller
    bool has_bare_line;      // some frame has a line, but no file
    bool has_own_text;       // some stack has only the names of its callers
};

static struct frame frame_at(const struct builder *b, struct stack stack, size_t index) {
    assert(index < stack.depth);
    return frame_table_get(b->samples->table, stack.frames[index]);
}

static struct str name_at(const struct builder *b, struct stack stack, size_t index) {
    uint32_t name = b->samples->names.at[stack.frames[index]];
    return name_without_mark(profile_name(b->annotation->profile, name));
}

// Returns the index of the function that a site's frames are in, or NO_ID on failure.
static uint32_t find_function(struct builder *b, struct stack frames,
                              const struct code_position *position) {
    struct frame frame = frame_at(b, frames, 0);
    struct hot_function function = {.name = name_at(b, frames, 0),
                                    .object = frame.object,
                                    .routine = position->routine,
                                    .why_no_code = position->why_missing};
    // The leaf of an event may have the name of a function that was inlined into the routine.
    bool is_named_only = frame.flags & FRAME_IS_NAMED;
    if (function.routine && function.routine->name.len && (is_named_only || !frame.function.len))
        function.name = function.routine->name;

    uintptr_t routine = (uintptr_t)function.routine;
    buf_set(&b->key, STR_OBJECT(routine));
    if (!routine) {
        // Without a binary, the file is what tells one script's `load` from another's.
        struct str home = frame.object.len ? frame.object : frame.file;
        buf_printf(&b->key, "%zu:", function.name.len);
        buf_add(&b->key, function.name);
        buf_add(&b->key, home);
        buf_add(&b->key, frame.build_id);
    }
    if (b->key.failed)
        return NO_ID;
    uint32_t id = intern_add(&b->functions, buf_str(&b->key));
    bool is_new = id == b->annotation->functions.len;
    if (is_new && !vec_push(&b->annotation->functions, function))
        return NO_ID;
    return id;
}

static bool has_line(const source_vec *sources) {
    vec_each (source, sources)
        if (source->line)
            return true;
    return false;
}

static bool take_frames_as_sources(struct builder *b, struct stack frames) {
    b->sources.len = 0;
    for (size_t i = 0; i < frames.depth; i++) {
        struct frame frame = frame_at(b, frames, i);
        struct source_frame source = {.function = name_at(b, frames, i)};
        if (frame.file.len && frame.line) {
            source.file = frame.file;
            source.line = frame.line;
        } else if (frame.line) {
            b->has_bare_line = true;
        }
        if (!vec_push(&b->sources, source))
            return false;
    }
    return true;
}

// Sets the builder's sources. A reader has usually looked them up already; an event has at most the
// innermost line, so the binary knows better.
static bool find_sources(struct builder *b, struct stack frames,
                         const struct code_position *position) {
    if (!take_frames_as_sources(b, frames))
        return false;
    bool is_named_only = frame_at(b, frames, 0).flags & FRAME_IS_NAMED;
    if (!position->routine || (has_line(&b->sources) && !is_named_only))
        return true;

    b->sources.len = 0;
    if (!routine_sources(b->annotation->library, position->routine, position->address, &b->sources))
        return false;
    return has_line(&b->sources) || take_frames_as_sources(b, frames);
}

static const void *keep(struct builder *b, const void *bytes, size_t size) {
    return arena_copy(&b->annotation->arena, (struct str){bytes, size});
}

static bool keep_sources(struct builder *b, struct site *site) {
    if (!has_line(&b->sources))
        return true;
    site->source_count = MIN(b->sources.len, DEEPEST_INLINING);
    b->sources.at[site->source_count - 1] = vec_last(&b->sources);
    site->sources = keep(b, b->sources.at, site->source_count * sizeof *site->sources);
    return site->sources != NULL;
}

static bool add_site(struct builder *b, struct stack frames) {
    struct frame innermost = frame_at(b, frames, frames.depth - 1);
    struct code_position position = {0};
    if (!code_library_find(b->annotation->library, &innermost, &position))
        return false;

    struct site site = {.function = find_function(b, frames, &position)};
    site.has_address = position.routine || (innermost.flags & FRAME_HAS_OFFSET);
    site.address = position.routine ? position.address : innermost.offset;
    return site.function != NO_ID && find_sources(b, frames, &position) && keep_sources(b, &site) &&
           vec_push(&b->annotation->sites, site);
}

// Appends to the builder's ids the site of a frame and those that are inlined into it.
static bool push_site(struct builder *b, struct stack frames) {
    uint32_t id = intern_add(&b->sites, stack_key(frames));
    if (id == NO_ID)
        return false;
    if (id == b->annotation->sites.len && !add_site(b, frames))
        return false;
    return vec_push(&b->ids, id);
}

// Sets the builder's ids to the sites of a stack.
static bool find_sites(struct builder *b, struct stack stack) {
    b->ids.len = 0;
    size_t start = 0;
    if (stack.depth && (frame_at(b, stack, stack.depth - 1).flags & FRAME_IS_NAMED)) {
        b->has_own_text = true;
        start = stack.depth - 1;
    }
    while (start < stack.depth) {
        size_t end = start + 1;
        while (end < stack.depth && (frame_at(b, stack, end).flags & FRAME_IS_INLINED))
            end++;
        bool is_label = frame_at(b, stack, start).flags & FRAME_IS_LABEL;
        if (!is_label && !push_site(b, (struct stack){stack.frames + start, end - start}))
            return false;
        start = end;
    }
    return true;
}

static bool keep_ids(struct builder *b, struct stack *stack) {
    stack->depth = b->ids.len;
    stack->frames = keep(b, b->ids.at, b->ids.len * sizeof *b->ids.at);
    return stack->frames != NULL;
}

static bool add_path(struct builder *b, weight_t weight) {
    for (size_t i = 0; i < b->ids.len; i++) {
        const struct site *site = &b->annotation->sites.at[b->ids.at[i]];
        bool is_placed = site->has_address || site->source_count;
        b->has_place |= is_placed;
        b->has_placed_caller |= is_placed && i + 1 < b->ids.len;
    }
    struct site_path path = {.weight = weight};
    return keep_ids(b, &path.sites) && vec_push(&b->annotation->paths, path);
}

// The builder's ids are the stack's sites, and are used up.
static bool add_placed_stack(struct builder *b, struct stack stack, weight_t weight) {
    struct annotation *annotation = b->annotation;
    struct placed_stack placed = {.weight = weight};
    if (b->ids.len) {
        const struct site *leaf = &annotation->sites.at[vec_last(&b->ids)];
        placed.routine = annotation->functions.at[leaf->function].routine;
        placed.address = leaf->address;
    }

    b->ids.len = 0;
    for (size_t i = 0; i < stack.depth; i++)
        if (!vec_push(&b->ids, b->samples->names.at[stack.frames[i]]))
            return false;
    if (!stack.depth && !name_push(&annotation->profile->names, &b->ids, STR(NO_STACK_NAME)))
        return false;
    return keep_ids(b, &placed.names) && vec_push(&annotation->stacks, placed);
}

static bool add_stacks(struct builder *b, bool with_stacks, struct diag *diag) {
    weight_t magnitude = 0; // no sum of these weights can be larger
    for (size_t i = 0; i < b->samples->weights.len; i++) {
        weight_t weight = b->samples->weights.at[i];
        weight_add(&magnitude, weight_abs(weight));
        if (!weight_fits(magnitude))
            return diag_fail(diag, "the weights add up to more than " WEIGHT_LIMIT_TEXT
                                   "; use a larger unit");
        b->annotation->total += weight;

        struct stack stack = stack_from_key(intern_key(&b->samples->stacks, i));
        if (!find_sites(b, stack))
            return false;
        if (b->ids.len && !add_path(b, weight))
            return false;
        if (with_stacks && !add_placed_stack(b, stack, weight))
            return false;
    }
    return true;
}

static bool explain_no_places(const struct builder *b, struct diag *diag) {
    if (b->has_bare_line)
        return diag_fail(diag, "this profile has line numbers, but names no source files; rank its "
                               "lines with: stackcollapse --srcline FILE | stacktop");
    if (b->has_own_text)
        return diag_fail(diag, "these stacks have no lines or addresses; give the recording "
                               "itself, or run: stackcollapse --events --locations FILE | "
                               "stackannotate");
    return diag_fail(diag, "this profile has no lines or addresses; give a perf.data, a pprof file "
                           "or a cpuprofile, or rank its functions with: stackcollapse FILE | "
                           "stacktop");
}

bool gather_annotation(const struct gathered_samples *samples, bool with_stacks,
                       struct annotation *annotation, struct diag *diag) {
    struct builder b = {.samples = samples, .annotation = annotation};
    bool ok = add_stacks(&b, with_stacks, diag);
    if (ok && !b.has_place)
        ok = explain_no_places(&b, diag);
    annotation->has_totals = b.has_placed_caller && !b.has_own_text;
    intern_free(&b.sites);
    intern_free(&b.functions);
    buf_free(&b.key);
    vec_free(&b.sources);
    vec_free(&b.ids);
    return ok && annotation_weigh(annotation);
}
