#include "weigh/record.h"

static int find_slot(const struct slots *slots, struct str name) {
    for (size_t i = 0; i < slots->count; i++) {
        struct str own = slots->at[i].name;
        if (own.len == name.len && own.ptr[0] == name.ptr[0] && str_eq(own, name))
            return (int)i;
    }
    return -1;
}

int slots_add(struct slots *slots, struct str name, bool required) {
    int slot = find_slot(slots, name);
    if (slot < 0 && slots->count == MOST_SLOTS)
        return -1;
    if (slot < 0)
        slots->at[slot = (int)slots->count++].name = name;
    slots->at[slot].required |= required;
    return slot;
}

bool record_parse(struct record *record, const struct slots *slots, struct str fields) {
    record->present = 0;
    for (struct field field;;) {
        enum field_status status = field_next(&fields, &field);
        if (status != FIELD_FOUND)
            return status == FIELD_END;
        int slot = find_slot(slots, field.key);
        if (slot < 0)
            continue;
        record->values[slot] = field_text(&field, &record->scratch[slot]);
        record->present |= (uint64_t)1 << slot;
    }
}

bool record_set_number(struct record *record, int slot, weight_t number) {
    struct buf *text = &record->scratch[slot];
    text->len = 0;
    weight_format(text, number);
    record->values[slot] = buf_str(text);
    record->present |= (uint64_t)1 << slot;
    return !text->failed;
}

bool record_number(const struct record *record, int slot, weight_t *number) {
    return record_has(record, slot) &&
           weight_parse_field(record->values[slot], number) == NUMBER_OK;
}

void record_pack(const struct record *record, struct buf *packed) {
    for (uint64_t left = record->present; left; left &= left - 1) {
        uint32_t head[2] = {(uint32_t)__builtin_ctzll(left)};
        head[1] = (uint32_t)record->values[head[0]].len;
        buf_add(packed, STR_OBJECT(head));
        buf_add(packed, record->values[head[0]]);
    }
}

void record_unpack(struct record *record, struct str packed) {
    for (uint32_t head[2]; packed.len; packed = str_from(packed, sizeof head + head[1])) {
        memcpy(head, packed.ptr, sizeof head);
        record->values[head[0]] = (struct str){packed.ptr + sizeof head, head[1]};
        record->present |= (uint64_t)1 << head[0];
    }
}

void record_free(struct record *record) {
    for (size_t i = 0; i < MOST_SLOTS; i++)
        buf_free(&record->scratch[i]);
}
