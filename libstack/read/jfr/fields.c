#include "read/jfr/fields.h"

#include "read/jfr/stacks.h"

static int64_t number_in_ns(const struct jfr_chunk *chunk, struct jfr_value value) {
    int64_t number = jfr_number(chunk, value);
    if (!value.field->tick_annotation)
        return number;
    uint32_t annotation = jfr_type_with_id(&chunk->metadata, value.field->tick_annotation);
    if (annotation == NO_ID)
        return number;
    if (str_is(chunk->metadata.types.at[annotation].name, "jdk.jfr.Timestamp"))
        return jfr_time_ns(chunk, number);
    return jfr_span_ns(chunk, number);
}

static void format_value(struct buf *text, const struct jfr_chunk *chunk, struct jfr_value value) {
    const struct jfr_type *type = &chunk->metadata.types.at[value.field->type];
    if (type->kind == JFR_INTEGER)
        buf_i64(text, number_in_ns(chunk, value));
    else if (type->kind == JFR_BOOLEAN)
        buf_text(text, jfr_number(chunk, value) ? "true" : "false");
    else if (str_is(type->name, "java.lang.Class"))
        jfr_class_name(text, chunk, value);
    else
        jfr_text(text, chunk, value);
}

void jfr_add_fields(struct buf *out, const struct jfr_chunk *chunk, struct jfr_object event) {
    const struct jfr_type *type = &chunk->metadata.types.at[event.type];
    struct jfr_wire wire = jfr_wire_over(chunk, event.bytes);
    struct buf text = {0};
    for (size_t i = 0; i < type->field_count; i++) {
        const struct jfr_field *field = &chunk->metadata.fields.at[type->first_field + i];
        struct jfr_value value = jfr_take_value(chunk, field, &wire);
        if (field->role == JFR_START_TIME || field->is_array || field->type == NO_ID)
            continue;
        text.len = 0;
        format_value(&text, chunk, value);
        if (text.len)
            field_add(out, field->name, buf_str(&text));
    }
    out->failed |= text.failed;
    buf_free(&text);
}
