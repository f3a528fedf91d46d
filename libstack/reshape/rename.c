#include "reshape/rename.h"

enum { RUST_HASH_DIGITS = 16 };

// Returns the length of the group that starts the text, or 0 if it never closes.
static size_t group_length(struct str text, char open, char close) {
    size_t depth = 0;
    size_t parentheses = 0;
    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i];
        if (c == '(')
            parentheses++;
        else if (c == ')' && parentheses)
            parentheses--;
        if (parentheses) // as in f<(1>2)>
            continue;

        if (c == open)
            depth++;
        if (c != close || str_ends(str_upto(text, i + 1), "->"))
            continue;
        depth--;
        if (!depth)
            return i + 1;
    }
    return 0;
}

static bool is_path_byte(char c) {
    return is_word(c) || is_one_of(c, "./-@~%");
}

static bool is_package_byte(char c) {
    return (c >= 'a' && c <= 'z') || is_digit(c) || c == '.' || c == '_';
}

// A package has at least two parts, and ends in the dot before its class.
static bool is_java_package(struct str text) {
    static const char *const roots[] = {"java.", "javax.", "jdk.", "sun.",   "com.",
                                        "org.",  "io.",    "net.", "scala.", "kotlin."};
    if (str_last(text) != '.' || str_count(text, '.') < 2)
        return false;
    for (size_t i = 0; i < COUNT_OF(roots); i++)
        if (str_starts(text, roots[i]))
            return true;
    return false;
}

// github.com/user/pkg.F gives pkg.F, and java.util.List.add gives List.add; kworker/0 stays.
static struct str without_package(struct str word) {
    struct str last = str_basename(word);
    bool is_path = last.len < word.len;
    if (is_path) {
        bool ends_in_name = last.len && !is_digit(last.ptr[0]);
        return ends_in_name ? last : word;
    }
    struct str rest = word;
    struct str package = str_take(&rest, is_package_byte);
    if (rest.len && is_java_package(package))
        return rest;
    return word;
}

// Rust's <Type as Trait>::method gives Type::method.
static struct str take_rust_self(struct str *name) {
    if (!str_starts(*name, "<"))
        return STR("");
    size_t length = group_length(*name, '<', '>');
    if (!length || !str_starts(str_from(*name, length), "::"))
        return STR("");
    struct str inside = {name->ptr + 1, length - 2};
    *name = str_from(*name, length);
    return str_upto(inside, str_find_last(inside, " as "));
}

static bool is_operator_byte(char c) {
    return is_one_of(c, ">=-+*/%&|^!~,[]()");
}

// Removes the signs after "operator". The demangler puts a blank between < and template arguments.
static struct str take_operator(struct str *name, struct str word) {
    struct str rest = *name;
    // A - or / counts as part of the word, and no < can follow those.
    if (str_is(word, "operator")) {
        if (!str_eat(&rest, "<<"))
            str_eat(&rest, "<");
    }
    str_take(&rest, is_operator_byte);
    struct str signs = str_upto(*name, name->len - rest.len);
    if (str_starts(rest, " <"))
        rest = str_from(rest, 1);
    *name = rest;
    return signs;
}

static bool is_operator(struct str word) {
    if (!str_starts(word, "operator"))
        return false;
    return !is_word(str_at(word, strlen("operator")));
}

// Returns whether `rest` starts with the template or type arguments of the word before it.
static bool starts_with_arguments(struct str word, struct str rest) {
    if (!is_one_of(str_at(rest, 0), "<["))
        return false;
    if (is_operator(word))
        return true;
    // A mark such as _[k] and a method such as .<init> are no arguments.
    bool is_mark = str_last(word) == '_' && rest.len == strlen("[k]");
    return is_word(str_last(word)) && !is_mark;
}

static void add_shortened(struct buf *out, struct str name) {
    while (name.len) {
        struct str word = str_take(&name, is_path_byte);
        buf_add(out, without_package(word));
        if (is_operator(word))
            buf_add(out, take_operator(&name, word));

        if (!starts_with_arguments(word, name)) {
            buf_add(out, str_upto(name, 1));
            name = str_from(name, 1);
            continue;
        }
        char open = name.ptr[0];
        size_t length = group_length(name, open, open == '<' ? '>' : ']');
        if (!length)
            break;
        name = str_from(name, length);
    }
    // What remains is a group that never closes.
    buf_add(out, name);
}

void name_shortened(struct buf *out, struct str name) {
    add_shortened(out, take_rust_self(&name));
    add_shortened(out, name);
}

static bool is_serial_byte(char c) {
    return is_hex(c) || is_one_of(c, "$/.x");
}

