// A treap: a search tree by address, and a heap by a random priority, which keeps it shallow.
// A node with one holder is changed in place, and any other is copied first.
#include "perf/mappings.h"

#include <assert.h>

struct mapping_tree {
    struct mapping mapping;
    struct mapping_tree *left, *right;
    uint32_t priority;
    uint32_t holders; // parents, and outside holders of a root
};

// The two halves of a tree. Each is held.
struct halves {
    struct mapping_tree *before, *after;
};

struct mapping_tree *mappings_hold(struct mapping_tree *tree) {
    if (tree)
        tree->holders++;
    return tree;
}

void mappings_release(struct mapping_tree *tree) {
    if (!tree)
        return;
    assert(tree->holders > 0);
    tree->holders--;
    if (tree->holders)
        return;
    mappings_release(tree->left);
    mappings_release(tree->right);
    free(tree);
}

const struct mapping *mappings_find(const struct mapping_tree *tree, uint64_t address) {
    while (tree) {
        if (address < tree->mapping.start)
            tree = tree->left;
        else if (address >= tree->mapping.end)
            tree = tree->right;
        else
            return &tree->mapping;
    }
    return NULL;
}

static struct mapping_tree *new_node(const struct mapping *mapping, bool *failed) {
    struct mapping_tree *node = malloc(sizeof *node);
    if (!node) {
        *failed = true;
        return NULL;
    }
    *node = (struct mapping_tree){.mapping = *mapping, .holders = 1};
    // The node's own address goes in, so that no input can choose the tree's shape.
    const uint64_t seed[] = {mapping->start, (uintptr_t)node};
    node->priority = intern_hash(STR_OBJECT(seed));
    return node;
}

// Trades a hold on a node for a node that may be changed.
static struct mapping_tree *make_own(struct mapping_tree *node, bool *failed) {
    if (!node || node->holders == 1)
        return node;
    node->holders--;
    struct mapping_tree *copy = new_node(&node->mapping, failed);
    if (!copy)
        return NULL;
    copy->priority = node->priority;
    copy->left = mappings_hold(node->left);
    copy->right = mappings_hold(node->right);
    return copy;
}

// Joins two trees, of which the first lies wholly before the second. It takes over both holds.
static struct mapping_tree *join(struct mapping_tree *before, struct mapping_tree *after,
                                 bool *failed) {
    if (!before)
        return after;
    if (!after)
        return before;
    if (before->priority > after->priority) {
        before = make_own(before, failed);
        if (!before)
            return after;
        before->right = join(before->right, after, failed);
        return before;
    }
    after = make_own(after, failed);
    if (!after)
        return before;
    after->left = join(before, after->left, failed);
    return after;
}

// Cuts a tree at an address, and with it any mapping that reaches across. It takes over the hold.
static struct halves cut(struct mapping_tree *tree, uint64_t address, bool *failed) {
    tree = make_own(tree, failed);
    if (!tree)
        return (struct halves){NULL, NULL};
    if (address <= tree->mapping.start) {
        struct halves halves = cut(tree->left, address, failed);
        tree->left = halves.after;
        return (struct halves){halves.before, tree};
    }
    if (address >= tree->mapping.end) {
        struct halves halves = cut(tree->right, address, failed);
        tree->right = halves.before;
        return (struct halves){tree, halves.after};
    }
    struct mapping rest = tree->mapping;
    rest.offset += address - rest.start;
    rest.start = address;
    struct mapping_tree *after = join(new_node(&rest, failed), tree->right, failed);
    tree->mapping.end = address;
    tree->right = NULL;
    return (struct halves){tree, after};
}

bool mappings_add(struct mapping_tree **tree, const struct mapping *mapping) {
    assert(mapping->start < mapping->end);
    bool failed = false;
    struct halves at_start = cut(*tree, mapping->start, &failed);
    struct halves at_end = cut(at_start.after, mapping->end, &failed);
    mappings_release(at_end.before);
    struct mapping_tree *start = join(at_start.before, new_node(mapping, &failed), &failed);
    *tree = join(start, at_end.after, &failed);
    return !failed;
}
