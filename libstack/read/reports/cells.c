#include "read/reports/cells.h"

enum {
    GROUP_DIGITS = 3,
    EXACT_PLACES = 9, // the decimals that a weight holds
};

static bool is_space(char c) {
    return c == ' ';
}

// Copies what is inside quotes, and removes it with the closing one.
static bool unquote(struct buf *out, struct str *line) {
    for (;;) {
        size_t quote = str_index(*line, '"');
        if (quote == line->len)
            return false;
        buf_add(out, str_split(line, '"'));
        if (!str_eat(line, "\""))
            return true;
        buf_char(out, '"');
    }
}

// Removes a cell, but not the separator after it. VTune indents outside the quotes.
static bool take_cell(struct cells *cells, struct str *line, struct str *cell) {
    struct str rest = *line;
    struct str indentation = str_take(&rest, is_space);
    if (!str_eat(&rest, "\"")) {
        *cell = str_upto(*line, str_index(*line, cells->separator));
        *line = str_from(*line, cell->len);
        return true;
    }
    size_t start = cells->text.len;
    buf_add(&cells->text, indentation);
    if (!unquote(&cells->text, &rest))
        return false;
    *cell = str_from(buf_str(&cells->text), start);
    str_take(&rest, is_space);
    *line = rest;
    return !rest.len || rest.ptr[0] == cells->separator;
}

enum cell_status cells_split(struct cells *cells, struct str line) {
    cells->row.len = 0;
    cells->text.len = 0;
    // With room for the whole line, the text never moves from under earlier cells.
    if (!buf_reserve(&cells->text, line.len))
        return CELL_NO_MEMORY;
    for (;;) {
        struct str cell;
        if (!take_cell(cells, &line, &cell))
            return CELL_INVALID;
        if (!vec_push(&cells->row, cell))
            return CELL_NO_MEMORY;
        if (!line.len)
            return CELL_OK;
        line = str_from(line, 1);
    }
}

static bool is_no_digit(char c) {
    return !is_digit(c);
}

static bool is_group_mark(struct str mark) {
    static const char *const marks[] = {",", ".", " ", "'", "\u00a0", "\u202f", "\u2009", "\u2019"};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (str_is(mark, marks[i]))
            return true;
    return false;
}

// Copies the digits of a whole number. India's groups have two digits, except for the last.
static bool ungroup(struct buf *digits, struct str text, char decimal_mark) {
    struct str group = str_take(&text, is_digit);
    buf_add(digits, group);
    if (!text.len)
        return true;
    if (!group.len || group.len > GROUP_DIGITS || group.ptr[0] == '0')
        return false;
    struct str rest = text;
    struct str mark = str_take(&rest, is_no_digit);
    if (!is_group_mark(mark) || mark.ptr[0] == decimal_mark)
        return false;
    while (text.len) {
        if (!str_eq(str_take(&text, is_no_digit), mark))
            return false;
        group = str_take(&text, is_digit);
        if (group.len != GROUP_DIGITS && group.len != GROUP_DIGITS - 1)
            return false;
        buf_add(digits, group);
    }
    return group.len == GROUP_DIGITS;
}

// Sets `mark` to the number's decimal mark, or to 0 if it has none.
static enum cell_status find_decimal_mark(const struct cells *cells, struct str text,
                                          enum number_kind kind, char *mark) {
    size_t places = str_take_back(&text, is_digit).len;
    char last = str_last(text);
    *mark = 0;
    if (!is_one_of(last, ".,"))
        return CELL_OK;
    text.len--;
    if (str_index(text, last) < text.len)
        return CELL_OK;
    bool may_be_grouped = places == GROUP_DIGITS && text.len <= GROUP_DIGITS &&
                          str_all(text, is_digit) && text.ptr[0] != '0';
    if (!may_be_grouped || kind == SMALL_NUMBER) {
        *mark = last;
        return CELL_OK;
    }
    if (kind == WHOLE_NUMBER)
        return CELL_OK;
    char known = cells->decimal_mark;
    // Where commas part the cells, a point is taken as it is in English.
    if (!known && cells->separator == ',' && last == '.')
        known = '.';
    if (!known)
        return CELL_AMBIGUOUS;
    if (known == last)
        *mark = last;
    return CELL_OK;
}

static bool is_before_exponent(char c) {
    return !is_one_of(c, "eE");
}

// Parses a count such as 1,234,567.
static bool parse_english_count(struct str text, weight_t *value) {
    struct str group = str_take(&text, is_digit);
    uint64_t count;
    if (group.len > GROUP_DIGITS || !str_to_u64(group, &count) || group.ptr[0] == '0')
        return false;
    while (str_eat(&text, ",")) {
        group = str_take(&text, is_digit);
        uint64_t part;
        if (group.len != GROUP_DIGITS || count > UINT32_MAX || !str_to_u64(group, &part))
            return false;
        count = count * 1000 + part;
    }
    if (text.len)
        return false;
    *value = count * WEIGHT_ONE;
    return true;
}

// Parses the usual number, such as 12 or 0.25, which can be read in only one way.
static bool parse_plain(struct cells *cells, struct str text, weight_t *value) {
    struct str whole = str_take(&text, is_digit);
    uint64_t units;
    if (!str_to_u64(whole, &units))
        return false;
    uint64_t fraction = 0;
    if (text.len) {
        bool has_point = str_eat(&text, ".");
        bool may_be_grouped = text.len == GROUP_DIGITS && units != 0;
        if (!has_point || may_be_grouped || text.len > EXACT_PLACES || !str_to_u64(text, &fraction))
            return false;
        for (size_t place = text.len; place < EXACT_PLACES; place++)
            fraction *= 10;
        cells->decimal_mark = '.';
    }
    *value = units * WEIGHT_ONE + fraction;
    return true;
}

enum cell_status cells_number(struct cells *cells, struct str text, enum number_kind kind,
                              weight_t *value) {
    if (parse_plain(cells, text, value))
        return CELL_OK;
    if (kind == WHOLE_NUMBER && parse_english_count(text, value))
        return CELL_OK;
    struct str exponent = text;
    text = str_take(&exponent, is_before_exponent);
    if (!text.len)
        return CELL_INVALID;
    if (exponent.len)
        kind = SMALL_NUMBER;
    char mark;
    enum cell_status status = find_decimal_mark(cells, text, kind, &mark);
    if (status != CELL_OK)
        return status;
    struct str fraction = {0};
    if (mark) {
        fraction = str_take_back(&text, is_digit);
        text.len--;
    }
    struct buf *digits = &cells->digits;
    digits->len = 0;
    if (!ungroup(digits, text, mark))
        return CELL_INVALID;
    if (fraction.len)
        buf_char(digits, '.');
    buf_add(digits, fraction);
    buf_add(digits, exponent);
    if (digits->failed)
        return CELL_NO_MEMORY;
    if (weight_parse(buf_str(digits), value) != NUMBER_OK)
        return CELL_INVALID;
    if (mark)
        cells->decimal_mark = mark;
    return CELL_OK;
}

void cells_free(struct cells *cells) {
    vec_free(&cells->row);
    buf_free(&cells->text);
    buf_free(&cells->digits);
}
