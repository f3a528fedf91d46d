// A frame: what is known of one function's place in a stack, and how that becomes its name.
#pragma once

#include "base/buf.h"
#include "base/intern.h"

enum frame_flags {
    FRAME_IN_KERNEL = 1 << 0,
    FRAME_IN_JIT = 1 << 1,
    // The compiler put this function's code into its caller's, so --no-inline leaves it out.
    FRAME_IS_INLINED = 1 << 2,
    // Its name ends in _[i], as FlameGraph's users know the inlined methods of JIT code.
    FRAME_SHOWS_INLINED = 1 << 3,
    // The function has no name of its own, so its file and line always show.
    FRAME_IS_ANONYMOUS = 1 << 4,
    // It names a process or another grouping key rather than code, so --no-comm leaves it out.
    FRAME_IS_LABEL = 1 << 5,
    // `function` is a finished name from our own formats, and stays as it is even if empty.
    FRAME_IS_NAMED = 1 << 6,
    // `file` is a profiler's own text for the place, and shows whole, without a line.
    FRAME_HAS_PLACE_TEXT = 1 << 7,
    // It belongs to the thread that woke the sampled one, and its name ends in _[w].
    FRAME_OF_WAKER = 1 << 8,
    // `address` is set.
    FRAME_HAS_ADDRESS = 1 << 9,
    // `offset` is set.
    FRAME_HAS_OFFSET = 1 << 10,
    // `line` shows although the file is unknown.
    FRAME_HAS_BARE_LINE = 1 << 11,
    // How a JVM ran the method. With --jit, its name ends in _[0], _[1] or _[i].
    FRAME_JVM_INTERPRETED = 1 << 12,
    FRAME_JVM_C1 = 1 << 13,
    FRAME_JVM_INLINED = 1 << 14,
};

// The text is borrowed. Whatever is unknown stays empty or 0.
struct frame {
    struct str function; // as it should be shown: demangled, and without its arguments
    struct str file;     // the source file, with as much of its path as is known
    uint64_t line;       // in that file, from 1
    struct str object;   // the path of the binary, or the profiler's name for the mapping
    uint64_t address;    // as the profiler gives it; an offset in the object's file if it can be
    struct str build_id; // of the object, in hex
    // Where the instruction lies in the object's file. For a caller it is a byte within the call.
    // The object of JIT code is the jitdump, so this also tells compilations apart.
    uint64_t offset;
    unsigned flags; // from enum frame_flags
};

// What a frame is named by.
enum frame_level { LEVEL_FUNCTION, LEVEL_OBJECT, LEVEL_FILE };

// Which parts of a frame show in its name. The zero value shows only the function.
struct frame_style {
    bool kernel;            // add _[k] to the kernel's frames
    bool jit;               // add _[j] to JIT frames
    bool addrs;             // show the address of a frame that has no function
    bool srcline;           // add :file:line
    bool full_paths;        // show files and objects with their directories
    enum frame_level level; // labels keep their names at every level
};

// Appends the frame's name. Every name that a reader gives is made here.
void frame_render(struct buf *name, const struct frame *frame, const struct frame_style *style);

// Numbers distinct frames 0, 1, 2... in order of arrival. The zero value is empty.
struct frame_table {
    struct intern texts;  // the functions, files, objects and build-ids of all frames
    struct intern frames; // each key is a frame, with ids in `texts` in place of its text
};

// Returns the id of the frame, which is copied if it is new, or NO_ID if memory runs out.
uint32_t frame_table_add(struct frame_table *table, const struct frame *frame);
// Returns the frame with this id. Its text lasts as long as the table.
struct frame frame_table_get(const struct frame_table *table, uint32_t id);
// Frees the table, and leaves it empty.
void frame_table_free(struct frame_table *table);
