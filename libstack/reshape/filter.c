#include "reshape/filter.h"

#include "reshape/rename.h"
#include "reshape/trim.h"

#define HIDDEN_NAME "[hidden]"

// Removes the text up to an unescaped delimiter, and the delimiter. False if there is none.
static bool take_delimited(struct str *text, char delimiter, struct str *part) {
    for (size_t i = 0; i < text->len; i += text->ptr[i] == '\\' ? 2 : 1) {
        if (text->ptr[i] != delimiter)
            continue;
        *part = str_upto(*text, i);
        *text = str_from(*text, i + 1);
        return true;
    }
    return false;
}

// sed's \1 becomes PCRE2's ${1}, and a $ that names no group is plain.
static void convert_replacement(struct buf *out, struct str text) {
    for (size_t i = 0; i < text.len; i++) {
        bool escaped = text.ptr[i] == '\\' && i + 1 < text.len;
        char c = text.ptr[i += escaped], next = str_at(text, i + 1);
        if (escaped && is_digit(c))
            buf_printf(out, "${%c}", c);
        else if (c == '$' && (escaped || (!is_digit(next) && next != '{')))
            buf_text(out, "$$");
        else
            buf_char(out, c);
    }
}

static bool is_rename_flag(char c) {
    return c == 'g' || c == 'i';
}

bool step_compile(struct step *step, const char *text, struct diag *diag) {
    struct str pattern = str_of(text), flags = {0}, replacement;
    if (step->kind == STEP_RENAME) {
        char delimiter = str_at(pattern, 1);
        flags = str_from(pattern, 2);
        if (text[0] != 's' || is_word(delimiter) || !take_delimited(&flags, delimiter, &pattern) ||
            !take_delimited(&flags, delimiter, &replacement) ||
            (flags.len && !str_all(flags, is_rename_flag)))
            return diag_fail(
                diag,
                "--rename needs s/PATTERN/REPLACEMENT/, perhaps with g or i after it, not '%s'",
                text);
        convert_replacement(&step->replacement, replacement);
        step->replace_all = str_has(flags, "g");
    }
    struct pattern_fault fault;
    step->pattern = pattern_compile(pattern, str_has(flags, "i"), &fault);
    if (!step->pattern && fault.message[0])
        diag_describe(diag, "the pattern '%.*s' is wrong at column %zu: %s", STR_ARG(pattern),
                      fault.offset + 1, fault.message);
    return step->pattern && !step->replacement.failed;
}

void step_free(struct step *step) {
    pattern_free(step->pattern);
    buf_free(&step->replacement);
    vec_free(&step->answers);
}

// A run of steps that work on one stack at a time.
struct pass {
    struct profile *profile;
    struct diag *diag;
    struct step *steps;
    size_t count;
    uint32_t hidden;
    struct buf name;
};

static bool answer(struct pass *pass, struct step *step, uint32_t id, uint32_t *result) {
    struct str name = profile_name(pass->profile, id);
    bool matched = true;
    if (step->pattern && !pattern_match(step->pattern, name, &matched, pass->diag))
        return false;
    *result = step->kind < STEP_RENAME ? matched : id;
    if (step->kind < STEP_RENAME || !matched)
        return true;
    pass->name.len = 0;
    if (step->kind == STEP_SHORTEN)
        name_shortened(&pass->name, name);
    else if (!pattern_replace(step->pattern, name, buf_str(&step->replacement), step->replace_all,
                              &pass->name, pass->diag))
        return false;
    return !pass->name.failed &&
           (*result = name_intern(&pass->profile->names, buf_str(&pass->name))) != NO_ID;
}

// Each step answers for the names that exist by then, those of earlier steps included.
static bool answer_all(struct pass *pass) {
    for (struct step *step = pass->steps; step < pass->steps + pass->count; step++) {
        if (!step->pattern && step->kind != STEP_SHORTEN)
            continue;
        if (!vec_extend(&step->answers, intern_count(&pass->profile->names)))
            return false;
        for (uint32_t id = 0; id < step->answers.len; id++)
            if (!answer(pass, step, id, &step->answers.at[id]))
                return false;
    }
    return true;
}

static size_t first_match(const struct step *step, const id_vec *frames) {
    size_t at = 0;
    while (at < frames->len && !step->answers.at[frames->at[at]])
        at++;
    return at;
}

static void remove_frames(const struct pass *pass, const struct step *step, id_vec *frames) {
    size_t kept = 0;
    for (size_t i = 0; i < frames->len; i++) {
        uint32_t frame = frames->at[i];
        bool removed = step->kind == STEP_HIDE ? step->answers.at[frame]
                                               : kept && frames->at[kept - 1] == frame;
        if (!removed)
            frames->at[kept++] = frame;
    }
    if (!kept)
        frames->at[kept++] = pass->hidden;
    frames->len = kept;
}

// False if the stack is dropped.
static bool apply_step(const struct pass *pass, const struct step *step, id_vec *frames) {
    size_t match =
        step->kind < STEP_RENAME && step->kind != STEP_HIDE ? first_match(step, frames) : 0;
    switch (step->kind) {
    case STEP_KEEP:
        return match < frames->len;
    case STEP_DROP:
        return match == frames->len;
    case STEP_FOCUS:
        frames->len -= match;
        memmove(frames->at, frames->at + match, frames->len * sizeof *frames->at);
        return frames->len > 0;
    case STEP_PRUNE:
        frames->len = MIN(frames->len, match + 1);
        break;
    case STEP_MAX_DEPTH:
        frames->len = MIN(frames->len, step->depth);
        break;
    case STEP_HIDE:
    case STEP_NO_RECURSION:
        remove_frames(pass, step, frames);
        break;
    default:
        vec_each (frame, frames)
            *frame = step->answers.at[*frame];
    }
    return true;
}

static bool apply_steps(void *context, const struct row *row, id_vec *frames, bool *keep) {
    const struct pass *pass = context;
    (void)row;
    for (size_t i = 0; *keep && i < pass->count; i++)
        *keep = apply_step(pass, &pass->steps[i], frames);
    return true;
}

bool filter_apply(struct profile *profile, struct step *steps, size_t count, int threads,
                  struct diag *diag) {
    struct pass pass = {
        .profile = profile, .diag = diag, .hidden = intern_add(&profile->names, STR(HIDDEN_NAME))};
    bool ok = pass.hidden != NO_ID;
    for (size_t start = 0, end; ok && start < count; start = end + 1) {
        for (end = start; end < count && steps[end].kind != STEP_MIN_PERCENT;)
            end++;
        pass.steps = steps + start;
        pass.count = end - start;
        ok = (!pass.count || (answer_all(&pass) && profile_restack(profile, apply_steps, &pass))) &&
             (end == count || profile_trim(profile, steps[end].percent, threads));
    }
    buf_free(&pass.name);
    return ok &&
           (profile->rows.len ||
            diag_fail(
                diag,
                "no stacks are left; check the patterns against the names that `stacktop` lists"));
}
