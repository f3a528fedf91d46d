#include "weigh/census.h"

enum { LONGEST_EXAMPLE = 48, MOST_NAMED = 40, NAME_COLUMN = 28 };

static bool add_entry(struct census *c, uint32_t event, uint32_t field, struct str value) {
    struct str example = str_upto(value, LONGEST_EXAMPLE);
    example.ptr = arena_copy(&c->examples, example);
    if (!example.ptr)
        return false;
    return vec_push(&c->entries, (struct census_entry){event, field, 0, example});
}

static bool count_pair(struct census *c, uint32_t event, uint32_t field, struct str value) {
    uint32_t key[] = {event, field};
    uint32_t id = intern_add(&c->pairs, STR_OBJECT(key));
    if (id == NO_ID)
        return false;
    bool is_new = id == c->entries.len;
    if (is_new && !add_entry(c, event, field, value))
        return false;
    c->entries.at[id].count++;
    return true;
}

bool census_count(struct census *c, struct str event, struct str fields, bool brief) {
    uint32_t event_id = intern_add(&c->events, event);
    if (event_id == NO_ID)
        return false;
    if (brief)
        return true;
    if (!count_pair(c, event_id, NO_ID, STR("")))
        return false;
    struct field field;
    while (field_next(&fields, &field) == FIELD_FOUND) {
        uint32_t field_id = intern_add(&c->fields, field.key);
        if (field_id == NO_ID)
            return false;
        if (str_is(field.key, "event"))
            continue;
        if (!count_pair(c, event_id, field_id, field.value))
            return false;
    }
    return true;
}

void census_name_all(const struct intern *names, struct buf *out) {
    size_t count = intern_count(names);
    for (size_t id = 0; id < MIN(count, MOST_NAMED); id++) {
        struct str name = intern_key(names, id);
        if (name.len)
            buf_list_item(out, name);
    }
    if (count > MOST_NAMED && intern_key(names, MOST_NAMED).len)
        buf_list_item(out, STR("and more (see --list)"));
    if (!out->len)
        buf_text(out, "none");
}

// Groups pointers to entries by their event, and otherwise keeps their order.
static int compare_entries(const void *left, const void *right) {
    const struct census_entry *a = *(const struct census_entry *const *)left;
    const struct census_entry *b = *(const struct census_entry *const *)right;
    if (a->event != b->event)
        return COMPARE(a->event, b->event);
    return COMPARE(a, b);
}

bool census_write(const struct census *c, struct output *out) {
    VEC(const struct census_entry *) sorted = {0};
    if (!vec_extend(&sorted, c->entries.len))
        return false;
    for (size_t i = 0; i < sorted.len; i++)
        sorted.at[i] = &c->entries.at[i];
    vec_sort(&sorted, compare_entries);
    buf_printf(&out->buf, "%-*s %10s  example\n", NAME_COLUMN + 2, "event and fields", "count");
    for (size_t i = 0; i < sorted.len; i++) {
        const struct census_entry *entry = sorted.at[i];
        const char *event = intern_key(&c->events, entry->event).ptr;
        if (entry->field == NO_ID)
            buf_printf(&out->buf, "%-*s %10" PRIu64 "\n", NAME_COLUMN + 2,
                       *event ? event : "(unnamed)", entry->count);
        else
            buf_printf(&out->buf, "  %-*s %10" PRIu64 "  %s\n", NAME_COLUMN,
                       intern_key(&c->fields, entry->field).ptr, entry->count, entry->example.ptr);
    }
    vec_free(&sorted);
    return output_spill(out);
}

void census_free(struct census *c) {
    intern_free(&c->events);
    intern_free(&c->fields);
    intern_free(&c->pairs);
    vec_free(&c->entries);
    arena_free(&c->examples);
}
