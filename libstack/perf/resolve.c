#include "perf/resolve.h"

uint32_t resolve_uncached(struct resolver *r, const struct space *space, uint64_t address,
                          bool returns) {
    uint32_t context = resolve_context(space, returns);
    struct cached_jit_place *timed = &r->jit_cache[resolve_hash(address, context, JIT_CACHE_BITS)];
    bool is_same = timed->place.address == address && timed->place.context == context;
    if (is_same && timed->from <= r->time && r->time <= timed->until)
        return timed->place.number;

    struct found_place found;
    if (!places_find(r->places, space, address, returns, r->time, &found))
        return NO_ID;
    if (found.is_new && !vec_push(&r->new_places, found.number))
        return NO_ID;
    struct cached_place place = {address, context, found.number};
    if (found.from == 0 && found.until == UINT64_MAX)
        r->cache[resolve_hash(address, context, PLACE_CACHE_BITS)] = place;
    else
        *timed = (struct cached_jit_place){place, found.from, found.until};
    return found.number;
}

bool resolver_describe_new(struct resolver *r) {
    vec_each (number, &r->new_places)
        if (!place_describe(r->places, places_at(r->places, *number), SKIP_IF_BUSY, &r->scratch))
            return false;
    r->new_places.len = 0;
    return true;
}

struct resolver *resolvers_own(struct resolvers *all, struct places *places) {
    pthread_t self = pthread_self();
    pthread_mutex_lock(&all->lock);
    struct resolver *own = map_ensure(&all->by_thread, STR_OBJECT(self), sizeof *own);
    pthread_mutex_unlock(&all->lock);
    if (own)
        own->places = places;
    return own;
}

void resolvers_free(struct resolvers *all) {
    struct resolver *r = map_next(&all->by_thread, NULL);
    for (; r; r = map_next(&all->by_thread, r)) {
        vec_free(&r->new_places);
        vec_free(&r->scratch);
    }
    map_free(&all->by_thread);
    pthread_mutex_destroy(&all->lock);
}
