#include "model/detect.h"

#include "base/line_ends.h"
#include "model/json_keys.h"
#include "model/lines.h"
#include "model/sign.h"

enum {
    // The best guess is taken after so many lines or bytes.
    MOST_LINES = 2000,
    MOST_BYTES = 4 << 20,
    // The input is judged after each of so many lines, and then whenever it has grown by half.
    EAGER_LINES = 16,
    // So many stacks, with nothing else among them, are surely our own text.
    ENOUGH_STACKS = 4,
    // With stray lines among the stacks, other formats get so many lines to show themselves.
    ENOUGH_MIXED_LINES = 8,
    // Binary data that starts with magic bytes shows a zero within so many.
    OPENING_BYTES = 18,
};

struct detector {
    struct input *in;
    format_sniffer *sniff;
    struct buf text; // a copy of the buffered bytes, in which every line ends in a newline
    size_t length;   // of the part of it that has been taken
    bool is_last;    // no more will be taken

    size_t lines;           // taken so far, other than comments and blank lines
    size_t stacks;          // those that are clearly stacks
    size_t preamble_length; // of the text before the first of those
    bool has_own_line;      // a whole line is as our tools write them
    bool has_foreign_line;  // one is not
    bool has_plain_event;   // a line is an event, and is text
};

// Copies the bytes that have been buffered since the last call.
static void copy_new_bytes(struct detector *d) {
    struct str bytes = str_upto(input_buffered(d->in), MOST_BYTES);
    buf_add(&d->text, str_from(bytes, d->text.len));
    bool is_complete = d->in->ended && bytes.len < MOST_BYTES;
    if (d->in->has_cr && d->text.len > d->length)
        line_ends_unify(d->text.ptr + d->length, d->text.len - d->length, is_complete);
}

// Removes the next line with its newline, waiting for it if need be. If there is none, it takes
// and returns whatever is left.
static struct str take_line(struct detector *d) {
    for (;;) {
        struct str rest = str_from(buf_str(&d->text), d->length);
        size_t newline = str_index(rest, '\n');
        bool can_grow = d->text.len < MOST_BYTES && !d->in->ended;
        bool has_failed = d->in->failed || d->text.failed;
        if (newline < rest.len || !can_grow || has_failed) {
            struct str line = str_upto(rest, newline + 1);
            d->length += line.len;
            d->is_last = newline == rest.len;
            return line;
        }
        input_more(d->in);
        copy_new_bytes(d);
    }
}

static bool is_text_byte(char c) {
    return (uint8_t)c >= ' ' || is_blank(c);
}

// Counts a line, and tells whether it says anything.
static bool note_line(struct detector *d, struct str line) {
    struct str text = str_trim_end(line);
    bool is_comment = line_is_comment(text);
    bool is_whole = !d->is_last;
    // A tar archive's header and the first line of a folded file inside it make one line.
    bool has_zero = str_index(line, '\0') < line.len;
    if (!has_zero && lines_are_ours(line))
        d->has_own_line = true;
    else if (is_whole && !is_comment)
        d->has_foreign_line = true;
    if (!is_comment && line_is_clear_stack(text))
        d->stacks++;
    if (!d->stacks)
        d->preamble_length = d->length;
    if (is_comment || !text.len)
        return false;
    if (line_is_event(text) && str_all(text, is_text_byte))
        d->has_plain_event = true;
    d->lines++;
    return true;
}

static bool has_sign(const struct format *format, const struct head *head, bool takes_hints) {
    for (size_t i = 0; i < MOST_SIGNS && format->signs[i].kind != SIGN_NONE; i++) {
        const struct sign *sign = &format->signs[i];
        if (sign->kind == SIGN_HINT && !takes_hints)
            continue;
        if (sign_is_present(sign, head))
            return true;
    }
    return false;
}

static enum verdict judge_format(const struct detector *d, const struct format *format,
                                 const struct head *head) {
    if (head->is_binary && !format->is_binary)
        return VERDICT_NO;
    if (has_sign(format, head, !d->sniff))
        return VERDICT_SURE;
    if (!d->sniff)
        return VERDICT_NO;
    return d->sniff(format, format->is_binary ? head->bytes : head->text);
}

