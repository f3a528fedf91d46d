#include "model/hot_lines.h"

#include <assert.h>
#include <sys/stat.h>

#include "base/unicode.h"

#define ELLIPSIS "\xe2\x80\xa6"

// A line with its weight in all stacks.
struct weighed_line {
    struct sample_place place;
    weight_t weight;
};
typedef VEC(struct weighed_line) weighed_line_vec;

// The state of reading the source files.
struct reading {
    struct hot_lines *hot;
    const struct source_search *search;
    struct diag *diag;
    size_t missing; // how many files with hot lines could not be read
};

static bool add_to_sum(struct hot_lines *hot, struct intern *keys, size_t index) {
    const struct sample *sample = &hot->log->samples.at[index];
    struct sample_place place = hot->log->sample_places.at[index];
    if (!place.line)
        return vec_push(&hot->sample_sums, NO_ID);

    const uint32_t key[] = {sample->stack, place.file, place.line};
    uint32_t id = intern_add(keys, STR_OBJECT(key));
    if (id == NO_ID || !vec_extend(&hot->sums, (size_t)id + 1))
        return false;
    struct line_sum *sum = &hot->sums.at[id];
    sum->stack = sample->stack;
    sum->place = place;
    weight_add(&sum->weight, sample_log_amount(hot->log, sample).weight);
    return vec_push(&hot->sample_sums, id);
}

static bool sum_samples(struct hot_lines *hot) {
    struct intern keys = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < hot->log->samples.len; i++)
        ok = add_to_sum(hot, &keys, i);
    intern_free(&keys);
    return ok;
}

static bool weigh_lines(const struct hot_lines *hot, weighed_line_vec *lines) {
    struct intern places = {0};
    bool ok = true;
    vec_each (sum, &hot->sums) {
        const uint32_t key[] = {sum->place.file, sum->place.line};
        uint32_t id = intern_add(&places, STR_OBJECT(key));
        ok = id != NO_ID && vec_extend(lines, (size_t)id + 1);
        if (!ok)
            break;
        lines->at[id].place = sum->place;
        weight_add(&lines->at[id].weight, weight_abs(sum->weight));
    }
    intern_free(&places);
    return ok;
}

static int compare_places(const void *left, const void *right) {
    struct sample_place a = ((const struct weighed_line *)left)->place;
    struct sample_place b = ((const struct weighed_line *)right)->place;
    if (a.file != b.file)
        return (a.file > b.file) - (a.file < b.file);
    return (a.line > b.line) - (a.line < b.line);
}

static int compare_weights(const void *left, const void *right) {
    const struct weighed_line *a = left;
    const struct weighed_line *b = right;
    if (a->weight != b->weight)
        return (a->weight < b->weight) - (a->weight > b->weight);
    return compare_places(left, right);
}

// Returns the first bytes of a long line, without splitting a character of UTF-8.
static struct str cut_line(struct str text) {
    enum { MOST_TRAIL_BYTES = 3 };
    assert(text.len > LONGEST_KEPT_LINE);
    size_t length = LONGEST_KEPT_LINE;
    for (int i = 0; i < MOST_TRAIL_BYTES; i++) {
        unsigned char first_cut = (unsigned char)text.ptr[length];
        if ((first_cut & ~UTF8_TRAIL_MASK) != UTF8_TRAIL_MARK)
            break;
        length--;
    }
    return str_upto(text, length);
}

static bool keep_line(struct hot_lines *hot, struct excerpt *excerpt, uint32_t number,
                      struct str text) {
    struct buf cut = {0};
    if (text.len > LONGEST_KEPT_LINE) {
        buf_add(&cut, cut_line(text));
        buf_text(&cut, ELLIPSIS);
        text = buf_str(&cut);
    }
    uint32_t id = intern_add(&hot->texts, text);
    bool ok = !cut.failed && id != NO_ID;
    buf_free(&cut);
    if (!ok)
        return false;
    struct kept_line line = {number, intern_key(&hot->texts, id)};
    return vec_push(&excerpt->lines, line);
}

