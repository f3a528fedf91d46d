#include "collect/native.h"

#include <stdio.h>

#include "model/tier.h"
#include "symbol/tidy.h"

// The length of a 64-bit address in hex.
enum { ADDRESS_DIGITS = 16 };

static bool is_numbered(struct str name, const char *prefix, const char *suffix) {
    if (!str_starts(name, prefix))
        return false;
    struct str rest = str_from(name, strlen(prefix));
    return is_digit(str_at(rest, 0)) && str_ends(rest, suffix);
}

static bool is_jit_map(struct str object) {
    return is_numbered(str_basename(object), "perf-", ".map") || str_starts(object, "[JIT]");
}

bool native_is_jit(struct str object) {
    struct str file = str_basename(object);
    return is_jit_map(object) || is_numbered(file, "jitted-", ".so") ||
           is_numbered(file, "jit-", ".dump");
}

static bool is_anonymous(struct str object) {
    return str_starts(object, "//anon") || str_starts(object, "[anon") ||
           str_starts(object, "[heap") || str_starts(object, "[stack");
}

// A module may be stored compressed.
static struct str without_compression_suffix(struct str file) {
    static const char *const suffixes[] = {".xz", ".gz", ".zst"};
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        if (str_chop(&file, suffixes[i]))
            break;
    return file;
}

// As in stackcollapse-perf.pl, the vdso counts as kernel.
bool native_is_kernel(struct str object) {
    if (str_is(object, UNKNOWN_NAME))
        return false;
    if (str_starts(object, "["))
        return !is_anonymous(object) && !native_is_jit(object);
    struct str file = without_compression_suffix(str_basename(object));
    return str_starts(file, "vmlinux") || str_ends(file, "vmlinux") || str_ends(file, ".ko");
}

static bool is_kernel_address(struct str digits) {
    // All ones is where an unwinder gave up.
    if (str_is(digits, "ffffffffffffffff"))
        return false;
    return digits.len == ADDRESS_DIGITS && str_starts(digits, "ffff");
}

enum frame_class native_classify(const struct native_frame *frame) {
    if (str_is(frame->object, "inlined"))
        return FRAME_INLINED;
    if (!str_is(frame->symbol, UNKNOWN_NAME))
        return FRAME_KNOWN;
    if (native_is_jit(frame->object) || str_starts(frame->object, "//anon"))
        return FRAME_UNKNOWN_JIT;
    if (is_kernel_address(frame->address))
        return FRAME_UNKNOWN_KERNEL;
    return FRAME_UNKNOWN_USER;
}

// In JIT code even "RegExp::x" is a pattern, and no member of a C++ class.
static bool is_jit_regexp(struct str symbol) {
    return str_starts(symbol, "RegExp:") || symbol_is_regexp(symbol);
}

// Returns the index of the "->" with which perf-map-agent joins an inlined method to its caller, or
// the length. Other arrows belong to names.
static size_t find_inlining_arrow(struct str symbol) {
    if (is_jit_regexp(symbol))
        return symbol.len;
    size_t arrow = str_find(symbol, "->");
    bool has_both_sides = arrow > 0 && arrow + strlen("->") < symbol.len;
    if (!has_both_sides || str_ends(str_upto(symbol, arrow), "operator"))
        return symbol.len;
    return arrow;
}

static struct str take_outermost(struct str *symbol) {
    struct str outer = str_upto(*symbol, find_inlining_arrow(*symbol));
    *symbol = str_from(*symbol, outer.len + strlen("->"));
    return outer;
}

// A JVM agent's Ljava/util/List;add(I)V is java.util.List.add, as perf inject has it.
static bool add_jvm_method(struct buf *name, struct str symbol) {
    struct str method = symbol;
    struct str class = str_split(&method, ';');
    if (!str_eat(&class, "L"))
        return false;
    bool has_method_name = is_word(str_at(method, 0)) || str_starts(method, "<");
    if (str_has(class, " ") || !has_method_name || !str_has(method, "("))
        return false;
    for (size_t i = 0; i < class.len; i++)
        buf_char(name, (char)(class.ptr[i] == '/' ? '.' : class.ptr[i]));
    buf_char(name, '.');
    buf_add(name, str_split(&method, '('));
    return true;
}

static void add_jit_name(struct buf *name, struct str symbol) {
    if (is_jit_regexp(symbol))
        buf_add(name, symbol);
    else if (!add_jvm_method(name, symbol))
        symbol_tidy(name, symbol_tidy_java(symbol));
}

