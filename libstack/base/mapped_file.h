// A large file that is read in place, through a mapping of which only a little stays in memory.
#pragma once

#include "base/input.h"

// The zero value maps nothing.
struct mapped_file {
    struct str bytes; // the whole file; valid until it is closed, on any thread
    size_t touched;   // how many bytes have been used since pages were last given back
};

// Returns whether an input is a plain file that has been read from its very start, so that offsets
// in the one are offsets in the other.
bool input_is_whole_file(const struct input *in);

// Maps the file behind an input. If that cannot be done nothing is mapped, which is no failure.
void mapped_file_open(struct mapped_file *file, const struct input *in);
// Notes that so many bytes are being used. Now and then it gives all pages back to the kernel,
// which brings in again those that are still wanted.
void mapped_file_touch(struct mapped_file *file, size_t size);
// Returns whether the bytes lie in the mapping.
bool mapped_file_holds(const struct mapped_file *file, struct str bytes);
// Unmaps the file.
void mapped_file_close(struct mapped_file *file);
