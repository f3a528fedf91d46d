#include "model/lines.h"

#include <stdio.h>

#include "base/pipeline.h"

enum { CHUNK_SIZE = 256 << 10, PREFETCH_DISTANCE = 4 };

struct shared {
    struct line_reader *reader;
    struct input *in;

    // These belong to the thread that takes a chunk.
    bool is_past_head; // a line that is no comment has been taken
    size_t width;      // as in a chunk

    // These belong to the thread that commits one.
    uint64_t lines_before;  // so many lines precede the chunk
    uint64_t stacks;        // lines so far that have a stack
    uint64_t pairs;         // those of them with two weights or more
    uint64_t events;        // those with fields
    uint64_t wide_lines;    // those with a number more than "# runs:" says
    bool declares_names;    // "# format: folded" says that such numbers are parts of names
    bool follows_stacks;    // earlier inputs have added to the profile
    weight_t earlier_scale; // the scale of those inputs
    weight_t scale;         // that of this input
    struct runs runs;       // and its runs
};

static bool take_chunk(void *shared, void *worker) {
    struct shared *s = shared;
    struct line_chunk *chunk = worker;
    if (input_lines(s->in, &chunk->text, CHUNK_SIZE) != READ_DATA)
        return false;
    // Other threads split lines before any comment is accepted, so "# runs:" is looked for here.
    if (!s->is_past_head && !s->reader->never_diff)
        s->is_past_head = line_chunk_scan_head(chunk, &s->width);
    chunk->width = s->width;
    return true;
}

static bool parse_chunk(const void *shared, void *chunk) {
    (void)shared;
    return line_chunk_parse(chunk);
}

static bool fail_at(const struct shared *s, uint64_t line_number, const char *message) {
    return diag_fail(s->in->diag, "%s:%" PRIu64 ": %s", s->in->name, line_number, message);
}

// Returns whether the options leave a comment without meaning.
static bool is_ignored(const struct line_reader *reader, struct str comment) {
    if (str_starts(comment, "runs:"))
        return reader->never_diff;
    if (str_starts(comment, "scaled:"))
        return reader->never_diff || reader->side != SIDE_NONE;
    return reader->ignores_unit;
}

static bool accept_runs(struct shared *s, uint64_t line_number, struct runs runs) {
    struct profile *profile = s->reader->profile;
    if (s->reader->side)
        return fail_at(s, line_number, "this is a diff already; give two plain profiles");
    bool follows_other_lines = s->stacks || s->reader->damage.bad;
    if (follows_other_lines && !s->runs.before)
        return fail_at(s, line_number, "`# runs:` must come before the stacks; " RUNS_MERGE_TEXT);
    if (s->follows_stacks && !profile->header.runs.before)
        return fail_at(s, line_number, RUNS_MERGE_TEXT);
    s->runs = runs;
    return profile_set_columns(profile, runs);
}

// Merges what one comment states into the profile's header.
static bool accept_statement(struct shared *s, uint64_t line_number, struct profile_header *stated,
                             const char *place) {
    struct line_reader *reader = s->reader;
    if (reader->side == SIDE_BEFORE)
        stated->period = (struct sides){.before = stated->period.after};
    if (reader->side == SIDE_AFTER)
        stated->period.before = 0;

    if (stated->scale) {
        if (s->pairs && !s->scale)
            return fail_at(s, line_number, SCALES_DIFFER_TEXT);
        s->scale = stated->scale;
    }
    if (stated->runs.before && !accept_runs(s, line_number, stated->runs))
        return false;
    return profile_header_merge(&reader->profile->header, stated, place, s->in->diag);
}

static bool accept_comment(struct shared *s, const struct stack_line *line) {
    struct str text = line->fields;
    if (str_eat(&text, "format:")) {
        if (str_is(str_trim(text), "folded"))
            s->declares_names = true;
        return true;
    }
    if (is_ignored(s->reader, text))
        return true;

    char place[MESSAGE_SIZE];
    snprintf(place, sizeof place, "%s:%" PRIu64, s->in->name, line->number);
    struct profile_header stated = {0};
    bool ok = profile_header_parse(&stated, text, place, s->in->diag) &&
              accept_statement(s, line->number, &stated, place);
    profile_header_free(&stated);
    return ok;
}

// An input's comments precede its first stack, so by then it is known whether it fits the others.
static bool check_first_stack(const struct shared *s, const struct stack_line *line) {
    if (s->reader->profile->header.runs.before && !s->runs.before)
        return fail_at(s, line->number, RUNS_MERGE_TEXT);
    bool is_scaled_alike = !s->follows_stacks || s->scale == s->earlier_scale;
    if (line->has_before && !is_scaled_alike)
        return fail_at(s, line->number, SCALES_DIFFER_TEXT);
    return true;
}

// A last line may lack its newline, but then it must be of the same kind as all before it.
// Returns what shows that it was cut, or NULL.
static const char *sign_of_cut(const struct shared *s, const struct stack_line *line) {
    if (!s->stacks || line->is_event)
        return NULL;
    if (s->events == s->stacks)
        return "the events are cut short in their last line";
    if (s->reader->declared_folded || s->reader->never_diff)
        return NULL;
    if (s->pairs == s->stacks && !line->has_before)
        return "the diff is cut short in its last line (if it is no diff, give --no-diff)";
    return NULL;
}

