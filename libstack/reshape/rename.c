#include "reshape/rename.h"

// The length of the group that starts the text, or 0 if it never closes.
static size_t group_length(struct str text, char open, char close) {
    for (size_t i = 0, depth = 0, parentheses = 0; i < text.len; i++) {
        parentheses += text.ptr[i] == '(';
        parentheses -= text.ptr[i] == ')' && parentheses;
        if (parentheses) // as in f<(1>2)>
            continue;
        bool is_arrow = text.ptr[i] == '>' && i && text.ptr[i - 1] == '-';
        depth += text.ptr[i] == open;
        if (text.ptr[i] == close && !is_arrow && !--depth)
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

// github.com/user/pkg.F gives pkg.F, and java.util.List.add gives List.add; kworker/0 stays.
static struct str without_package(struct str word) {
    static const char *const java_roots[] = {"java.", "javax.", "jdk.", "sun.",   "com.",
                                             "org.",  "io.",    "net.", "scala.", "kotlin."};
    struct str last = str_basename(word), rest = word;
    if (last.len < word.len)
        return last.len && !is_digit(last.ptr[0]) ? last : word;
    struct str package = str_take(&rest, is_package_byte);
    for (size_t i = 0; i < COUNT_OF(java_roots); i++)
        if (str_starts(package, java_roots[i]) && str_count(package, '.') > 1 &&
            str_last(package) == '.' && rest.len)
            return rest;
    return word;
}

// Rust's <Type as Trait>::method gives Type::method.
static struct str take_rust_self(struct str *name) {
    size_t length = str_starts(*name, "<") ? group_length(*name, '<', '>') : 0;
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
    if (str_is(word, "operator") && !str_eat(&rest, "<<")) // a - or / counts as part of the word
        str_eat(&rest, "<");
    str_take(&rest, is_operator_byte);
    struct str signs = str_upto(*name, name->len - rest.len);
    *name = str_from(rest, str_starts(rest, " <"));
    return signs;
}

static void add_shortened(struct buf *out, struct str name) {
    while (name.len) {
        struct str word = str_take(&name, is_path_byte);
        buf_add(out, without_package(word));
        bool is_operator =
            str_starts(word, "operator") && !is_word(str_at(word, strlen("operator")));
        if (is_operator)
            buf_add(out, take_operator(&name, word));
        // A mark such as _[k] and a method such as .<init> are no arguments.
        bool takes_arguments =
            is_operator ||
            (is_word(str_last(word)) && !(str_last(word) == '_' && name.len == strlen("[k]")));
        size_t length = !takes_arguments        ? 0
                        : str_starts(name, "<") ? group_length(name, '<', '>')
                        : str_starts(name, "[") ? group_length(name, '[', ']')
                                                : 0;
        if (!length && takes_arguments && is_one_of(str_at(name, 0), "<["))
            break; // never closes
        if (!length && name.len)
            buf_char(out, name.ptr[0]);
        name = str_from(name, MAX(length, 1));
    }
    buf_add(out, name);
}

void name_shortened(struct buf *out, struct str name) {
    add_shortened(out, take_rust_self(&name));
    add_shortened(out, name);
}

static bool is_serial_byte(char c) {
    return is_hex(c) || is_one_of(c, "$/.x");
}

// Removes the varying text that starts a name, and returns what stands for it, or NULL.
static const char *take_varying(struct str *name) {
    static const char *const numbered[][2] = {
        {".llvm.", ""},
        {".lto_priv.", ""},
        {".__uniq.", ""},
        {".constprop.", ""},
        {".isra.", ""},
        {".part.", ""},
        {".cold.", ".cold"},
        {"$Proxy", "$Proxy"},
        {"MethodAccessor", "MethodAccessor"},
        {"ConstructorAccessor", "ConstructorAccessor"},
        {"perf-", "perf-PID"},
    };
    struct str rest = *name;
    const char *even = NULL;
    if (str_eat(&rest, "0x")) {
        even = str_take(&rest, is_hex).len ? "0x..." : NULL;
    } else if (str_eat(&rest, "$$Lambda")) {
        // $$Lambda$12/0x0000000800c01234.run: the dot before the method stays.
        while (is_serial_byte(str_at(rest, 0)) && (rest.ptr[0] != '.' || is_digit(str_at(rest, 1))))
            rest = str_from(rest, 1);
        even = "$$Lambda";
    } else if (str_eat(&rest, "::h")) {
        even = str_take(&rest, is_hex).len == 16 ? "" : NULL; // Rust's hash
    } else if (str_eat(&rest, " <")) {
        even = str_take(&rest, is_hex).len && str_eat(&rest, ">]") ? "]" : NULL; // from --addrs
    }
    for (size_t i = 0; !even && i < COUNT_OF(numbered); i++) {
        rest = *name;
        if (str_eat(&rest, numbered[i][0]) && is_digit(str_at(rest, 0)) &&
            str_take(&rest, i ? is_digit : is_hex).len)
            even = numbered[i][1];
    }
    if (even)
        *name = rest;
    return even;
}

void name_evened(struct buf *out, struct str name) {
    for (const char *start = name.ptr; name.len;) {
        bool amid_number =
            name.ptr > start && is_digit(name.ptr[-1]) && name.ptr[0] == '0'; // 1920x1080
        const char *even =
            !amid_number && is_one_of(name.ptr[0], "0$: .MCp") ? take_varying(&name) : NULL;
        if (even) {
            buf_text(out, even);
        } else {
            buf_char(out, name.ptr[0]);
            name = str_from(name, 1);
        }
    }
}

static bool map_frames(void *context, const struct row *row, id_vec *frames, bool *keep) {
    const id_vec *map = context;
    (void)row;
    vec_each (frame, frames)
        *frame = map->at[*frame];
    return *keep = true;
}

bool profile_rewrite_names(struct profile *profile, rewrite_fn *rewrite) {
    id_vec map = {0};
    struct buf name = {0};
    bool ok = vec_extend(&map, intern_count(&profile->names)), changed = false;
    for (uint32_t id = 0; ok && id < map.len; id++) {
        name.len = 0;
        rewrite(&name, profile_name(profile, id));
        map.at[id] = name.len ? name_intern(&profile->names, buf_str(&name)) : id;
        ok = !name.failed && map.at[id] != NO_ID;
        changed |= map.at[id] != id;
    }
    ok = ok && (!changed || profile_restack(profile, map_frames, &map));
    vec_free(&map);
    buf_free(&name);
    return ok;
}
