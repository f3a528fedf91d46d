// Names for native frames and threads, as FlameGraph's users know them. Text and perf.data share
// it.
#pragma once

#include "base/map.h"
#include "collect/options.h"
#include "model/event.h"
#include "symbol/source.h"

// What a frame says about the health of the recording.
enum frame_class {
    FRAME_KNOWN,
    FRAME_INLINED,
    FRAME_UNKNOWN_USER,
    FRAME_UNKNOWN_KERNEL,
    FRAME_UNKNOWN_JIT,
    FRAME_CLASSES,
};

#define UNKNOWN_NAME "[unknown]"

// A frame as perf prints it.
struct native_frame {
    struct str address; // hex digits
    struct str symbol;  // without its offset; UNKNOWN_NAME if there is none
    struct str object;  // the path, or perf's name for the mapping; may be empty
    struct str offset;  // within the symbol, in hex; may be empty
    bool old_layout;    // an object but no offset, as older perf prints by default
    // May be NULL. Remembers names by where their symbols lie, for text that stays in place.
    struct map *named;
};

bool native_is_kernel(struct str object);
bool native_is_jit(struct str object);
enum frame_class native_classify(const struct native_frame *frame);

// Appends the frame's names, outermost first: a JIT map's "a->b" gives two.
bool native_push(const struct naming *naming, const struct native_frame *frame,
                 struct intern *names, id_vec *frames);

// The same for each of `sources` in place of the symbol, with its line if that is known. With no
// sources it is native_push.
bool native_push_sources(const struct naming *naming, struct native_frame frame,
                         const source_vec *sources, struct intern *names, id_vec *frames);

// The id of "NAME:LOCATION".
uint32_t native_with_location(struct intern *names, uint32_t name, struct str location);

// Remembers the latest thread's root frame, since the next sample is usually the same thread's.
struct root_cache {
    struct buf name, next;
    uint32_t id;
};

// Appends the thread's frame, unless the options or the event leave none.
bool native_push_root(struct root_cache *cache, const struct naming *naming,
                      const struct event *event, struct intern *names, id_vec *frames);
void root_cache_free(struct root_cache *cache);
