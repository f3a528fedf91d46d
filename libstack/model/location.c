#include "model/location.h"

#include <inttypes.h>

#include "model/event.h"

void location_format(struct buf *fields, const struct frame *frame) {
    if (frame->object.len)
        field_add(fields, STR("at_object"), frame->object);
    if (frame->build_id.len)
        field_add(fields, STR("at_build_id"), frame->build_id);
    if (frame->flags & FRAME_HAS_OFFSET)
        buf_printf(fields, " at_offset=0x%" PRIx64, frame->offset);
    if (frame->file.len)
        field_add(fields, STR("at_file"), frame->file);
    if (frame->file.len && frame->line)
        buf_printf(fields, " at_line=%" PRIu64, frame->line);
}

static bool parse_offset(struct str text, uint64_t *offset) {
    if (str_starts(text, "0x"))
        return str_to_hex(text, offset);
    return str_to_u64(text, offset);
}

// Returns what is wrong with a field, or NULL.
static const char *accept_field(struct location_parser *parser, const struct field *field,
                                struct frame *frame) {
    if (!field->value.len)
        return NULL;
    if (str_is(field->key, "at_object")) {
        frame->object = field_text(field, &parser->object);
    } else if (str_is(field->key, "at_build_id")) {
        frame->build_id = field_text(field, &parser->build_id);
    } else if (str_is(field->key, "at_file")) {
        frame->file = field_text(field, &parser->file);
    } else if (str_is(field->key, "at_line")) {
        if (!str_to_u64(field->value, &frame->line))
            return "at_line is not a whole number";
    } else if (str_is(field->key, "at_offset")) {
        if (!parse_offset(field->value, &frame->offset))
            return "at_offset is not a whole number, in decimal or in hex after 0x";
        frame->flags |= FRAME_HAS_OFFSET;
    }
    return NULL;
}

bool location_parse(struct location_parser *parser, struct str fields, struct frame *frame,
                    const char **fault) {
    *fault = NULL;
    struct field field;
    while (!*fault && field_next(&fields, &field) == FIELD_FOUND)
        *fault = accept_field(parser, &field, frame);
    return !parser->object.failed && !parser->build_id.failed && !parser->file.failed;
}

void location_parser_free(struct location_parser *parser) {
    buf_free(&parser->object);
    buf_free(&parser->build_id);
    buf_free(&parser->file);
}
