// A binary's call frame information (CFI), which says how to find the caller from each address.
// Nearly all of it says "the frame is at a register plus a constant, and these registers are saved
// in it". Such rules are cached in a plain form; libdw's own unwinder evaluates the rest.
#pragma once

#include <elfutils/libdw.h>

#include "base/sort.h"
#include "symbol/unwind_libdw.h"

// A simple rule restores at most this many registers.
enum { MOST_SAVED = 12 };

// How to step out of the function at an address.
enum rule_kind {
    RULE_NONE,      // There is no CFI for the address.
    RULE_SIMPLE,    // The rule's own fields say how.
    RULE_UNUSUAL,   // Only libdw can evaluate it.
    RULE_OUTERMOST, // The function has no caller.
};

// Where a function keeps one of its caller's registers.
struct saved_register {
    uint8_t number; // This is DWARF's number for the register.
    int32_t offset; // This counts from the frame's address.
};

// What the CFI says about one address.
struct cfi_rule {
    enum rule_kind kind;     // This says which of the other fields count.
    bool is_signal_frame;    // The address is in the trampoline that signal handlers return to.
    uint8_t base;            // The frame's address is this register plus `offset`.
    uint8_t return_register; // Once it is restored, this register holds the return address.
    uint8_t saved_count;     // This many entries of `saved` are in use.
    int32_t offset;          // This is the distance from `base` to the frame.
    struct saved_register saved[MOST_SAVED]; // These registers are restored from the stack.
    uint64_t address;                        // The rule is for this address of the binary.
};

// What reads the CFI of one binary. The zero value is empty.
struct cfi_reader {
    Dwarf_CFI *eh_frame;         // This is the .eh_frame section, or NULL if there is none.
    struct libdw_unwinder libdw; // This evaluates the unusual rules.
};

// Returns the rule for an address. Its kind is RULE_NONE if `cfi` is NULL or does not cover it.
struct cfi_rule cfi_find_rule(Dwarf_CFI *cfi, const struct arch *arch, uint64_t address);

// Tells whether the rule says that the return address is still in the link register.
bool cfi_returns_by_link_register(const struct cfi_rule *rule, const struct arch *arch);

// What the CFI says of the frame pointer, for a run of addresses.
struct cfi_frame_base {
    uint64_t end;          // The answer holds up to this address.
    bool is_frame_pointer; // The frame is found through that register.
};

// Finds out whether the register with DWARF's number `frame_pointer` is one at an address. Returns
// false if `cfi` is NULL or does not cover the address.
bool cfi_find_frame_base(Dwarf_CFI *cfi, int frame_pointer, uint64_t address,
                         struct cfi_frame_base *base);

// Fills `ranges` with the start, as the key, and the end of each function in a file's .eh_frame,
// sorted. Returns false if memory runs out.
bool cfi_list_functions(Elf *elf, keyed_vec *ranges);

// Frees what the reader holds. The binary's file must still be open.
void cfi_reader_free(struct cfi_reader *reader);