// Users have long got, and stored, C++ names from older perf as it printed them.
static bool stays_mangled(const struct native_frame *frame) {
    return frame->old_layout && str_starts(frame->symbol, "_Z") &&
           !str_has(frame->symbol, "17h"); // Rust's hash
}

static bool is_from_jit(const struct native_frame *frame) {
    if (frame->object.len)
        return native_is_jit(frame->object);
    return str_has(frame->symbol, ";") || name_tier(frame->symbol);
}

struct code_site code_site_in(const struct binary *binary, uint64_t offset) {
    struct code_site site = {.offset = offset};
    const struct build_id *id = &binary->identity.build_id;
    if (binary->located == LOCATED) {
        id = &binary->file.build_id;
        site.has_offset = true;
    } else if (binary->located == LOCATE_MISSING) {
        site.has_offset = id->size > 0;
    }
    for (size_t i = 0; i < id->size; i++)
        snprintf(site.build_id + 2 * i, sizeof "ff", "%02x", id->bytes[i]);
    return site;
}

void code_site_apply(const struct code_site *site, struct frame *frame) {
    if (site->path.len)
        frame->object = site->path;
    frame->build_id = str_of(site->build_id);
    if (site->has_offset) {
        frame->offset = site->offset;
        frame->flags |= FRAME_HAS_OFFSET;
    }
}

// Describes all that the functions of a frame have in common.
static struct frame describe(const struct native_frame *native) {
    struct frame frame = {0};
    bool is_only_a_mark =
        str_is(native->object, "inlined") && !str_is(native->symbol, UNKNOWN_NAME);
    if (!str_is(native->object, UNKNOWN_NAME) && !is_only_a_mark)
        frame.object = native->object;
    if (native->site)
        code_site_apply(native->site, &frame);
    if (native_is_kernel(native->object))
        frame.flags |= FRAME_IN_KERNEL;
    else if (native_is_jit(native->object))
        frame.flags |= FRAME_IN_JIT;
    if (native->is_inlined)
        frame.flags |= FRAME_IS_INLINED;
    // A known function's address would only make its frames differ.
    if (str_is(native->symbol, UNKNOWN_NAME) && str_to_hex(native->address, &frame.address))
        frame.flags |= FRAME_HAS_ADDRESS;
    return frame;
}

static bool push_jit_methods(struct collector *c, const struct native_frame *native,
                             struct buf *name, id_vec *frames) {
    struct frame frame = describe(native);
    struct str rest = native->symbol;
    while (rest.len) {
        struct str method = take_outermost(&rest);
        name->len = 0;
        if (!str_is(method, UNKNOWN_NAME))
            add_jit_name(name, method);
        if (name->failed)
            return false;
        frame.function = buf_str(name);
        // The source line is that of the innermost method.
        if (!rest.len) {
            frame.file = native->file;
            frame.line = native->line;
        }
        if (!collector_push(c, frames, &frame))
            return false;
        frame.flags |= FRAME_IS_INLINED | FRAME_SHOWS_INLINED;
    }
    return true;
}

static bool push_function(struct collector *c, const struct native_frame *native,
                          struct buf *scratch, id_vec *frames) {
    struct frame frame = describe(native);
    frame.file = native->file;
    frame.line = native->line;
    if (str_is(native->symbol, UNKNOWN_NAME))
        return collector_push(c, frames, &frame);
    if (native->is_tidy || stays_mangled(native)) {
        frame.function = native->symbol;
    } else {
        symbol_tidy(scratch, native->symbol);
        if (scratch->failed)
            return false;
        frame.function = buf_str(scratch);
    }
    return collector_push(c, frames, &frame);
}

bool native_push(struct collector *c, const struct native_frame *native, id_vec *frames) {
    if (!native->symbol.len)
        return true;
    struct buf scratch = {0};
    bool ok;
    if (is_from_jit(native) && !stays_mangled(native))
        ok = push_jit_methods(c, native, &scratch, frames);
    else
        ok = push_function(c, native, &scratch, frames);
    buf_free(&scratch);
    return ok;
}

bool native_push_sources(struct collector *c, struct native_frame frame,
                         const struct source_frame *sources, size_t count, id_vec *frames) {
    if (!count)
        return native_push(c, &frame, frames);
    for (size_t i = 0; i < count; i++) {
        const struct source_frame *source = &sources[i];
        frame.symbol = source->function.len ? source->function : STR(UNKNOWN_NAME);
        frame.file = source->file;
        frame.line = source->line;
        if (!native_push(c, &frame, frames))
            return false;
        frame.is_inlined = true;
    }
    return true;
}
