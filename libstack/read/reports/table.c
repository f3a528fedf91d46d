#include "read/reports/table.h"

#include <assert.h>

#include "read/line_loop.h"
#include "read/reports/outline.h"

#define NO_COLUMN SIZE_MAX
// Two decimal places are off by up to one part in so many.
enum { ROUNDING_PARTS = 200 };

struct state {
    const struct table_layout *layout;
    struct outline tree;
    struct cells cells;
    size_t width; // up to the last heading; 0 before the headings
    size_t level;
    size_t function;
    size_t module;
    size_t file;
    const struct weight_column *weights[MOST_METRICS]; // those that the table has
    size_t weight_columns[MOST_METRICS];               // and where
    size_t inclusive;                                  // the first one's column with callees
    weight_t stated;                                   // that column's sum over the roots
};

static bool refuse(const struct state *s, const char *fault) {
    struct input *in = s->tree.in;
    return diag_fail(in->diag, "%s:%" PRIu64 ": %s; %s", in->name, in->line, fault,
                     s->layout->cure);
}

static inline struct str cell_at(const struct state *s, size_t column) {
    if (column >= s->cells.row.len)
        return STR("");
    return str_trim(s->cells.row.at[column]);
}

static bool is_heading(struct str cell, const char *heading) {
    for (; *heading; heading++) {
        if (*heading == ' ')
            continue;
        str_take(&cell, is_blank);
        if ((str_at(cell, 0) | ASCII_CASE_BIT) != (*heading | ASCII_CASE_BIT))
            return false;
        cell = str_from(cell, 1);
    }
    return !cell.len;
}

static size_t find_column(const struct state *s, const char *heading) {
    for (size_t i = 0; heading && i < s->cells.row.len; i++)
        if (is_heading(cell_at(s, i), heading))
            return i;
    return NO_COLUMN;
}

// Returns the number of cells up to the last that is not empty.
static size_t filled_width(const struct state *s) {
    size_t width = s->cells.row.len;
    while (width && !cell_at(s, width - 1).len)
        width--;
    return width;
}

static bool end_table(struct state *s) {
    if (!s->width)
        return true;
    if (!outline_close(&s->tree))
        return false;
    if (s->inclusive == NO_COLUMN)
        return true;
    weight_t slack = 0;
    if (s->weights[0]->kind != WHOLE_NUMBER)
        slack = WEIGHT_ONE / ROUNDING_PARTS * MAX(s->weights[0]->factor, 1) * (s->tree.rows + 1);
    return outline_check_sum(&s->tree, 0, s->stated, slack);
}

static bool find_weights(struct state *s) {
    assert(s->layout->weight_count <= MOST_METRICS);
    for (size_t i = 0; i < s->layout->weight_count; i++) {
        const struct weight_column *weight = &s->layout->weights[i];
        size_t column = find_column(s, weight->heading);
        if (column == NO_COLUMN)
            continue;
        s->weights[s->tree.metric_count] = weight;
        s->weight_columns[s->tree.metric_count] = column;
        struct metric_spec spec = {.name = str_of(weight->metric), .unit = str_of(weight->unit)};
        if (!outline_add_metric(&s->tree, &spec))
            return false;
    }
    if (!s->tree.metric_count)
        return refuse(s, "no column has self weights of a known kind");
    s->inclusive = find_column(s, s->weights[0]->inclusive);
    return true;
}

static bool start_table(struct state *s) {
    if (!end_table(s))
        return false;
    outline_restart(&s->tree);
    s->cells.decimal_mark = 0;
    s->stated = 0;
    s->width = filled_width(s);
    s->level = find_column(s, s->layout->level);
    s->function = find_column(s, s->layout->function);
    s->module = find_column(s, s->layout->module);
    s->file = find_column(s, s->layout->file);
    if (s->layout->level && s->level == NO_COLUMN)
        return refuse(s, "no column gives the rows' levels, so this is no call tree");
    return find_weights(s);
}

// Tries each separator on a line. If one makes it a row of headings, that separator is kept.
static enum cell_status split_headings(struct state *s, struct str line) {
    char earlier = s->cells.separator;
    str_eat(&line, "\xef\xbb\xbf"); // the byte order mark of a file that was joined to another
    for (const char *separator = ",;\t|"; *separator; separator++) {
        s->cells.separator = *separator;
        enum cell_status status = cells_split(&s->cells, line);
        if (status == CELL_NO_MEMORY)
            return status;
        if (status == CELL_OK && find_column(s, s->layout->function) != NO_COLUMN)
            return CELL_OK;
    }
    s->cells.separator = earlier;
    return CELL_INVALID;
}

// Fails the whole input, with CELL_AMBIGUOUS, if the number can be read in two ways.
static enum cell_status read_weight(struct state *s, size_t column,
                                    const struct weight_column *weight, weight_t *value) {
    struct str text = cell_at(s, column);
    if (weight->suffix && str_chop(&text, weight->suffix))
        text = str_trim(text);
    enum cell_status status = cells_number(&s->cells, text, weight->kind, value);
    if (status == CELL_AMBIGUOUS) {
        struct input *in = s->tree.in;
        diag_describe(in->diag,
                      "%s:%" PRIu64 ": %.*s may have a fraction or grouped digits; save the table "
                      "with commas between cells, decimal points and no grouping",
                      in->name, in->line, STR_ARG(text));
    }
    if (status != CELL_OK || !weight->factor)
        return status;
    *value *= weight->factor;
    return weight_fits(*value) ? CELL_OK : CELL_INVALID;
}

