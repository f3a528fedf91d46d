// The parts that the rows of all listings share.
#include "annotate/listing.h"

#include <assert.h>
#include <math.h>

#include "base/terminal.h"

// In columns of the terminal.
enum { SHARE_WIDTH = 8, TAB_WIDTH = 4, NARROWEST_TEXT = 16 };

// The counts from which fractions are rounded away, and from which a prefix such as M is used.
enum { WHOLE_FROM = 10000, SHORTENED_FROM = 10000000 };

// The percentages of a function's weight from which a row is shown, warm and hot.
static const double SHOWN_PERCENT = 0.5, WARM_PERCENT = 2, HOT_PERCENT = 10;

void listing_ink(const struct listing *listing, enum listing_ink ink) {
    static const char *const codes[] = {
        [LISTING_PLAIN] = "0", [LISTING_BOLD] = "1",   [LISTING_DIM] = "2",
        [LISTING_WARM] = "33", [LISTING_HOT] = "1;31",
    };
    if (listing->style.color)
        buf_printf(&listing->out->buf, "\033[%sm", codes[ink]);
}

// Appends a weight that has no unit to scale, in few enough digits for its column. The exact figure
// is in --tsv.
static void add_count(struct buf *text, weight_t amount) {
    static const char prefixes[] = "kMGTPE";
    const weight_t hundredth = WEIGHT_ONE / 100;
    weight_t size = weight_abs(amount);
    if (size >= SHORTENED_FROM * WEIGHT_ONE) {
        double scaled = weight_to_double(amount) / 1000;
        size_t prefix = 0;
        for (; fabs(scaled) >= 1000; prefix++)
            scaled /= 1000;
        assert(prefix < strlen(prefixes));
        buf_printf(text, "%.2f %c", scaled, prefixes[prefix]);
        return;
    }
    if (size >= WHOLE_FROM * WEIGHT_ONE)
        amount = weight_mean(amount, (size_t)WEIGHT_ONE) * WEIGHT_ONE;
    else if (size > WEIGHT_ONE)
        amount = weight_mean(amount, (size_t)hundredth) * hundredth;
    weight_format_grouped(text, amount);
}

void listing_amount(const struct listing *listing, weight_t amount) {
    const char *unit = listing->annotation->profile->header.unit;
    struct buf text = {0};
    if (unit_scales(unit))
        weight_format_human(&text, amount, unit);
    else
        add_count(&text, amount);
    buf_printf(&listing->out->buf, " %*s", LISTING_AMOUNT_WIDTH - 1, buf_cstr(&text));
    listing->out->buf.failed |= text.failed;
    buf_free(&text);
}

// Returns the length of the template arguments at the start of a text, or 0 if they do not end.
static size_t arguments_length(struct str text) {
    size_t depth = 0;
    for (size_t i = 0; i < text.len; i++) {
        if (text.ptr[i] == '<')
            depth++;
        else if (text.ptr[i] == '>' && text.ptr[i - 1] != '-')
            depth--;
        if (!depth)
            return i + 1;
    }
    return 0;
}

void listing_short_name(struct buf *out, struct str name) {
    while (name.len) {
        struct str head = str_upto(name, str_index(name, '<'));
        buf_add(out, head);
        name = str_from(name, head.len);
        // Rust's <T as Trait> and C++'s operator< are not arguments.
        bool follows_name = head.len && !str_ends(head, "operator");
        size_t length = follows_name ? arguments_length(name) : 0;
        if (length) {
            buf_text(out, "<>");
        } else {
            length = MIN(name.len, 1);
            buf_add(out, str_upto(name, length));
        }
        name = str_from(name, length);
    }
}

static double percent_of(weight_t part, weight_t whole) {
    // Weights of both signs may cancel in the whole.
    return weight_percent(weight_abs(part), MAX(weight_abs(whole), weight_abs(part)));
}

bool listing_is_hot(const struct listing *listing, const struct hot_function *function,
                    weight_t self, weight_t total) {
    if (percent_of(self, function->self) >= SHOWN_PERCENT)
        return true;
    return listing->annotation->has_totals && percent_of(total, function->total) >= SHOWN_PERCENT;
}

static enum listing_ink heat_of(weight_t part, weight_t whole) {
    double percent = percent_of(part, whole);
    if (percent >= HOT_PERCENT)
        return LISTING_HOT;
    if (percent >= WARM_PERCENT)
        return LISTING_WARM;
    return LISTING_PLAIN;
}

// Appends a weight with its unit, as it stands in a sentence.
static void add_quantity(const struct listing *listing, weight_t amount) {
    struct buf *out = &listing->out->buf;
    const char *unit = listing->annotation->profile->header.unit;
    weight_format_human(out, amount, unit);
    if (unit && !unit_scales(unit)) {
        buf_char(out, ' ');
        terminal_text(out, str_of(unit), SIZE_MAX);
    }
}

