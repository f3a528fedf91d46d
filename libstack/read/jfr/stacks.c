#include "read/jfr/stacks.h"

#include "read/reader.h"

// What a constant comes to, as a thread and as a stack trace.
struct jfr_resolved {
    bool is_thread;
    bool is_trace;
    struct str name;
    int64_t tid;
    size_t first; // in `traces`
    size_t depth;
};

static const struct {
    const char *description;
    unsigned flags;
} frame_types[] = {
    {"Interpreted", FRAME_JVM_INTERPRETED},
    {"JIT compiled", FRAME_IN_JIT},
    {"C1 compiled", FRAME_IN_JIT | FRAME_JVM_C1},
    {"Inlined", FRAME_IN_JIT | FRAME_IS_INLINED | FRAME_JVM_INLINED},
    {"Kernel", FRAME_IN_KERNEL},
};

static struct str text_of(struct buf *text, const struct jfr_chunk *chunk, struct jfr_value value) {
    text->len = 0;
    jfr_text(text, chunk, value);
    return buf_str(text);
}

static bool resolve_thread(struct jfr_stacks *s, uint32_t constant, struct jfr_resolved *thread) {
    struct jfr_record record;
    jfr_constant_record(s->chunk, constant, &record);
    struct str name = text_of(&s->text, s->chunk, record.at[JFR_JAVA_NAME]);
    if (!name.len)
        name = text_of(&s->text, s->chunk, record.at[JFR_OS_NAME]);
    if (!name.len)
        name = STR("[unnamed]");
    thread->name = (struct str){arena_copy(&s->names, name), name.len};

    // A virtual thread has no id of the system's.
    thread->tid = jfr_number(s->chunk, record.at[JFR_OS_THREAD_ID]);
    if (thread->tid <= 0)
        thread->tid = jfr_number(s->chunk, record.at[JFR_JAVA_THREAD_ID]);
    thread->is_thread = true;
    return thread->name.ptr && !s->text.failed;
}

bool jfr_set_thread(struct jfr_stacks *stacks, uint32_t constant, struct event *event) {
    if (constant == NO_ID)
        return true;
    if (!vec_extend(&stacks->resolved, stacks->chunk->constants.len))
        return false;
    struct jfr_resolved *thread = &stacks->resolved.at[constant];
    if (!thread->is_thread && !resolve_thread(stacks, constant, thread))
        return false;
    event->comm = thread->name;
    event->tid = thread->tid;
    event->has |= HAS_COMM | HAS_TID;
    return true;
}

static void add_raw_name(struct buf *out, const struct jfr_chunk *chunk, struct jfr_value class) {
    struct jfr_record record;
    jfr_constant_record(chunk, jfr_constant(chunk, class), &record);
    jfr_text(out, chunk, record.at[JFR_NAME]);
}

void jfr_class_name(struct buf *out, const struct jfr_chunk *chunk, struct jfr_value class) {
    size_t start = out->len;
    add_raw_name(out, chunk, class);
    for (size_t i = start; i < out->len; i++)
        if (out->ptr[i] == '/')
            out->ptr[i] = '.';
}

// async-profiler writes machine code as a method of a class that is named after the library. Its
// descriptor returns an object of no class, which no Java method can.
static void name_frame(struct jfr_stacks *s, const struct jfr_record *method, struct frame *frame) {
    struct str name = text_of(&s->method, s->chunk, method->at[JFR_NAME]);
    struct str descriptor = text_of(&s->text, s->chunk, method->at[JFR_DESCRIPTOR]);
    if (name.len && str_ends(descriptor, ")L;")) {
        s->class.len = 0;
        add_raw_name(&s->class, s->chunk, method->at[JFR_TYPE]);
        frame->object = buf_str(&s->class);
        frame->function = name;
        return;
    }
    s->function.len = 0;
    jfr_class_name(&s->function, s->chunk, method->at[JFR_TYPE]);
    if (s->function.len && name.len)
        buf_char(&s->function, '.');
    buf_add(&s->function, name);
    frame->function = buf_str(&s->function);
}

