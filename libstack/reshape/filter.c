#include "reshape/filter.h"

#include <assert.h>

#include "reshape/rename.h"
#include "reshape/trim.h"

#define HIDDEN_NAME "[hidden]"

// Stands among a step's answers for a name that it has not looked at.
#define UNANSWERED NO_ID

bool filter_init(struct filter *filter, struct profile *profile, struct step *steps, size_t count,
                 struct diag *diag) {
    *filter = (struct filter){.profile = profile, .steps = steps, .count = count, .diag = diag};
    filter->hidden = intern_add(&profile->names, STR(HIDDEN_NAME));
    return filter->hidden != NO_ID;
}

void filter_free(struct filter *filter) {
    buf_free(&filter->name);
}

static bool rewrites_names(const struct step *step) {
    return step->kind == STEP_RENAME || step->kind == STEP_SHORTEN;
}

static bool looks_at_names(const struct step *step) {
    return step->pattern || rewrites_names(step) || step->kind == STEP_NO_CYCLES;
}

// Returns the id of a name's new form, or NO_ID on failure.
static uint32_t rewrite_name(struct filter *filter, const struct step *step, struct str name) {
    filter->name.len = 0;
    if (step->kind == STEP_SHORTEN)
        name_shortened(&filter->name, name);
    else if (!pattern_replace(step->pattern, name, buf_str(&step->replacement), step->replace_all,
                              &filter->name, filter->diag))
        return NO_ID;
    if (filter->name.failed)
        return NO_ID;
    return name_intern(&filter->profile->names, buf_str(&filter->name));
}

// Works out what a step makes of a name, unless it has done so before.
static bool answer(struct filter *filter, struct step *step, uint32_t id) {
    while (step->answers.len <= id)
        if (!vec_push(&step->answers, UNANSWERED))
            return false;
    uint32_t *result = &step->answers.at[id];
    if (*result != UNANSWERED || step->kind == STEP_NO_CYCLES)
        return true;

    struct str name = profile_name(filter->profile, id);
    bool matches = true;
    if (step->pattern && !pattern_match(step->pattern, name, &matches, filter->diag))
        return false;
    if (!rewrites_names(step))
        *result = matches;
    else if (matches)
        *result = rewrite_name(filter, step, name);
    else
        *result = id;
    return *result != NO_ID;
}

// Returns the index of the outermost frame that matches, or the depth if none does.
static size_t first_match(const struct step *step, const id_vec *frames) {
    for (size_t i = 0; i < frames->len; i++)
        if (step->answers.at[frames->at[i]])
            return i;
    return frames->len;
}

static void drop_outer_frames(id_vec *frames, size_t count) {
    frames->len -= count;
    memmove(frames->at, frames->at + count, frames->len * sizeof *frames->at);
}

static void cut_at_depth(id_vec *frames, size_t depth) {
    frames->len = MIN(frames->len, depth);
}

static void hide_matches(const struct filter *filter, const struct step *step, id_vec *frames) {
    size_t kept = 0;
    vec_each (frame, frames)
        if (!step->answers.at[*frame])
            frames->at[kept++] = *frame;
    if (!kept)
        frames->at[kept++] = filter->hidden;
    frames->len = kept;
}

static void merge_repeats(id_vec *frames) {
    size_t kept = 1;
    for (size_t i = 1; i < frames->len; i++)
        if (frames->at[i] != frames->at[kept - 1])
            frames->at[kept++] = frames->at[i];
    frames->len = kept;
}

// Goes back to a function's earlier call whenever it is called again. An index that is left over
// from another stack, or from a part that was cut, fails the test, so none needs clearing.
static void cut_cycles(id_vec *index_of_name, id_vec *frames) {
    size_t kept = 0;
    for (size_t i = 0; i < frames->len; i++) {
        uint32_t name = frames->at[i];
        size_t earlier = index_of_name->at[name];
        bool recurs = earlier < kept && frames->at[earlier] == name;
        if (recurs)
            kept = earlier;
        index_of_name->at[name] = (uint32_t)kept;
        frames->at[kept++] = name;
    }
    frames->len = kept;
}