// Each of the next three functions removes varying text from the start of `rest`, and returns what
// stands for it. If there is none it returns NULL, and may leave `rest` anywhere.

// $$Lambda$12/0x0000000800c01234.run: the dot before the method stays.
static const char *take_lambda_serial(struct str *rest) {
    while (is_serial_byte(str_at(*rest, 0))) {
        bool starts_method = rest->ptr[0] == '.' && !is_digit(str_at(*rest, 1));
        if (starts_method)
            break;
        *rest = str_from(*rest, 1);
    }
    return "$$Lambda";
}

static const char *take_numbered(struct str *rest) {
    static const struct {
        const char *prefix;
        bool (*is_number_byte)(char);
        const char *even;
    } numbered[] = {
        {".llvm.", is_hex, ""},
        {".lto_priv.", is_digit, ""},
        {".__uniq.", is_digit, ""},
        {".constprop.", is_digit, ""},
        {".isra.", is_digit, ""},
        {".part.", is_digit, ""},
        {".cold.", is_digit, ".cold"},
        {"$Proxy", is_digit, "$Proxy"},
        {"MethodAccessor", is_digit, "MethodAccessor"},
        {"ConstructorAccessor", is_digit, "ConstructorAccessor"},
        {"perf-", is_digit, "perf-PID"},
    };
    for (size_t i = 0; i < COUNT_OF(numbered); i++) {
        if (!str_eat(rest, numbered[i].prefix))
            continue;
        if (!is_digit(str_at(*rest, 0)))
            return NULL;
        str_take(rest, numbered[i].is_number_byte);
        return numbered[i].even;
    }
    return NULL;
}

static const char *take_varying(struct str *rest) {
    if (str_eat(rest, "0x")) {
        struct str address = str_take(rest, is_hex);
        return address.len ? "0x..." : NULL;
    }
    if (str_eat(rest, "$$Lambda"))
        return take_lambda_serial(rest);
    if (str_eat(rest, "::h")) {
        struct str hash = str_take(rest, is_hex);
        return hash.len == RUST_HASH_DIGITS ? "" : NULL;
    }
    // stackcollapse --addrs writes "[libc.so.6 <7f12>]".
    if (str_eat(rest, " <")) {
        struct str address = str_take(rest, is_hex);
        if (!address.len)
            return NULL;
        return str_eat(rest, ">]") ? "]" : NULL;
    }
    return take_numbered(rest);
}

// A quick test, which spares most bytes the search.
static bool may_start_varying(struct str name, size_t index) {
    char c = name.ptr[index];
    if (c == '0') {
        bool is_amid_number = index > 0 && is_digit(name.ptr[index - 1]); // as in 1920x1080
        return !is_amid_number;
    }
    return is_one_of(c, "$: .MCp");
}

void name_evened(struct buf *out, struct str name) {
    size_t index = 0;
    while (index < name.len) {
        struct str rest = str_from(name, index);
        const char *even = NULL;
        if (may_start_varying(name, index))
            even = take_varying(&rest);
        if (even) {
            buf_text(out, even);
            index = name.len - rest.len;
        } else {
            buf_char(out, name.ptr[index]);
            index++;
        }
    }
}

// The new id of each name.
struct renaming {
    id_vec ids;
    bool changes_any;
    struct buf name; // room for the one being rewritten
};

static bool rewrite_all(struct renaming *renaming, struct profile *profile, rewrite_fn *rewrite) {
    if (!vec_extend(&renaming->ids, intern_count(&profile->names)))
        return false;
    for (uint32_t id = 0; id < renaming->ids.len; id++) {
        renaming->name.len = 0;
        rewrite(&renaming->name, profile_name(profile, id));
        if (renaming->name.failed)
            return false;
        uint32_t new_id = id;
        if (renaming->name.len)
            new_id = name_intern(&profile->names, buf_str(&renaming->name));
        if (new_id == NO_ID)
            return false;
        renaming->ids.at[id] = new_id;
        if (new_id != id)
            renaming->changes_any = true;
    }
    return true;
}

static bool rename_frames(void *context, const struct row *row, id_vec *frames, bool *keep) {
    const struct renaming *renaming = context;
    (void)row;
    vec_each (frame, frames)
        *frame = renaming->ids.at[*frame];
    *keep = true;
    return true;
}

bool profile_rewrite_names(struct profile *profile, rewrite_fn *rewrite) {
    struct renaming renaming = {0};
    bool ok = rewrite_all(&renaming, profile, rewrite);
    if (ok && renaming.changes_any)
        ok = profile_restack(profile, rename_frames, &renaming);
    vec_free(&renaming.ids);
    buf_free(&renaming.name);
    return ok;
}
