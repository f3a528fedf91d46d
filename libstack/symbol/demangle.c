#include "symbol/demangle.h"

#include <setjmp.h>

#define HAVE_DECL_BASENAME 1 // or libiberty.h declares its own
#include <libiberty/demangle.h>

enum {
    RUST_HASH_LENGTH = sizeof "::h0123456789abcdef" - 1,
    // The C++ demangler keeps about a hundred bytes on the stack for each byte of the name.
    LONGEST_MANGLED = 16 << 10,
    // Back references let a short name expand exponentially.
    LONGEST_DEMANGLED = 1 << 20,
};

struct collector {
    struct buf *out;
    size_t limit;
    jmp_buf give_up;
};

static void collect(const char *text, size_t length, void *context) {
    struct collector *collector = context;
    buf_add(collector->out, (struct str){text, length});
    if (collector->out->len > collector->limit || collector->out->failed)
        longjmp(collector->give_up, 1);
}

typedef int demangler(const char *, int, demangle_callbackref, void *);

// The callback forms allocate nothing that a jump out of them would leak.
static bool try_demangler(struct buf *out, demangler *run, const char *symbol, int options) {
    const size_t start = out->len;
    struct collector collector = {.out = out, .limit = start + LONGEST_DEMANGLED};
    if (!setjmp(collector.give_up)) {
        if (run(symbol, options, collect, &collector))
            return true;
    }
    out->len = start;
    return false;
}

static bool demangle_whole(struct buf *out, struct str symbol) {
    if (symbol.len > LONGEST_MANGLED)
        return false;
    struct str without_version = str_upto(symbol, str_index(symbol, '@'));
    struct buf copy = {0};
    buf_add(&copy, without_version);
    const char *text = buf_cstr(&copy);
    // Legacy Rust names are valid C++ ones too, so Rust goes first.
    bool done = try_demangler(out, rust_demangle_callback, text, DMGL_NO_OPTS);
    if (!done)
        done = try_demangler(out, cplus_demangle_v3_callback, text, DMGL_NO_RECURSE_LIMIT);
    if (copy.failed)
        out->failed = true;
    buf_free(&copy);
    return done;
}

// Removes an escape such as $LT$ or $u20$ and returns its character, or 0 if there is none.
static uint32_t take_rust_escape(struct str *text) {
    enum { LAST_CODE_POINT = 0x10ffff };
    static const struct {
        const char *escape;
        uint8_t character;
    } named[] = {
        {"$SP$", '@'}, {"$BP$", '*'}, {"$RF$", '&'}, {"$LT$", '<'},
        {"$GT$", '>'}, {"$LP$", '('}, {"$RP$", ')'}, {"$C$", ','},
    };
    for (size_t i = 0; i < COUNT_OF(named); i++)
        if (str_eat(text, named[i].escape))
            return named[i].character;

    struct str rest = *text;
    if (!str_eat(&rest, "$u"))
        return 0;
    struct str digits = str_take(&rest, is_hex);
    if (!str_eat(&rest, "$"))
        return 0;
    uint64_t code;
    if (!str_to_hex(digits, &code) || code == 0 || code > LAST_CODE_POINT)
        return 0;
    *text = rest;
    return (uint32_t)code;
}

// Moves one character of a legacy Rust name, which may be escaped, to `out`.
static void move_rust_character(struct buf *out, struct str *symbol) {
    uint32_t code = take_rust_escape(symbol);
    if (code) {
        buf_utf8(out, code);
    } else if (str_eat(symbol, "..")) {
        buf_text(out, "::");
    } else {
        buf_char(out, symbol->ptr[0]);
        *symbol = str_from(*symbol, 1);
    }
}

// What a C++ demangler, as in older perf, leaves of a legacy Rust name: its escapes and hash.
static bool finish_legacy_rust(struct buf *out, struct str symbol) {
    symbol = str_upto(symbol, str_find(symbol, ".llvm."));
    if (symbol.len <= RUST_HASH_LENGTH)
        return false;
    struct str hash = str_from(symbol, symbol.len - RUST_HASH_LENGTH);
    if (!str_eat(&hash, "::h") || !str_all(hash, is_hex))
        return false;
    symbol.len -= RUST_HASH_LENGTH;

    bool starts_part = true;
    while (symbol.len) {
        // A part cannot start with an escape, so rustc puts an underscore before it.
        if (starts_part && str_starts(symbol, "_$"))
            symbol = str_from(symbol, 1);
        starts_part = str_eat(&symbol, "::");
        if (starts_part)
            buf_text(out, "::");
        else
            move_rust_character(out, &symbol);
    }
    return true;
}

bool demangle(struct buf *out, struct str symbol) {
    if (str_starts(symbol, "__Z") || str_starts(symbol, "__RN"))
        symbol = str_from(symbol, 1); // macOS adds an underscore to every symbol.
    if (str_starts(symbol, "_Z") || str_starts(symbol, "_R"))
        return demangle_whole(out, symbol);
    return finish_legacy_rust(out, symbol);
}
