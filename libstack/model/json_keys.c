#include "model/json_keys.h"

#include <assert.h>

enum { MOST_SEARCHED = 128 << 20, LONGEST_KEY = 63 };

// A search through a document. It follows only strings and nesting: the reader checks the rest.
struct search {
    struct input *in;
    size_t place;        // of the next byte, among the buffered ones
    size_t depth;        // of the objects around that byte
    size_t string_start; // of the latest string's text
    size_t string_end;
    bool in_string;
    char path[2 * LONGEST_KEY + 2];          // "key" or "key.inner"
    size_t outer_length;                     // of "key"
    uint8_t found[FORMAT_COUNT][MOST_SIGNS]; // a bit for each of a sign's keys
    const struct format *format;             // the answer, once there is one
};

static bool is_array_opening(char c) {
    return c == '[' || is_blank(c);
}

bool starts_as_json(struct str text) {
    str_take(&text, is_array_opening);
    if (!str_eat(&text, "{"))
        return false;
    str_take(&text, is_blank);
    return is_one_of(str_at(text, 0), "\"}");
}

bool is_bare_json_array(struct str text) {
    struct str opening = str_take(&text, is_array_opening);
    text = str_trim(text);
    return str_has(opening, "[") && (!text.len || str_is(text, "]"));
}

// Marks a key among those that a sign wants, and tells whether all have now been found.
static bool completes_sign(struct str wanted, struct str key, uint8_t *found) {
    bool is_complete = true;
    for (uint8_t bit = 1; wanted.len; bit = (uint8_t)(bit << 1)) {
        assert(bit);
        if (str_eq(str_split(&wanted, ' '), key))
            *found |= bit;
        if (!(*found & bit))
            is_complete = false;
    }
    return is_complete;
}

static void note_key(struct search *s, struct str key) {
    for (size_t row = 0; row < FORMAT_COUNT; row++) {
        const struct sign *signs = formats[row].signs;
        for (size_t i = 0; i < MOST_SIGNS && signs[i].kind != SIGN_NONE; i++) {
            if (signs[i].kind != SIGN_JSON_KEYS)
                continue;
            if (completes_sign(signs[i].text, key, &s->found[row][i])) {
                s->format = &formats[row];
                return;
            }
        }
    }
}

// Takes the latest string as a key, since a colon has followed it.
static void accept_key(struct search *s, struct str bytes) {
    struct str key = str_from(str_upto(bytes, s->string_end), s->string_start);
    key = str_upto(key, LONGEST_KEY);
    size_t start = 0;
    if (s->depth == 1) {
        s->outer_length = key.len;
    } else {
        s->path[s->outer_length] = '.';
        start = s->outer_length + 1;
    }
    if (key.len)
        memcpy(s->path + start, key.ptr, key.len);
    note_key(s, (struct str){s->path, start + key.len});
}

static void accept_byte(struct search *s, struct str bytes) {
    char byte = bytes.ptr[s->place++];
    if (s->in_string) {
        if (byte == '\\') {
            s->place++;
        } else if (byte == '"') {
            s->in_string = false;
            s->string_end = s->place - 1;
        }
    } else if (byte == '"') {
        s->in_string = true;
        s->string_start = s->place;
    } else if (byte == '{') {
        s->depth++;
    } else if (byte == '}' && s->depth > 0) {
        s->depth--;
    } else if (byte == ':' && (s->depth == 1 || s->depth == 2)) {
        accept_key(s, bytes);
    }
}

// Goes on until a format is found, the input ends, or the limit is reached.
static void search_keys(struct search *s) {
    do {
        struct str bytes = str_upto(input_buffered(s->in), MOST_SEARCHED);
        while (s->place < bytes.len && !s->format)
            accept_byte(s, bytes);
        if (s->format || bytes.len == MOST_SEARCHED)
            return;
        input_peek(s->in, bytes.len + 1);
    } while (input_buffered(s->in).len > s->place || !(s->in->ended || s->in->failed));
}

const struct format *json_format(struct input *in) {
    struct search s = {.in = in};
    if (str_starts(str_trim(input_buffered(in)), "["))
        note_key(&s, STR(JSON_IS_ARRAY));
    else
        search_keys(&s);
    if (s.format)
        return s.format;
    if (s.depth == 0 && s.place < MOST_SEARCHED)
        note_key(&s, STR(JSON_IS_FINISHED));
    else
        note_key(&s, STR(JSON_IS_UNFINISHED));
    assert(s.format);
    return s.format;
}
