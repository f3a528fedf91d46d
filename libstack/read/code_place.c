#include "read/code_place.h"

bool code_refuse_given(const struct collector *c) {
    return diag_fail(collector_diag(c),
                     "%s: this is not the build that was profiled; its build-id differs",
                     collector_reading(c)->binary);
}

struct binary *code_open_given(struct collector *c, struct binary_set *set,
                               struct build_id wanted) {
    const char *given = collector_reading(c)->binary;
    struct binary_identity identity = {.build_id = wanted};
    struct binary *binary = binary_set_add(set, str_of(given), identity);
    if (!binary || !binary_open(binary))
        return NULL;
    if (binary->located == LOCATED)
        return binary;
    if (binary->located == LOCATE_MISSING)
        diag_describe(collector_diag(c), "%s: cannot open as an ELF file; check --binary", given);
    else
        code_refuse_given(c);
    return NULL;
}

struct code_site code_place_site(const struct collector *c, const struct code_place *place,
                                 const struct binary *binary) {
    if (!binary || !place->address || !collector_needs_offsets(c))
        return (struct code_site){0};
    struct code_site site = code_site_in(binary, place->offset);
    if (!place->is_mapped && !binary_offset(binary, place->address, &site.offset))
        site.has_offset = false;
    if (binary->located == LOCATED)
        site.path = str_of(binary->identity.path);
    return site;
}

struct frame code_place_frame(const struct code_place *place, const struct code_site *site) {
    struct frame frame = {.object = place->path};
    if (native_is_kernel(place->path))
        frame.flags = FRAME_IN_KERNEL;
    else if (native_is_jit(place->path))
        frame.flags = FRAME_IN_JIT;
    code_site_apply(site, &frame);
    return frame;
}

// Fills `sources`, unless the binary is not at hand or does not know the place.
static bool look_up(const struct collector *c, const struct code_place *place,
                    struct binary *binary, source_vec *sources) {
    uint64_t address = place->address;
    if (place->is_mapped && !binary_address(binary, place->offset, &address))
        return true;
    struct detail detail = {collector_needs_inlines(c, true), collector_needs_lines(c)};
    return binary_describe(binary, address, detail, sources);
}

static bool push_nameless(struct collector *c, const struct code_place *place,
                          const struct code_site *site, id_vec *frames) {
    struct frame frame = code_place_frame(place, site);
    frame.flags |= FRAME_HAS_ADDRESS;
    frame.address = place->address;
    struct buf name = {0};
    if (place->label.len) {
        frame.address = place->offset;
        buf_printf(&name, "%.*s+", STR_ARG(place->label));
    }
    buf_printf(&name, "0x%" PRIx64, frame.address);
    frame.function = buf_str(&name);
    bool ok = !name.failed && collector_push(c, frames, &frame);
    buf_free(&name);
    return ok;
}

bool code_place_push(struct collector *c, const struct code_place *place, struct binary *binary,
                     source_vec *sources, id_vec *frames) {
    sources->len = 0;
    if (binary && !look_up(c, place, binary, sources))
        return false;
    struct code_site site = code_place_site(c, place, binary);
    if (!sources->len)
        return push_nameless(c, place, &site, frames);
    struct native_frame frame = {.object = place->path, .site = &site};
    return native_push_sources(c, frame, sources->at, sources->len, frames);
}
