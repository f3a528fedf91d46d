#include "symbol/source.h"

#include <dwarf.h>

#include "base/sort.h"

enum { DEEPEST_DIE = 1000, NO_SCOPE = -1 };

// A range of a unit, or of a scope. Scopes' ranges nest; `around` is the next range outwards.
struct range {
    uint64_t start, end;
    uint32_t owner;
    int32_t around;
};

typedef VEC(struct range) range_vec;

// A function with code, or an inlined call.
struct scope {
    Dwarf_Die die;
    int32_t parent; // NO_SCOPE for a function
};

struct unit {
    Dwarf_Die die, content; // they differ for split DWARF
    bool indexed;
    VEC(struct scope) scopes;
    range_vec ranges;
};

struct source_index {
    VEC(struct unit) units;
    range_vec ranges;
};

// The linker leaves address 0 in the ranges of code that it dropped.
static bool add_ranges(Dwarf_Die *die, size_t owner, range_vec *ranges) {
    Dwarf_Addr base, start, end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;)
        if (start && start < end &&
            !vec_push(ranges, (struct range){start, end, (uint32_t)owner, NO_SCOPE}))
            return false;
    return true;
}

// Outer before inner. A scope is numbered before those inside it.
static int compare_ranges(const void *left, const void *right) {
    const struct range *a = left, *b = right;
    return a->start != b->start ? COMPARE(a->start, b->start)
           : a->end != b->end   ? COMPARE(b->end, a->end)
                                : COMPARE(a->owner, b->owner);
}

static void nest_ranges(range_vec *ranges) {
    vec_sort(ranges, compare_ranges);
    for (size_t i = 1; i < ranges->len; i++) {
        int32_t around = (int32_t)i - 1;
        while (around != NO_SCOPE && ranges->at[around].end <= ranges->at[i].start)
            around = ranges->at[around].around;
        ranges->at[i].around = around;
    }
}

// The innermost range that holds the address, or NULL.
static const struct range *find_range(const range_vec *ranges, uint64_t address) {
    int32_t at = (int32_t)vec_count_at_most(ranges, address) - 1;
    while (at != NO_SCOPE && ranges->at[at].end <= address)
        at = ranges->at[at].around;
    return at == NO_SCOPE ? NULL : &ranges->at[at];
}

struct source_index *source_index_new(Dwarf *dwarf) {
    struct source_index *index = calloc(1, sizeof *index);
    struct unit unit = {0};
    uint8_t type;
    for (Dwarf_CU *cu = NULL;
         index && !dwarf_get_units(dwarf, cu, &cu, NULL, &type, &unit.die, &unit.content);) {
        if (type != DW_UT_compile && type != DW_UT_skeleton)
            continue;
        if (type != DW_UT_skeleton || !unit.content.addr)
            unit.content = unit.die;
        if (add_ranges(&unit.die, index->units.len, &index->ranges) &&
            vec_push(&index->units, unit))
            continue;
        source_index_free(index);
        return NULL;
    }
    if (index)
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
    free(index);
}

static bool may_hold_code(int tag) {
    return tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine ||
           tag == DW_TAG_lexical_block || tag == DW_TAG_namespace || tag == DW_TAG_module ||
           tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type ||
           tag == DW_TAG_enumeration_type || tag == DW_TAG_try_block || tag == DW_TAG_catch_block;
}

static bool index_children(struct unit *unit, Dwarf_Die *parent, int32_t scope, int depth) {
    Dwarf_Die die;
    for (int status = depth < DEEPEST_DIE ? dwarf_child(parent, &die) : 1; !status;
         status = dwarf_siblingof(&die, &die)) {
        int tag = dwarf_tag(&die);
        int32_t inner = scope;
        if (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine) {
            size_t known = unit->ranges.len;
            if (!add_ranges(&die, unit->scopes.len, &unit->ranges))
                return false;
            if (unit->ranges.len > known)
                inner = (int32_t)unit->scopes.len;
            if (inner != scope &&
                !vec_push(&unit->scopes,
                          (struct scope){die, tag == DW_TAG_subprogram ? NO_SCOPE : scope}))
                return false;
        }
        if (may_hold_code(tag) && !index_children(unit, &die, inner, depth + 1))
            return false;
    }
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

static void set_call_site(struct unit *unit, Dwarf_Die *call, struct source_frame *caller) {
    Dwarf_Attribute attribute;
    Dwarf_Word file, line;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr(call, DW_AT_call_file, &attribute), &file) ||
        dwarf_formudata(dwarf_attr(call, DW_AT_call_line, &attribute), &line) ||
        dwarf_getsrcfiles(&unit->content, &files, NULL))
        return;
    caller->file = str_of(dwarf_filesrc(files, file, NULL, NULL));
    caller->line = line;
}

static void set_own_line(struct unit *unit, uint64_t address, struct source_frame *frame) {
    Dwarf_Line *line = dwarf_getsrc_die(&unit->die, address);
    int number;
    if (!line || dwarf_lineno(line, &number))
        return;
    frame->file = str_of(dwarf_linesrc(line, NULL, NULL));
    frame->line = (unsigned)number;
}

// The scope directly inside another that holds the address. gcc's siblings sometimes overlap, and
// then the first counts, as in addr2line.
static int32_t find_child(const struct unit *unit, const struct range *range, uint64_t address,
                          int32_t parent) {
    int32_t first = INT32_MAX;
    for (; range; range = range->around == NO_SCOPE ? NULL : &unit->ranges.at[range->around])
        if (address < range->end && unit->scopes.at[range->owner].parent == parent)
            first = MIN(first, (int32_t)range->owner);
    return first == INT32_MAX ? NO_SCOPE : first;
}

bool source_index_expand(struct source_index *index, uint64_t address, bool lines,
                         source_vec *frames) {
    const struct range *range = find_range(&index->ranges, address);
    if (!range)
        return true;
    struct unit *unit = &index->units.at[range->owner];
    if (!unit->indexed) {
        if (!index_children(unit, &unit->content, NO_SCOPE, 0))
            return false;
        nest_ranges(&unit->ranges);
        unit->indexed = true;
    }
    const struct range *innermost = find_range(&unit->ranges, address);
    for (int32_t scope = NO_SCOPE;
         (scope = find_child(unit, innermost, address, scope)) != NO_SCOPE;) {
        Dwarf_Die *die = &unit->scopes.at[scope].die;
        if (dwarf_tag(die) == DW_TAG_subprogram)
            continue;
        if (lines)
            set_call_site(unit, die, &vec_last(frames));
        if (!vec_push(frames, (struct source_frame){.function = function_name(die)}))
            return false;
    }
    if (lines)
        set_own_line(unit, address, &vec_last(frames));
    return true;
}