// Returns whether the stack stays. The step must have answered for each of its names.
static bool apply_step(const struct filter *filter, struct step *step, id_vec *frames) {
    assert(frames->len > 0);
    assert(step->kind != STEP_MIN_PERCENT);
    switch (step->kind) {
    case STEP_KEEP:
        return first_match(step, frames) < frames->len;
    case STEP_DROP:
        return first_match(step, frames) == frames->len;
    case STEP_FOCUS:
        drop_outer_frames(frames, first_match(step, frames));
        return frames->len > 0;
    case STEP_PRUNE:
        cut_at_depth(frames, first_match(step, frames) + 1);
        break;
    case STEP_MAX_DEPTH:
        cut_at_depth(frames, step->depth);
        break;
    case STEP_HIDE:
        hide_matches(filter, step, frames);
        break;
    case STEP_NO_RECURSION:
        merge_repeats(frames);
        break;
    case STEP_NO_CYCLES:
        cut_cycles(&step->answers, frames);
        break;
    case STEP_RENAME:
    case STEP_SHORTEN:
        vec_each (frame, frames)
            *frame = step->answers.at[*frame];
        break;
    case STEP_MIN_PERCENT:
        break;
    }
    return true;
}

// In a stream new names keep coming, so a step answers for a name when it first meets it.
static bool answer_for_frames(struct filter *filter, struct step *step, const id_vec *frames) {
    vec_each (frame, frames)
        if (!answer(filter, step, *frame))
            return false;
    return true;
}

bool filter_stack(void *context, id_vec *frames, bool *keep) {
    struct filter *filter = context;
    for (size_t i = 0; i < filter->count; i++) {
        struct step *step = &filter->steps[i];
        if (looks_at_names(step) && !answer_for_frames(filter, step, frames))
            return false;
        *keep = apply_step(filter, step, frames);
        if (!*keep)
            break;
    }
    return true;
}

// Returns the index of the first --min-percent from `start` on, or the number of steps.
static size_t find_trim(const struct filter *filter, size_t start) {
    for (size_t i = start; i < filter->count; i++)
        if (filter->steps[i].kind == STEP_MIN_PERCENT)
            return i;
    return filter->count;
}

bool filter_needs_sums(const struct filter *filter) {
    return find_trim(filter, 0) < filter->count;
}

// A run of steps that work on one stack at a time, and so share one walk over the rows.
struct pass {
    struct filter *filter;
    size_t start;
    size_t end;
};

// Answers for all names that exist by now, those that earlier steps made included.
static bool answer_for_all(struct filter *filter, struct step *step) {
    size_t count = intern_count(&filter->profile->names);
    for (uint32_t id = 0; id < count; id++)
        if (!answer(filter, step, id))
            return false;
    return true;
}

static bool filter_row(void *context, const struct row *row, id_vec *frames, bool *keep) {
    const struct pass *pass = context;
    (void)row;
    for (size_t i = pass->start; i < pass->end; i++) {
        *keep = apply_step(pass->filter, &pass->filter->steps[i], frames);
        if (!*keep)
            break;
    }
    return true;
}

static bool run_pass(struct pass *pass) {
    if (pass->start == pass->end)
        return true;
    for (size_t i = pass->start; i < pass->end; i++) {
        struct step *step = &pass->filter->steps[i];
        if (looks_at_names(step) && !answer_for_all(pass->filter, step))
            return false;
    }
    return profile_restack(pass->filter->profile, filter_row, pass);
}

bool filter_profile(struct filter *filter, int threads) {
    size_t start = 0;
    while (start < filter->count) {
        size_t trim = find_trim(filter, start);
        if (!run_pass(&(struct pass){.filter = filter, .start = start, .end = trim}))
            return false;
        if (trim == filter->count)
            break;
        if (!profile_trim(filter->profile, filter->steps[trim].percent, threads))
            return false;
        start = trim + 1;
    }
    if (!filter->profile->rows.len)
        return diag_fail(filter->diag, NO_STACKS_LEFT_TEXT);
    return true;
}
