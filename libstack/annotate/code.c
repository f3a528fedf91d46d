// The library itself. code_binary.c and code_dump.c find routines, and routine.c decodes them.
#include "annotate/code_state.h"
#include "collect/native.h"
#include "symbol/tidy.h"

struct code_library *code_library_new(const struct search_options *search,
                                      const char *jit_directory, enum asm_syntax syntax,
                                      struct diag *diag) {
    struct code_library *library = calloc(1, sizeof *library);
    if (!library)
        return NULL;
    library->search = *search;
    library->jit_directory = jit_directory;
    library->syntax = syntax;
    library->diag = diag;
    library->set.search = &library->search;
    return library;
}

void code_library_borrow(struct code_library *library, const struct binary_set *binaries) {
    library->borrowed = binaries;
}

void code_library_free(struct code_library *library) {
    if (!library)
        return;
    struct code_binary *binary = map_next(&library->binaries, NULL);
    for (; binary; binary = map_next(&library->binaries, binary))
        code_binary_free(binary);
    struct code_dump *dump = map_next(&library->dumps, NULL);
    for (; dump; dump = map_next(&library->dumps, dump))
        code_dump_free(dump);
    map_free(&library->binaries);
    map_free(&library->dumps);
    map_free(&library->tidy_names);
    binary_set_free(&library->set);
    intern_free(&library->texts);
    arena_free(&library->arena);
    free(library);
}

bool library_keep(struct code_library *library, const struct buf *text, struct str *kept) {
    if (text->failed)
        return false;
    *kept = STR("");
    if (!text->len)
        return true;
    uint32_t id = intern_add(&library->texts, buf_str(text));
    if (id == NO_ID)
        return false;
    *kept = intern_key(&library->texts, id);
    return true;
}

bool library_tidy(struct code_library *library, struct str *symbol) {
    if (!symbol->len)
        return true;
    struct str *tidy = map_ensure(&library->tidy_names, *symbol, sizeof *tidy);
    if (!tidy)
        return false;
    if (!tidy->ptr) {
        struct buf name = {0};
        symbol_tidy(&name, *symbol);
        bool ok = library_keep(library, &name, tidy);
        buf_free(&name);
        if (!ok)
            return false;
    }
    *symbol = *tidy;
    return true;
}

static bool is_jitdump(struct str object) {
    struct str name = str_basename(object);
    return str_ends(name, ".dump") || (str_starts(name, "jit-") && str_has(name, ".dump"));
}

// Returns why a frame does not lead to a file with code, or NULL if it does.
static const char *why_unplaced(const struct code_library *library, const struct frame *frame) {
    struct str object = frame->object;
    bool has_offset = frame->flags & FRAME_HAS_OFFSET;
    bool is_file = object.len && (!str_starts(object, "[") || str_is(object, "[vdso]"));
    if (native_is_jit(object) && !is_jitdump(object) && !str_ends(object, ".so"))
        return "a perf map holds no code; have the runtime write a jitdump, as node --perf-prof "
               "does";
    if (native_is_kernel(object) && !str_is(object, "[vdso]"))
        return "there is no image of the kernel's code";
    if (has_offset && is_file && !str_starts(object, "//anon"))
        return NULL;
    if (is_jitdump(object))
        return "the jitdump does not hold this code";
    const char *why_unread = binary_why_unread(library, object);
    if (why_unread)
        return why_unread;
    return "the input does not say where the code is; use perf.data, or events with --locations";
}

bool code_library_find(struct code_library *library, const struct frame *frame,
                       struct code_position *position) {
    *position = (struct code_position){.why_missing = why_unplaced(library, frame)};
    if (position->why_missing)
        return true;
    if (is_jitdump(frame->object))
        return dump_find_code(library, frame, position);
    return binary_find_code(library, frame, position);
}