// Keeps a line and its context. Lines must come in rising order.
static bool keep_around(struct hot_lines *hot, const struct source_file *file,
                        struct sample_place place) {
    if (place.line > file->lines.len)
        return true;
    struct excerpt *excerpt = &hot->excerpts.at[place.file];
    uint32_t first = 1;
    if (place.line > HOT_LINE_CONTEXT)
        first = place.line - HOT_LINE_CONTEXT;
    if (excerpt->lines.len)
        first = MAX(first, vec_last(&excerpt->lines).number + 1);
    size_t last = MIN((size_t)place.line + HOT_LINE_CONTEXT, file->lines.len);
    for (uint32_t number = first; number <= last; number++)
        if (!keep_line(hot, excerpt, number, file->lines.at[number - 1]))
            return false;
    return true;
}

// Returns when the binary that a file went into was last written, or 0 if that is not known.
static int64_t time_of_build(const struct sample_log *log, uint32_t file) {
    struct stat status;
    const char *object = intern_key(&log->objects, log->file_objects.at[file]).ptr;
    if (stat(object, &status) != 0)
        return 0;
    return status.st_mtime;
}

// Makes the excerpt of the file that all of some lines are in.
static bool make_excerpt(struct reading *r, struct source_files *files,
                         const struct weighed_line *lines, size_t count) {
    uint32_t id = lines[0].place.file;
    struct str path = intern_key(&r->hot->log->files, id);
    const struct source_file *file = source_files_get(files, path);
    if (!file)
        return false;
    if (file->why_missing) {
        r->hot->excerpts.at[id].note = file->why_missing;
        r->missing++;
        return true;
    }
    source_files_check(files, path, lines[count - 1].place.line, time_of_build(r->hot->log, id));
    r->hot->excerpts.at[id].note = file->why_doubtful;
    for (size_t i = 0; i < count; i++)
        if (!keep_around(r->hot, file, lines[i].place))
            return false;
    return true;
}

// Only one file is in memory at a time. The lines must be sorted by their places.
static bool read_files(struct reading *r, const weighed_line_vec *lines) {
    size_t start = 0;
    while (start < lines->len) {
        size_t end = start + 1;
        while (end < lines->len && lines->at[end].place.file == lines->at[start].place.file)
            end++;
        struct source_files *files = source_files_new(r->search, r->diag);
        bool ok = files && make_excerpt(r, files, &lines->at[start], end - start);
        source_files_free(files);
        if (!ok)
            return false;
        start = end;
    }
    return true;
}

// Names the missing file that has the heaviest line.
static void warn_of_missing(const struct reading *r, weighed_line_vec *lines) {
    vec_sort(lines, compare_weights);
    vec_each (line, lines) {
        const struct excerpt *excerpt = &r->hot->excerpts.at[line->place.file];
        bool is_missing = excerpt->note && !excerpt->lines.len;
        if (!is_missing)
            continue;
        struct str path = intern_key(&r->hot->log->files, line->place.file);
        if (r->missing == 1)
            diag_warn(r->diag, "the graph lacks the source of %.*s: %s", STR_ARG(path),
                      excerpt->note);
        else
            diag_warn(r->diag, "the graph lacks the source of %zu files, such as %.*s: %s",
                      r->missing, STR_ARG(path), excerpt->note);
        return;
    }
}

static bool read_hottest(struct reading *r, weighed_line_vec *lines) {
    vec_sort(lines, compare_weights);
    lines->len = MIN(lines->len, (size_t)MOST_HOT_LINES);
    vec_sort(lines, compare_places);
    if (!read_files(r, lines))
        return false;
    if (r->missing)
        warn_of_missing(r, lines);
    return true;
}

bool hot_lines_gather(struct hot_lines *hot, const struct sample_log *log,
                      const struct source_search *search, struct diag *diag) {
    assert(log->sample_places.len == log->samples.len);
    hot->log = log;
    if (!sum_samples(hot) || !vec_extend(&hot->excerpts, intern_count(&log->files)))
        return false;
    struct reading reading = {.hot = hot, .search = search, .diag = diag};
    weighed_line_vec lines = {0};
    bool ok = weigh_lines(hot, &lines) && read_hottest(&reading, &lines);
    vec_free(&lines);
    return ok;
}

void hot_lines_free(struct hot_lines *hot) {
    vec_each (excerpt, &hot->excerpts)
        vec_free(&excerpt->lines);
    vec_free(&hot->excerpts);
    vec_free(&hot->sums);
    vec_free(&hot->sample_sums);
    intern_free(&hot->texts);
}
