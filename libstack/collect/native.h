// Describes frames of machine code, given as perf and its like print them, to the collector.
#pragma once

#include "collect/collector.h"
#include "symbol/binary.h"

// What a frame says about the health of the recording.
enum frame_class {
    FRAME_KNOWN,          // It has a symbol.
    FRAME_INLINED,        // perf has marked it as inlined.
    FRAME_UNKNOWN_USER,   // It is user code without a symbol.
    FRAME_UNKNOWN_KERNEL, // It is kernel code without a symbol.
    FRAME_UNKNOWN_JIT,    // It is generated code without a symbol.
    FRAME_CLASSES,        // This is the number of classes.
};

// What perf prints for a symbol or an object that it does not know.
#define UNKNOWN_NAME "[unknown]"

// Where a frame's instruction can be found again.
struct code_site {
    struct str path; // the file that holds it; empty for the frame's own object
    char build_id[2 * LONGEST_BUILD_ID + 1]; // in hex; empty if unknown
    bool has_offset;
    uint64_t offset; // as in `struct frame`
};

// Returns the site of an offset in an opened binary. It has the offset only if the recorded build
// was found, or can be recognised later.
struct code_site code_site_in(const struct binary *binary, uint64_t offset);
// Gives a frame what its site knows. The frame then borrows from it.
void code_site_apply(const struct code_site *site, struct frame *frame);

// A frame as perf prints it. The text is borrowed.
struct native_frame {
    struct str address; // This is in hex, and may be empty.
    struct str symbol;  // This lacks its offset, and is UNKNOWN_NAME if there is none.
    struct str object;  // This is a path or perf's name for the mapping, and may be empty.
    struct str offset;  // This is the place within the symbol, in hex, and may be empty.
    struct str file;    // This is the source file, and may be empty.
    uint64_t line;      // This is the line in that file.
    const struct code_site *site; // This may be NULL.
    bool is_inlined;              // Its code is part of its caller's.
    bool old_layout; // It has an object but no offset, as older perf prints by default.
    bool is_tidy;    // The symbol is as it should be shown already.
};

// Returns whether an object is the kernel, a module or the vdso.
bool native_is_kernel(struct str object);

// Returns whether an object is a perf map, a jitdump, or a file that `perf inject` made from one.
bool native_is_jit(struct str object);

// Returns what the frame says about the recording's health.
enum frame_class native_classify(const struct native_frame *frame);

// Appends the ids of the frame's functions, outermost first: a JIT map's "a->b" gives two.
// Returns false on failure.
bool native_push(struct collector *c, const struct native_frame *native, id_vec *frames);

// Does the same for each of `sources` in place of the symbol. They are outermost first, and all but
// the first are inlined. With no sources it is native_push.
bool native_push_sources(struct collector *c, struct native_frame frame,
                         const struct source_frame *sources, size_t count, id_vec *frames);
