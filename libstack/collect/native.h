// Describes frames of machine code, given as perf and its like print them, to the collector.
#pragma once

#include "base/map.h"
#include "collect/collector.h"
#include "symbol/source.h"

// What a frame says about the health of the recording.
enum frame_class {
    FRAME_KNOWN,
    FRAME_INLINED,
    FRAME_UNKNOWN_USER,
    FRAME_UNKNOWN_KERNEL,
    FRAME_UNKNOWN_JIT,
    FRAME_CLASSES,
};

// What perf prints for a symbol or an object that it does not know.
#define UNKNOWN_NAME "[unknown]"

// Remembers tidied symbols by their address in memory, because an inlined function comes up at
// many places and demangling is slow. The symbols' text must stay in place. The zero value is
// empty.
struct tidy_cache {
    struct map names;  // the values are of type struct str
    struct arena text; // holds those names
};

// A frame as perf prints it. The text is borrowed.
struct native_frame {
    struct str address; // hex digits; may be empty
    struct str symbol;  // without its offset; UNKNOWN_NAME if there is none
    struct str object;  // the path, or perf's name for the mapping; may be empty
    struct str offset;  // within the symbol, in hex; may be empty
    struct str file;    // the source file; may be empty
    uint64_t line;      // in that file
    bool is_inlined;    // its code is part of its caller's
    bool old_layout;    // it has an object but no offset, as older perf prints by default

    struct tidy_cache *tidied; // may be NULL
};

// Returns whether an object is the kernel, a module or the vdso.
bool native_is_kernel(struct str object);
// Returns whether an object is a perf map, a jitdump, or a file that `perf inject` made from one.
bool native_is_jit(struct str object);
// Returns what the frame says about the recording's health.
enum frame_class native_classify(const struct native_frame *frame);

// Appends the ids of the frame's functions, outermost first: a JIT map's "a->b" gives two.
bool native_push(struct collector *c, const struct native_frame *native, id_vec *frames);
// The same for each of `sources` in place of the symbol. They are outermost first, and all but the
// first are inlined. With no sources it is native_push.
bool native_push_sources(struct collector *c, struct native_frame frame, const source_vec *sources,
                         id_vec *frames);

// Frees what the cache holds.
void tidy_cache_free(struct tidy_cache *cache);
