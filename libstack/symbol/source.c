#include "symbol/source.h"

#include <assert.h>
#include <dwarf.h>
#include <errno.h>

#include "base/buf.h"
#include "base/intern.h"
#include "base/memory.h"
#include "base/sort.h"

enum { DEEPEST_DIE = 1000, NO_SCOPE = -1, NO_RANGE = -1 };

// A range of addresses that belongs to a unit or to a scope.
struct range {
    uint64_t start;
    uint64_t end;
    uint32_t owner; // This is the index of the unit or scope.
    int32_t around; // Ranges nest. This is the index of the next one outwards, or NO_RANGE.
};

typedef VEC(struct range) range_vec;

// A function with code, or an inlined call.
struct scope {
    Dwarf_Die die;
    int32_t parent; // This is NO_SCOPE for a function.
};

// A compilation unit. Its scopes are indexed when an address first falls into it.
struct unit {
    Dwarf_Die die;
    Dwarf_Die content; // This is `die` again, unless the DWARF is split.
    bool indexed;
    VEC(struct scope) scopes;
    range_vec ranges;
};

struct source_index {
    VEC(struct unit) units;
    range_vec ranges;
    struct intern paths; // These are the paths that had to be completed.
    struct buf path;     // This is one in the making.
};

static bool add_ranges(Dwarf_Die *die, size_t owner, range_vec *ranges) {
    ptrdiff_t next = 0;
    Dwarf_Addr base;
    for (;;) {
        struct range range = {.owner = (uint32_t)owner, .around = NO_RANGE};
        next = dwarf_ranges(die, next, &base, &range.start, &range.end);
        if (next <= 0)
            return true;
        // The linker leaves address 0 in the ranges of code that it dropped.
        if (range.start == 0 || range.start >= range.end)
            continue;
        if (!vec_push(ranges, range))
            return false;
    }
}

// Outer ranges come before inner ones. A scope is numbered before those inside it.
static int compare_ranges(const void *left, const void *right) {
    const struct range *a = left;
    const struct range *b = right;
    if (a->start != b->start)
        return COMPARE(a->start, b->start);
    if (a->end != b->end)
        return COMPARE(b->end, a->end);
    return COMPARE(a->owner, b->owner);
}

// Goes outwards from a range to the first that ends after the address. Returns NO_RANGE if none
// does.
static int32_t widen(const range_vec *ranges, int32_t index, uint64_t address) {
    while (index != NO_RANGE && ranges->at[index].end <= address)
        index = ranges->at[index].around;
    return index;
}

static void nest_ranges(range_vec *ranges) {
    vec_sort(ranges, compare_ranges);
    for (size_t i = 1; i < ranges->len; i++)
        ranges->at[i].around = widen(ranges, (int32_t)i - 1, ranges->at[i].start);
}

// Returns the index of the innermost range that holds the address, or NO_RANGE.
static int32_t find_range(const range_vec *ranges, uint64_t address) {
    size_t started = vec_count_at_most(ranges, address);
    if (!started)
        return NO_RANGE;
    return widen(ranges, (int32_t)started - 1, address);
}

static bool next_unit(Dwarf *dwarf, Dwarf_CU **cu, uint8_t *type, struct unit *unit) {
    errno = 0;
    int status = dwarf_get_units(dwarf, *cu, cu, NULL, type, &unit->die, &unit->content);
    if (status < 0)
        memory_check_library_failure();
    return status == 0;
}

static bool add_units(struct source_index *index, Dwarf *dwarf) {
    Dwarf_CU *cu = NULL;
    struct unit unit = {0};
    uint8_t type;
    while (next_unit(dwarf, &cu, &type, &unit)) {
        if (type != DW_UT_compile && type != DW_UT_skeleton)
            continue;
        bool has_split_part = type == DW_UT_skeleton && unit.content.addr;
        if (!has_split_part)
            unit.content = unit.die;
        if (!add_ranges(&unit.die, index->units.len, &index->ranges))
            return false;
        if (!vec_push(&index->units, unit))
            return false;
    }
    return true;
}

struct source_index *source_index_new(Dwarf *dwarf) {
    struct source_index *index = calloc(1, sizeof *index);
    if (!index)
        return NULL;
    if (!add_units(index, dwarf)) {
        source_index_free(index);
        return NULL;
    }
    nest_ranges(&index->ranges);
    return index;
}

void source_index_free(struct source_index *index) {
    if (!index)
        return;
    vec_each (unit, &index->units) {
        vec_free(&unit->scopes);
        vec_free(&unit->ranges);
    }
    vec_free(&index->units);
    vec_free(&index->ranges);
    intern_free(&index->paths);
    buf_free(&index->path);
    free(index);
}

static bool may_hold_code(int tag) {
    switch (tag) {
    case DW_TAG_subprogram:
    case DW_TAG_inlined_subroutine:
    case DW_TAG_lexical_block:
    case DW_TAG_namespace:
    case DW_TAG_module:
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
    case DW_TAG_union_type:
    case DW_TAG_enumeration_type:
    case DW_TAG_try_block:
    case DW_TAG_catch_block:
        return true;
    default:
        return false;
    }
}

// If the entry is a function or an inlined call, and has code, it becomes the current `scope`.
static bool enter_scope(struct unit *unit, Dwarf_Die *die, int tag, int32_t *scope) {
    if (tag != DW_TAG_subprogram && tag != DW_TAG_inlined_subroutine)
        return true;
    size_t ranges_before = unit->ranges.len;
    if (!add_ranges(die, unit->scopes.len, &unit->ranges))
        return false;
    if (unit->ranges.len == ranges_before)
        return true;
    struct scope inner = {.die = *die, .parent = NO_SCOPE};
    if (tag == DW_TAG_inlined_subroutine)
        inner.parent = *scope;
    *scope = (int32_t)unit->scopes.len;
    return vec_push(&unit->scopes, inner);
}

