#include "collect/native.h"

#include "model/tier.h"
#include "symbol/tidy.h"

static bool is_numbered(struct str name, const char *prefix, const char *suffix) {
    return str_eat(&name, prefix) && str_chop(&name, suffix) && is_digit(str_at(name, 0));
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

// As in stackcollapse-perf.pl, the vdso counts as kernel.
bool native_is_kernel(struct str object) {
    struct str file = str_basename(object);
    if (str_starts(object, "["))
        return !str_is(object, UNKNOWN_NAME) && !is_anonymous(object) && !native_is_jit(object);
    if (!str_chop(&file, ".xz") && !str_chop(&file, ".gz"))
        str_chop(&file, ".zst");
    return str_starts(file, "vmlinux") || str_ends(file, "vmlinux") || str_ends(file, ".ko");
}

enum frame_class native_classify(const struct native_frame *frame) {
    if (str_is(frame->object, "inlined"))
        return FRAME_INLINED;
    if (!str_is(frame->symbol, UNKNOWN_NAME))
        return FRAME_KNOWN;
    if (native_is_jit(frame->object) || str_starts(frame->object, "//anon"))
        return FRAME_UNKNOWN_JIT;
    // All ones is where an unwinder gave up.
    bool in_kernel = frame->address.len == 16 && str_starts(frame->address, "ffff") &&
                     !str_is(frame->address, "ffffffffffffffff");
    return in_kernel ? FRAME_UNKNOWN_KERNEL : FRAME_UNKNOWN_USER;
}

static void add_unknown(struct buf *name, const struct naming *naming,
                        const struct native_frame *frame) {
    bool placed = frame->object.len && !str_is(frame->object, UNKNOWN_NAME);
    buf_char(name, '[');
    buf_add(name, placed ? str_basename(frame->object) : STR("unknown"));
    if (naming->addrs && frame->address.len)
        buf_printf(name, " <%.*s>", STR_ARG(frame->address));
    buf_char(name, ']');
}

static void add_mark(struct buf *name, const char *mark) {
    if (!str_ends(buf_str(name), mark))
        buf_text(name, mark);
}

// In JIT code even "RegExp::x" is a pattern, and no member of a C++ class.
static bool is_jit_regexp(struct str symbol) {
    return str_starts(symbol, "RegExp:") || symbol_is_regexp(symbol);
}

// perf-map-agent joins an inlined method to its caller with "->". Other arrows belong to names.
static struct str take_outermost(struct str *symbol, bool from_jit) {
    bool may_join = from_jit && !is_jit_regexp(*symbol);
    size_t arrow = may_join ? str_find(*symbol, "->") : symbol->len;
    struct str outer = str_upto(*symbol, arrow);
    if (arrow + 2 >= symbol->len || !outer.len || str_ends(outer, "operator"))
        outer = *symbol;
    *symbol = str_from(*symbol, outer.len + 2);
    return outer;
}

// A JVM agent's Ljava/util/List;add(I)V is java.util.List.add, as perf inject has it.
static bool add_jvm_method(struct buf *name, struct str symbol) {
    struct str method = symbol, class = str_split(&method, ';');
    if (!str_eat(&class, "L") || str_has(class, " ") ||
        !(is_word(str_at(method, 0)) || str_starts(method, "<")) || !str_has(method, "("))
        return false;
    for (size_t i = 0; i < class.len; i++)
        buf_char(name, (char)(class.ptr[i] == '/' ? '.' : class.ptr[i]));
    buf_char(name, '.');
    buf_add(name, str_split(&method, '('));
    return true;
}

static void add_jit_name(struct buf *name, const struct naming *naming, struct str symbol) {
    if (is_jit_regexp(symbol)) {
        buf_add(name, symbol);
    } else if (name_tier(symbol) && naming->merge_tiers) {
        struct buf merged = {0};
        name_without_tier(&merged, symbol);
        symbol_tidy(name, buf_str(&merged));
        name->failed |= merged.failed;
        buf_free(&merged);
    } else if (!add_jvm_method(name, symbol)) {
        symbol_tidy(name, symbol_tidy_java(symbol));
    }
}

// Users have long got, and stored, C++ names from older perf as it printed them.
static bool stays_mangled(const struct native_frame *frame) {
    return frame->old_layout && str_starts(frame->symbol, "_Z") &&
           !str_has(frame->symbol, "17h"); // Rust's hash
}

bool native_push(const struct naming *naming, const struct native_frame *frame,
                 struct intern *names, id_vec *frames) {
    struct str symbol = frame->symbol;
    bool from_jit = native_is_jit(frame->object) ||
                    (!frame->object.len && (str_has(symbol, ";") || name_tier(symbol)));
    struct buf name = {0};
    bool ok = true;
    for (bool inlined = false; ok && symbol.len; inlined = true) {
        struct str part = take_outermost(&symbol, from_jit);
        name.len = 0;
        if (str_is(part, UNKNOWN_NAME))
            add_unknown(&name, naming, frame);
        else if (stays_mangled(frame))
            buf_add(&name, part);
        else if (from_jit)
            add_jit_name(&name, naming, part);
        else
            symbol_tidy(&name, part);
        if (inlined)
            add_mark(&name, "_[i]");
        else if (naming->kernel && native_is_kernel(frame->object))
            add_mark(&name, "_[k]");
        else if (naming->jit && native_is_jit(frame->object))
            add_mark(&name, "_[j]");
        ok = !name.failed && name_push(names, frames, buf_str(&name));
    }
    buf_free(&name);
    return ok;
}

// Inlined functions come up at many addresses, and demangling is slow.
static bool push_remembered(const struct naming *naming, const struct native_frame *frame,
                            struct intern *names, id_vec *frames) {
    if (!frame->named || str_is(frame->symbol, UNKNOWN_NAME))
        return native_push(naming, frame, names, frames);
    uint32_t *name = map_find(frame->named, STR_OBJECT(frame->symbol));
    if (name)
        return vec_push(frames, *name);
    size_t known = frames->len;
    if (!native_push(naming, frame, names, frames))
        return false;
    if (frames->len == known + 1 &&
        (name = map_push(frame->named, STR_OBJECT(frame->symbol), sizeof *name)))
        *name = vec_last(frames);
    return true;
}

bool native_push_sources(const struct naming *naming, struct native_frame frame,
                         const source_vec *sources, struct intern *names, id_vec *frames) {
    struct buf location = {0};
    bool ok = sources->len || native_push(naming, &frame, names, frames);
    for (size_t i = 0; ok && i < sources->len; i++) {
        const struct source_frame *source = &sources->at[i];
        frame.symbol = source->function.len ? source->function : STR(UNKNOWN_NAME);
        location.len = 0;
        if (source->file.len)
            buf_printf(&location, "%.*s:%" PRIu64, STR_ARG(str_basename(source->file)),
                       source->line);
        ok = !location.failed && push_remembered(naming, &frame, names, frames) &&
             (vec_last(frames) =
                  native_with_location(names, vec_last(frames), buf_str(&location))) != NO_ID;
    }
    buf_free(&location);
    return ok;
}

uint32_t native_with_location(struct intern *names, uint32_t name, struct str location) {
    if (!location.len)
        return name;
    struct buf text = {0};
    buf_add(&text, intern_key(names, name));
    buf_char(&text, ':');
    buf_add(&text, location);
    uint32_t id = text.failed ? NO_ID : name_intern(names, buf_str(&text));
    buf_free(&text);
    return id;
}

static void add_id(struct buf *name, char separator, bool known, int64_t id) {
    if (name->len)
        buf_char(name, separator);
    if (known)
        buf_i64(name, id);
    else
        buf_char(name, '?');
}

static void format_root(struct buf *name, const struct naming *naming, const struct event *event) {
    name->len = 0;
    if (!naming->no_comm)
        buf_add(name, event->comm);
    for (size_t i = 0; i < name->len; i++)
        if (name->ptr[i] == ' ')
            name->ptr[i] = '_';
    if (naming->pid || naming->tid)
        add_id(name, '-', event->has & HAS_PID, event->pid);
    if (naming->tid)
        add_id(name, '/', event->has & HAS_TID, event->tid);
}

bool native_push_root(struct root_cache *cache, const struct naming *naming,
                      const struct event *event, struct intern *names, id_vec *frames) {
    format_root(&cache->next, naming, event);
    if (cache->next.failed)
        return false;
    if (!cache->next.len)
        return true;
    if (!str_eq(buf_str(&cache->next), buf_str(&cache->name))) {
        cache->id = name_intern(names, buf_set(&cache->name, buf_str(&cache->next)));
        if (cache->id == NO_ID || cache->name.failed)
            return false;
    }
    return vec_push(frames, cache->id);
}

void root_cache_free(struct root_cache *cache) {
    buf_free(&cache->name);
    buf_free(&cache->next);
}
