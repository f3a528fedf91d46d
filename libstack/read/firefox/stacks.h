// Turns the rows of a Firefox profile's stack table into a tree of the collector's frames. The tree
// outlives the tables, so that the samples of all threads can be put in order of time.
#pragma once

#include "read/firefox/frames.h"

// A stack in the tree.
struct firefox_node {
    uint32_t parent; // the stack without its leaf
    uint32_t frame;  // the collector's id of the leaf
};

// The tree. It starts with a placeholder for each of the following.
typedef VEC(struct firefox_node) firefox_tree;
enum { NODE_UNSEEN, NODE_DAMAGED, NODE_EMPTY, SPECIAL_NODES };

// Where the ids of one frame's functions are.
struct firefox_span {
    bool is_known; // whether the frame has been described
    size_t first;  // the index of the outermost
    size_t end;    // the index after the innermost
};

// A stack table. Set `tree`, `has_returns` and what `frames` asks for, and leave the rest zero.
struct firefox_stacks {
    firefox_tree *tree;           // where stacks are added
    bool has_returns;             // whether a caller's address lies after its call, not within it
    struct firefox_frames frames; // the frames that rows refer to
    struct firefox_table table;   // the rows
    // The next two have a pair of entries for each row: for a leaf, and for a return address.
    id_vec nodes;                   // each stack's node
    VEC(struct firefox_span) spans; // each frame's place in `ids`
    id_vec ids;                     // the collector's frames
    id_vec path;                    // rows that wait for their callers' nodes
};

// Loads the tables. Returns false if memory runs out.
bool firefox_stacks_load(struct firefox_stacks *s, const struct firefox_parts *parts);
// Finds the node, which may be NODE_DAMAGED, for a sample's `stack` cell.
bool firefox_stacks_find(struct firefox_stacks *s, struct str cell, uint32_t *node);
// Frees all but the tree.
void firefox_stacks_free(struct firefox_stacks *s);
