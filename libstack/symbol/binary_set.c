// The set of all the binaries that one input mentions, and the warnings about them.
#include "base/map.h"
#include "symbol/binary.h"

// A warning names this many paths at most, each cut to this length.
enum { MOST_NAMED = 5, LONGEST_PATH_SHOWN = 300 };

// Identities with equal keys are the same binary. It is compared as bytes, so it has no padding.
struct binary_key {
    uint64_t mounts;
    uint64_t device;
    uint64_t inode;
    uint64_t generation;
    uint32_t path;
    uint8_t build_id[LONGEST_BUILD_ID];
};

struct binary *binary_set_add(struct binary_set *set, struct str path,
                              struct binary_identity identity) {
    struct binary_key key = {.mounts = identity.mounts,
                             .device = identity.device,
                             .inode = identity.inode,
                             .generation = identity.generation};
    memcpy(key.build_id, identity.build_id.bytes, sizeof key.build_id);
    key.path = intern_add(&set->paths, path);
    if (key.path == NO_ID)
        return NULL;
    uint32_t id = intern_add(&set->keys, STR_OBJECT(key));
    if (id == NO_ID)
        return NULL;
    if (id < set->all.len)
        return set->all.at[id];

    struct binary *binary = calloc(1, sizeof *binary);
    if (!binary)
        return NULL;
    binary->identity = identity;
    binary->identity.path = intern_key(&set->paths, key.path).ptr;
    binary->search = set->search;
    if (!vec_push(&set->all, binary)) {
        free(binary);
        return NULL;
    }
    return binary;
}

static bool is_same_file(const struct binary_identity *a, const struct binary_identity *b) {
    if (a->inode != b->inode)
        return false;
    bool knows_generations = a->generation && b->generation;
    return !knows_generations || a->generation == b->generation;
}

// Returns a path at which a binary that was used gave way to another file, or NULL. perf notes one
// build-id for a path, when it ends, so files that took turns there all get that.
static const char *find_replaced_path(const struct binary_set *set) {
    struct map used = {0}; // This leads from a path and a device to the identity last used there.
    const char *replaced = NULL;
    for (size_t i = 0; i < set->all.len; i++) {
        const struct binary *binary = set->all.at[i];
        const struct binary_identity *identity = &binary->identity;
        if (!identity->inode || !identity->build_id.size)
            continue;
        uint64_t key[2] = {(uintptr_t)identity->path, identity->device};
        const struct binary_identity **earlier = map_ensure(&used, STR_OBJECT(key), sizeof(void *));
        if (!earlier)
            continue;
        if (*earlier && !is_same_file(*earlier, identity)) {
            replaced = identity->path;
            break;
        }
        if (binary->file.elf)
            *earlier = identity;
    }
    map_free(&used);
    return replaced;
}

static bool has_unreadable_dwarf(const struct binary *binary) {
    return binary->located == LOCATED && binary->dwarf_unreadable;
}

static bool has_damaged_mini_debug(const struct binary *binary) {
    return binary->mini_status == MINI_DEBUG_DAMAGED;
}

static bool is_missing(const struct binary *binary) {
    return binary->located == LOCATE_MISSING;
}

static bool was_rebuilt(const struct binary *binary) {
    return binary->located == LOCATE_REBUILT;
}

static bool is_doubtful(const struct binary *binary) {
    return locate_is_doubtful(binary->search, &binary->identity, &binary->file);
}

// Something that can be wrong with a binary.
struct problem {
    bool (*affects)(const struct binary *binary);
    const char *lost;
    const char *cause_and_cure;
    const char *further_cure[PROFILER_KINDS]; // NULL where there is none
};

static const struct problem problems[] = {
    {has_unreadable_dwarf,
     "inlined frames or lines",
     "the compressed DWARF is damaged, or too large for memory; install or build it again",
     {0}},
    {has_damaged_mini_debug,
     "names of local functions",
     ".gnu_debugdata is damaged or implausibly large; install the package again, or its debug "
     "file",
     {0}},
    {is_missing,
     "names",
     "missing; point --symfs at a copy",
     {[PROFILER_PERF] = "unpack `perf archive`'s files into ~/.debug",
      [PROFILER_OTHER] = "name the program with --binary"}},
    {was_rebuilt,
     "names",
     "rebuilt since the recording; record again, or point --symfs at the old build",
     {0}},
    {is_doubtful,
     "certain names",
     "mapped from another file system, as in a container, so the file here may be another build; "
     "point --symfs at the container's files",
     {[PROFILER_PERF] = "record with --buildid-mmap"}},
};

static void report_problem(const struct binary_set *set, const struct problem *problem,
                           enum profiler_kind profiler, const char *input_name, struct diag *diag) {
    struct buf paths = {0};
    size_t count = 0;
    for (size_t i = 0; i < set->all.len; i++) {
        const struct binary *binary = set->all.at[i];
        if (!problem->affects(binary))
            continue;
        if (count < MOST_NAMED)
            buf_list_item(&paths, str_upto(str_of(binary->identity.path), LONGEST_PATH_SHOWN));
        count++;
    }
    if (count > MOST_NAMED)
        buf_text(&paths, " and more");
    const char *further = problem->further_cure[profiler];
    if (count && further)
        diag_warn(diag, "%s: no %s for %s: %s, or %s", input_name, problem->lost, buf_cstr(&paths),
                  problem->cause_and_cure, further);
    else if (count)
        diag_warn(diag, "%s: no %s for %s: %s", input_name, problem->lost, buf_cstr(&paths),
                  problem->cause_and_cure);
    buf_free(&paths);
}

void binary_set_report(const struct binary_set *set, enum profiler_kind profiler,
                       const char *input_name, struct diag *diag) {
    const char *replaced = find_replaced_path(set);
    if (replaced)
        diag_warn(diag,
                  "%s: %.*s was replaced during the recording, so its earlier samples may "
                  "have the later build's names; record with --buildid-mmap",
                  input_name, LONGEST_PATH_SHOWN, replaced);
    for (size_t i = 0; i < COUNT_OF(problems); i++)
        report_problem(set, &problems[i], profiler, input_name, diag);
}

void binary_set_free(struct binary_set *set) {
    for (size_t i = 0; i < set->all.len; i++) {
        binary_close(set->all.at[i]);
        free(set->all.at[i]);
    }
    vec_free(&set->all);
    intern_free(&set->keys);
    intern_free(&set->paths);
}
