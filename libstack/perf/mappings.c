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

void mapping_pool_free(struct mapping_pool *pool) {
    arena_free(&pool->arena);
    pool->spare = NULL;
}

void mappings_release(struct mapping_pool *pool, struct mapping_tree *tree) {
    if (!tree)
        return;
    assert(tree->holders > 0);
    tree->holders--;
    if (tree->holders)
        return;
    mappings_release(pool, tree->left);
    mappings_release(pool, tree->right);
    tree->left = pool->spare;
    pool->spare = tree;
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

static struct mapping_tree *new_node(const struct mapping *mapping, struct mapping_pool *pool) {
    struct mapping_tree *node = pool->spare;
    if (node)
        pool->spare = node->left;
    else
        node = arena_alloc(&pool->arena, sizeof *node);
    if (!node) {
        pool->failed = true;
        return NULL;
    }
    *node = (struct mapping_tree){.mapping = *mapping, .holders = 1};
    return node;
}

static struct mapping_tree *new_leaf(const struct mapping *mapping, struct mapping_pool *pool) {
    struct mapping_tree *leaf = new_node(mapping, pool);
    // The pool's address goes in, so that no input can choose the tree's shape.
    const uint64_t seed[] = {mapping->start, (uintptr_t)pool};
    if (leaf)
        leaf->priority = intern_hash(STR_OBJECT(seed));
    return leaf;
}

// Trades a hold on a node for a node that may be changed.
static struct mapping_tree *make_own(struct mapping_tree *node, struct mapping_pool *pool) {
    if (!node || node->holders == 1)
        return node;
    node->holders--;
    struct mapping_tree *copy = new_node(&node->mapping, pool);
    if (!copy)
        return NULL;
    copy->priority = node->priority;
    copy->left = mappings_hold(node->left);
    copy->right = mappings_hold(node->right);
    return copy;
}

// Joins two trees, of which the first lies wholly before the second. It takes over both holds.
static struct mapping_tree *join(struct mapping_tree *before, struct mapping_tree *after,
                                 struct mapping_pool *pool) {
    if (!before)
        return after;
    if (!after)
        return before;
    if (before->priority > after->priority) {
        before = make_own(before, pool);
        if (!before)
            return after;
        before->right = join(before->right, after, pool);
        return before;
    }
    after = make_own(after, pool);
    if (!after)
        return before;
    after->left = join(before, after->left, pool);
    return after;
}

// Cuts a tree at an address, and with it any mapping that reaches across. It takes over the hold.
static struct halves cut(struct mapping_tree *tree, uint64_t address, struct mapping_pool *pool) {
    tree = make_own(tree, pool);
    if (!tree)
        return (struct halves){NULL, NULL};
    if (address <= tree->mapping.start) {
        struct halves halves = cut(tree->left, address, pool);
        tree->left = halves.after;
        return (struct halves){halves.before, tree};
    }
    if (address >= tree->mapping.end) {
        struct halves halves = cut(tree->right, address, pool);
        tree->right = halves.before;
        return (struct halves){tree, halves.after};
    }
    struct mapping rest = tree->mapping;
    rest.offset += address - rest.start;
    rest.start = address;
    struct mapping_tree *after = join(new_leaf(&rest, pool), tree->right, pool);
    tree->mapping.end = address;
    tree->right = NULL;
    return (struct halves){tree, after};
}

bool mappings_add(struct mapping_pool *pool, struct mapping_tree **tree,
                  const struct mapping *mapping) {
    assert(mapping->start < mapping->end);
    struct halves at_start = cut(*tree, mapping->start, pool);
    struct halves at_end = cut(at_start.after, mapping->end, pool);
    mappings_release(pool, at_end.before);
    struct mapping_tree *start = join(at_start.before, new_leaf(mapping, pool), pool);
    *tree = join(start, at_end.after, pool);
    return !pool->failed;
}
