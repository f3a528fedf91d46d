// Looks places up in the binaries and in the kernel's symbols.
#include "collect/native.h"
#include "perf/places.h"

// The caller holds the kernel's lock.
static bool find_kernel_symbol(struct places *places, uint64_t address, const char *module,
                               const struct symbol **symbol) {
    const struct place_settings *settings = &places->settings;
    struct kernel *kernel = &places->kernel;
    if (kernel->status == KERNEL_UNREAD &&
        !kernel_load(kernel, &settings->kernel, &settings->reading->search, settings->diag))
        return false;
    *symbol = kernel_find(kernel, address, str_of(module));
    return true;
}

bool places_kernel_symbol(struct places *places, const struct space *kernel, uint64_t address,
                          const char **name, uint64_t *start) {
    const struct mapping *mapping = space_find(kernel, address);
    const char *module = NULL;
    if (mapping && mapping->kind == MAPPED_MODULE)
        module = mapping->name;
    const struct symbol *symbol = NULL;
    pthread_mutex_lock(&places->kernel_object.naming);
    bool ok = find_kernel_symbol(places, address, module, &symbol);
    *name = NULL;
    if (symbol) {
        *name = symbol->name;
        *start = symbol->start - places->kernel.shift;
    }
    pthread_mutex_unlock(&places->kernel_object.naming);
    return ok;
}

static bool look_up_in_kernel(struct places *places, const struct place *place,
                              source_vec *frames) {
    const char *name = place->mapping_name;
    if (name && place->mapping_kind == MAPPED_KERNEL_SYMBOL)
        return vec_push(frames, (struct source_frame){.function = str_of(name)});
    const char *module = place->mapping_kind == MAPPED_MODULE ? name : NULL;
    // It is not the byte before, even for a return address: kernel chains pass through interrupts,
    // which may stop a function at its start.
    const struct symbol *symbol;
    if (!find_kernel_symbol(places, place->key.offset, module, &symbol))
        return false;
    return !symbol || vec_push(frames, (struct source_frame){.function = str_of(symbol->name)});
}

static bool is_label(struct binary *binary, uint64_t address) {
    const struct symbol *symbol = symtab_find(&binary->symtab, address);
    return symbol && symbol->is_label;
}

// Returns whether a return address is named as it stands, and not as the call before it.
static bool names_itself(const struct places *places, const struct place *place, uint64_t address,
                         const source_vec *frames_before) {
    // A signal handler returns to the very start of a trampoline, which no call precedes.
    if (!frames_before->len)
        return true;
    if (places->settings.unwinds) {
        const struct cfi_rule *rule = place->rule;
        return rule->is_signal_frame;
    }
    // Between two labels either name is right, and perf takes the later unless it unwinds.
    struct binary *binary = place->object->binary;
    return is_label(binary, address - 1) && is_label(binary, address);
}

static bool look_up_in_file(const struct places *places, const struct place *place,
                            source_vec *frames) {
    struct binary *binary = place->object->binary;
    struct detail detail = places->settings.detail;
    uint64_t address;
    if (!binary_address(binary, place->key.offset, &address))
        return true;
    if (!binary_describe(binary, address - place->key.returns, detail, frames))
        return false;
    if (place->key.returns && names_itself(places, place, address, frames))
        return binary_describe(binary, address, detail, frames);
    return true;
}

// The caller holds the object's `naming`.
static bool describe_locked(struct places *places, struct place *place, source_vec *frames) {
    frames->len = 0;
    if (place->key.kind == PLACE_IN_KERNEL) {
        if (!look_up_in_kernel(places, place, frames))
            return false;
    } else {
        if (!look_up_in_file(places, place, frames))
            return false;
        // The objects that `perf inject` makes have a JIT's names, which follow other rules.
        place->has_tidy_names = !native_is_jit(str_of(place->mapping_name));
    }
    vec_each (frame, frames)
        if (place->has_tidy_names && !object_tidy(place->object, &frame->function))
            return false;
    if (frames->len) {
        place->sources = object_keep(place->object, frames);
        if (!place->sources)
            return false;
        place->source_count = (uint32_t)frames->len;
    }
    place->is_described = true;
    return true;
}

// Does the same, and lets other threads see if it is the object's first look-up.
static bool describe_or_load(struct places *places, struct place *place, source_vec *frames) {
    if (place->object->has_loaded)
        return describe_locked(places, place, frames);
    places->objects_loading++;
    bool ok = describe_locked(places, place, frames);
    places->objects_loading--;
    place->object->has_loaded = true;
    return ok;
}

bool place_describe(struct places *places, struct place *place, enum patience patience,
                    source_vec *scratch) {
    struct object *object = place->object;
    if (place->is_described || !object)
        return true;
    if (!object_open(object))
        return false;
    if (places->settings.unwinds && !place_rule(places, place))
        return false;

    if (patience == WAIT_IF_BUSY)
        pthread_mutex_lock(&object->naming);
    else if (pthread_mutex_trylock(&object->naming) != 0)
        return true;
    bool ok = place->is_described || describe_or_load(places, place, scratch);
    pthread_mutex_unlock(&object->naming);
    return ok;
}
