// The distinct places in code that a recording's stacks pass through: an object and an offset, or
// a piece of JIT code. Each gets a number, and is looked up in the binaries once. Every function
// here but the first and the last may be called on several threads at once.
#pragma once

#include "perf/jit.h"
#include "perf/object.h"

enum place_kind {
    PLACE_IN_FILE,
    PLACE_IN_KERNEL,
    PLACE_IN_JIT,
    PLACE_IN_ANONYMOUS, // in memory without a file, where no JIT has named it
    PLACE_NOWHERE,      // in no mapping at all
};

// Two addresses with equal keys have the same frames. It has no padding, as its bytes are hashed.
struct place_key {
    const void *owner; // the binary, the JIT code or the mapping's name; may be NULL
    uint64_t offset;   // in the file; or the address, where there is none and it matters
    int32_t pid;       // for anonymous memory, and else 0
    uint8_t kind;      // an enum place_kind
    bool returns;      // it is a return address, so the call before it is what counts
    uint16_t unused;
};

struct place {
    struct place_key key;
    struct object *object;          // for a file and the kernel, and else NULL
    const char *mapping_name;       // NULL if it is in no mapping
    enum mapping_kind mapping_kind; // if it is in one

    _Atomic(const struct cfi_rule *) rule; // NULL until place_rule has been asked

    // The rest is valid once this is set.
    atomic_bool is_described;
    bool has_tidy_names;                // the functions need no demangling any more
    uint32_t source_count;              // 0 if no function is known
    const struct source_frame *sources; // the function and those inlined into it, outermost first
    struct str opcode;                  // the JIT's IR there, if that was asked for
    const char *dump_path;              // the jitdump that has the JIT code's bytes, or NULL
};

// What the look-ups depend on. It is fixed at the first sample.
struct place_settings {
    const struct reading_options *reading;
    struct diag *diag;
    struct detail detail;    // how much to look up
    bool needs_addresses;    // unknown addresses stay apart
    bool unwinds;            // stacks are unwound from copies, as with `--call-graph dwarf`
    const struct arch *arch; // NULL if we cannot unwind it
    struct kernel_identity kernel;
    struct jit_clock clock;
};

enum { PLACES_PER_BLOCK = 1 << 10, MOST_PLACE_BLOCKS = 1 << 18 };

struct places {
    struct place_settings settings;

    pthread_mutex_t lock; // guards `keys`, `objects` and the adding of blocks
    struct intern keys;   // numbers the places
    struct map objects;   // by the address of their binary
    // Places never move, so that one can be read without the lock by whoever knows its number.
    struct place *blocks[MOST_PLACE_BLOCKS];

    // So many objects are in their first look-up, which reads their symbols and takes long.
    atomic_int objects_loading;

    struct object kernel_object; // its `naming` guards `kernel`
    struct kernel kernel;

    pthread_mutex_t jit_lock; // guards `jit` and `jit_sources`; it is taken before `lock`
    struct jit jit;
    struct arena jit_sources;
};

// Returns a table with no places, or NULL if memory runs out.
struct places *places_new(const struct place_settings *settings);

// Where an address lies, and for how long.
struct found_place {
    uint32_t number;
    bool is_new;          // this call has added it
    uint64_t from, until; // JIT code comes and goes; it holds for these times, both included
};

// Finds or adds the place of an address at a time. A return address counts as the call before it.
bool places_find(struct places *places, const struct space *space, uint64_t address, bool returns,
                 uint64_t time, struct found_place *found);

// Returns the place with a number that places_find has given.
static inline struct place *places_at(const struct places *places, uint32_t number) {
    return &places->blocks[number / PLACES_PER_BLOCK][number % PLACES_PER_BLOCK];
}

// Returns the rule for unwinding from a place, or NULL if memory runs out. It needs an `arch`.
const struct cfi_rule *place_rule(const struct places *places, struct place *place);

// Whether to wait for another thread that is reading the same object.
enum patience { WAIT_IF_BUSY, SKIP_IF_BUSY };

// Looks up a place's functions and lines, unless that has been done. `scratch` is overwritten.
bool place_describe(struct places *places, struct place *place, enum patience patience,
                    source_vec *scratch);

// Sets `name` to the kernel's symbol at an address and `start` to where that begins, as recorded.
// `name` becomes NULL if there is none.
bool places_kernel_symbol(struct places *places, const struct space *kernel, uint64_t address,
                          const char **name, uint64_t *start);

// Frees the table, which may be NULL.
void places_free(struct places *places);
