#include "read/perf_text/frames.h"

#include "read/perf_text/line.h"
#include "read/perf_text/message.h"

// Addresses in JIT code, or of many processes, need not repeat.
enum { MOST_REMEMBERED_BYTES = 48 << 20 };

static bool is_too_large(const struct text_frames *frames) {
    return frames->lines.arena.total > MOST_REMEMBERED_BYTES;
}

// A frame from a header, or one that lost its tab, is trimmed.
static void make_known(struct text_frames *frames, uint32_t id) {
    struct str line = intern_key(&frames->lines, id);
    if (is_blank(line.ptr[0]))
        known_lines_add(&frames->known, line, id);
}

void text_frames_init(struct text_frames *frames, struct collector *collector) {
    *frames = (struct text_frames){.collector = collector};
}

bool text_frames_make_room(struct text_frames *frames) {
    frames->full = false;
    if (is_too_large(frames))
        text_frames_free(frames);
    if (!known_lines_reset(&frames->known, frames->all.len))
        return false;
    for (uint32_t id = 0; id < frames->all.len; id++)
        make_known(frames, id);
    return true;
}

static bool name_frame(struct text_frames *frames, struct str line) {
    struct native_frame native = perf_parse_frame(line);
    bool whole = perf_frame_is_whole(&native);
    if (!whole && perf_message_ends_frame(line))
        return vec_push(&frames->all, (struct text_frame){.torn = true});
    if (perf_frame_is_cookie(line))
        return vec_push(&frames->all, (struct text_frame){.is_cookie = true, .whole = whole});
    uint32_t first = (uint32_t)frames->expansions.len;
    if (!native_push(frames->collector, &native, &frames->expansions))
        return false;
    struct text_frame frame = {
        .name = first,
        .count = (uint32_t)frames->expansions.len - first,
        .kind = native_classify(&native),
        .placed = !str_is(native.symbol, UNKNOWN_NAME) || !str_is(native.object, UNKNOWN_NAME),
        .whole = whole,
    };
    ids_reverse(frames->expansions.at + first, frame.count);
    if (frame.count == 1) {
        frame.name = frames->expansions.at[first];
        frames->expansions.len = first;
    }
    return vec_push(&frames->all, frame);
}

uint32_t text_frames_add(struct text_frames *frames, struct str line) {
    uint32_t id = intern_add(&frames->lines, line);
    bool is_new = id == frames->all.len;
    if (!is_new)
        return id;
    if (!name_frame(frames, line))
        return NO_ID;
    make_known(frames, id);
    if (id > known_lines_room(&frames->known) || is_too_large(frames))
        frames->full = true;
    return id;
}

void text_frames_free(struct text_frames *frames) {
    known_lines_free(&frames->known);
    intern_free(&frames->lines);
    vec_free(&frames->all);
    vec_free(&frames->expansions);
}
