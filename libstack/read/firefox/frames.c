#include "read/firefox/frames.h"

#include "collect/native.h"

enum { ROW_LOCATION, ROW_FUNC, ROW_ADDRESS, ROW_LINE, ROW_DEPTH, ROW_LIB, ROW_FLAGS, ROW_IS_LABEL };
#define FRAME_COLUMNS "location func address line inlineDepth lib flags relevantForJS"

enum { FUNC_NAME, FUNC_IS_JS, FUNC_RESOURCE, FUNC_FILE, FUNC_SOURCE, FUNC_LINE, FUNC_FLAGS };
#define FUNC_COLUMNS "name isJS resource fileName source lineNumber flags"

// The newest tables have no nulls. A column of flags says which cells of a row hold something.
enum { ROW_IS_INLINED = 1 << 0, ROW_HAS_ADDRESS = 1 << 1, ROW_HAS_LINE = 1 << 4 };
enum {
    FUNC_IN_JS = 1 << 0,
    FUNC_HAS_RESOURCE = 1 << 2,
    FUNC_HAS_SOURCE = 1 << 3,
    FUNC_HAS_LINE = 1 << 4,
};

bool firefox_frames_load(struct firefox_frames *f, const struct firefox_parts *parts) {
    return firefox_elements(parts->strings, &f->strings) &&
           firefox_table_load(&f->frames, parts->frames, FRAME_COLUMNS) &&
           firefox_table_load(&f->functions, parts->functions, FUNC_COLUMNS) &&
           firefox_table_load(&f->resources, parts->resources, "lib") &&
           firefox_table_load(&f->sources, parts->sources, "filename");
}

// Returns a frame's cell, unless the row has flags and they lack this one.
static struct str frame_cell(const struct firefox_frames *f, int column, uint32_t row,
                             unsigned flag) {
    struct str flags = firefox_cell(&f->frames, ROW_FLAGS, row);
    if (flags.len && !(firefox_number(flags) & flag))
        return STR("");
    return firefox_cell(&f->frames, column, row);
}

// Does the same for a function.
static struct str function_cell(const struct firefox_frames *f, int column, uint32_t row,
                                unsigned flag) {
    struct str flags = firefox_cell(&f->functions, FUNC_FLAGS, row);
    if (flags.len && !(firefox_number(flags) & flag))
        return STR("");
    return firefox_cell(&f->functions, column, row);
}

static const value_vec *strings_of(const struct firefox_frames *f) {
    return f->strings.len ? &f->strings : &f->shared->strings;
}

static bool is_raw(const struct firefox_frames *f) {
    return f->frames.columns[ROW_LOCATION].len > 0;
}

static uint32_t function_of(const struct firefox_frames *f, uint32_t row) {
    return firefox_index(firefox_cell(&f->frames, ROW_FUNC, row), f->functions.rows);
}

// Returns the index of a frame's name among the strings.
static struct str name_of(const struct firefox_frames *f, uint32_t row) {
    if (is_raw(f))
        return firefox_cell(&f->frames, ROW_LOCATION, row);
    return firefox_cell(&f->functions, FUNC_NAME, function_of(f, row));
}

bool firefox_frame_is_sound(const struct firefox_frames *f, uint32_t row) {
    return firefox_index(name_of(f, row), strings_of(f)->len) != NO_ID;
}

static struct str string_at(const struct firefox_frames *f, struct str index, struct buf *scratch) {
    uint32_t row = firefox_index(index, strings_of(f)->len);
    if (row == NO_ID)
        return STR("");
    return json_text(strings_of(f)->at[row], scratch);
}

static bool parse_address(struct str name, uint64_t *address) {
    return str_eat(&name, "0x") && str_to_hex(name, address);
}

// Adds a script's function or a label, whose name stays as it is.
static bool push_plain(struct firefox_frames *f, struct frame frame, id_vec *ids) {
    if (str_is(frame.function, "(root)"))
        return true;
    if (!frame.function.len)
        frame.function = STR("(anonymous)");
    if (str_is(frame.function, "(anonymous)") || str_is(frame.function, "<anonymous>"))
        frame.flags |= FRAME_IS_ANONYMOUS;
    return collector_push(f->symbols->collector, ids, &frame);
}

// Parses "name (url:line:column)[source]", in which the column and the source are optional.
static bool parse_script(struct str text, struct frame *frame) {
    if (str_chop(&text, "]")) {
        str_take_back(&text, is_digit);
        if (!str_chop(&text, "["))
            return false;
    }
    uint64_t line;
    if (!str_chop(&text, ")") || !str_chop_line_number(&text, &line))
        return false;
    uint64_t earlier;
    if (str_chop_line_number(&text, &earlier))
        line = earlier;
    size_t opening = str_find_last(text, " (");
    if (opening >= text.len)
        return false;
    frame->function = str_upto(text, opening);
    frame->file = str_from(text, opening + strlen(" ("));
    if (!frame->line)
        frame->line = line;
    return true;
}

