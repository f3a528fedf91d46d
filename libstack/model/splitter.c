#include "model/splitter.h"

#include "base/scan.h"

// Turns each "; " inside balanced square brackets into ": ". Such a ';' has an open bracket to
// its left and a closing one to its right, with no plain ';' in between.
static void join_array_types(char *text, size_t length) {
    const char undecided = '\n';
    for (size_t i = 0, open = 0; i < length; i++) {
        if (text[i] == '[')
            open++;
        else if (text[i] == ']' && open)
            open--;
        else if (text[i] == ';' && open && i + 1 < length && text[i + 1] == ' ')
            text[i] = undecided;
        else if (text[i] == ';')
            open = 0;
    }
    for (size_t i = length, closed = 0; i--;) {
        if (text[i] == ']')
            closed++;
        else if (text[i] == '[' && closed)
            closed--;
        else if (text[i] == undecided)
            text[i] = closed ? ':' : ';';
        else if (text[i] == ';')
            closed = 0;
    }
}

// The number of leading frames that `text` shares with the previous stack.
static size_t shared_frames(const struct splitter *s, struct str text) {
    size_t common = scan_common_prefix(text, s->previous), shared = 0;
    while (shared < s->ends.len && s->ends.at[shared] < common)
        shared++;
    return shared;
}

// Keeps the first `shared` ends, and finds the others.
static bool find_ends(struct splitter *s, struct str text, size_t shared) {
    uint32_t from = shared ? s->ends.at[shared - 1] + 1 : 0;
    s->ends.len = shared;
    if (!scan_positions(str_from(text, from), ';', &s->ends))
        return false;
    for (size_t i = shared; i < s->ends.len; i++)
        s->ends.at[i] += from;
    return vec_push(&s->ends, (uint32_t)text.len);
}

static bool has_spaced_separator(const struct splitter *s, struct str text, size_t shared) {
    bool found = false;
    for (size_t i = shared ? shared - 1 : 0; i + 1 < s->ends.len; i++)
        found |= text.ptr[s->ends.at[i] + 1] == ' ';
    return found;
}

static bool intern_frames(struct splitter *s, struct str text, size_t shared) {
    if (!vec_reserve(&s->frames, s->ends.len))
        return false;
    uint32_t *frames = s->frames.at + s->frames.len;
    memcpy(frames, s->frames.at + s->previous_start, shared * sizeof *frames);
    for (size_t i = shared; i < s->ends.len; i++) {
        size_t start = i ? s->ends.at[i - 1] + 1 : 0;
        frames[i] = intern_add(&s->names, (struct str){text.ptr + start, s->ends.at[i] - start});
        if (frames[i] == NO_ID)
            return false;
    }
    s->previous_start = s->frames.len;
    s->frames.len += s->ends.len;
    return true;
}

bool splitter_split(struct splitter *s, struct str text) {
    while (str_eat(&text, ";") || str_chop(&text, ";"))
        continue;
    if (!text.len)
        return true;
    size_t shared = shared_frames(s, text);
    if (!find_ends(s, text, shared))
        return false;
    s->previous = text;
    if (has_spaced_separator(s, text, shared)) {
        text = buf_set(&s->scratch, text);
        join_array_types(s->scratch.ptr, text.len);
        s->previous = (struct str){0};
        shared = 0;
        if (s->scratch.failed || !find_ends(s, text, 0))
            return false;
    }
    return intern_frames(s, text, shared);
}

bool splitter_publish(struct splitter *s, struct intern *names) {
    while (s->published.len < intern_count(&s->names)) {
        struct str name = intern_key(&s->names, s->published.len);
        // An empty name amid a stack stays empty.
        uint32_t id = name.len ? name_intern(names, name) : intern_add(names, name);
        if (id == NO_ID || !vec_push(&s->published, id))
            return false;
    }
    uint32_t *frames = s->frames.at;
    const uint32_t *published = s->published.at;
    for (size_t i = 0, count = s->frames.len; i < count; i++)
        frames[i] = published[frames[i]];
    return true;
}

void splitter_reset(struct splitter *s) {
    s->frames.len = s->ends.len = s->previous_start = 0;
    s->previous = (struct str){0};
}

void splitter_free(struct splitter *s) {
    vec_free(&s->frames);
    intern_free(&s->names);
    vec_free(&s->published);
    vec_free(&s->ends);
    buf_free(&s->scratch);
}
