// The mappings of an address space, as a tree whose versions share their nodes. Copying one costs
// nothing, and changing one leaves every copy as it was. So a fork is cheap, and other threads can
// look at an old version while the recording moves on.
//
// Any thread may look at a tree that is held. Only one thread at a time may hold, change or
// release trees.
#pragma once

#include "symbol/binary.h"

enum mapping_kind {
    MAPPED_FILE,
    MAPPED_ANONYMOUS,     // memory with no file behind it, where JIT code lives
    MAPPED_KERNEL,        // the kernel's own image
    MAPPED_MODULE,        // a kernel module
    MAPPED_KERNEL_SYMBOL, // a BPF program or a trampoline, whose name is the mapping's
};

// A range of addresses that holds code.
struct mapping {
    uint64_t start, end;   // `end` lies just beyond it
    uint64_t offset;       // where `start` lies in the file
    uint64_t time;         // when it was made; 0 if before the recording
    const char *name;      // a path, or the kernel's name for it; equal names share one pointer
    struct binary *binary; // the file; NULL for the other kinds
    enum mapping_kind kind;
};

// NULL is the empty tree.
struct mapping_tree;

// Where the nodes of related trees come from. Versions come and go at a great rate and on changing
// threads, which malloc is slow at. The zero value is empty.
struct mapping_pool {
    struct arena arena;         // holds all nodes
    struct mapping_tree *spare; // a list of those that no tree has
    bool failed;                // memory has run out
};

// Frees the pool, and with it every tree that it has given nodes to.
void mapping_pool_free(struct mapping_pool *pool);

// Returns the same tree, which now has one more holder.
struct mapping_tree *mappings_hold(struct mapping_tree *tree);
// Gives up one hold, and frees the nodes that no other tree has.
void mappings_release(struct mapping_pool *pool, struct mapping_tree *tree);

// Changes the caller's tree to one with the new mapping, which replaces whatever it overlaps.
// If memory runs out the tree may have lost mappings, and is good only for releasing.
bool mappings_add(struct mapping_pool *pool, struct mapping_tree **tree,
                  const struct mapping *mapping);
// Returns the mapping at an address, or NULL. It lasts as long as the tree is held.
const struct mapping *mappings_find(const struct mapping_tree *tree, uint64_t address);
