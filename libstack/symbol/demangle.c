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
    struct buf copy = {0};
    buf_add(&copy, str_upto(symbol, str_index(symbol, '@')));
    const char *text = buf_cstr(&copy);
    // Legacy Rust names are valid C++ ones too, so Rust goes first.
    bool done = try_demangler(out, rust_demangle_callback, text, DMGL_NO_OPTS) ||
                try_demangler(out, cplus_demangle_v3_callback, text, DMGL_NO_RECURSE_LIMIT);
    out->failed |= copy.failed;
    buf_free(&copy);
    return done;
}

// Removes an escape such as $LT$ or $u20$ and returns its character, or 0 if there is none.
static uint32_t take_rust_escape(struct str *text) {
    static const char *const names[] = {"$SP$", "$BP$", "$RF$", "$LT$",
                                        "$GT$", "$LP$", "$RP$", "$C$"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (str_eat(text, names[i]))
            return (uint8_t) "@*&<>(),"[i];
    struct str rest = *text;
    uint64_t code;
    if (!str_eat(&rest, "$u") || !str_to_hex(str_take(&rest, is_hex), &code) ||
        !str_eat(&rest, "$") || !code || code > 0x10ffff)
        return 0;
    *text = rest;
    return (uint32_t)code;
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
    for (bool starts_part = true; symbol.len;) {
        if (starts_part && str_starts(symbol, "_$"))
            symbol = str_from(symbol, 1);
        starts_part = str_eat(&symbol, "::");
        uint32_t code = starts_part ? 0 : take_rust_escape(&symbol);
        if (code) {
            buf_utf8(out, code);
        } else if (starts_part || str_eat(&symbol, "..")) {
            buf_text(out, "::");
        } else {
            buf_char(out, symbol.ptr[0]);
            symbol = str_from(symbol, 1);
        }
    }
    return true;
}

bool demangle(struct buf *out, struct str symbol) {
    if (str_starts(symbol, "__Z") || str_starts(symbol, "__RN"))
        symbol = str_from(symbol, 1); // as on macOS
    if (str_starts(symbol, "_Z") || str_starts(symbol, "_R"))
        return symbol.len <= LONGEST_MANGLED && demangle_whole(out, symbol);
    return finish_legacy_rust(out, symbol);
}
