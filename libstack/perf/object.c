#include "perf/object.h"

#include <assert.h>

#include "symbol/tidy.h"
#include "symbol/unwind.h"

void object_init(struct object *object, struct binary *binary) {
    *object = (struct object){.binary = binary,
                              .unwinding = PTHREAD_MUTEX_INITIALIZER,
                              .naming = PTHREAD_MUTEX_INITIALIZER};
}

void object_free(struct object *object) {
    pthread_mutex_destroy(&object->unwinding);
    pthread_mutex_destroy(&object->naming);
    arena_free(&object->rules);
    map_free(&object->tidied);
    arena_free(&object->descriptions);
}

bool object_open(struct object *object) {
    if (object->is_open || !object->binary)
        return true;
    pthread_mutex_lock(&object->unwinding);
    if (!object->is_open && binary_open(object->binary)) {
        // This calls libelf, which from now on only the holder of `naming` may do.
        unwind_open(object->binary);
        object->is_open = true;
    }
    pthread_mutex_unlock(&object->unwinding);
    return object->is_open;
}

const struct cfi_rule *object_rule(struct object *object, const struct arch *arch,
                                   uint64_t address) {
    assert(object->is_open);
    pthread_mutex_lock(&object->unwinding);
    struct cfi_rule rule = unwind_eh_frame_rule(object->binary, arch, address);
    // .debug_frame comes second, because it means opening all of the DWARF.
    if (rule.kind == RULE_NONE) {
        pthread_mutex_lock(&object->naming);
        rule = unwind_debug_frame_rule(object->binary, arch, address);
        pthread_mutex_unlock(&object->naming);
    }
    struct cfi_rule *kept = arena_alloc(&object->rules, sizeof *kept);
    if (kept)
        *kept = rule;
    pthread_mutex_unlock(&object->unwinding);
    return kept;
}

bool object_unwind_step(struct object *object, const struct cfi_rule *rule, struct unwinding *u) {
    if (rule->kind != RULE_UNUSUAL)
        return unwind_step(u, NULL, rule);
    pthread_mutex_lock(&object->unwinding);
    bool stepped = unwind_step(u, object->binary, rule);
    pthread_mutex_unlock(&object->unwinding);
    return stepped;
}

// An inlined function comes up at many places, and demangling is slow.
bool object_tidy(struct object *object, struct str *symbol) {
    struct str *tidy = map_ensure(&object->tidied, STR_OBJECT(*symbol), sizeof *tidy);
    if (!tidy)
        return false;
    if (!tidy->ptr) {
        struct buf text = {0};
        symbol_tidy(&text, *symbol);
        if (!text.failed)
            *tidy = (struct str){arena_copy(&object->descriptions, buf_str(&text)), text.len};
        buf_free(&text);
    }
    *symbol = *tidy;
    return tidy->ptr != NULL;
}

const struct source_frame *object_keep(struct object *object, const source_vec *frames) {
    size_t size = frames->len * sizeof *frames->at;
    struct source_frame *kept = arena_alloc(&object->descriptions, size);
    if (kept)
        memcpy(kept, frames->at, size);
    return kept;
}
