#include "model/frame.h"

#include <assert.h>
#include <inttypes.h>

// A frame as the table keeps it. It has no padding, because its bytes are the key.
struct stored_frame {
    uint64_t line, address, offset, flags;
    uint32_t function, file, object, build_id;
};

static struct str shown_path(struct str path, const struct frame_style *style) {
    if (style->full_paths)
        return path;
    return str_basename(path);
}

static void render_unknown(struct buf *name, const struct frame *frame,
                           const struct frame_style *style) {
    buf_char(name, '[');
    if (frame->object.len)
        buf_add(name, shown_path(frame->object, style));
    else
        buf_text(name, "unknown");
    if (style->addrs && (frame->flags & FRAME_HAS_ADDRESS))
        buf_printf(name, " <%" PRIx64 ">", frame->address);
    buf_char(name, ']');
}

// Returns the suffix that chooses the frame's colour, which may be empty.
static const char *mark_of(const struct frame *frame, const struct frame_style *style) {
    if (frame->flags & FRAME_OF_WAKER)
        return "_[w]";
    if (frame->flags & FRAME_SHOWS_INLINED)
        return "_[i]";
    if (style->kernel && (frame->flags & FRAME_IN_KERNEL))
        return "_[k]";
    if (!style->jit)
        return "";
    if (frame->flags & FRAME_JVM_INTERPRETED)
        return "_[0]";
    if (frame->flags & FRAME_JVM_C1)
        return "_[1]";
    if (frame->flags & FRAME_JVM_INLINED)
        return "_[i]";
    if (frame->flags & FRAME_IN_JIT)
        return "_[j]";
    return "";
}

static void render_place(struct buf *name, const struct frame *frame,
                         const struct frame_style *style) {
    if (frame->flags & FRAME_HAS_PLACE_TEXT) {
        buf_add(name, frame->file);
        return;
    }
    buf_add(name, shown_path(frame->file, style));
    buf_char(name, ':');
    buf_u64(name, frame->line);
}

// Among files, an object stands in brackets for the code whose file is unknown.
static void render_level(struct buf *name, struct frame frame, const struct frame_style *style) {
    frame.flags &= ~(unsigned)(FRAME_HAS_ADDRESS | FRAME_SHOWS_INLINED);
    if (style->level == LEVEL_FILE && frame.file.len)
        buf_add(name, shown_path(frame.file, style));
    else if (str_starts(frame.object, "["))
        buf_add(name, frame.object);
    else if (style->level == LEVEL_OBJECT && frame.object.len)
        buf_add(name, shown_path(frame.object, style));
    else
        render_unknown(name, &frame, style);
    buf_text(name, mark_of(&frame, style));
}

void frame_render(struct buf *name, const struct frame *frame, const struct frame_style *style) {
    if (style->level != LEVEL_FUNCTION && !(frame->flags & FRAME_IS_LABEL)) {
        render_level(name, *frame, style);
        return;
    }
    if (frame->function.len || (frame->flags & FRAME_IS_NAMED))
        buf_add(name, frame->function);
    else
        render_unknown(name, frame, style);

    // Some JIT agents write the mark into the symbol themselves.
    const char *mark = mark_of(frame, style);
    if (!str_ends(frame->function, mark))
        buf_text(name, mark);

    if (style->srcline && (frame->flags & FRAME_HAS_BARE_LINE)) {
        buf_char(name, ':');
        buf_u64(name, frame->line);
    }
    if (!frame->file.len)
        return;
    if (style->srcline) {
        buf_char(name, ':');
        render_place(name, frame, style);
    } else if (frame->flags & FRAME_IS_ANONYMOUS) {
        buf_char(name, ' ');
        render_place(name, frame, style);
    }
}

uint32_t frame_table_add(struct frame_table *table, const struct frame *frame) {
    struct stored_frame stored = {.line = frame->line,
                                  .address = frame->address,
                                  .offset = frame->offset,
                                  .flags = frame->flags};
    stored.function = intern_add(&table->texts, frame->function);
    stored.file = intern_add(&table->texts, frame->file);
    stored.object = intern_add(&table->texts, frame->object);
    stored.build_id = intern_add(&table->texts, frame->build_id);
    if (stored.function == NO_ID || stored.file == NO_ID)
        return NO_ID;
    if (stored.object == NO_ID || stored.build_id == NO_ID)
        return NO_ID;
    return intern_add(&table->frames, STR_OBJECT(stored));
}

struct frame frame_table_get(const struct frame_table *table, uint32_t id) {
    assert(id < intern_count(&table->frames));
    const struct stored_frame *stored = (const void *)intern_key(&table->frames, id).ptr;
    return (struct frame){.function = intern_key(&table->texts, stored->function),
                          .file = intern_key(&table->texts, stored->file),
                          .line = stored->line,
                          .object = intern_key(&table->texts, stored->object),
                          .address = stored->address,
                          .build_id = intern_key(&table->texts, stored->build_id),
                          .offset = stored->offset,
                          .flags = (unsigned)stored->flags};
}

void frame_table_free(struct frame_table *table) {
    intern_free(&table->texts);
    intern_free(&table->frames);
}
