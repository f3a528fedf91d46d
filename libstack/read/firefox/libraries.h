// The binaries that a Firefox profile lists, and the names of addresses in them.
#pragma once

#include "collect/collector.h"
#include "read/firefox/table.h"

// A program or library.
struct firefox_library {
    uint64_t start;         // its first address, in a raw profile; libraries are sorted by this
    uint64_t end;           // the address after its last
    uint64_t offset;        // how far `start` lies from its base
    struct str path;        // a JSON string
    struct str code_id;     // a JSON string, which for ELF is the build-id
    struct str breakpad_id; // a JSON string, made from the start of the build-id
    bool is_opened;         // whether the next two are set
    struct binary *binary;  // its file, or NULL if it has none that can be used
    uint64_t base;          // the address in that file from which the profile's addresses count
};

// The libraries of a process or a profile.
typedef VEC(struct firefox_library) library_vec;

// What it takes to name addresses. Set `collector` and each set's `search`, and leave the rest
// zero.
struct firefox_symbols {
    struct collector *collector; // where frames go
    struct binary_set binaries;  // the files that were needed
    struct binary_set given;     // the file that --binary names
    bool used_given;             // whether a library turned out to be that file
    source_vec sources;          // the functions at the latest address
    struct buf path;             // the latest library's path
};

// Appends the libraries of a `libs` array. Returns false if memory runs out.
bool firefox_libraries_load(library_vec *libraries, struct str array);
// Puts libraries in order of address, after which their indices mean nothing.
void firefox_libraries_sort(library_vec *libraries);
// Returns the one among sorted libraries that holds an address, or NULL.
struct firefox_library *firefox_library_at(const library_vec *libraries, uint64_t address);

// Appends the frames at an address, which counts from the library's base.
bool firefox_push_address(struct firefox_symbols *s, struct firefox_library *library,
                          uint64_t address, id_vec *frames);
// Warns of binaries that could not be used.
void firefox_symbols_report(const struct firefox_symbols *s);
// Frees all that `s` holds.
void firefox_symbols_free(struct firefox_symbols *s);
