#include "model/header.h"

#include <stdlib.h>

// The value of a comment, as a list of numbers. No comment has more than two.
struct numbers {
    weight_t at[2];
    size_t count;  // of all words, even those that `at` has no room for
    bool is_prose; // a word is no number
    bool is_bad;   // a number is negative or too large
};

static bool is_word_byte(char c) {
    return !is_blank(c);
}

static struct numbers split_numbers(struct str text) {
    struct numbers numbers = {0};
    for (text = str_trim(text); text.len; text = str_trim(text)) {
        weight_t number = 0;
        enum number_status status = weight_parse(str_take(&text, is_word_byte), &number);
        if (status == NUMBER_INVALID) {
            numbers.is_prose = true;
            break;
        }
        if (status == NUMBER_TOO_LARGE || number < 0)
            numbers.is_bad = true;
        if (numbers.count < COUNT_OF(numbers.at))
            numbers.at[numbers.count] = number;
        numbers.count++;
    }
    return numbers;
}

// Returns whether the value is exactly `count` numbers, none of which is negative.
static bool has_numbers(const struct numbers *numbers, size_t count) {
    return !numbers->is_prose && !numbers->is_bad && numbers->count == count;
}

// People wrote comments such as "# period: last week" before these had a meaning, and their files
// must still open.
static bool ignore_comment(const char *rule, const char *place, struct diag *diag) {
    return diag_loss(diag, "%s: ignored this comment, because %s", place, rule);
}

static bool parse_period(struct str value, struct sides *period) {
    struct numbers numbers = split_numbers(value);
    if (!has_numbers(&numbers, 1) && !has_numbers(&numbers, 2))
        return false;
    *period = (struct sides){numbers.at[0], numbers.at[numbers.count - 1]};
    return true;
}

static weight_t parse_scale(struct str value) {
    struct numbers numbers = split_numbers(value);
    return has_numbers(&numbers, 1) ? numbers.at[0] : 0;
}

static bool is_count_of_runs(weight_t number) {
    return number % WEIGHT_ONE == 0 && number > 0 && number <= MAX_RUNS * WEIGHT_ONE;
}

struct runs runs_parse(struct str text) {
    struct numbers numbers = split_numbers(text);
    if (!has_numbers(&numbers, 2))
        return (struct runs){0};
    if (!is_count_of_runs(numbers.at[0]) || !is_count_of_runs(numbers.at[1]))
        return (struct runs){0};
    return (struct runs){(size_t)(numbers.at[0] / WEIGHT_ONE),
                         (size_t)(numbers.at[1] / WEIGHT_ONE)};
}

bool profile_header_parse(struct profile_header *header, struct str comment, const char *place,
                          struct diag *diag) {
    if (str_eat(&comment, "unit:"))
        return profile_header_set_unit(header, str_trim(comment), place, diag);

    const char *broken_rule = NULL;
    if (str_eat(&comment, "period:")) {
        if (!parse_period(comment, &header->period))
            broken_rule = "`# period:` takes the weight of one sample, or two such weights in a "
                          "diff, as in `# period: 250000`";
    } else if (str_eat(&comment, "scaled:")) {
        header->scale = parse_scale(comment);
        if (!header->scale)
            broken_rule = "`# scaled:` takes one factor above zero, as in `# scaled: 1.5`";
    } else if (str_eat(&comment, "runs:")) {
        header->runs = runs_parse(comment);
        if (!header->runs.before)
            broken_rule = "`# runs:` takes the numbers of runs before and after, each from 1 to "
                          "10000, as in `# runs: 5 5`";
    }
    if (broken_rule)
        return ignore_comment(broken_rule, place, diag);
    return true;
}

bool profile_header_set_unit(struct profile_header *header, struct str unit, const char *place,
                             struct diag *diag) {
    if (!unit.len)
        return true;
    if (!header->unit) {
        header->unit = strndup(unit.ptr, unit.len);
        return header->unit != NULL;
    }
    if (str_is(unit, header->unit))
        return true;
    if (header->unit_is_option)
        return diag_fail(diag,
                         "%s: the unit is %.*s here, but --unit says %s; leave that out, or "
                         "convert the weights, as in: stackweight --by 'weight / 1000' --unit ms",
                         place, STR_ARG(unit), header->unit);
    return diag_fail(diag,
                     "%s: the unit is %.*s here, but %s elsewhere; convert one side first, as in: "
                     "stackweight --by 'weight / 1000' --unit ms",
                     place, STR_ARG(unit), header->unit);
}

static bool merge_scale(struct profile_header *header, weight_t scale, const char *place,
                        struct diag *diag) {
    if (!scale)
        return true;
    if (header->scale && header->scale != scale)
        return diag_fail(diag, "%s: " SCALES_DIFFER_TEXT, place);
    header->scale = scale;
    return true;
}

static bool merge_runs(struct profile_header *header, struct runs runs, const char *place,
                       struct diag *diag) {
    if (!runs.before)
        return true;
    if (header->runs.before && !runs_equal(header->runs, runs))
        return diag_fail(diag,
                         "%s: there are %zu and %zu runs here, but %zu and %zu elsewhere; give "
                         "each diff by itself",
                         place, runs.before, runs.after, header->runs.before, header->runs.after);
    header->runs = runs;
    return true;
}

bool profile_header_merge(struct profile_header *header, const struct profile_header *other,
                          const char *place, struct diag *diag) {
    header->period.before = MAX(header->period.before, other->period.before);
    header->period.after = MAX(header->period.after, other->period.after);
    return profile_header_set_unit(header, str_of(other->unit), place, diag) &&
           merge_scale(header, other->scale, place, diag) &&
           merge_runs(header, other->runs, place, diag);
}

static void format_period(struct buf *out, struct sides period, bool is_diff) {
    bool is_known = period.after || (is_diff && period.before);
    if (!is_known)
        return;
    buf_text(out, "# period: ");
    if (is_diff) {
        weight_format(out, period.before);
        buf_char(out, ' ');
    }
    weight_format(out, period.after);
    buf_char(out, '\n');
}

void profile_header_format(struct buf *out, const struct profile_header *header, bool is_diff) {
    if (header->unit)
        buf_printf(out, "# unit: %s\n", header->unit);
    format_period(out, header->period, is_diff);
    if (!is_diff)
        return;
    if (header->scale) {
        buf_text(out, "# scaled: ");
        weight_format(out, header->scale);
        buf_char(out, '\n');
    }
    if (header->runs.before)
        buf_printf(out, "# runs: %zu %zu\n", header->runs.before, header->runs.after);
}

void profile_header_free(struct profile_header *header) {
    free(header->unit);
    *header = (struct profile_header){0};
}
