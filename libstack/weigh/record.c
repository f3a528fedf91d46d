#include "weigh/record.h"

// What precedes each value in a packed record.
struct packed_head {
    uint32_t slot;
    uint32_t length;
};

static int find_slot(const struct slots *slots, struct str name) {
    for (size_t i = 0; i < slots->count; i++) {
        struct str own = slots->at[i].name;
        // This runs for every field of every event, and the first byte saves most calls of memcmp.
        if (own.len != name.len || own.ptr[0] != name.ptr[0])
            continue;
        if (str_eq(own, name))
            return (int)i;
    }
    return NO_SLOT;
}

int slots_add(struct slots *slots, struct str name, bool required) {
    int slot = find_slot(slots, name);
    if (slot == NO_SLOT) {
        if (slots->count == MOST_SLOTS)
            return NO_SLOT;
        slot = (int)slots->count;
        slots->count++;
        slots->at[slot].name = name;
    }
    if (required)
        slots->at[slot].required = true;
    return slot;
}

bool record_parse(struct record *record, const struct slots *slots, struct str fields) {
    record->present = 0;
    while (true) {
        struct field field;
        enum field_status status = field_next(&fields, &field);
        if (status != FIELD_FOUND)
            return status == FIELD_END;
        int slot = find_slot(slots, field.key);
        if (slot == NO_SLOT)
            continue;
        record->values[slot] = field_text(&field, &record->scratch[slot]);
        record->present |= slot_bit(slot);
    }
}

bool record_set_number(struct record *record, int slot, weight_t number) {
    struct buf *text = &record->scratch[slot];
    text->len = 0;
    weight_format(text, number);
    record->values[slot] = buf_str(text);
    record->present |= slot_bit(slot);
    return !text->failed;
}

bool record_number(const struct record *record, int slot, weight_t *number) {
    return record_has(record, slot) &&
           weight_parse_field(record->values[slot], number) == NUMBER_OK;
}

void record_pack(const struct record *record, struct buf *packed) {
    uint64_t left = record->present;
    while (left) {
        int lowest = __builtin_ctzll(left);
        left &= ~slot_bit(lowest);
        struct str value = record->values[lowest];
        struct packed_head head = {(uint32_t)lowest, (uint32_t)value.len};
        buf_add(packed, STR_OBJECT(head));
        buf_add(packed, value);
    }
}

void record_unpack(struct record *record, struct str packed) {
    while (packed.len) {
        struct packed_head head;
        assert(packed.len >= sizeof head);
        memcpy(&head, packed.ptr, sizeof head);
        record->values[head.slot] = (struct str){packed.ptr + sizeof head, head.length};
        record->present |= slot_bit((int)head.slot);
        packed = str_from(packed, sizeof head + head.length);
    }
}

void record_free(struct record *record) {
    for (size_t i = 0; i < MOST_SLOTS; i++)
        buf_free(&record->scratch[i]);
}
