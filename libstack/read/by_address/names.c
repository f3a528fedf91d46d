#include "read/by_address/names.h"

#include <sys/stat.h>

#include "collect/native.h"

// An address, and what the list of libraries says of it.
struct place {
    uint64_t address;
    uint64_t offset; // in the mapped file; without one, the address again
    struct str path; // empty if it is in no mapped file
    struct binary_identity identity;
};

void address_names_init(struct address_names *names, struct collector *collector,
                        const struct libraries *libraries) {
    const struct reading_options *reading = collector_reading(collector);
    *names = (struct address_names){
        .collector = collector, .libraries = libraries, .binaries.search = &reading->search};
    if (reading->binary)
        names->replaced = libraries_original_of(libraries, str_of(reading->binary));
}

// Tells an allocator that is linked into the program, by the symbols through which it is entered.
static bool is_allocator(struct str symbol) {
    static const char *const entries[] = {
        "malloc",        "calloc",         "realloc",        "memalign",         "posix_memalign",
        "aligned_alloc", "valloc",         "pvalloc",        "mallocx",          "rallocx",
        "xallocx",       "malloc_default", "prof_backtrace", "prof_tctx_create",
    };
    // The first two are operator new and operator new[].
    static const char *const prefixes[] = {"_Znw", "_Zna", "_ZN8tcmalloc"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (str_starts(symbol, prefixes[i]))
            return true;
    if (str_is(symbol, "tc_new") || str_is(symbol, "tc_newarray"))
        return true;
    str_eat(&symbol, "_rjem_"); // as Rust builds jemalloc
    if (!str_eat(&symbol, "je_"))
        str_eat(&symbol, "tc_");
    for (size_t i = 0; i < COUNT_OF(entries); i++)
        if (str_is(symbol, entries[i]))
            return true;
    return false;
}

static enum code_owner owner_of(struct str symbol) {
    if (is_allocator(symbol))
        return OWNER_ALLOCATOR;
    if (str_starts(symbol, "_ZN11CpuProfiler12prof_handler") ||
        str_starts(symbol, "_ZN14ProfileHandler13SignalHandler") || str_is(symbol, "__restore_rt"))
        return OWNER_HANDLER;
    return OWNER_PROGRAM;
}

// Sets `binary` to the opened file of a place, or to NULL if the place has none.
static bool open_binary(struct address_names *names, const struct place *place,
                        struct binary **binary) {
    const char *given = collector_reading(names->collector)->binary;
    bool is_given = given && str_eq(place->path, names->replaced);
    *binary = NULL;
    if (!is_given && !str_starts(place->path, "/"))
        return true;
    if (is_given)
        *binary = binary_set_add(&names->binaries, str_of(given), (struct binary_identity){0});
    else
        *binary = binary_set_add(&names->binaries, place->path, place->identity);
    if (!*binary || !binary_open(*binary))
        return false;
    if (is_given && (*binary)->located != LOCATED)
        return diag_fail(collector_diag(names->collector),
                         "%s: cannot open as an ELF file; check --binary", given);
    return true;
}

static struct code_site site_of(const struct binary *binary, const struct place *place) {
    struct code_site site = code_site_in(binary, place->offset);
    if (!place->path.len && !binary_offset(binary, place->address, &site.offset))
        site.has_offset = false;
    if (binary->located == LOCATED)
        site.path = str_of(binary->identity.path);
    return site;
}

// Fills `sources`, unless the binary is not at hand or does not know the place.
static bool describe(struct address_names *names, struct binary *binary,
                     const struct place *place) {
    struct collector *c = names->collector;
    uint64_t address = place->address;
    if (place->path.len && !binary_address(binary, place->offset, &address))
        return true;
    struct detail detail = {collector_needs_inlines(c, true), collector_needs_lines(c)};
    return binary_describe(binary, address, detail, &names->sources);
}

// Adds a frame such as "libc.so.6+0x2724a".
static bool add_nameless(struct address_names *names, const struct place *place,
                         const struct code_site *site) {
    struct frame frame = {
        .object = place->path, .address = place->offset, .flags = FRAME_HAS_ADDRESS};
    code_site_apply(site, &frame);
    names->scratch.len = 0;
    if (place->path.len)
        buf_printf(&names->scratch, "%.*s+", STR_ARG(str_basename(place->path)));
    buf_printf(&names->scratch, "0x%" PRIx64, place->offset);
    if (names->scratch.failed)
        return false;
    frame.function = buf_str(&names->scratch);
    return collector_push(names->collector, &names->frames, &frame);
}

static bool add_frames(struct address_names *names, uint64_t address, enum code_owner *owner) {
    struct place place = {.address = address, .offset = address};
    const struct library *library = libraries_find(names->libraries, address);
    if (library) {
        place.offset = address - library->start + library->offset;
        place.path = library->path;
        place.identity.device = library->device;
        place.identity.inode = library->inode;
    }
    struct binary *binary;
    if (!open_binary(names, &place, &binary))
        return false;
    struct code_site site = {0};
    if (binary && collector_needs_offsets(names->collector))
        site = site_of(binary, &place);
    names->sources.len = 0;
    if (binary && !describe(names, binary, &place))
        return false;
    if (!names->sources.len)
        return add_nameless(names, &place, &site);

    *owner = owner_of(names->sources.at[0].function);
    struct native_frame frame = {.object = place.path, .site = &site};
    return native_push_sources(names->collector, frame, names->sources.at, names->sources.len,
                               &names->frames);
}

bool address_names_find(struct address_names *names, uint64_t address,
                        struct named_address *named) {
    uint32_t index = intern_add(&names->addresses, STR_OBJECT(address));
    if (index == NO_ID)
        return false;
    if (index < names->known.len) {
        *named = names->known.at[index];
        return true;
    }
    *named = (struct named_address){.first = (uint32_t)names->frames.len};
    if (!add_frames(names, address, &named->owner))
        return false;
    named->count = (uint32_t)names->frames.len - named->first;
    return vec_push(&names->known, *named);
}

// These profiles have no build-ids. Where the devices differ, another inode number proves nothing,
// but it is the only sign of a wrong file. An overlay may change that number's upper half.
static bool is_doubtful(const struct binary *binary) {
    if (binary->located != LOCATED || !binary->identity.inode || binary->search->symfs)
        return false;
    struct stat now;
    if (fstat(binary->file.fd, &now) != 0)
        return false;
    return (uint32_t)now.st_ino != (uint32_t)binary->identity.inode;
}

void address_names_report(const struct address_names *names) {
    const char *input_name = collector_input_name(names->collector);
    struct diag *diag = collector_diag(names->collector);
    binary_set_report(&names->binaries, input_name, diag);
    struct buf paths = {0};
    vec_each (binary, &names->binaries.all) {
        if (is_doubtful(*binary))
            buf_list_item(&paths, str_of((*binary)->identity.path));
    }
    if (paths.len)
        diag_warn(diag,
                  "%s: names may be wrong, because these are not the very files that ran: %s; "
                  "point --symfs at copies of those, or at / if the builds are the same",
                  input_name, buf_cstr(&paths));
    buf_free(&paths);
}

void address_names_free(struct address_names *names) {
    binary_set_free(&names->binaries);
    intern_free(&names->addresses);
    vec_free(&names->known);
    vec_free(&names->frames);
    vec_free(&names->sources);
    buf_free(&names->scratch);
}