// Finds the first row that does not say no. While that one is unsure, later rows have to wait.
static enum verdict judge_rows(const struct detector *d, const struct head *head,
                               const struct format **format) {
    for (size_t i = 0; i < FORMAT_COUNT; i++) {
        enum verdict verdict = judge_format(d, &formats[i], head);
        if (verdict != VERDICT_NO) {
            *format = &formats[i];
            return verdict;
        }
    }
    *format = NULL;
    return VERDICT_NO;
}

// Describes what has been taken. The result lasts until more is read.
static struct head head_of(const struct detector *d) {
    struct head head = {.bytes = str_upto(input_buffered(d->in), d->length)};
    head.text = buf_str(&d->text);
    if (!d->is_last)
        head.text = str_upto(head.text, d->length);
    head.preamble = str_upto(head.text, d->preamble_length);
    head.is_binary = looks_binary(head.bytes);
    return head;
}

static bool is_json(const struct detector *d, const struct head *head) {
    if (head->is_binary)
        return false;
    if (starts_as_json(head->text))
        return true;
    // Mere brackets are not enough to name the format by, but its reader can say what they lack.
    return d->is_last && d->sniff && is_bare_json_array(head->text);
}

// Tells whether text that is all as we write it has gone on long enough to be sure of. A name may
// look like the start of any other format, so until then only a foreign line can settle the matter.
static bool is_surely_ours(const struct detector *d, const struct head *head) {
    if (d->is_last || d->stacks >= ENOUGH_STACKS)
        return true;
    if (!d->has_plain_event || starts_as_json(head->text))
        return false;
    // Events may be live, so one is enough if it is like nothing else.
    const struct format *format;
    judge_rows(d, head, &format);
    return !format || format == own_format();
}

// Judges what has been taken, and tells whether the result is final.
static bool judge(struct detector *d, struct detection *result) {
    struct head head = head_of(d);
    *result = (struct detection){.length = d->length};
    if (d->has_own_line && !d->has_foreign_line) {
        result->format = own_format();
        return is_surely_ours(d, &head);
    }
    if (is_json(d, &head)) {
        result->format = json_format(d->in);
        return true;
    }
    enum verdict verdict = judge_rows(d, &head, &result->format);
    result->is_guess = verdict == VERDICT_MAYBE;
    result->is_binary = head.is_binary;
    if (d->is_last)
        return true;
    if (result->format == own_format() && d->lines < ENOUGH_MIXED_LINES)
        return false;
    if (!d->sniff && d->stacks && d->lines >= ENOUGH_MIXED_LINES)
        return true; // no sign counts after a stack
    return verdict == VERDICT_SURE;
}

// Looks for magic bytes without waiting for a newline, which binary data need never have.
static bool judge_opening(struct input *in, struct detection *result) {
    while (input_buffered(in).len < OPENING_BYTES && !str_has(input_buffered(in), "\n"))
        if (input_more(in) != READ_DATA)
            break;
    struct str opening = str_upto(input_buffered(in), OPENING_BYTES);
    bool has_zero = str_index(opening, '\0') < opening.len;
    if (!has_zero || str_index(opening, '\n') < opening.len)
        return false;
    struct head head = {.bytes = opening, .is_binary = true};
    for (size_t i = 0; i < FORMAT_COUNT; i++) {
        if (has_sign(&formats[i], &head, false)) {
            *result = (struct detection){.format = &formats[i], .is_binary = true};
            return true;
        }
    }
    return false;
}

static void judge_lines(struct detector *d, struct detection *result) {
    size_t lines_wanted = 1;
    for (;;) {
        bool is_telling = note_line(d, take_line(d));
        if (d->is_last && d->text.len < MOST_BYTES)
            buf_char(&d->text, '\n'); // sniffers look only at whole lines
        if (!d->is_last && d->lines == MOST_LINES) {
            d->is_last = true;
            d->text.len = d->length;
        }
        bool is_due = is_telling && d->lines >= lines_wanted;
        if ((d->is_last || is_due) && judge(d, result))
            return;
        if (is_due)
            lines_wanted = d->lines < EAGER_LINES ? d->lines + 1 : d->lines + d->lines / 2;
    }
}

bool detect_format(struct input *in, format_sniffer *sniff, struct detection *result) {
    if (judge_opening(in, result))
        return !in->failed;
    struct detector d = {.in = in, .sniff = sniff};
    copy_new_bytes(&d);
    judge_lines(&d, result);
    bool ok = !d.text.failed && !in->failed;
    buf_free(&d.text);
    return ok;
}
