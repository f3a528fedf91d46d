#include "compare/label.h"

#include "base/terminal.h"
#include "model/frame.h"
#include "reshape/rename.h"

#define ELLIPSIS ".."

// In fewer columns, an ellipsis would leave too little of the name.
enum { NARROWEST_WITH_ELLIPSIS = 6 };

static bool fits(struct str text, size_t columns) {
    return terminal_fit(text, columns).len == text.len;
}

static struct str without_parameters(struct str name) {
    struct str rest = name;
    str_chop(&rest, " const");
    if (str_last(rest) != ')')
        return name;
    rest = str_trim_end(str_upto(rest, str_find_opening(rest)));
    if (!rest.len || str_ends(rest, "operator"))
        return name;
    return rest;
}

// Returns whether what follows a separator could stand for the function. A compiler's suffix, a
// closure's number and a file's extension could not.
static bool is_telling(struct str tail) {
    static const char *const suffixes[] = {"cold", "isra", "part", "constprop", "llvm", "func",
                                           "so",   "py",   "js",   "rb",        "php",  "lua"};
    char first = str_at(tail, 0);
    if (!is_alpha(first) && !is_one_of(first, "_~(") && (unsigned char)first < 0x80)
        return false;
    struct str word = str_take(&tail, is_word);
    str_take_back(&word, is_digit);
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        if (str_is(word, suffixes[i]))
            return false;
    return true;
}

// Removes the first namespace, package or class. Returns false if there is none.
static bool drop_qualifier(struct str *name) {
    size_t depth = 0;
    for (size_t i = 0; i < name->len; i++) {
        char c = name->ptr[i];
        if (is_one_of(c, "([{"))
            depth++;
        else if (is_one_of(c, ")]}") && depth)
            depth--;
        if (depth)
            continue;

        struct str tail = str_from(*name, i);
        bool is_separator = str_eat(&tail, "::") || str_eat(&tail, ".");
        if (is_separator && is_telling(tail)) {
            *name = tail;
            return true;
        }
    }
    return false;
}

static bool add_tail(struct buf *out, struct str name, size_t columns) {
    if (!fits(name, columns))
        name = without_parameters(name);
    while (!fits(name, columns))
        if (!drop_qualifier(&name))
            break;
    if (fits(name, columns)) {
        buf_add(out, name);
        return true;
    }
    const char *ellipsis = columns >= NARROWEST_WITH_ELLIPSIS ? ELLIPSIS : ".";
    if (columns < strlen(ellipsis))
        return false;
    buf_add(out, terminal_fit(name, columns - strlen(ellipsis)));
    buf_text(out, ellipsis);
    return false;
}

bool label_fit(struct buf *out, struct str name, size_t columns) {
    struct buf clean = {0};
    struct buf shortened = {0};
    terminal_text(&clean, name, SIZE_MAX);
    struct str text = buf_str(&clean);
    if (!fits(text, columns))
        name_shortened(&shortened, name_without_mark(text));
    if (shortened.len)
        text = buf_str(&shortened);
    bool is_whole = add_tail(out, text, columns);
    if (clean.failed || shortened.failed)
        out->failed = true;
    buf_free(&clean);
    buf_free(&shortened);
    return is_whole;
}
