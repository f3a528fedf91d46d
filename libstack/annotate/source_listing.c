// A function's source lines with their weights, for people.
#include "annotate/listing.h"

#include "base/terminal.h"
#include "collect/native.h"

// In columns of the terminal.
enum { NUMBER_WIDTH = 6, INLINED_NAME_WIDTH = 40 };

// A listing in the making.
struct source_writer {
    const struct listing *listing;
    const struct hot_function *function;
    struct buf *out;
    bool shows_all; // no line stands out, so none is folded
};

// A function's lines in one file, as they are being written.
struct file_part {
    const struct source_file *file;
    const struct hot_line *next, *end; // the lines with weight that are still to come
    uint64_t written;                  // the number of the latest line, or 0
};

// Lines with weight that are too cold to show.
struct fold {
    size_t count;
    weight_t self;
};

static bool is_shown(const struct source_writer *w, const struct hot_line *line) {
    return w->shows_all || listing_is_hot(w->listing, w->function, line->self, line->total);
}

// Returns an empty text where the file lacks the line.
static struct str text_of(const struct source_file *file, uint64_t number) {
    if (number == 0 || number > file->lines.len)
        return STR("");
    return file->lines.at[number - 1];
}

static const struct source_file *open_file_of(const struct source_writer *w,
                                              const struct hot_line *line) {
    const struct source_file *file = source_files_get(w->listing->files, line->file);
    const struct routine *routine = w->function->routine;
    int64_t built = routine ? routine->built : 0;
    source_files_check(w->listing->files, line->file, line->line, built);
    return file;
}

// Starts a row that has no line number, and leaves the ink dim. Returns where it starts.
static size_t start_side_row(const struct source_writer *w, weight_t self, weight_t total,
                             size_t depth) {
    size_t row_start = w->out->len;
    listing_weights(w->listing, w->function, self, total);
    buf_printf(w->out, "%*s  ", NUMBER_WIDTH, "");
    listing_ink(w->listing, LISTING_DIM);
    for (size_t i = 0; i < depth; i++)
        buf_text(w->out, "| ");
    return row_start;
}

static void write_fold(const struct source_writer *w, struct fold fold, size_t depth) {
    size_t row_start = start_side_row(w, fold.self, 0, depth);
    buf_text(w->out, "...");
    if (fold.count)
        buf_printf(w->out, " %zu line%s with little weight", fold.count, plural(fold.count));
    listing_end_row(w->listing, row_start, STR(""));
}

static bool write_inlined_row(const struct source_writer *w, const struct hot_line *line,
                              size_t depth) {
    const struct source_file *file = open_file_of(w, line);
    if (!file)
        return false;
    size_t row_start = start_side_row(w, line->self, line->total, depth);
    bool is_narrow = w->listing->style.columns != SIZE_MAX;
    struct buf name = {0};
    listing_short_name(&name, line->function);
    terminal_text(w->out, buf_str(&name), is_narrow ? INLINED_NAME_WIDTH : SIZE_MAX);
    w->out->failed |= name.failed;
    buf_free(&name);
    if (line->line) {
        buf_char(w->out, ' ');
        terminal_text(w->out, str_basename(line->file), SIZE_MAX);
        buf_printf(w->out, ":%" PRIu64, line->line);
    }
    listing_ink(w->listing, LISTING_PLAIN);
    buf_text(w->out, "  ");
    listing_end_row(w->listing, row_start, str_trim(text_of(file, line->line)));
    return true;
}

// Writes the code that is inlined at a line.
static bool write_inlined(const struct source_writer *w, const struct hot_line *caller,
                          size_t depth) {
    struct fold fold = {0};
    vec_each (line, &caller->inlined) {
        if (!is_shown(w, line)) {
            fold.count++;
            fold.self += line->self;
        } else if (!write_inlined_row(w, line, depth) || !write_inlined(w, line, depth + 1)) {
            return false;
        }
    }
    bool is_partial = fold.count < caller->inlined.len;
    if (fold.self && is_partial)
        write_fold(w, fold, depth);
    return true;
}

// Writes a line of the file, which has weight if it is the part's next.
static bool write_line(const struct source_writer *w, struct file_part *part, uint64_t number) {
    static const struct hot_line weightless;
    const struct hot_line *line = &weightless;
    if (part->next < part->end && part->next->line == number)
        line = part->next++;
    part->written = number;

    size_t row_start = w->out->len;
    listing_weights(w->listing, w->function, line->self, line->total);
    listing_ink(w->listing, LISTING_DIM);
    buf_printf(w->out, "%*" PRIu64 "  ", NUMBER_WIDTH, number);
    if (line != &weightless)
        listing_ink(w->listing, LISTING_PLAIN);
    listing_end_row(w->listing, row_start, text_of(part->file, number));
    return write_inlined(w, line, 1) && output_spill(w->listing->out);
}

