#include "read/firefox/libraries.h"

#include "base/sort.h"
#include "read/code_place.h"

enum { LIB_START, LIB_END, LIB_OFFSET, LIB_PATH, LIB_NAME, LIB_CODE, LIB_BREAKPAD, LIB_MEMBERS };
#define LIB_NAMES "start end offset path name codeId breakpadId"

bool firefox_libraries_load(library_vec *libraries, struct str array) {
    struct json elements = json_inside(array, '[');
    struct str object;
    while (json_element(&elements, &object)) {
        struct str members[LIB_MEMBERS];
        firefox_members(object, LIB_NAMES, members, LIB_MEMBERS);
        struct firefox_library library = {.start = firefox_number(members[LIB_START]),
                                          .end = firefox_number(members[LIB_END]),
                                          .offset = firefox_number(members[LIB_OFFSET]),
                                          .path = members[LIB_PATH],
                                          .code_id = members[LIB_CODE],
                                          .breakpad_id = members[LIB_BREAKPAD]};
        if (firefox_is_none(library.path) || str_is(library.path, "\"\""))
            library.path = members[LIB_NAME];
        if (!vec_push(libraries, library))
            return false;
    }
    return true;
}

static int compare_starts(const void *left, const void *right) {
    const struct firefox_library *a = left;
    const struct firefox_library *b = right;
    return COMPARE(a->start, b->start);
}

void firefox_libraries_sort(library_vec *libraries) {
    vec_sort(libraries, compare_starts);
}

struct firefox_library *firefox_library_at(const library_vec *libraries, uint64_t address) {
    size_t count = vec_count_at_most(libraries, address);
    if (!count || address >= libraries->at[count - 1].end)
        return NULL;
    return &libraries->at[count - 1];
}

static struct build_id parse_id(struct str string) {
    str_eat(&string, "\"");
    return build_id_parse(string);
}

// What its id says about a file's being a library.
enum likeness { LIKENESS_UNKNOWN, LIKENESS_SAME, LIKENESS_OTHER };

static enum likeness compare_ids(const struct firefox_library *library,
                                 const struct build_id *found) {
    struct build_id code = parse_id(library->code_id);
    if (code.size)
        return build_id_equal(&code, found) ? LIKENESS_SAME : LIKENESS_OTHER;

    // Breakpad prints the start of a build-id as a GUID, whose first three parts are reversed.
    static const uint8_t order[] = {3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15};
    static const uint8_t zeros[COUNT_OF(order)];
    struct build_id guid = parse_id(library->breakpad_id);
    if (!found->size || guid.size < sizeof order || memcmp(guid.bytes, zeros, sizeof zeros) == 0)
        return LIKENESS_UNKNOWN;
    for (size_t i = 0; i < COUNT_OF(order); i++)
        if (guid.bytes[i] != found->bytes[order[i]])
            return LIKENESS_OTHER;
    return LIKENESS_SAME;
}

// Gives the library the file that --binary names, if it has that file's id or else its name.
static bool try_given(struct firefox_symbols *s, struct firefox_library *library, struct str path) {
    const char *given = collector_reading(s->collector)->binary;
    if (!given)
        return true;
    struct binary *binary = code_open_given(s->collector, &s->given, (struct build_id){0});
    if (!binary)
        return false;
    enum likeness likeness = compare_ids(library, &binary->file.build_id);
    bool is_namesake = str_eq(str_basename(path), str_basename(str_of(given)));
    if (is_namesake && likeness == LIKENESS_OTHER)
        return code_refuse_given(s->collector);
    if (is_namesake || likeness == LIKENESS_SAME) {
        library->binary = binary;
        s->used_given = true;
    }
    return true;
}

static bool try_path(struct firefox_symbols *s, struct firefox_library *library, struct str path) {
    if (!str_starts(path, "/"))
        return true;
    struct binary_identity identity = {.build_id = parse_id(library->code_id)};
    struct binary *binary = binary_set_add(&s->binaries, path, identity);
    if (!binary || !binary_open(binary))
        return false;
    bool is_other = binary->located == LOCATED &&
                    compare_ids(library, &binary->file.build_id) == LIKENESS_OTHER;
    if (is_other)
        diag_warn(collector_diag(s->collector),
                  "%s: %.*s is not the build that was profiled; give that with --binary or --symfs",
                  collector_input_name(s->collector), STR_ARG(path));
    else
        library->binary = binary;
    return true;
}

// Addresses count from the first segment, which is not at 0 in a program with a fixed place.
static uint64_t base_of(const struct binary *binary) {
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(binary->file.elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD)
            return segment.p_vaddr;
    return 0;
}

static bool open_library(struct firefox_symbols *s, struct firefox_library *library,
                         struct str path) {
    library->is_opened = true;
    if (!try_given(s, library, path))
        return false;
    if (!library->binary && !try_path(s, library, path))
        return false;
    if (library->binary && library->binary->located != LOCATED)
        library->binary = NULL;
    if (library->binary)
        library->base = base_of(library->binary);
    return true;
}

bool firefox_push_address(struct firefox_symbols *s, struct firefox_library *library,
                          uint64_t address, id_vec *frames) {
    struct str path = json_text(library->path, &s->path);
    if (s->path.failed)
        return false;
    if (!library->is_opened && !open_library(s, library, path))
        return false;
    struct code_place place = {.address = library->base + address,
                               .offset = address,
                               .path = path,
                               .label = str_basename(path)};
    // Firefox leaves the program of a content process without a name.
    if (!path.len)
        place.label = STR(UNKNOWN_NAME);
    return code_place_push(s->collector, &place, library->binary, &s->sources, frames);
}

void firefox_symbols_report(const struct firefox_symbols *s) {
    struct diag *diag = collector_diag(s->collector);
    const char *name = collector_input_name(s->collector);
    binary_set_report(&s->binaries, PROFILER_OTHER, name, diag);
    if (s->used_given)
        binary_set_report(&s->given, PROFILER_OTHER, name, diag);
    else if (s->given.all.len)
        diag_warn(diag, "%s: no sampled binary has the build-id or the name of %s; check --binary",
                  name, collector_reading(s->collector)->binary);
}

void firefox_symbols_free(struct firefox_symbols *s) {
    binary_set_free(&s->binaries);
    binary_set_free(&s->given);
    vec_free(&s->sources);
    buf_free(&s->path);
}
