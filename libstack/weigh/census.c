#include "weigh/census.h"

enum { LONGEST_EXAMPLE = 48, MOST_NAMED = 40, NAME_COLUMN = 28 };

static bool count_pair(struct census *c, uint32_t event, uint32_t field, struct str value) {
    uint32_t key[2] = {event, field}, id = intern_add(&c->pairs, STR_OBJECT(key));
    if (id == NO_ID)
        return false;
    if (id == c->entries.len) {
        value = str_upto(value, LONGEST_EXAMPLE);
        value.ptr = arena_copy(&c->examples, value);
        if (!value.ptr || !vec_push(&c->entries, (struct census_entry){event, field, 0, value}))
            return false;
    }
    c->entries.at[id].count++;
    return true;
}

bool census_count(struct census *c, struct str event, struct str fields, bool brief) {
    uint32_t event_id = intern_add(&c->events, event);
    if (event_id == NO_ID || (!brief && !count_pair(c, event_id, NO_ID, STR(""))))
        return false;
    for (struct field field; !brief && field_next(&fields, &field) == FIELD_FOUND;) {
        uint32_t field_id = intern_add(&c->fields, field.key);
        if (field_id == NO_ID ||
            (!str_is(field.key, "event") && !count_pair(c, event_id, field_id, field.value)))
            return false;
    }
    return true;
}

void census_name_all(const struct intern *names, struct buf *out) {
    for (size_t id = 0; id < intern_count(names) && id <= MOST_NAMED; id++)
        if (intern_key(names, id).len)
            buf_list_item(out,
                          id < MOST_NAMED ? intern_key(names, id) : STR("and more (see --list)"));
    if (!out->len)
        buf_text(out, "none");
}

static int compare_entries(const void *left, const void *right) {
    const struct census_entry *a = *(const struct census_entry *const *)left,
                              *b = *(const struct census_entry *const *)right;
    return a->event != b->event ? COMPARE(a->event, b->event) : COMPARE(a, b);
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