// Parses "name (in library)", which " + 12" or " (file:line)" may follow.
static bool parse_native(struct str text, struct native_frame *frame) {
    size_t opening = str_find_last(text, " (in ");
    if (!opening || opening >= text.len)
        return false;
    struct str rest = str_from(text, opening + strlen(" (in "));
    if (!str_has(rest, ")"))
        return false;
    frame->symbol = str_upto(text, opening);
    frame->object = str_split(&rest, ')');
    if (str_eat(&rest, " (") && str_chop(&rest, ")") && str_chop_line_number(&rest, &frame->line))
        frame->file = rest;
    return true;
}

static bool push_raw(struct firefox_frames *f, uint32_t row, struct str location, bool is_return,
                     id_vec *ids) {
    struct frame frame = {.function = location};
    uint64_t address;
    if (parse_address(location, &address)) {
        address -= is_return;
        struct firefox_library *library = firefox_library_at(f->libraries, address);
        if (!library)
            return push_plain(f, frame, ids);
        address = address - library->start + library->offset;
        return firefox_push_address(f->symbols, library, address, ids);
    }
    if (str_is(firefox_cell(&f->frames, ROW_IS_LABEL, row), "true"))
        return push_plain(f, frame, ids);
    struct native_frame native = {0};
    if (parse_native(location, &native))
        return native_push(f->symbols->collector, &native, ids);
    frame.line = firefox_number(firefox_cell(&f->frames, ROW_LINE, row));
    if (!parse_script(location, &frame))
        frame.line = 0;
    return push_plain(f, frame, ids);
}

// Returns NULL for a frame that is not machine code in a library.
static struct firefox_library *library_of(const struct firefox_frames *f, uint32_t row) {
    uint32_t function = function_of(f, row);
    uint64_t flags = firefox_number(firefox_cell(&f->functions, FUNC_FLAGS, function));
    if (flags & FUNC_IN_JS || str_is(firefox_cell(&f->functions, FUNC_IS_JS, function), "true"))
        return NULL;
    struct str cell = frame_cell(f, ROW_LIB, row, ROW_HAS_ADDRESS);
    if (!cell.len) {
        struct str resource = function_cell(f, FUNC_RESOURCE, function, FUNC_HAS_RESOURCE);
        cell = firefox_cell(&f->resources, 0, firefox_index(resource, f->resources.rows));
    }
    uint32_t index = firefox_index(cell, f->libraries->len);
    if (index == NO_ID)
        return NULL;
    return &f->libraries->at[index];
}

// Describes a processed frame's source file and line, and whether it is inlined.
static struct frame place_of(struct firefox_frames *f, uint32_t row) {
    uint32_t function = function_of(f, row);
    struct str file = firefox_cell(&f->functions, FUNC_FILE, function);
    if (!file.len) {
        struct str source = function_cell(f, FUNC_SOURCE, function, FUNC_HAS_SOURCE);
        file = firefox_cell(&f->shared->sources, 0, firefox_index(source, NO_ID));
    }
    struct frame frame = {.file = string_at(f, file, &f->file)};
    frame.line = firefox_number(frame_cell(f, ROW_LINE, row, ROW_HAS_LINE));
    if (!frame.line)
        frame.line = firefox_number(function_cell(f, FUNC_LINE, function, FUNC_HAS_LINE));
    uint64_t flags = firefox_number(firefox_cell(&f->frames, ROW_FLAGS, row));
    if (flags & ROW_IS_INLINED || firefox_number(firefox_cell(&f->frames, ROW_DEPTH, row)))
        frame.flags = FRAME_IS_INLINED;
    return frame;
}

static bool push_processed(struct firefox_frames *f, uint32_t row, struct str name, bool is_return,
                           id_vec *ids) {
    struct frame frame = place_of(f, row);
    frame.function = name;
    struct firefox_library *library = library_of(f, row);
    if (!library)
        return push_plain(f, frame, ids);

    uint64_t address;
    bool is_unnamed = !name.len || parse_address(name, &address);
    if (is_unnamed && str_to_u64(frame_cell(f, ROW_ADDRESS, row, ROW_HAS_ADDRESS), &address))
        return firefox_push_address(f->symbols, library, address - is_return, ids);
    struct native_frame native = {.symbol = name.len ? name : STR(UNKNOWN_NAME),
                                  .object = json_text(library->path, &f->object),
                                  .file = frame.file,
                                  .line = frame.line,
                                  .is_inlined = frame.flags & FRAME_IS_INLINED};
    return native_push(f->symbols->collector, &native, ids);
}

bool firefox_frame_push(struct firefox_frames *f, uint32_t row, bool is_return, id_vec *ids) {
    struct str name = string_at(f, name_of(f, row), &f->name);
    bool ok;
    if (is_raw(f))
        ok = push_raw(f, row, name, is_return, ids);
    else
        ok = push_processed(f, row, name, is_return, ids);
    return ok && !f->name.failed && !f->file.failed && !f->object.failed;
}

void firefox_frames_free(struct firefox_frames *f) {
    vec_free(&f->strings);
    firefox_table_free(&f->frames);
    firefox_table_free(&f->functions);
    firefox_table_free(&f->resources);
    firefox_table_free(&f->sources);
    buf_free(&f->name);
    buf_free(&f->file);
    buf_free(&f->object);
}
