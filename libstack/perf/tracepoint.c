#include "perf/tracepoint.h"

#include <assert.h>
#include <traceevent/event-parse.h>

// A dynamic field's offset and length have 16 bits each, and libtraceevent trusts them.
enum { PADDED_RAW = 3 << 16 };

// The place of the field common_flags, and those of its bits that tell of interrupts.
enum { COMMON_FLAGS_OFFSET = 2 };
enum { FLAG_HARDIRQ = 0x08, FLAG_SOFTIRQ = 0x10, FLAG_NMI = 0x40 };

struct tracepoints {
    struct tep_handle *tep;
    struct trace_seq text;
    struct places *places;
    const struct space *kernel; // Its code when the current sample was taken.
    bool ok;                    // This is cleared if the kernel's symbols cannot be loaded.
    struct buf crash_message;   // libtraceevent trusts the formats too
    char raw[PADDED_RAW];       // This holds one sample's raw fields, and zeros after them.
};

// libtraceevent calls this to name a kernel address, for %pS.
static char *name_function(void *context, unsigned long long *address, char **module) {
    struct tracepoints *t = context;
    const char *name;
    uint64_t start;
    *module = NULL;
    if (!places_kernel_symbol(t->places, t->kernel, *address, &name, &start))
        t->ok = false;
    if (name)
        *address = start;
    return (char *)name;
}

static void add_formats(struct tracepoints *t, struct cursor *c, const char *system) {
    for (uint32_t count = cursor_u32(c); count && !c->overrun; count--) {
        struct str format = cursor_bytes(c, cursor_u64(c));
        if (format.len)
            tep_parse_event(t->tep, format.ptr, format.len, system);
    }
}

static void parse_tracing_data(struct tracepoints *t, struct cursor c) {
    if (!str_eat(&c.rest, "\x17\x08\x44tracing"))
        return;
    cursor_text(&c);                                           // its version
    struct str sizes = cursor_bytes(&c, 2 + sizeof(uint32_t)); // byte order, long and page
    bool is_32_bit = str_at(sizes, 1) == sizeof(uint32_t);
    tep_set_long_size(t->tep, is_32_bit ? sizeof(uint32_t) : sizeof(uint64_t));
    for (int header = 0; header < 2; header++) { // of the ring buffer's pages and events
        cursor_text(&c);
        cursor_bytes(&c, cursor_u64(&c));
    }
    add_formats(t, &c, "ftrace");
    for (uint32_t systems = cursor_u32(&c); systems && !c.overrun; systems--)
        add_formats(t, &c, cursor_text(&c).ptr);
}

struct tracepoints *tracepoints_new(struct str tracing_data, struct places *places,
                                    const char *input_name) {
    struct tracepoints *t = calloc(1, sizeof *t);
    if (!t)
        return NULL;
    trace_seq_init(&t->text);
    t->tep = tep_alloc();
    t->places = places;
    t->ok = true;
    if (!t->tep || tep_set_function_resolver(t->tep, name_function, t)) {
        tracepoints_free(t);
        return NULL;
    }
    tep_set_loglevel(TEP_LOG_NONE);
    buf_printf(&t->crash_message,
               "%s: libtraceevent crashed on a tracepoint's format, which may be damaged; "
               "copy or record the file again, or leave out --events",
               input_name);
    places->settings.diag->if_it_crashes = buf_cstr(&t->crash_message);
    parse_tracing_data(t, cursor_over(tracing_data));
    places->settings.diag->if_it_crashes = NULL;
    return t;
}

static bool fields_fit(const struct tep_format_field *field, size_t size) {
    for (; field; field = field->next)
        if (field->offset < 0 || field->size < 0 ||
            (size_t)field->offset + (size_t)field->size > size)
            return false;
    return true;
}

// Returns the format of a sample's raw fields, or NULL if it is missing or does not fit them.
static const struct tep_event *find_format(struct tracepoints *t,
                                           const struct perf_sample *sample) {
    if (sample->attr->config > UINT16_MAX)
        return NULL;
    const struct tep_event *format = tep_find_event(t->tep, (int)sample->attr->config);
    if (!format)
        return NULL;
    // libtraceevent goes by the id that starts the raw fields.
    struct cursor c = cursor_over(sample->raw);
    uint16_t own_id = cursor_u16(&c);
    if (c.overrun || own_id != format->id)
        return NULL;
    if (!fields_fit(format->format.common_fields, sample->raw.len))
        return NULL;
    if (!fields_fit(format->format.fields, sample->raw.len))
        return NULL;
    return format;
}

// Adds to a wake-up what was running: the thread itself, or an interrupt that had stopped it. The
// kernel records that for every tracepoint, but no format prints it.
static void print_context(struct tracepoints *t, const struct tep_event *format, struct str raw) {
    struct str name = str_of(format->name);
    if (!str_is(name, "sched_waking") && !str_is(name, "sched_wakeup"))
        return;
    unsigned flags = (unsigned char)str_at(raw, COMMON_FLAGS_OFFSET);
    const char *context = "task";
    if (flags & (FLAG_HARDIRQ | FLAG_NMI))
        context = "hardirq";
    else if (flags & FLAG_SOFTIRQ)
        context = "softirq";
    trace_seq_printf(&t->text, " context=%s", context);
}

bool tracepoints_print(struct tracepoints *t, const struct perf_sample *sample,
                       const struct space *kernel, struct str *text) {
    t->kernel = kernel;
    *text = (struct str){0};
    const struct tep_event *format = find_format(t, sample);
    if (!format)
        return true;
    assert(sample->raw.len <= UINT16_MAX); // No record is longer.
    memcpy(t->raw, sample->raw.ptr, sample->raw.len);
    struct tep_record record = {.data = t->raw, .size = (int)sample->raw.len};
    trace_seq_reset(&t->text);
    t->places->settings.diag->if_it_crashes = buf_cstr(&t->crash_message);
    tep_print_event(t->tep, &t->text, &record, "%s", TEP_PRINT_INFO);
    t->places->settings.diag->if_it_crashes = NULL;
    memset(t->raw, 0, sample->raw.len);
    print_context(t, format, sample->raw);
    if (t->text.state != TRACE_SEQ__GOOD)
        return false;
    *text = (struct str){t->text.buffer, t->text.len};
    return t->ok;
}

void tracepoints_free(struct tracepoints *t) {
    if (!t)
        return;
    trace_seq_destroy(&t->text);
    tep_free(t->tep);
    buf_free(&t->crash_message);
    free(t);
}
