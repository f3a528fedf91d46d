#include "weigh/pairing.h"

#include "model/metric.h"

static bool any_matches(struct str alternatives, struct str event) {
    while (alternatives.len)
        if (metric_matches(str_split(&alternatives, '|'), event))
            return true;
    return false;
}

// 0x10 and 16 are one key.
static void add_to_key(struct pairing *p, struct str value) {
    weight_t number;
    bool is_number = weight_parse_field(value, &number) == NUMBER_OK;
    if (is_number)
        weight_format(&p->key, number);
    else
        buf_add(&p->key, value);
    buf_char(&p->key, '\0');
    p->key_is_null &= is_number && !number;
}

bool pairing_classify(struct pairing *p, struct weigher *w, enum role *role) {
    const struct field_list *keys = &w->options->keys;
    struct str event = record_text(&w->record, SLOT_EVENT);
    *role = any_matches(w->options->first, event)    ? ROLE_OPENS
            : any_matches(w->options->second, event) ? ROLE_CLOSES
                                                     : ROLE_NONE;
    p->opened += *role == ROLE_OPENS;
    p->closed += *role == ROLE_CLOSES;
    p->key.len = 0;
    p->key_is_null = true;
    for (size_t i = 0; *role && i < keys->count; i++) {
        if (!record_has(&w->record, keys->slots[i])) {
            *role = ROLE_NONE;
            return weigher_lacks(w, keys->slots[i]);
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
