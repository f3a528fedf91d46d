#include "read/pprof_stacks.h"

#include <assert.h>

#include "read/code_place.h"
#include "symbol/tidy.h"

// Where a location lies. Without a mapping, all but the addresses are empty.
struct place {
    struct code_place code;
    bool is_in_program; // which is the first mapping
    struct build_id build_id;
};

// The file's patterns have to match a whole name.
static bool compile_pattern(struct pprof_stacks *s, int field, struct pattern **pattern) {
    struct str text;
    if (!pprof_string(s->file, s->file->bytes, s->file->scalars[field], &text))
        return false;
    if (!text.len)
        return true;
    s->scratch.len = 0;
    buf_printf(&s->scratch, "^(?:%.*s)$", STR_ARG(text));
    if (s->scratch.failed)
        return false;
    struct pattern_fault fault;
    *pattern = pattern_compile(buf_str(&s->scratch), false, &fault);
    if (!*pattern)
        return pprof_damaged(s->file, text, "drop_frames or keep_frames is not a pattern");
    return true;
}

bool pprof_stacks_init(struct pprof_stacks *s, const struct pprof *file) {
    const struct search_options *search = &collector_reading(file->collector)->search;
    *s = (struct pprof_stacks){.file = file, .binaries.search = search, .unneeded.search = search};
    return vec_extend(&s->ranges, file->locations.messages.len) &&
           compile_pattern(s, PROFILE_DROP_FRAMES, &s->drop) &&
           compile_pattern(s, PROFILE_KEEP_FRAMES, &s->keep);
}

// A mapping that the file lacks is damage only if it is `required`.
static bool find_place(const struct pprof *p, struct str message, bool required,
                       struct place *place) {
    uint64_t location[LOCATION_FIELDS];
    if (!pprof_scalars(p, message, location, LOCATION_FIELDS))
        return false;
    uint64_t address = location[LOCATION_ADDRESS];
    *place = (struct place){.code = {.address = address, .offset = address}};
    uint64_t id = location[LOCATION_MAPPING];
    if (!id)
        return true;
    uint32_t index = intern_find(&p->mappings.ids, STR_OBJECT(id));
    if (index == NO_ID && !required)
        return true;

    uint64_t mapping[MAPPING_FIELDS] = {0};
    if (!pprof_look_up(p, &p->mappings, message, id, mapping, MAPPING_FIELDS))
        return false;
    struct str build_id;
    if (!pprof_string(p, message, mapping[MAPPING_FILE], &place->code.path) ||
        !pprof_string(p, message, mapping[MAPPING_BUILD_ID], &build_id))
        return false;
    place->code.is_mapped = true;
    place->code.offset = address - mapping[MAPPING_START] + mapping[MAPPING_OFFSET];
    place->code.label = str_basename(place->code.path);
    place->is_in_program = index == 0;
    if (str_all(build_id, is_hex))
        place->build_id = build_id_parse(build_id);
    return true;
}

static bool check_prune(const struct pprof_stacks *s, struct str name, bool *prunes) {
    struct diag *diag = collector_diag(s->file->collector);
    *prunes = false;
    if (!s->drop)
        return true;
    if (!pattern_match(s->drop, name, prunes, diag))
        return false;
    if (!*prunes || !s->keep)
        return true;
    bool is_kept = false;
    if (!pattern_match(s->keep, name, &is_kept, diag))
        return false;
    *prunes = !is_kept;
    return true;
}

// Sets the frame's function, as the file has it, and its file and line.
static bool read_line(const struct pprof *p, struct str message, struct frame *frame) {
    uint64_t line[LINE_FIELDS];
    if (!pprof_scalars(p, message, line, LINE_FIELDS))
        return false;
    if (!line[LINE_FUNCTION])
        return true;
    frame->line = line[LINE_NUMBER];
    uint64_t function[FUNCTION_FIELDS] = {0};
    if (!pprof_look_up(p, &p->functions, message, line[LINE_FUNCTION], function, FUNCTION_FIELDS))
        return false;
    uint64_t name = function[FUNCTION_NAME];
    if (!name)
        name = function[FUNCTION_SYSTEM_NAME];
    return pprof_string(p, message, name, &frame->function) &&
           pprof_string(p, message, function[FUNCTION_FILE], &frame->file);
}

// Adds nothing for a line whose function has no name.
static bool add_line(struct pprof_stacks *s, struct str message, struct frame frame) {
    if (!read_line(s->file, message, &frame))
        return false;
    if (!frame.function.len)
        return true;
    s->scratch.len = 0;
    symbol_tidy(&s->scratch, frame.function);
    if (s->scratch.failed)
        return false;
    frame.function = buf_str(&s->scratch);

    bool prunes;
    if (!check_prune(s, frame.function, &prunes))
        return false;
    if (!collector_push(s->file->collector, &s->frames, &frame))
        return false;
    bool was_left_out = s->frames.len == s->prunes.len;
    if (was_left_out)
        return true;
    return vec_push(&s->prunes, prunes);
}

// Returns whether a place lies in the file that --binary names, which may be NULL.
static bool is_in_given_binary(const struct place *place, const char *given) {
    if (!given)
        return false;
    if (!place->code.is_mapped || place->is_in_program)
        return true;
    return str_eq(str_basename(place->code.path), str_basename(str_of(given)));
}