// Passes the lines with weight up to a number.
static struct fold fold_through(struct file_part *part, uint64_t number) {
    struct fold fold = {0};
    for (; part->next < part->end && part->next->line <= number; part->next++) {
        fold.count++;
        fold.self += part->next->self;
    }
    return fold;
}

// Writes a hot line with its context, as far as they are not written yet.
static bool write_around(const struct source_writer *w, struct file_part *part, uint64_t hot) {
    uint64_t length = part->file->lines.len;
    uint64_t first = hot, last = hot;
    if (hot <= length) {
        first -= MIN(w->listing->style.context, hot - 1);
        last += MIN(w->listing->style.context, length - hot);
    }
    if (last <= part->written)
        return true;

    first = MAX(first, part->written + 1);
    struct fold fold = fold_through(part, first - 1);
    bool leaves_gap = part->written && first > part->written + 1 && !part->file->why_missing;
    if (fold.count || leaves_gap)
        write_fold(w, fold, 0);
    for (uint64_t i = 0; i <= last - first; i++)
        if (!write_line(w, part, first + i))
            return false;
    return true;
}

static void write_why_missing(const struct listing *listing, const struct source_file *file) {
    struct buf *out = &listing->out->buf;
    buf_text(out, "  no source for ");
    terminal_text(out, file->path, SIZE_MAX);
    buf_printf(out, ": %s\n", file->why_missing);
}

static void write_titles(const struct source_writer *w, const struct source_file *file) {
    if (file->why_missing)
        write_why_missing(w->listing, file);
    size_t row_start = w->out->len;
    listing_ink(w->listing, LISTING_BOLD);
    listing_weight_titles(w->listing);
    buf_printf(w->out, "%*s  ", NUMBER_WIDTH, "line");
    // The end of a path says the most, so it is not cut as source is.
    size_t used = w->out->len - row_start;
    size_t columns = MAX(w->listing->style.columns, used + INLINED_NAME_WIDTH);
    terminal_text(w->out, file->path, columns - used);
    listing_ink(w->listing, LISTING_PLAIN);
    buf_char(w->out, '\n');
}

// Writes lines that all have one file.
static bool write_part(const struct source_writer *w, const struct hot_line *first,
                       const struct hot_line *end) {
    struct file_part part = {.file = open_file_of(w, end - 1), .next = first, .end = end};
    if (!part.file)
        return false;
    write_titles(w, part.file);
    for (const struct hot_line *line = first; line < end; line++)
        if (is_shown(w, line) && !write_around(w, &part, line->line))
            return false;
    struct fold fold = fold_through(&part, UINT64_MAX);
    if (fold.count)
        write_fold(w, fold, 0);
    return true;
}

static bool write_parts(const struct source_writer *w) {
    const struct hot_line *first = w->function->lines.at;
    const struct hot_line *end = first + w->function->lines.len;
    while (first < end) {
        const struct hot_line *next = first;
        while (next < end && str_eq(next->file, first->file))
            next++;
        if (!write_part(w, first, next))
            return false;
        first = next;
    }
    return true;
}

static const char *cure_for_lines(const struct hot_function *function) {
    if (native_is_jit(function->object))
        return "JIT code has them only in a jitdump with debug information";
    return "build it with -g, or install its debug information";
}

bool source_listing_write(const struct listing *listing, const struct hot_function *function) {
    struct source_writer w = {listing, function, &listing->out->buf, false};
    listing_heading(listing, function);
    if (!function->lines.len) {
        buf_printf(w.out, "  no source: its lines are not known; %s\n", cure_for_lines(function));
        return true;
    }

    bool has_hot_line = false;
    weight_t without_line = function->self;
    vec_each (line, &function->lines) {
        has_hot_line |= is_shown(&w, line);
        without_line -= line->self;
    }
    w.shows_all = !has_hot_line;
    if (!write_parts(&w))
        return false;
    if (without_line)
        listing_end_row(listing, start_side_row(&w, without_line, 0, 0), STR("(no line)"));
    return output_spill(listing->out);
}

bool source_is_at_hand(const struct listing *listing, const struct hot_function *function,
                       bool *is_at_hand) {
    *is_at_hand = false;
    vec_each (line, &function->lines) {
        const struct source_file *file = source_files_get(listing->files, line->file);
        if (!file)
            return false;
        *is_at_hand |= !file->why_missing;
    }
    return true;
}

bool source_explain(const struct listing *listing, const struct hot_function *function) {
    const struct source_writer w = {.listing = listing, .function = function};
    const struct source_file *previous = NULL;
    vec_each (line, &function->lines) {
        const struct source_file *file = open_file_of(&w, line);
        if (!file)
            return false;
        if (file->why_missing && file != previous)
            write_why_missing(listing, file);
        previous = file;
    }
    return true;
}
