#include "read/by_address/names.h"

#include <sys/stat.h>

#include "read/code_place.h"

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

// Sets `binary` to the opened file of a library, or to NULL if it has none.
static bool open_binary(struct address_names *names, const struct library *library,
                        struct binary **binary) {
    bool is_given =
        collector_reading(names->collector)->binary && str_eq(library->path, names->replaced);
    if (is_given) {
        *binary = code_open_given(names->collector, &names->binaries, (struct build_id){0});
        return *binary != NULL;
    }
    *binary = NULL;
    if (!str_starts(library->path, "/"))
        return true;
    struct binary_identity identity = {.device = library->device, .inode = library->inode};
    *binary = binary_set_add(&names->binaries, library->path, identity);
    return *binary && binary_open(*binary);
}

static bool add_frames(struct address_names *names, uint64_t address, enum code_owner *owner) {
    static const struct library nowhere = {0};
    const struct library *library = libraries_find(names->libraries, address);
    if (!library)
        library = &nowhere;
    struct code_place place = {.address = address,
                               .offset = address - library->start + library->offset,
                               .is_mapped = library != &nowhere,
                               .path = library->path,
                               .label = str_basename(library->path)};
    struct binary *binary;
    if (!open_binary(names, library, &binary))
        return false;
    if (!code_place_push(names->collector, &place, binary, &names->sources, &names->frames))
        return false;
    if (names->sources.len)
        *owner = owner_of(names->sources.at[0].function);
    return true;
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
    binary_set_report(&names->binaries, PROFILER_OTHER, input_name, diag);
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
}