static bool index_children(struct unit *unit, Dwarf_Die *parent, int32_t scope, int depth) {
    if (depth >= DEEPEST_DIE)
        return true;
    Dwarf_Die die;
    for (int status = dwarf_child(parent, &die); !status; status = dwarf_siblingof(&die, &die)) {
        int tag = dwarf_tag(&die);
        if (!may_hold_code(tag))
            continue;
        int32_t inner = scope;
        if (!enter_scope(unit, &die, tag, &inner))
            return false;
        if (!index_children(unit, &die, inner, depth + 1))
            return false;
    }
    return true;
}

static bool index_unit(struct unit *unit) {
    if (unit->indexed)
        return true;
    if (!index_children(unit, &unit->content, NO_SCOPE, 0))
        return false;
    nest_ranges(&unit->ranges);
    unit->indexed = true;
    return true;
}

// The linkage name has the namespaces and template arguments.
static struct str function_name(Dwarf_Die *die) {
    static const unsigned names[] = {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name};
    Dwarf_Attribute attribute;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (dwarf_attr_integrate(die, names[i], &attribute))
            return str_of(dwarf_formstring(&attribute));
    return STR("");
}

static bool read_number(Dwarf_Die *die, unsigned name, Dwarf_Word *number) {
    Dwarf_Attribute attribute;
    return dwarf_formudata(dwarf_attr(die, name, &attribute), number) == 0;
}

static void set_call_site(struct unit *unit, Dwarf_Die *call, struct source_frame *caller) {
    Dwarf_Word file;
    Dwarf_Word line;
    if (!read_number(call, DW_AT_call_file, &file) || !read_number(call, DW_AT_call_line, &line))
        return;
    Dwarf_Files *files;
    errno = 0;
    if (dwarf_getsrcfiles(&unit->content, &files, NULL) != 0) {
        memory_check_library_failure();
        return;
    }
    caller->file = str_of(dwarf_filesrc(files, file, NULL, NULL));
    caller->line = line;
}

static void set_own_line(struct unit *unit, uint64_t address, struct source_frame *frame) {
    errno = 0;
    Dwarf_Line *line = dwarf_getsrc_die(&unit->die, address);
    if (!line)
        memory_check_library_failure();
    int number;
    if (!line || dwarf_lineno(line, &number))
        return;
    frame->file = str_of(dwarf_linesrc(line, NULL, NULL));
    frame->line = (unsigned)number;
}

// Puts the directory of the compilation before a relative path.
static bool complete_path(struct source_index *index, struct unit *unit, struct str *file) {
    if (!file->len || str_starts(*file, "/"))
        return true;
    Dwarf_Attribute attribute;
    const char *directory = dwarf_formstring(dwarf_attr(&unit->die, DW_AT_comp_dir, &attribute));
    if (!directory || !directory[0])
        return true;
    // That directory may be relative too, and libdw has then put it before its own files.
    struct str rest = *file;
    if (str_eat(&rest, directory) && str_starts(rest, "/"))
        return true;

    rest = *file;
    str_eat(&rest, "./");
    if (str_last(buf_set(&index->path, str_of(directory))) != '/')
        buf_char(&index->path, '/');
    buf_add(&index->path, rest);
    if (index->path.failed)
        return false;
    uint32_t id = intern_add(&index->paths, buf_str(&index->path));
    if (id == NO_ID)
        return false;
    *file = intern_key(&index->paths, id);
    return true;
}

// Returns the scope directly inside `parent` that holds the address, or NO_SCOPE. gcc's siblings
// sometimes overlap, and then the first counts, as in addr2line.
static int32_t find_child(const struct unit *unit, int32_t innermost, uint64_t address,
                          int32_t parent) {
    int32_t first = NO_SCOPE;
    for (int32_t at = innermost; at != NO_RANGE; at = unit->ranges.at[at].around) {
        const struct range *range = &unit->ranges.at[at];
        int32_t scope = (int32_t)range->owner;
        if (address >= range->end || unit->scopes.at[scope].parent != parent)
            continue;
        if (first == NO_SCOPE || scope < first)
            first = scope;
    }
    return first;
}

bool source_index_expand(struct source_index *index, uint64_t address, bool lines,
                         source_vec *frames) {
    assert(frames->len > 0);
    int32_t unit_range = find_range(&index->ranges, address);
    if (unit_range == NO_RANGE)
        return true;
    struct unit *unit = &index->units.at[index->ranges.at[unit_range].owner];
    if (!index_unit(unit))
        return false;

    size_t first = frames->len - 1;
    int32_t innermost = find_range(&unit->ranges, address);
    for (int32_t scope = find_child(unit, innermost, address, NO_SCOPE); scope != NO_SCOPE;
         scope = find_child(unit, innermost, address, scope)) {
        Dwarf_Die *die = &unit->scopes.at[scope].die;
        if (dwarf_tag(die) == DW_TAG_subprogram)
            continue; // The caller has named the function already, by its symbol.
        if (lines)
            set_call_site(unit, die, &vec_last(frames));
        if (!vec_push(frames, (struct source_frame){.function = function_name(die)}))
            return false;
    }
    if (!lines)
        return true;
    set_own_line(unit, address, &vec_last(frames));
    for (size_t i = first; i < frames->len; i++)
        if (!complete_path(index, unit, &frames->at[i].file))
            return false;
    return true;
}
