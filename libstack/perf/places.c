// Finds and numbers places. Looking them up in the binaries is in describe.c.
#include "perf/places.h"

#include <assert.h>

struct places *places_new(const struct place_settings *settings) {
    struct places *places = calloc(1, sizeof *places);
    if (!places)
        return NULL;
    places->settings = *settings;
    pthread_mutex_init(&places->lock, NULL);
    pthread_mutex_init(&places->jit_lock, NULL);
    object_init(&places->kernel_object, NULL);
    jit_init(&places->jit, settings->reading, &settings->clock, settings->detail.lines,
             settings->diag);
    return places;
}

void places_free(struct places *places) {
    if (!places)
        return;
    struct object *object = map_next(&places->objects, NULL);
    while (object) {
        object_free(object);
        object = map_next(&places->objects, object);
    }
    for (size_t i = 0; i < MOST_PLACE_BLOCKS && places->blocks[i]; i++)
        free(places->blocks[i]);
    map_free(&places->objects);
    intern_free(&places->keys);
    object_free(&places->kernel_object);
    symtab_free(&places->kernel.symtab);
    jit_free(&places->jit);
    arena_free(&places->jit_sources);
    pthread_mutex_destroy(&places->lock);
    pthread_mutex_destroy(&places->jit_lock);
    free(places);
}

static struct object *object_of(struct places *places, struct binary *binary) {
    struct object *object = map_ensure(&places->objects, STR_OBJECT(binary), sizeof *object);
    if (object && !object->binary)
        object_init(object, binary);
    return object;
}

// Makes room for the next place and fills it in. The caller holds the lock.
static bool prepare_next(struct places *places, struct place_key key,
                         const struct mapping *mapping) {
    size_t number = intern_count(&places->keys);
    if (number == (size_t)MOST_PLACE_BLOCKS * PLACES_PER_BLOCK)
        return diag_fail(places->settings.diag,
                         "the stacks pass through more than 268 million different addresses; "
                         "leave out --addrs, or take a part of the recording");
    struct place **block = &places->blocks[number / PLACES_PER_BLOCK];
    if (!*block)
        *block = calloc(PLACES_PER_BLOCK, sizeof **block);
    if (!*block)
        return false;

    struct place *place = places_at(places, (uint32_t)number);
    place->key = key;
    if (mapping) {
        place->mapping_name = mapping->name;
        place->mapping_kind = mapping->kind;
    }
    if (key.kind == PLACE_IN_KERNEL)
        place->object = &places->kernel_object;
    if (key.kind != PLACE_IN_FILE)
        return true;
    assert(mapping);
    place->object = object_of(places, mapping->binary);
    return place->object != NULL;
}

static bool find_or_add(struct places *places, struct place_key key, const struct mapping *mapping,
                        struct found_place *found) {
    pthread_mutex_lock(&places->lock);
    found->number = intern_find(&places->keys, STR_OBJECT(key));
    found->is_new = found->number == NO_ID;
    if (found->is_new && prepare_next(places, key, mapping))
        found->number = intern_add(&places->keys, STR_OBJECT(key));
    pthread_mutex_unlock(&places->lock);
    return found->number != NO_ID;
}

static struct place_key key_outside_jit(const struct places *places, const struct space *space,
                                        const struct mapping *mapping, uint64_t address,
                                        bool returns) {
    const char *name = mapping ? mapping->name : NULL;
    if (space->is_kernel)
        return (struct place_key){.kind = PLACE_IN_KERNEL, .owner = name, .offset = address};
    if (mapping && mapping->binary)
        return (struct place_key){.kind = PLACE_IN_FILE,
                                  .owner = mapping->binary,
                                  .offset = address - mapping->start + mapping->offset,
                                  .returns = returns};
    struct place_key key = {.kind = PLACE_NOWHERE};
    if (mapping)
        key = (struct place_key){.kind = PLACE_IN_ANONYMOUS, .owner = name, .pid = space->pid};
    // Stray addresses would fill memory, so they stay apart only where they are shown.
    if (places->settings.needs_addresses)
        key.offset = address;
    return key;
}

// JIT code is described at once, since its tables are at hand. The caller holds the JIT's lock.
static bool add_jit_place(struct places *places, const struct jit_place *jit, uint64_t address,
                          bool returns, struct found_place *found) {
    struct place_key key = {.kind = PLACE_IN_JIT, .owner = jit->code, .returns = returns};
    if (jit_varies_within_code(&places->jit))
        key.offset = address;
    if (!find_or_add(places, key, NULL, found))
        return false;
    if (!found->is_new)
        return true;

    struct place *place = places_at(places, found->number);
    struct source_frame *source = arena_alloc(&places->jit_sources, sizeof *source);
    if (!source || !jit_describe(&places->jit, jit, address - returns, source, &place->opcode))
        return false;
    // An opcode is a leaf only where the thread stopped in this code.
    if (returns)
        place->opcode = STR("");
    if (jit->code->bytes_offset)
        place->dump_path = jit->process->dump_path;
    place->sources = source;
    place->source_count = 1;
    place->is_described = true;
    return true;
}

bool places_find(struct places *places, const struct space *space, uint64_t address, bool returns,
                 uint64_t time, struct found_place *found) {
    uint64_t call = address - returns;
    const struct mapping *mapping = space_find(space, call);
    *found = (struct found_place){.until = UINT64_MAX};
    if (jit_may_be_at(space, mapping)) {
        struct jit_place jit;
        pthread_mutex_lock(&places->jit_lock);
        bool ok = jit_find(&places->jit, space, mapping, call, time, &jit);
        if (ok && jit.code)
            ok = add_jit_place(places, &jit, address, returns, found);
        pthread_mutex_unlock(&places->jit_lock);
        found->from = jit.from;
        found->until = jit.until;
        if (!ok || jit.code)
            return ok;
    }
    struct place_key key = key_outside_jit(places, space, mapping, address, returns);
    return find_or_add(places, key, mapping, found);
}

const struct cfi_rule *place_rule(const struct places *places, struct place *place) {
    static const struct cfi_rule no_rule = {.kind = RULE_NONE};
    assert(places->settings.arch);
    const struct cfi_rule *rule = place->rule;
    if (rule)
        return rule;
    rule = &no_rule;
    if (place->key.kind == PLACE_IN_FILE) {
        if (!object_open(place->object))
            return NULL;
        uint64_t address;
        if (binary_address(place->object->binary, place->key.offset, &address))
            rule = object_rule(place->object, places->settings.arch, address - place->key.returns);
    }
    // Two threads may both get here, and then they store equal rules.
    place->rule = rule;
    return rule;
}
