#include "symbol/tidy.h"

#include <assert.h>

#include "model/profile.h"
#include "symbol/demangle.h"

// The length of the parenthesised group that starts the text, or 0 if it never closes.
static size_t group_length(struct str text) {
    assert(str_starts(text, "("));
    size_t depth = 0;
    for (size_t i = 0; i < text.len; i++) {
        if (text.ptr[i] == '(')
            depth++;
        else if (text.ptr[i] == ')')
            depth--;
        if (depth == 0)
            return i + 1;
    }
    return 0;
}

// The length of "operator" and its symbol at the start of the text, or 0.
static size_t operator_length(struct str text) {
    static const char *const symbols[] = {
        "()", "[]", "<=>", "<<=", ">>=", "->*",    "<<",       ">>",
        "<=", ">=", "->",  "<",   ">",   " new[]", " delete[]"};
    if (!str_eat(&text, "operator"))
        return 0;
    for (size_t i = 0; i < COUNT_OF(symbols); i++)
        if (str_starts(text, symbols[i]))
            return strlen("operator") + strlen(symbols[i]);
    return 0;
}

static struct str skip_qualifiers(struct str text) {
    static const char *const qualifiers[] = {" const",    " volatile", " restrict",
                                             " noexcept", " &&",       " &"};
    for (size_t i = 0; i < COUNT_OF(qualifiers); i++)
        str_eat(&text, qualifiers[i]);
    while (str_eat(&text, " [clone "))
        str_split(&text, ']');
    return text;
}

static bool is_array_mark(char c) {
    return c == '[';
}

// A JVM method's return type, which perf's limit on names may have cut.
static bool is_java_return_type(struct str text) {
    str_take(&text, is_array_mark);
    if (text.len == 0)
        return true;
    if (text.len == 1)
        return is_one_of(text.ptr[0], "BCDFIJSZVL");
    return text.ptr[0] == 'L' && str_index(text, ' ') == text.len;
}

// If the text starts with an argument list, removes it with all that belongs to it.
static bool skip_arguments(struct str *text, char previous) {
    if (!previous || is_one_of(previous, " .:("))
        return false; // This is a remark, a Go receiver or a namespace.
    size_t length = group_length(*text);
    struct str rest = STR("");
    if (length)
        rest = skip_qualifiers(str_from(*text, length));
    if (is_java_return_type(rest))
        rest = STR("");
    bool ends_name = !rest.len || str_starts(rest, "::") || str_starts(rest, "@");
    if (!ends_name)
        return false;
    *text = rest;
    return true;
}

static bool is_not_quote(char c) {
    return c != '"' && c != '\'';
}

static void add_without_quotes(struct buf *out, struct str text) {
    while (text.len) {
        buf_add(out, str_take(&text, is_not_quote));
        text = str_from(text, 1);
    }
}

// The length of the piece at the start of the text that is kept or skipped as a whole.
static size_t piece_length(struct str text, char previous) {
    if (text.ptr[0] == '(') {
        size_t length = group_length(text);
        return length ? length : text.len;
    }
    if (str_starts(text, "->"))
        return strlen("->");
    if (!is_word(previous)) {
        size_t length = operator_length(text);
        if (length)
            return length;
    }
    struct str word = str_take(&text, is_word);
    return MAX(word.len, 1);
}

static void add_without_arguments(struct buf *out, struct str text) {
    char previous = '\0';
    size_t nesting = 0;
    while (text.len) {
        char c = text.ptr[0];
        if (c == '(' && nesting == 0) {
            if (skip_arguments(&text, previous))
                continue;
        }
        if (is_one_of(c, "<[{"))
            nesting++;
        else if (is_one_of(c, ">]}") && nesting > 0)
            nesting--;
        struct str piece = str_upto(text, piece_length(text, previous));
        add_without_quotes(out, piece);
        previous = str_last(piece);
        text = str_from(text, piece.len);
    }
}

bool symbol_is_regexp(struct str symbol) {
    if (!str_eat(&symbol, "RegExp"))
        return false;
    if (str_starts(symbol, ".> ") || str_starts(symbol, ".< "))
        return true;
    // The engines' own C++ has a class of this name.
    bool is_member = str_starts(symbol, "::") && is_word(str_at(symbol, 2));
    return str_starts(symbol, ":") && !is_member;
}

// LLVM's demangler writes " (.llvm.123)" where GNU's has " [clone .llvm.123]".
static struct str without_clone_suffix(struct str symbol) {
    static const char *const kinds[] = {"llvm", "__uniq",    "cold",     "part",
                                        "isra", "constprop", "lto_priv", "specialized"};
    struct str rest = symbol;
    if (!str_chop(&rest, ")"))
        return symbol;
    size_t start = str_find_last(rest, " (.");
    struct str suffix = str_from(rest, start + strlen(" (."));
    struct str kind = str_split(&suffix, '.');
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (str_is(kind, kinds[i]))
            return str_upto(symbol, start);
    return symbol;
}

void symbol_tidy(struct buf *out, struct str symbol) {
    if (symbol_is_regexp(symbol)) {
        buf_add(out, symbol);
        return;
    }
    // A mark such as _[j], or @plt, is not part of the mangled name.
    struct str bare = name_without_mark(symbol);
    str_chop(&bare, "@plt");
    struct str mark = str_from(symbol, bare.len);
    bare = without_clone_suffix(bare);
    struct buf plain = {0};
    bool was_mangled = demangle(&plain, bare);
    add_without_arguments(out, was_mangled ? buf_str(&plain) : bare);
    buf_add(out, mark);
    out->failed |= plain.failed;
    buf_free(&plain);
}

static bool is_class_byte(char c) {
    bool is_beyond_ascii = (c & 0x80) != 0;
    return is_word(c) || c == '$' || is_beyond_ascii;
}

struct str symbol_tidy_java(struct str symbol) {
    if (!str_starts(symbol, "L"))
        return symbol;
    struct str rest = str_from(symbol, 1);
    struct str package = str_take(&rest, is_class_byte);
    if (!package.len || !str_starts(rest, "/"))
        return symbol;
    return str_from(symbol, 1);
}

// Removes a prefix and the number after it from the end of a symbol, if both are there.
static inline bool chop_number(struct str *symbol, const char *prefix, bool (*is_figure)(char)) {
    struct str rest = *symbol;
    struct str number = str_take_back(&rest, is_figure);
    if (!number.len)
        return false;
    if (!str_chop(&rest, prefix))
        return false;
    *symbol = rest;
    return true;
}

struct str symbol_without_offset(struct str symbol) {
    if (!chop_number(&symbol, "+0x", is_hex))
        chop_number(&symbol, "+", is_digit);
    return symbol;
}