static bool accept_stack(struct shared *s, const struct parsed_line *parsed, bool has_newline) {
    const struct stack_line *line = &parsed->line;
    if (line->stack.depth > MAX_DEPTH)
        return fail_at(s, line->number, TOO_DEEP_TEXT);
    if (!s->stacks && !check_first_stack(s, line))
        return false;
    if (!has_newline) {
        const char *cut = sign_of_cut(s, line);
        if (cut)
            return damage_note(&s->reader->damage, line->number, cut);
    }
    s->stacks++;
    if (line->has_before)
        s->pairs++;
    if (line->is_event)
        s->events++;
    if (parsed->is_wide)
        s->wide_lines++;
    return s->reader->accept(s->reader, line);
}

static bool refuse_narrow_line(struct shared *s, uint64_t line_number, bool has_newline) {
    if (s->stacks && !has_newline)
        return damage_note(&s->reader->damage, line_number,
                           "the diff is cut short in its last line");
    return diag_fail(s->in->diag,
                     "%s:%" PRIu64 ": `# runs: %zu %zu` needs %zu weights on a line, and this has "
                     "fewer; give each run a weight, even if it is 0",
                     s->in->name, line_number, s->runs.before, s->runs.after,
                     s->runs.before + s->runs.after);
}

static bool accept_line(struct shared *s, const struct parsed_line *parsed, bool has_newline) {
    const struct stack_line *line = &parsed->line;
    switch (parsed->kind) {
    case PARSED_COMMENT:
        if (!accept_comment(s, line))
            return false;
        s->reader->declared_folded = s->declares_names && !s->runs.before;
        if (s->reader->comment)
            return s->reader->comment(s->reader, line->fields);
        return true;
    case PARSED_NO_WEIGHT:
        return damage_note(&s->reader->damage, line->number,
                           "the line does not end in a weight, as in `main;work 12`");
    case PARSED_TOO_HEAVY:
        return fail_at(s, line->number,
                       "the weight overflows " WEIGHT_LIMIT_TEXT "; use a larger unit");
    case PARSED_TOO_NARROW:
        return refuse_narrow_line(s, line->number, has_newline);
    case PARSED_STACK:
        break;
    }
    return accept_stack(s, parsed, has_newline);
}

// Another processor may have parsed the chunk, and then its text is not in this one's cache.
static void prefetch_fields(const struct line_chunk *chunk, size_t index) {
    if (index >= chunk->lines.len || !chunk->lines.at[index].line.fields.len)
        return;
    struct str fields = chunk->lines.at[index].line.fields;
    __builtin_prefetch(fields.ptr);
    __builtin_prefetch(fields.ptr + fields.len / 2);
    __builtin_prefetch(fields.ptr + fields.len - 1);
    __asm__ volatile(""); // or the compiler finds that this function has no effect
}

static bool commit_chunk(void *shared, void *worker) {
    struct shared *s = shared;
    struct line_chunk *chunk = worker;
    if (!line_chunk_publish(chunk, &s->reader->profile->names))
        return false;
    bool ends_in_newline = str_last(buf_str(&chunk->text)) == '\n';
    for (size_t i = 0; i < chunk->lines.len; i++) {
        prefetch_fields(chunk, i + PREFETCH_DISTANCE);
        struct parsed_line *parsed = &chunk->lines.at[i];
        bool has_newline = ends_in_newline || parsed->line.number < chunk->line_count;
        parsed->line.number += s->lines_before;
        if (!accept_line(s, parsed, has_newline))
            return false;
    }
    s->lines_before += chunk->line_count;
    if (s->reader->pause)
        return s->reader->pause(s->reader);
    return true;
}

static void release_chunk(void *chunk) {
    line_chunk_free(chunk);
}

// One name may end in a number, but if all do, then "# runs:" most likely counts too few.
static bool check_width(const struct shared *s) {
    if (!s->stacks || s->wide_lines < s->stacks || s->declares_names)
        return true;
    return diag_fail(s->in->diag,
                     "%s: `# runs: %zu %zu` needs %zu weights on a line, but every line has more; "
                     "correct it, or add `# format: folded` if the names end in numbers",
                     s->in->name, s->runs.before, s->runs.after, s->runs.before + s->runs.after);
}

bool lines_read(struct line_reader *reader, struct input *in) {
    static const struct pipeline pipeline = {.worker_size = sizeof(struct line_chunk),
                                             .take = take_chunk,
                                             .work = parse_chunk,
                                             .commit = commit_chunk,
                                             .release = release_chunk};
    const struct profile *profile = reader->profile;
    struct shared shared = {.reader = reader,
                            .in = in,
                            .follows_stacks = profile->rows.len || profile->queue.rows.len,
                            .earlier_scale = profile->header.scale};
    reader->damage = (struct damage){.in = in};
    reader->declared_folded = false;
    if (!pipeline_run(&pipeline, &shared, reader->threads) || in->failed)
        return false;
    return check_width(&shared);
}