void listing_grand_total(const struct listing *listing) {
    buf_text(&listing->out->buf, "Total: ");
    add_quantity(listing, listing->annotation->total);
    buf_char(&listing->out->buf, '\n');
}

static void add_part(const struct listing *listing, const char *label, weight_t amount) {
    struct buf *out = &listing->out->buf;
    buf_text(out, label);
    add_quantity(listing, amount);
    buf_printf(out, " (%.2f%%)", weight_percent(amount, listing->annotation->total));
}

void listing_heading(const struct listing *listing, const struct hot_function *function) {
    struct buf *out = &listing->out->buf;
    buf_char(out, '\n');
    listing_ink(listing, LISTING_BOLD);
    terminal_text(out, function->name, listing->style.columns);
    listing_ink(listing, LISTING_PLAIN);
    buf_char(out, '\n');

    size_t row_start = out->len;
    add_part(listing, "  self ", function->self);
    if (listing->annotation->has_totals)
        add_part(listing, ", total ", function->total);
    if (function->routine && function->routine->is_jit)
        buf_printf(out, ", compiled at %" PRIx64, function->routine->start);
    if (function->object.len)
        buf_text(out, ", in ");
    listing_end_row(listing, row_start, str_basename(function->object));
}

void listing_weight_titles(const struct listing *listing) {
    struct buf *out = &listing->out->buf;
    buf_printf(out, "%*s%*s", LISTING_AMOUNT_WIDTH, "self", SHARE_WIDTH, "%");
    if (listing->annotation->has_totals)
        buf_printf(out, "%*s", LISTING_AMOUNT_WIDTH, "total");
    buf_text(out, "  ");
}

void listing_weights(const struct listing *listing, const struct hot_function *function,
                     weight_t self, weight_t total) {
    struct buf *out = &listing->out->buf;
    if (self) {
        listing_ink(listing, heat_of(self, function->self));
        listing_amount(listing, self);
        buf_printf(out, " %*.2f%%", SHARE_WIDTH - 2, weight_percent(self, function->self));
        listing_ink(listing, LISTING_PLAIN);
    } else {
        buf_printf(out, "%*s", LISTING_AMOUNT_WIDTH + SHARE_WIDTH, "");
    }

    if (listing->annotation->has_totals && total) {
        listing_ink(listing, heat_of(total, function->total));
        listing_amount(listing, total);
        listing_ink(listing, LISTING_PLAIN);
    } else if (listing->annotation->has_totals) {
        buf_printf(out, "%*s", LISTING_AMOUNT_WIDTH, "");
    }
    buf_text(out, "  ");
}

// Returns the columns that our own text takes, in which each escape sequence sets an ink.
static size_t width_without_inks(struct str row) {
    size_t width = 0;
    while (row.len) {
        width += terminal_width(str_split(&row, '\033'));
        str_split(&row, 'm');
    }
    return width;
}

static void expand_tabs(struct buf *out, struct str text) {
    size_t column = 0;
    while (text.len) {
        struct str piece = str_upto(text, str_index(text, '\t'));
        buf_add(out, piece);
        if (piece.len == text.len)
            return;
        column += terminal_width(piece);
        size_t gap = TAB_WIDTH - column % TAB_WIDTH;
        buf_printf(out, "%*s", (int)gap, "");
        column += gap;
        text = str_from(text, piece.len + 1);
    }
}

// Appends text in at most so many columns. Code is read from its start, so its end is what goes.
static void add_cut(struct buf *out, struct str text, size_t room) {
    bool fits = terminal_fit(text, room).len == text.len;
    if (fits) {
        terminal_text(out, text, SIZE_MAX);
        return;
    }
    terminal_text(out, terminal_fit(text, room - strlen("...")), SIZE_MAX);
    buf_text(out, "...");
}

void listing_end_row(const struct listing *listing, size_t row_start, struct str text) {
    struct buf *out = &listing->out->buf;
    assert(row_start <= out->len);
    size_t used = width_without_inks(str_from(buf_str(out), row_start));
    size_t room = NARROWEST_TEXT;
    if (listing->style.columns > used + NARROWEST_TEXT)
        room = listing->style.columns - used;

    struct buf expanded = {0};
    expand_tabs(&expanded, str_trim_end(text));
    add_cut(out, buf_str(&expanded), room);
    out->failed |= expanded.failed;
    buf_free(&expanded);

    while (out->len > row_start && out->ptr[out->len - 1] == ' ')
        out->len--;
    listing_ink(listing, LISTING_PLAIN);
    buf_char(out, '\n');
}
