#include "model/format.h"

#include "model/json_keys.h"

// These are the words in which format_list.h states signs.
// clang-format off
#define MAGIC_AT(offset, bytes) {SIGN_MAGIC, {bytes, sizeof(bytes) - 1}, offset}
#define MAGIC(bytes) MAGIC_AT(0, bytes)
#define XML_ROOT(name) {SIGN_XML_ROOT, {name, sizeof(name) - 1}, 0}
#define JSON_KEYS(keys) {SIGN_JSON_KEYS, {keys, sizeof(keys) - 1}, 0}
#define LINES(patterns) {SIGN_LINES, {patterns, sizeof(patterns) - 1}, 0}
#define HINT(patterns) {SIGN_HINT, {patterns, sizeof(patterns) - 1}, 0}
// clang-format on

const struct format formats[FORMAT_COUNT] = {
#define FORMAT(reader, ...) {__VA_ARGS__},
#include "model/format_list.h"
#undef FORMAT
};

static bool is_same_name(const char *known, const char *name) {
    return known && strcmp(known, name) == 0;
}

const struct format *format_named(const char *name) {
    for (size_t i = 0; i < FORMAT_COUNT; i++)
        if (is_same_name(formats[i].name, name) || is_same_name(formats[i].alias, name))
            return &formats[i];
    return NULL;
}
