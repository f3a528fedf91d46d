#include "weigh/held.h"

#include "base/sort.h"

struct held_event *held_event_new(const struct weigher *w, uint32_t stack, weight_t weight) {
    struct str fields = record_text(&w->record, w->all_fields);
    struct held_event *event = malloc(sizeof *event + fields.len);
    if (!event)
        return NULL;
    *event = (struct held_event){
        .number = w->events, .stack = stack, .weight = weight, .size = fields.len};
    if (fields.len)
        memcpy(event->fields, fields.ptr, fields.len);
    return event;
}

static int compare_numbers(const void *left, const void *right) {
    const struct held_event *a = *(const struct held_event *const *)left;
    const struct held_event *b = *(const struct held_event *const *)right;
    return COMPARE(a->number, b->number);
}

bool held_write(struct weigher *w, held_vec *events, const struct intern *stacks) {
    vec_sort(events, compare_numbers);
    for (size_t i = 0; i < events->len; i++) {
        const struct held_event *held = events->at[i];
        struct weighed_event event = {
            .stack = stack_from_key(intern_key(stacks, held->stack)),
            .weight = held->weight,
            .fields = {held->fields, held->size},
            .has_duration = held->has_time,
            .start = held->acquired,
            .duration = MAX(held->released - held->acquired, 0),
        };
        if (!weigher_write_event(w, &event))
            return false;
    }
    return true;
}

void held_clear(held_vec *events) {
    for (size_t i = 0; i < events->len; i++)
        free(events->at[i]);
    vec_free(events);
}
