// A binary or the kernel, as several threads share it. libdw and libelf are not safe for threads,
// so each object has locks; different objects are read at the same time.
#pragma once

#include <pthread.h>

#include "base/map.h"
#include "symbol/binary.h"

struct object {
    struct binary *binary; // NULL for the kernel

    // Guards the opening, .eh_frame and libdw's unwinder. It is apart from `naming`, so that stacks
    // are unwound while symbols load. A thread that needs both takes this one first.
    pthread_mutex_t unwinding;
    atomic_bool is_open;
    struct arena rules; // holds the rules that object_rule has returned

    // Guards the symbols, the DWARF and the rest of this struct.
    pthread_mutex_t naming;
    bool has_loaded;           // a place has been looked up in it, so its symbols have been read
    struct map tidied;         // the tidy name of each symbol so far, by the symbol's address
    struct arena descriptions; // holds those names, and what object_keep has copied
};

// Makes an object for a binary, or with NULL for the kernel.
void object_init(struct object *object, struct binary *binary);
// Frees what the object holds. The binary stays.
void object_free(struct object *object);

// Opens the binary, unless that has been done. The caller holds neither lock.
bool object_open(struct object *object);
// Returns the rule for unwinding from an address of the opened binary, or NULL if memory runs out.
// The rule lasts as long as the object. The caller holds neither lock.
const struct cfi_rule *object_rule(struct object *object, const struct arch *arch,
                                   uint64_t address);
// Moves `u` to its caller by a rule, as unwind_step does. The caller holds neither lock.
bool object_unwind_step(struct object *object, const struct cfi_rule *rule, struct unwinding *u);

// Changes a symbol of the object into the name that is shown for it. The caller holds `naming`.
bool object_tidy(struct object *object, struct str *symbol);
// Returns a copy of the frames that lasts as long as the object, or NULL. The caller holds
// `naming`.
const struct source_frame *object_keep(struct object *object, const source_vec *frames);
