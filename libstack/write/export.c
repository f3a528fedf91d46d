#include "write/export.h"

#include <assert.h>

enum { DECIMAL = 10 };

// From the coarsest to the finest.
static const struct time_unit time_units[] = {
    {"s", "seconds", 1000000000},
    {"ms", "milliseconds", 1000000},
    {"us", "microseconds", 1000},
    {"ns", "nanoseconds", 1},
};

// Makes a sample of a row. `frames` is room to work in.
static bool log_row(struct sample_log *log, const struct row *row, id_vec *frames) {
    if (!stored_load(row->stack, frames))
        return false;
    struct event event = {.stack = stack_of(frames), .weight = row->weights[0], .has = HAS_WEIGHT};
    if (!sample_log_add(log, &event, NULL))
        return false;
    return !log->keeps_places || sample_log_add_place(log, &(struct frame){0});
}

bool export_gather(const struct profile *profile, struct sample_log *log, struct diag *diag) {
    if (profile_is_diff(profile))
        return diag_fail(diag, "this is a diff, which these formats cannot hold; export each side, "
                               "and compare them with go tool pprof -diff_base, or give --no-diff "
                               "if the names end in numbers");
    if (!profile_check_rows(profile, diag))
        return false;
    id_vec frames = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < profile->rows.len; i++)
        ok = log_row(log, profile_row(profile, i), &frames);
    vec_free(&frames);
    return ok && sample_log_flush(log);
}

const struct time_unit *export_time_unit(const struct export_job *job) {
    struct str unit = str_of(job->profile->header.unit);
    for (size_t i = 0; i < COUNT_OF(time_units); i++)
        if (str_is(unit, time_units[i].name))
            return &time_units[i];
    return NULL;
}

const struct time_unit *time_unit_finer(const struct time_unit *unit) {
    if (unit->ns == 1)
        return NULL;
    return unit + 1;
}

struct weight_survey export_survey(const struct export_job *job) {
    struct weight_survey survey = {.scale = 1};
    vec_each (sample, &job->log->samples) {
        weight_t weight = export_weight(job, sample);
        weight_add(&survey.size, weight_abs(weight));
        if (weight < 0)
            survey.has_negative = true;
        while ((weight * survey.scale) % WEIGHT_ONE != 0)
            survey.scale *= DECIMAL;
    }
    return survey;
}

bool survey_fits(const struct weight_survey *survey, int64_t factor, int64_t limit) {
    assert(factor > 0);
    return survey->size <= limit * WEIGHT_ONE / factor;
}

static bool is_not_colon(char c) {
    return c != ':';
}

// Removes and returns what follows the last colon, but for the colon in a URL's scheme.
static struct str take_path(struct str *text) {
    const char *end = str_end(*text);
    struct str last_part = str_take_back(text, is_not_colon);
    if (str_starts(last_part, "//") && str_chop(text, ":"))
        str_take_back(text, is_not_colon);
    return str_span(str_end(*text), end);
}

// Only a name with an extension counts, so that a label such as host:db:5432 stays whole.
static bool is_source_file(struct str path) {
    struct str extension = str_take_back(&path, is_word);
    return is_alpha(str_at(extension, 0)) && str_ends(path, ".");
}

struct frame frame_of_name(struct str name) {
    const struct frame whole = {.function = name};
    struct frame frame = whole;
    struct str digits = str_take_back(&frame.function, is_digit);
    if (str_starts(digits, "0") || !str_to_u64(digits, &frame.line) || frame.line > INT32_MAX)
        return whole;
    if (!str_chop(&frame.function, ":"))
        return whole;
    frame.file = take_path(&frame.function);
    if (!is_source_file(frame.file) || !str_chop(&frame.function, ":"))
        return whole;
    if (!frame.function.len || str_ends(frame.function, ":"))
        return whole;
    return frame;
}

bool export_check_times(const struct export_job *job) {
    size_t untimed = 0;
    vec_each (sample, &job->log->samples)
        if (sample->time == NO_TIME)
            untimed++;
    if (!untimed || untimed == job->log->samples.len)
        return true;
    return diag_loss(job->diag,
                     "left out all times, because %zu of %zu samples have none; export the events "
                     "with times by themselves",
                     untimed, job->log->samples.len);
}

static size_t count_not_utf8(const struct intern *names) {
    size_t count = 0;
    vec_each (name, &names->keys)
        if (!str_is_utf8(*name))
            count++;
    return count;
}

bool export_check_utf8(const struct export_job *job) {
    size_t count = count_not_utf8(&job->profile->names) + count_not_utf8(&job->log->comms);
    if (!count)
        return true;
    return diag_loss(job->diag,
                     "JSON holds only UTF-8, so other bytes became U+FFFD in %zu name%s; convert "
                     "the input with iconv, or use --to pprof",
                     count, plural(count));
}
