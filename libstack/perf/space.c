#include "perf/space.h"

#include <assert.h>

struct space *space_copy(const struct space *model) {
    struct space *space = malloc(sizeof *space);
    if (!space)
        return NULL;
    *space = *model;
    space->holders = 1;
    mappings_hold(space->mappings);
    mappings_hold(space->before_exec);
    return space;
}

void space_hold(struct space *space) {
    space->holders++;
}

void space_release(struct space *space) {
    if (!space)
        return;
    assert(space->holders > 0);
    space->holders--;
    if (space->holders)
        return;
    mappings_release(space->pool, space->mappings);
    mappings_release(space->pool, space->before_exec);
    free(space);
}

const struct mapping *space_find(const struct space *space, uint64_t address) {
    const struct mapping *mapping = mappings_find(space->mappings, address);
    if (mapping)
        return mapping;
    return mappings_find(space->before_exec, address);
}
