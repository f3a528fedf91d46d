#include "read/json_document.h"

#include <assert.h>

#define LARGEST_INPUT ((size_t)2 << 30)

bool json_pick(struct json *j, const char *const *keys, size_t count, struct str *values) {
    memset(values, 0, count * sizeof *values);
    if (!json_enter(j, '{'))
        return false;
    struct str key;
    struct str value;
    while (json_member(j, &key, &value)) {
        for (size_t i = 0; i < count; i++) {
            if (str_at(key, 0) == keys[i][0] && str_is(key, keys[i]) && !str_is(value, "null"))
                values[i] = value;
        }
    }
    return j->status == JSON_OK;
}

bool json_next(struct json *j) {
    if (json_peek(j) == ']') {
        struct str none;
        return json_element(j, &none);
    }
    if (!j->fresh)
        return json_expect(j, ',');
    j->fresh = false;
    return j->status == JSON_OK;
}

bool json_note_damage(struct json_document *doc, struct str place, const char *fault) {
    assert(place.ptr >= doc->start);
    return damage_note(&doc->damage, (uint64_t)(place.ptr - doc->start), fault);
}

bool json_refuse(const struct json_document *doc, const char *fault) {
    return diag_fail(doc->damage.in->diag, "%s: %s", doc->damage.in->name, fault);
}

static bool buffer_all(struct input *in) {
    for (;;) {
        enum read_result result = input_more(in);
        if (result != READ_DATA)
            return result == READ_END;
        if (input_buffered(in).len > LARGEST_INPUT)
            return diag_fail(in->diag, "%s: this JSON is larger than 2 GiB; record for less time",
                             in->name);
    }
}

static const char *describe_fault(enum json_status status) {
    if (status == JSON_CUT)
        return "is cut short";
    if (status == JSON_TOO_DEEP)
        return "is nested more than 512 levels deep";
    return "is not valid";
}

// A broken object is of no use, since its stacks or its names are missing. Earlier ones stand.
static bool report_syntax(const struct json_document *doc, const struct json *j, bool is_first) {
    const struct input *in = doc->damage.in;
    const char *fault = describe_fault(j->status);
    uint64_t line = j->newlines + 1;
    ptrdiff_t offset = j->at - doc->start;
    const char *cure = "copy or record it again";
    if (j->status == JSON_TOO_DEEP)
        cure = "have the profiler keep at most 250 frames of each stack";
    if (is_first)
        return diag_fail(in->diag,
                         "%s:%" PRIu64 ": the JSON %s at byte %td, and only a whole profile can be "
                         "read; %s",
                         in->name, line, fault, offset, cure);
    return diag_loss(in->diag,
                     "%s:%" PRIu64 ": the JSON %s at byte %td, so all that follows the last whole "
                     "profile is left out",
                     in->name, line, fault, offset);
}

bool json_read_documents(struct input *in, struct collector *collector,
                         const struct json_format *format) {
    assert(format->key_count <= MOST_DOCUMENT_KEYS);
    if (!buffer_all(in))
        return false;
    struct str text = str_trim_end(input_buffered(in));
    struct json_document doc = {
        .collector = collector, .damage = {.in = in, .binary = true}, .start = text.ptr};
    struct json j = json_over(text);
    for (bool is_first = true; j.at != j.end; is_first = false) {
        bool ok;
        if (json_pick(&j, format->keys, format->key_count, doc.members))
            ok = format->read(&doc);
        else
            ok = report_syntax(&doc, &j, is_first);
        if (!ok)
            return false;
    }
    return damage_report(&doc.damage, "have the profiler write the file again");
}
