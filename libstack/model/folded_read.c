#include "model/folded.h"
#include "model/foreign.h"

// Returns whether the text may yet turn out to be a diff, given that all lines so far are counted.
static bool may_be_diff(const struct diff_guess *guess, const struct line_reader *reader) {
    if (guess->mode != DIFF_GUESS)
        return guess->mode == DIFF_YES;
    return !guess->singles && !guess->seen_plain && !reader->declared_folded;
}

bool folded_accept(struct diff_guess *guess, struct line_reader *reader,
                   const struct stack_line *line) {
    struct profile *profile = reader->profile;
    if (guess->mode == DIFF_YES && !line->has_before)
        return damage_note(&reader->damage, line->number,
                           "--diff needs two weights on a line, as in `main;work 12 15`");
    reader->damage.good++;
    if (line->has_before)
        guess->pairs++;
    else
        guess->singles++;

    if (line->runs)
        return profile_queue_row(profile, line->stack, line->runs);
    if (guess->side)
        return profile_queue_column(profile, line->stack, guess->column, line->weight);
    if (!may_be_diff(guess, reader))
        return profile_queue(profile, line->stack, line->weight);
    const weight_t pair[] = {line->before, line->weight};
    return profile_set_columns(profile, COLUMNS_OF_DIFF) &&
           profile_queue_row(profile, line->stack, pair);
}

void folded_end_input(struct diff_guess *guess, const struct line_reader *reader) {
    if (guess->singles || reader->declared_folded)
        guess->seen_plain = true;
    else if (guess->pairs)
        guess->diff_input = reader->damage.in->name;
    guess->lines += guess->pairs + guess->singles;
    guess->pairs = 0;
    guess->singles = 0;
}

static bool strip_leaf_number(void *context, const struct row *row, id_vec *frames, bool *keep) {
    struct profile *profile = context;
    struct str name = profile_name(profile, stored_leaf(row->stack));
    weight_t number;
    name_split_number(&name, &number);
    *keep = true;
    vec_last(frames) = intern_add(&profile->names, name);
    return vec_last(frames) != NO_ID;
}

bool folded_settle(const struct diff_guess *guess, struct profile *profile, struct diag *diag) {
    if (!profile_flush(profile))
        return false;
    if (profile->header.runs.before) {
        if (guess->seen_plain || guess->seen_graph)
            return diag_fail(diag, RUNS_MERGE_TEXT);
        return true;
    }

    bool looks_like_diff = guess->mode == DIFF_GUESS && guess->diff_input;
    if (guess->side) {
        if (looks_like_diff)
            return diag_fail(diag,
                             "%s: this is a diff already; give two plain profiles, or --no-diff "
                             "if its names end in numbers",
                             guess->diff_input);
        return true;
    }
    if (guess->seen_graph) {
        if (guess->lines || guess->seen_plain)
            return diag_fail(diag, "a differential graph merges only with other such graphs; turn "
                                   "it into text first, with stackcollapse");
        return true;
    }
    if (guess->mode == DIFF_YES || (looks_like_diff && !guess->seen_plain))
        return profile_set_columns(profile, COLUMNS_OF_DIFF) &&
               profile_restack(profile, strip_leaf_number, profile);

    if (!profile_set_columns(profile, COLUMNS_OF_PLAIN))
        return false;
    if (!looks_like_diff)
        return true;
    return diag_loss(diag,
                     "%s: looks like a diff, but other input is not one, so its first numbers were "
                     "read as parts of names; give it alone, or confirm with --no-diff",
                     guess->diff_input);
}

static bool accept_line(struct line_reader *reader, const struct stack_line *line) {
    if (!line->is_event)
        return folded_accept(reader->context, reader, line);
    return damage_note(&reader->damage, line->number,
                       "the line is an event, which stackweight turns into a folded stack");
}

bool folded_read(struct input *in, struct profile *profile, struct diff_guess *guess, int threads,
                 const char *tool) {
    struct line_reader reader = {.profile = profile,
                                 .threads = threads,
                                 .never_diff = guess->mode == DIFF_NO,
                                 .side = guess->side,
                                 .accept = accept_line,
                                 .context = guess};
    if (!refuse_foreign(in, tool) || !lines_read(&reader, in))
        return false;
    folded_end_input(guess, &reader);
    return damage_report(
        &reader.damage,
        "this is not folded text; pass a profiler's output through stackcollapse first");
}
