#include "model/splitter.h"

#include "base/scan.h"
#include "model/stack.h"

// Stands for a ';' that may be part of a name. No line holds a newline.
enum { UNDECIDED = '\n' };

// Marks a frame that still has the splitter's own id. No id has this bit.
#define UNPUBLISHED ((uint32_t)1 << 31)

// Marks each "; " that has an open bracket to its left, with no plain ';' in between.
static void mark_after_open_brackets(char *text, size_t length) {
    size_t open = 0;
    for (size_t i = 0; i < length; i++) {
        if (text[i] == '[') {
            open++;
        } else if (text[i] == ']' && open) {
            open--;
        } else if (text[i] == ';') {
            bool is_spaced = i + 1 < length && text[i + 1] == ' ';
            if (open && is_spaced)
                text[i] = UNDECIDED;
            else
                open = 0;
        }
    }
}

// Turns each mark into ':' if it also has a closing bracket to its right, and else back into ';'.
static void settle_marks(char *text, size_t length) {
    size_t closed = 0;
    for (size_t i = length; i > 0; i--) {
        char *byte = &text[i - 1];
        if (*byte == ']')
            closed++;
        else if (*byte == '[' && closed)
            closed--;
        else if (*byte == UNDECIDED)
            *byte = closed ? ':' : ';';
        else if (*byte == ';')
            closed = 0;
    }
}

// Turns each "; " inside balanced square brackets, as in Rust's "[u8; 32]", into ": ".
static void join_array_types(char *text, size_t length) {
    mark_after_open_brackets(text, length);
    settle_marks(text, length);
}

// Returns where a frame starts in the text, given the ends of those before it.
static uint32_t frame_start(const struct splitter *s, size_t frame) {
    return frame ? s->ends.at[frame - 1] + 1 : 0;
}

struct str splitter_repeated(struct splitter *s, struct str text) {
    s->repeated = str_upto(text, scan_common_prefix(text, s->previous));
    return s->repeated;
}

// The number of leading frames that `text` shares with the previous stack.
static size_t shared_frames(struct splitter *s, struct str text) {
    if (s->repeated.ptr != text.ptr)
        splitter_repeated(s, text);
    size_t common = MIN(s->repeated.len, text.len);
    s->repeated = (struct str){0};
    // Few frames differ in sorted text, so the search starts from the leaf.
    size_t shared = s->ends.len;
    while (shared > 0 && s->ends.at[shared - 1] >= common)
        shared--;
    return shared;
}

// Keeps the first `shared` ends, and finds the others.
static bool find_ends(struct splitter *s, struct str text, size_t shared) {
    uint32_t from = frame_start(s, shared);
    s->ends.len = shared;
    if (!scan_positions(str_from(text, from), ';', &s->ends))
        return false;
    for (size_t i = shared; i < s->ends.len; i++)
        s->ends.at[i] += from;
    return vec_push(&s->ends, (uint32_t)text.len);
}

static bool has_spaced_separator(const struct splitter *s, struct str text, size_t shared) {
    for (size_t frame = MAX(shared, 1); frame < s->ends.len; frame++)
        if (text.ptr[frame_start(s, frame)] == ' ')
            return true;
    return false;
}

static bool intern_frames(struct splitter *s, struct str text, size_t shared) {
    if (!name_cache_prepare(&s->cache) || !vec_reserve(&s->frames, s->ends.len))
        return false;
    uint32_t *frames = s->frames.at + s->frames.len;
    memcpy(frames, s->frames.at + s->previous_start, shared * sizeof *frames);
    if (!name_cache_intern(&s->cache, &s->names, text.ptr, frame_start(s, shared),
                           s->ends.at + shared, s->ends.len - shared, frames + shared))
        return false;
    for (size_t i = shared; i < s->ends.len; i++) {
        uint32_t own = frames[i];
        frames[i] = own < s->published.len ? s->published.at[own] : own | UNPUBLISHED;
    }
    s->previous_start = s->frames.len;
    s->frames.len += s->ends.len;
    return true;
}

bool splitter_split(struct splitter *s, struct str text) {
    while (str_at(text, 0) == ';')
        text = str_from(text, 1);
    while (str_last(text) == ';')
        text.len--;
    if (!text.len)
        return true;
    size_t shared = shared_frames(s, text);
    if (!find_ends(s, text, shared))
        return false;
    s->previous = text;
    if (has_spaced_separator(s, text, shared)) {
        buf_set(&s->scratch, text);
        if (!buf_pad(&s->scratch, SPLITTER_PADDING))
            return false;
        text = buf_str(&s->scratch);
        join_array_types(s->scratch.ptr, text.len);
        s->previous = (struct str){0};
        shared = 0;
        if (!find_ends(s, text, 0))
            return false;
    }
    return intern_frames(s, text, shared);
}

bool splitter_publish(struct splitter *s, struct intern *names) {
    if (s->published.len == intern_count(&s->names))
        return true;
    while (s->published.len < intern_count(&s->names)) {
        struct str name = intern_key(&s->names, s->published.len);
        // An empty name amid a stack stays empty.
        uint32_t id = name.len ? name_intern(names, name) : intern_add(names, name);
        if (id == NO_ID || !vec_push(&s->published, id))
            return false;
    }
    uint32_t *frames = s->frames.at;
    const uint32_t *published = s->published.at;
    size_t count = s->frames.len;
    for (size_t i = 0; i < count; i++)
        if (frames[i] & UNPUBLISHED)
            frames[i] = published[frames[i] & ~UNPUBLISHED];
    return true;
}

void splitter_reset(struct splitter *s) {
    s->frames.len = 0;
    s->ends.len = 0;
    s->previous_start = 0;
    s->repeated = (struct str){0};
    s->previous = (struct str){0};
}

void splitter_free(struct splitter *s) {
    vec_free(&s->frames);
    intern_free(&s->names);
    name_cache_free(&s->cache);
    vec_free(&s->published);
    vec_free(&s->ends);
    buf_free(&s->scratch);
}
