#include "model/sign.h"

#include "model/lines.h"

enum { BYTES_TO_JUDGE = 4096, FEW_CONTROLS = 16, BYTES_PER_CONTROL = 20 };
enum { LONGEST_TELLING_LINE = 512, MOST_TELLING_LINES = 200, SHORTEST_ADDRESS = 3 };

static bool is_control(char c) {
    return c != '\0' && (uint8_t)c < ' ' && !is_blank(c);
}

bool looks_binary(struct str bytes) {
    bytes = str_upto(bytes, BYTES_TO_JUDGE);
    size_t controls = 0;
    for (size_t i = 0; i < bytes.len; i++)
        if (is_control(bytes.ptr[i]))
            controls++;
    return controls > FEW_CONTROLS && controls * BYTES_PER_CONTROL > bytes.len;
}

bool line_is_clear_stack(struct str line) {
    if (line_is_event(line))
        return true;
    return str_has(line, ";") && line_is_folded(line);
}

// Removes what one byte of a pattern, other than a star, stands for.
static bool take_element(struct str *text, char element) {
    switch (element) {
    case '%':
        return str_take(text, is_digit).len > 0;
    case '&':
        return str_take(text, is_hex).len > 0;
    case '^':
        return str_take(text, is_hex).len >= SHORTEST_ADDRESS;
    case '~':
        return str_take(text, is_blank).len > 0;
    default:
        break;
    }
    if (!text->len)
        return false;
    char first = text->ptr[0];
    *text = str_from(*text, 1);
    return element == '?' || element == first;
}

// On a mismatch only the latest star takes more text, which keeps the work bounded.
static bool matches(struct str pattern, struct str text) {
    bool has_star = false;
    struct str pattern_after_star = {0};
    struct str text_after_star = {0};
    while (pattern.len || text.len) {
        if (str_eat(&pattern, "*")) {
            if (!pattern.len)
                return true;
            has_star = true;
            pattern_after_star = pattern;
            text_after_star = text;
        } else if (pattern.len && take_element(&text, pattern.ptr[0])) {
            pattern = str_from(pattern, 1);
        } else if (has_star && text_after_star.len) {
            text_after_star = str_from(text_after_star, 1);
            pattern = pattern_after_star;
            text = text_after_star;
        } else {
            return false;
        }
    }
    return true;
}

static bool has_matching_line(struct str text, struct str pattern, enum sign_kind kind) {
    for (int i = 0; i < MOST_TELLING_LINES && text.len; i++) {
        struct str line = str_trim_end(str_split(&text, '\n'));
        if (!matches(pattern, str_upto(line, LONGEST_TELLING_LINE)))
            continue;
        // Folded text may be indented, and may have comments. A mere hint does not outweigh that.
        bool is_indented_stack = is_blank(str_at(line, 0)) && line_is_folded(line);
        bool may_be_ours = is_indented_stack || line_is_comment(line);
        if (kind != SIGN_HINT || !may_be_ours)
            return true;
    }
    return false;
}

static bool has_all_lines(const struct sign *sign, struct str text) {
    struct str patterns = sign->text;
    while (patterns.len)
        if (!has_matching_line(text, str_split(&patterns, '\n'), sign->kind))
            return false;
    return true;
}

static bool is_name_byte(char c) {
    return is_word(c) || is_one_of(c, "-:.");
}

static struct str after(struct str text, const char *mark) {
    return str_from(text, str_find(text, mark) + strlen(mark));
}

// Returns the name of the root element, or nothing if the text is not XML or ends too soon.
static struct str xml_root(struct str text) {
    bool is_declared = false;
    for (;;) {
        str_take(&text, is_blank);
        if (str_eat(&text, "<!--")) {
            text = after(text, "-->");
        } else if (str_eat(&text, "<!DOCTYPE") || str_eat(&text, "<!doctype")) {
            str_take(&text, is_blank);
            return str_take(&text, is_name_byte);
        } else if (str_eat(&text, "<?xml")) {
            is_declared = true;
            text = after(text, "?>");
        } else {
            break;
        }
    }
    if (!str_eat(&text, "<"))
        return STR("");
    struct str name = str_take(&text, is_name_byte);
    // Names such as Python's <module> start lines of other formats.
    bool is_well_known = str_is(name, "svg") || str_is(name, "html");
    if (!is_declared && !is_well_known)
        return STR("");
    if (str_starts(text, "::") || str_has(name, "::"))
        return STR("");
    return name;
}

static bool has_xml_root(struct str text, struct str wanted) {
    struct str root = xml_root(text);
    return root.len && matches(wanted, root);
}

bool sign_is_present(const struct sign *sign, const struct head *head) {
    switch (sign->kind) {
    case SIGN_MAGIC:
        return str_eq(str_upto(str_from(head->bytes, sign->offset), sign->text.len), sign->text);
    case SIGN_XML_ROOT:
        return has_xml_root(head->text, sign->text);
    case SIGN_LINES:
    case SIGN_HINT:
        return has_all_lines(sign, head->preamble);
    case SIGN_JSON_KEYS:
    case SIGN_NONE:
        break;
    }
    return false;
}
