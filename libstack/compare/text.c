// The figures, names and inks that stacktop's forms of output share.
#include "compare/text.h"

#include "base/terminal.h"

// The fewest columns of the terminal that a name gets.
enum { NARROWEST_NAME = 16 };

void text_ink(struct buf *out, const struct text_style *style, enum ink ink) {
    static const char *const codes[] = {
        [INK_NONE] = "0", [INK_BOLD] = "1", [INK_DIM] = "2", [INK_GREW] = "31", [INK_SHRANK] = "34",
    };
    if (style->color)
        buf_printf(out, "\033[%sm", codes[ink]);
}

static weight_t round_to_hundredths(weight_t amount) {
    weight_t hundredths;
    if (!weight_scale(amount, 100, WEIGHT_ONE, &hundredths))
        return amount;
    weight_t rounded = hundredths * (WEIGHT_ONE / 100);
    return MIN(MAX(rounded, -WEIGHT_MAX), WEIGHT_MAX);
}

static weight_t round_to_step(weight_t amount, weight_t step) {
    weight_t magnitude = (weight_abs(amount) + step / 2) / step * step;
    magnitude = MIN(magnitude, WEIGHT_MAX);
    return amount < 0 ? -magnitude : magnitude;
}

weight_t text_rough(weight_t amount) {
    weight_t step = 1;
    while (weight_abs(amount) / step >= 1000)
        step *= 10;
    return round_to_step(amount, step);
}

void text_figure(struct buf *out, const struct profile *profile, weight_t amount, bool is_change) {
    const char *unit = profile->header.unit;
    if (!unit_scales(unit) && weight_abs(amount) > WEIGHT_ONE)
        amount = round_to_hundredths(amount); // the exact figure is in --tsv
    if (noise_is_known(profile) && weight_abs(amount) < WEIGHT_ONE)
        amount = text_rough(amount); // a mean, such as a third
    if (is_change && amount > 0)
        buf_char(out, '+');
    weight_format_human(out, amount, unit);
}

// A unit may be any text, so only known ones lose their "s".
static struct str singular_of(const char *unit) {
    static const char *const plurals[] = {"samples", "cycles",  "instructions", "events",
                                          "calls",   "objects", "allocations",  "page-faults"};
    for (size_t i = 0; i < COUNT_OF(plurals); i++)
        if (!strcmp(unit, plurals[i]))
            return (struct str){unit, strlen(unit) - 1};
    return str_of(unit);
}

void text_quantity(struct buf *out, const struct profile *profile, weight_t amount) {
    const char *unit = profile->header.unit;
    text_figure(out, profile, amount, false);
    if (!unit || unit_scales(unit))
        return;
    buf_char(out, ' ');
    bool is_one = weight_abs(amount) == WEIGHT_ONE;
    terminal_text(out, is_one ? singular_of(unit) : str_of(unit), SIZE_MAX);
}

// Appends a figure in a column of its own, and frees it.
static void add_aligned(struct buf *out, struct buf *text) {
    buf_printf(out, " %*s", AMOUNT_WIDTH - 1, buf_cstr(text));
    if (text->failed)
        out->failed = true;
    buf_free(text);
}

void text_amount(struct buf *out, const struct profile *profile, weight_t amount, bool is_change) {
    struct buf text = {0};
    text_figure(&text, profile, amount, is_change);
    add_aligned(out, &text);
}

void text_name(struct buf *out, const struct text_style *style, struct str name, size_t used) {
    size_t room = NARROWEST_NAME;
    if (style->columns > used + NARROWEST_NAME)
        room = style->columns - used;
    terminal_text(out, name, room);
    buf_char(out, '\n');
}

void text_total(struct buf *out, const struct profile *profile, const char *label, weight_t total) {
    const char *unit = profile->header.unit;
    buf_text(out, label);
    weight_format_human(out, total, unit);
    if (unit && !unit_scales(unit)) {
        buf_char(out, ' ');
        terminal_text(out, str_of(unit), SIZE_MAX);
    }
}

void text_interval(struct buf *out, const struct profile *profile, struct bounds interval) {
    text_figure(out, profile, interval.low, true);
    buf_text(out, " to ");
    text_figure(out, profile, interval.high, true);
}

void text_margin(struct buf *out, const struct profile *profile, struct bounds interval) {
    struct buf text = {0};
    buf_text(&text, "+/-");
    text_figure(&text, profile, text_rough((interval.high - interval.low) / 2), false);
    add_aligned(out, &text);
}

struct sides text_true_totals(const struct profile *profile, struct sides total) {
    weight_t scale = profile->header.scale;
    weight_t before;
    if (!scale || !weight_scale(total.before, WEIGHT_ONE, scale, &before))
        return total;
    // The factor has only nine places, so drop the digits that it cannot vouch for.
    weight_t step = 1;
    while (step < weight_abs(before) / scale)
        step *= 10;
    total.before = round_to_step(before, step);
    return total;
}

void text_scaling(struct buf *out, const struct profile *profile) {
    if (profile->header.scale)
        buf_printf(out, "Shares are compared: the weights before are scaled by %.4g.\n",
                   weight_to_double(profile->header.scale));
}
