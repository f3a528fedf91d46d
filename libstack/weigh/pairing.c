#include "weigh/pairing.h"

#include "model/metric.h"

static bool any_matches(struct str alternatives, struct str event) {
    while (alternatives.len) {
        struct str name = str_split(&alternatives, '|');
        if (metric_matches(name, event))
            return true;
    }
    return false;
}

// Pointers and ids are often hexadecimal without 0x, so the e of 000e1234 starts no exponent.
static bool parse_key(struct str value, weight_t *number) {
    bool has_e = str_has(value, "e") || str_has(value, "E");
    bool is_marked_hex = str_has(value, "x") || str_has(value, "X");
    if (has_e && !is_marked_hex)
        return false;
    return weight_parse_field(value, number) == NUMBER_OK;
}

// 0x10 and 16 are one key.
static void add_to_key(struct pairing *p, struct str value) {
    weight_t number;
    bool is_number = parse_key(value, &number);
    if (is_number)
        weight_format(&p->key, number);
    else
        buf_add(&p->key, value);
    buf_char(&p->key, '\0');
    if (!is_number || number != 0)
        p->key_is_null = false;
}

bool pairing_classify(struct pairing *p, struct weigher *w, enum role *role) {
    struct str event = record_text(&w->record, SLOT_EVENT);
    if (any_matches(w->options->first, event)) {
        *role = ROLE_OPENS;
        p->opened++;
    } else if (any_matches(w->options->second, event)) {
        *role = ROLE_CLOSES;
        p->closed++;
    } else {
        *role = ROLE_NONE;
        return true;
    }
    p->key.len = 0;
    p->key_is_null = true;
    const struct field_list *keys = &w->options->keys;
    for (size_t i = 0; i < keys->count; i++) {
        if (!record_has(&w->record, keys->slots[i])) {
            *role = ROLE_NONE;
            weigher_lacks(w, keys->slots[i]);
            return true;
        }
        add_to_key(p, w->record.values[keys->slots[i]]);
    }
    return !p->key.failed;
}

bool pairing_check(const struct pairing *p, struct weigher *w, bool close_needed) {
    if (p->opened && (p->closed || !close_needed))
        return true;
    struct buf lack = {0};
    struct str name = p->opened ? w->options->second : w->options->first;
    buf_printf(&lack, "no event is called %.*s", STR_ARG(name));
    weigher_cannot_answer(w, buf_cstr(&lack), "give perf record an -e for each of the two");
    buf_free(&lack);
    return false;
}

void pairing_free(struct pairing *p) {
    map_free(&p->open);
    intern_free(&p->stacks);
    buf_free(&p->key);
}
