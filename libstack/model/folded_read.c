#include "model/folded.h"
#include "model/foreign.h"

bool folded_accept(struct diff_guess *guess, struct line_reader *reader,
                   const struct stack_line *line) {
    if (guess->mode == DIFF_YES && !line->has_before)
        return damage_note(&reader->damage, line->number,
                           "--diff needs two weights on a line, as in `main;work 12 15`");
    reader->damage.good++;
    guess->pairs += line->has_before;
    guess->singles += !line->has_before;
    if (guess->side == SIDE_BEFORE)
        return profile_queue(reader->profile, line->stack, 0, line->weight);
    return profile_queue(reader->profile, line->stack, line->weight,
                         line->has_before && !guess->side ? line->before : 0);
}

void folded_end_input(struct diff_guess *guess, const struct line_reader *reader) {
    if (guess->singles || reader->declared_folded)
        guess->seen_plain = true;
    else if (guess->pairs)
        guess->diff_input = reader->damage.in->name;
    guess->lines += guess->pairs + guess->singles;
    guess->pairs = guess->singles = 0;
}

static bool strip_leaf_number(void *context, const struct row *row, id_vec *frames, bool *keep) {
    struct profile *profile = context;
    struct str name = profile_name(profile, stack_leaf(row->stack));
    weight_t number;
    name_split_number(&name, &number);
    *keep = true;
    vec_last(frames) = intern_add(&profile->names, name);
    return vec_last(frames) != NO_ID;
}

bool folded_settle(const struct diff_guess *guess, struct profile *profile, struct diag *diag) {
    if (!profile_flush(profile))
        return false;
    bool guessing = guess->mode == DIFF_GUESS && guess->diff_input;
    if (guess->side) {
        profile->is_diff = true;
        return !guessing || diag_fail(diag,
                                      "%s: this is a diff already; give two plain profiles, or "
                                      "--no-diff if its names end in numbers",
                                      guess->diff_input);
    }
    if (profile->is_diff) // from a graph
        return !(guess->lines || guess->seen_plain) ||
               diag_fail(diag, "a differential graph merges only with other such graphs; turn it "
                               "into text first, with stackcollapse");
    if (guess->mode == DIFF_YES || (guessing && !guess->seen_plain)) {
        profile->is_diff = true;
        return profile_restack(profile, strip_leaf_number, profile);
    }
    vec_each (row, &profile->rows)
        row->before = 0;
    return !guessing ||
           diag_loss(diag,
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
                                 .accept = accept_line,
                                 .context = guess};
    if (!refuse_foreign(in, tool, false) || !lines_read(&reader, in))
        return false;
    folded_end_input(guess, &reader);
    return damage_report(
        &reader.damage,
        "this is not folded text; pass a profiler's output through stackcollapse first");
}