// Sets `binary` to the opened file of a place, or to NULL if the place has none.
static bool open_binary(struct pprof_stacks *s, struct binary_set *set, const struct place *place,
                        struct binary **binary) {
    struct collector *c = s->file->collector;
    if (is_in_given_binary(place, collector_reading(c)->binary)) {
        *binary = code_open_given(c, set, place->build_id);
        return *binary != NULL;
    }
    *binary = NULL;
    if (!str_starts(place->code.path, "/"))
        return true;
    struct binary_identity identity = {.build_id = place->build_id};
    *binary = binary_set_add(set, place->code.path, identity);
    return *binary && binary_open(*binary);
}

// Without a build-id, only its having the location's function there speaks for a binary.
static bool confirm_site(struct pprof_stacks *s, struct binary *binary, struct str outermost_line,
                         struct code_site *site) {
    struct frame named = {0};
    if (!read_line(s->file, outermost_line, &named))
        return false;
    uint64_t address;
    s->sources.len = 0;
    if (binary_address(binary, site->offset, &address) &&
        !binary_describe(binary, address, (struct detail){0}, &s->sources))
        return false;
    s->scratch.len = 0;
    symbol_tidy(&s->scratch, named.function);
    size_t split = s->scratch.len;
    if (s->sources.len)
        symbol_tidy(&s->scratch, s->sources.at[0].function);
    struct str both = buf_str(&s->scratch);
    struct str found = str_from(both, split);
    str_chop(&found, ".abi0"); // Go's mark on the symbols of its assembly
    if (!str_eq(str_upto(both, split), found))
        *site = (struct code_site){0};
    return !s->scratch.failed;
}

// Finds the site of a location that the file has named itself.
static bool find_named_site(struct pprof_stacks *s, const struct place *place,
                            struct str outermost_line, struct code_site *site) {
    if (!collector_needs_offsets(s->file->collector))
        return true;
    struct binary *binary;
    if (!open_binary(s, &s->unneeded, place, &binary))
        return false;
    *site = code_place_site(s->file->collector, &place->code, binary);
    if (!binary || !site->has_offset || binary->identity.build_id.size)
        return true;
    return confirm_site(s, binary, outermost_line, site);
}

typedef VEC(struct str) message_vec;

// The file lists a location's lines innermost first. All but the last are inlined.
static bool add_lines(struct pprof_stacks *s, struct str message, message_vec *lines) {
    struct str rest = message;
    struct wire_field field;
    while (wire_next(&rest, &field)) {
        bool is_line = field.number == LOCATION_LINE && field.type == WIRE_BYTES;
        if (is_line && !vec_push(lines, field.bytes))
            return false;
    }
    struct place place;
    if (!find_place(s->file, message, false, &place))
        return false;
    struct code_site site = {0};
    if (lines->len && !find_named_site(s, &place, vec_last(lines), &site))
        return false;
    struct frame frame = code_place_frame(&place.code, &site);
    size_t first = s->frames.len;
    for (size_t i = lines->len; i > 0; i--) {
        if (s->frames.len > first)
            frame.flags |= FRAME_IS_INLINED;
        if (!add_line(s, lines->at[i - 1], frame))
            return false;
    }
    return true;
}

// Adds the frames of a location for which the file names no function.
static bool add_address(struct pprof_stacks *s, struct str message) {
    struct place place;
    if (!find_place(s->file, message, true, &place))
        return false;
    struct binary *binary;
    if (!open_binary(s, &s->binaries, &place, &binary))
        return false;
    if (!code_place_push(s->file->collector, &place.code, binary, &s->sources, &s->frames))
        return false;
    return vec_extend(&s->prunes, s->frames.len);
}

static bool resolve_location(struct pprof_stacks *s, uint32_t index) {
    assert(s->prunes.len == s->frames.len);
    struct str message = s->file->locations.messages.at[index];
    size_t first = s->frames.len;
    message_vec lines = {0};
    bool ok = add_lines(s, message, &lines);
    vec_free(&lines);
    if (!ok)
        return false;
    if (s->frames.len == first && !add_address(s, message))
        return false;
    s->ranges.at[index] = (struct pprof_range){
        .known = true, .first = (uint32_t)first, .count = (uint32_t)(s->frames.len - first)};
    return true;
}

// As in pprof, drop_frames cuts only after a frame that it does not match.
bool pprof_stacks_build(struct pprof_stacks *s, struct str sample, const uint64_t *locations,
                        size_t count, id_vec *frames) {
    bool has_kept_frame = false;
    for (size_t i = count; i > 0 && frames->len <= MAX_DEPTH; i--) {
        uint32_t index = intern_find(&s->file->locations.ids, STR_OBJECT(locations[i - 1]));
        if (index == NO_ID)
            return pprof_damaged(s->file, sample, "a location's id is out of range");
        if (!s->ranges.at[index].known && !resolve_location(s, index))
            return false;
        struct pprof_range range = s->ranges.at[index];
        for (size_t at = range.first; at < range.first + range.count; at++) {
            if (!s->prunes.at[at])
                has_kept_frame = true;
            else if (has_kept_frame)
                return true;
            if (!vec_push(frames, s->frames.at[at]))
                return false;
        }
    }
    return true;
}

void pprof_stacks_free(struct pprof_stacks *s) {
    pattern_free(s->drop);
    pattern_free(s->keep);
    vec_free(&s->ranges);
    vec_free(&s->frames);
    vec_free(&s->prunes);
    binary_set_free(&s->binaries);
    binary_set_free(&s->unneeded);
    vec_free(&s->sources);
    buf_free(&s->scratch);
}