static enum cell_status read_weights(struct state *s, weight_t *values) {
    enum cell_status status = CELL_OK;
    for (size_t i = 0; status == CELL_OK && i < s->tree.metric_count; i++)
        status = read_weight(s, s->weight_columns[i], s->weights[i], &values[i]);
    return status;
}

// Returns the row's level, or 0 if it is unreadable, so that no row is given a wrong caller.
static size_t read_level(struct state *s, bool *is_known) {
    *is_known = false;
    if (!s->layout->level) {
        if (s->function >= s->cells.row.len)
            return 0;
        *is_known = true;
        struct str name = s->cells.row.at[s->function];
        return str_take(&name, is_blank).len;
    }
    weight_t level;
    if (cells_number(&s->cells, cell_at(s, s->level), WHOLE_NUMBER, &level) != CELL_OK)
        return 0;
    *is_known = true;
    return (size_t)(level / WEIGHT_ONE);
}

static bool push_function(struct state *s, size_t level) {
    struct native_frame frame = {.symbol = cell_at(s, s->function),
                                 .object = cell_at(s, s->module),
                                 .file = cell_at(s, s->file)};
    bool is_label = !level && (!s->layout->root || str_is(frame.symbol, s->layout->root));
    if (is_label) {
        struct owner_frame root = {.name = frame.symbol, .is_process = true};
        return collector_push_owner(s->tree.collector, &s->tree.frames, &root);
    }
    if (str_is(frame.object, "[Unknown]"))
        frame.object = STR("");
    if (str_is(frame.file, "[Unknown]"))
        frame.file = STR("");
    return outline_push(&s->tree, &frame);
}

static bool add_root_total(struct state *s) {
    if (s->inclusive == NO_COLUMN)
        return true;
    weight_t total = 0;
    enum cell_status status = read_weight(s, s->inclusive, s->weights[0], &total);
    if (status == CELL_INVALID)
        return damage_note(&s->tree.damage, s->tree.in->line, "the root's total is no number");
    weight_add(&s->stated, total);
    return status == CELL_OK;
}

// Tells whether the last line has no newline and ends in a weight, which may have lost digits.
static bool ends_in_weight(const struct state *s) {
    for (size_t i = 0; s->tree.in->line_cut && i < s->tree.metric_count; i++)
        if (s->weight_columns[i] + 1 == s->cells.row.len)
            return true;
    return false;
}

static bool add_row(struct state *s, bool is_split) {
    struct outline *tree = &s->tree;
    bool has_level;
    size_t level = read_level(s, &has_level);
    if (!is_split || !has_level || !cell_at(s, s->function).len)
        return outline_skip(tree, level, "the row lacks its level, its function or a quote");
    bool is_cut = tree->in->line_cut && s->cells.row.len < s->width;
    if (is_cut || filled_width(s) > s->width)
        return outline_skip(tree, level, "the row's cells do not match the headings");
    weight_t values[MOST_METRICS];
    enum cell_status status = read_weights(s, values);
    if (status == CELL_INVALID)
        return outline_skip(tree, level, "a weight is no number in its column's unit");
    if (status != CELL_OK)
        return false;
    if (ends_in_weight(s))
        diag_warn(tree->in->diag, "%s:%" PRIu64 ": the last number may be cut; no newline follows",
                  tree->in->name, tree->in->line);
    enum row_result result = outline_open(tree, level, values);
    if (result != ROW_OPENED)
        return result == ROW_SKIPPED;
    if (tree->open.len == 1 && !add_root_total(s))
        return false;
    return push_function(s, level);
}

// Returns whether a line holds a heading. On short lines this beats memmem, which builds a table.
static bool mentions(struct str line, const char *heading) {
    for (;;) {
        line = str_from(line, str_index(line, heading[0]));
        if (!line.len)
            return false;
        if (str_starts(line, heading))
            return true;
        line = str_from(line, 1);
    }
}

static bool accept_line(void *state, struct str line) {
    struct state *s = state;
    if (str_starts(line, "war:")) // a warning that VTune puts among its output
        return true;
    // What comes before the headings is a title.
    if (!s->width || mentions(line, s->layout->function)) {
        enum cell_status status = split_headings(s, line);
        if (status == CELL_OK)
            return start_table(s);
        if (status == CELL_NO_MEMORY || !s->width)
            return status != CELL_NO_MEMORY;
    }
    enum cell_status status = cells_split(&s->cells, line);
    if (status == CELL_NO_MEMORY)
        return false;
    if (status == CELL_OK && !filled_width(s))
        return true;
    return add_row(s, status == CELL_OK);
}

static bool finish(struct state *s) {
    if (!s->width)
        return refuse(s, "there is no row of CSV headings");
    return end_table(s) && damage_report(&s->tree.damage, s->layout->cure);
}

bool read_table(struct input *in, struct collector *collector, const struct table_layout *layout) {
    struct state s = {.layout = layout};
    outline_init(&s.tree, in, collector);
    collector_note_merged(collector, layout->profiler);
    bool ok = read_each_line(in, collector, accept_line, &s) && finish(&s);
    outline_free(&s.tree);
    cells_free(&s.cells);
    return ok;
}