// Appends a new frame to `frame_ids`.
static bool add_frame(struct jfr_stacks *s, const struct jfr_record *record) {
    struct frame frame = {0};
    struct str description = text_of(&s->text, s->chunk, record->at[JFR_TYPE]);
    for (size_t i = 0; i < COUNT_OF(frame_types); i++)
        if (str_is(description, frame_types[i].description))
            frame.flags = frame_types[i].flags;

    int64_t line = jfr_number(s->chunk, record->at[JFR_LINE_NUMBER]);
    if (line > 0) {
        frame.line = (uint64_t)line;
        frame.flags |= FRAME_HAS_BARE_LINE;
    }

    struct jfr_record method;
    jfr_constant_record(s->chunk, jfr_constant(s->chunk, record->at[JFR_METHOD]), &method);
    name_frame(s, &method, &frame);
    if (!frame.function.len)
        s->missing++;
    if (s->text.failed || s->class.failed || s->method.failed || s->function.failed)
        return false;

    size_t before = s->frame_ids.len;
    if (!collector_push(s->collector, &s->frame_ids, &frame))
        return false;
    return s->frame_ids.len > before || vec_push(&s->frame_ids, NO_ID);
}

// Takes one frame of an array, and appends it to `traces` unless the options leave it out.
static bool take_frame(struct jfr_stacks *s, const struct jfr_field *array, struct jfr_wire *wire) {
    struct jfr_field element = *array;
    element.is_array = false;
    struct jfr_value value = jfr_take_value(s->chunk, &element, wire);
    struct str bytes = str_span(value.start, wire->cursor.rest.ptr);
    uint32_t index = intern_add(&s->frames, bytes);
    if (index == NO_ID)
        return false;
    if (index == s->frame_ids.len) {
        struct jfr_record record;
        struct jfr_wire fields = jfr_wire_over(s->chunk, bytes);
        if (element.is_pooled)
            jfr_constant_record(s->chunk, jfr_constant(s->chunk, value), &record);
        else
            jfr_take_record(s->chunk, element.type, &fields, &record);
        if (!add_frame(s, &record))
            return false;
    }
    uint32_t id = s->frame_ids.at[index];
    return id == NO_ID || vec_push(&s->traces, id);
}

// The file has the leaf first, so what a truncated trace lacks is its root.
static bool resolve_trace(struct jfr_stacks *s, uint32_t constant, struct jfr_resolved *trace) {
    struct jfr_record record;
    jfr_constant_record(s->chunk, constant, &record);
    trace->first = s->traces.len;
    struct jfr_value frames = record.at[JFR_FRAMES];
    if (frames.field && frames.field->is_array) {
        struct jfr_wire wire = jfr_wire_at(s->chunk, frames);
        for (size_t left = jfr_count(&wire); left; left--)
            if (!take_frame(s, frames.field, &wire))
                return false;
    }
    bool is_truncated = jfr_number(s->chunk, record.at[JFR_TRUNCATED]);
    if (is_truncated && !collector_push_function(s->collector, &s->traces, STR(TRUNCATED_NAME)))
        return false;
    trace->depth = s->traces.len - trace->first;
    if (trace->depth)
        ids_reverse(s->traces.at + trace->first, trace->depth);
    trace->is_trace = true;
    return true;
}

bool jfr_push_trace(struct jfr_stacks *stacks, uint32_t constant, id_vec *frames) {
    if (constant == NO_ID)
        return collector_push_function(stacks->collector, frames, STR(NO_STACK_NAME));
    if (!vec_extend(&stacks->resolved, stacks->chunk->constants.len))
        return false;
    struct jfr_resolved *trace = &stacks->resolved.at[constant];
    if (!trace->is_trace && !resolve_trace(stacks, constant, trace))
        return false;
    if (!trace->depth)
        return collector_push_function(stacks->collector, frames, STR(NO_STACK_NAME));
    return ids_append(frames, stacks->traces.at + trace->first, trace->depth);
}

void jfr_stacks_free(struct jfr_stacks *stacks) {
    vec_free(&stacks->resolved);
    vec_free(&stacks->traces);
    intern_free(&stacks->frames);
    vec_free(&stacks->frame_ids);
    arena_free(&stacks->names);
    buf_free(&stacks->class);
    buf_free(&stacks->method);
    buf_free(&stacks->function);
    buf_free(&stacks->text);
}
