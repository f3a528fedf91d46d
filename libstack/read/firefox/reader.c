// Reads the JSON of the Firefox Profiler: raw, as Firefox writes it, or processed, as samply and
// the profiler's own page do. Tables may follow the samples that use them, so it is read whole.
#include "read/reader.h"

#include "base/time_units.h"
#include "read/firefox/samples.h"

enum {
    FIRST_VERSION_WITHOUT_RETURNS = 38, // from which a caller's address lies within its call
    NEWEST_VERSION = 75,                // of the processed format, as far as it is known here
};

// The members of a thread. The object that threads share has some of them too.
enum {
    STRING_ARRAY,
    STRING_TABLE,
    STACK_TABLE,
    FRAME_TABLE,
    FUNC_TABLE,
    RESOURCE_TABLE,
    SOURCES,
    THREAD_LIBS,
    THREAD_NAME,
    THREAD_PROCESS,
    THREAD_PID,
    THREAD_TID,
    THREAD_SAMPLES,
    THREAD_JS_BYTES,
    THREAD_NATIVE_BYTES,
    THREAD_MEMBERS,
};
#define THREAD_NAMES                                                                               \
    "stringArray stringTable stackTable frameTable funcTable resourceTable sources libs name "     \
    "processName pid tid samples jsAllocations nativeAllocations"

enum { META, LIBS, SHARED, THREADS, PROCESSES, PROFILE_MEMBERS };
#define PROFILE_NAMES "meta libs shared threads processes"

struct state {
    struct input *in;
    struct firefox_samples samples;
    struct firefox_symbols symbols;
    value_vec profiles; // one document, and then the processes nested in it
    int64_t start;      // when that document's own process started, in ns since 1970
};

// A processed profile, or one process of a raw one.
struct process {
    bool is_raw;
    bool has_returns;
    struct firefox_thread thread; // what all its threads have in common
    library_vec libraries;
    struct firefox_stacks shared_stacks; // the tables that its threads share, if any
};

static bool load_stacks(struct state *s, struct process *p, const struct str *members,
                        library_vec *libraries, struct firefox_stacks *stacks) {
    *stacks = (struct firefox_stacks){.tree = &s->samples.tree,
                                      .has_returns = p->has_returns,
                                      .frames = {.symbols = &s->symbols,
                                                 .libraries = libraries,
                                                 .shared = &p->shared_stacks.frames}};
    struct firefox_parts parts = {.strings = members[STRING_ARRAY],
                                  .stacks = members[STACK_TABLE],
                                  .frames = members[FRAME_TABLE],
                                  .functions = members[FUNC_TABLE],
                                  .resources = members[RESOURCE_TABLE],
                                  .sources = members[SOURCES]};
    if (!parts.strings.len)
        parts.strings = members[STRING_TABLE];
    return firefox_stacks_load(stacks, &parts);
}

static bool add_tables(struct state *s, struct firefox_stacks *stacks, const struct str *members) {
    struct firefox_samples *samples = &s->samples;
    return firefox_samples_add(samples, stacks, members[THREAD_SAMPLES], FIREFOX_SAMPLES) &&
           firefox_samples_add(samples, stacks, members[THREAD_JS_BYTES], FIREFOX_JS_BYTES) &&
           firefox_samples_add(samples, stacks, members[THREAD_NATIVE_BYTES], FIREFOX_NATIVE_BYTES);
}

// Reads a thread that has a stack table of its own. Its strings and sources may still be shared.
static bool read_own_stacks(struct state *s, struct process *p, const struct str *members) {
    library_vec own = {0};
    library_vec *libraries = &p->libraries;
    if (members[THREAD_LIBS].len && !p->is_raw)
        libraries = &own;
    struct firefox_stacks stacks = {0};
    bool ok = firefox_libraries_load(&own, members[THREAD_LIBS]) &&
              load_stacks(s, p, members, libraries, &stacks) && add_tables(s, &stacks, members);
    firefox_stacks_free(&stacks);
    vec_free(&own);
    return ok;
}

static bool read_thread(struct state *s, struct process *p, struct str object) {
    struct str members[THREAD_MEMBERS];
    firefox_members(object, THREAD_NAMES, members, THREAD_MEMBERS);
    if (!members[THREAD_SAMPLES].len)
        return damage_note(&s->samples.damage, (uint64_t)(object.ptr - s->samples.text.ptr),
                           "a thread has no table of samples");
    struct firefox_thread thread = p->thread;
    thread.name = members[THREAD_NAME];
    thread.process = members[THREAD_PROCESS];
    thread.pid = members[THREAD_PID];
    thread.tid = members[THREAD_TID];
    if (!vec_push(&s->samples.threads, thread))
        return false;
    if (members[STACK_TABLE].len)
        return read_own_stacks(s, p, members);
    return add_tables(s, &p->shared_stacks, members);
}

// Returns the ns in a unit of threadCPUDelta, or 0 if it counts something else, such as cycles.
static int64_t cpu_unit_of(struct str meta) {
    struct str unit = json_get(json_get(meta, "sampleUnits"), "threadCPUDelta");
    if (str_is(unit, "\"ns\""))
        return 1;
    if (str_is(unit, "\"\xc2\xb5s\"") || str_is(unit, "\"\\u00b5s\"") ||
        str_is(unit, "\"\\u00B5s\""))
        return NS_PER_US;
    return 0;
}

static void read_meta(struct state *s, struct process *p, struct str meta, bool is_outermost) {
    struct str stated = json_get(meta, "preprocessedProfileVersion");
    uint64_t version = firefox_number(stated);
    p->is_raw = !stated.len;
    p->has_returns = version < FIRST_VERSION_WITHOUT_RETURNS;
    if (version > NEWEST_VERSION)
        diag_warn(s->in->diag,
                  "%s: the profile has version %" PRIu64 ", and is read as version %d, the newest "
                  "known; compare the result with the Firefox Profiler's",
                  s->in->name, version, NEWEST_VERSION);
    p->thread.cpu_unit = cpu_unit_of(meta);

    int64_t start;
    if (!json_scaled(json_get(meta, "startTime"), MS_TO_NS, &start) || start < 0)
        start = s->start;
    if (is_outermost)
        s->start = start;
    p->thread.start = start - s->start;
}

static bool read_threads(struct state *s, struct process *p, const struct str *members) {
    if (!firefox_libraries_load(&p->libraries, members[LIBS]))
        return false;
    if (p->is_raw)
        firefox_libraries_sort(&p->libraries);
    struct str shared[THREAD_MEMBERS];
    firefox_members(members[SHARED], THREAD_NAMES, shared, THREAD_MEMBERS);
    if (!load_stacks(s, p, shared, &p->libraries, &p->shared_stacks))
        return false;
    struct json threads = json_inside_valid(members[THREADS], '[');
    struct str thread;
    while (json_element(&threads, &thread))
        if (!read_thread(s, p, thread))
            return false;
    return true;
}

static bool read_profile(struct state *s, struct str object, bool is_outermost) {
    struct str members[PROFILE_MEMBERS];
    firefox_members(object, PROFILE_NAMES, members, PROFILE_MEMBERS);
    if (!str_starts(members[THREADS], "["))
        return damage_note(&s->samples.damage, (uint64_t)(object.ptr - s->samples.text.ptr),
                           "a profile has no array of threads");
    struct process p = {0};
    read_meta(s, &p, members[META], is_outermost);
    bool ok = read_threads(s, &p, members) && firefox_elements(members[PROCESSES], &s->profiles);
    firefox_stacks_free(&p.shared_stacks);
    vec_free(&p.libraries);
    return ok;
}

static bool fail_in_json(const struct state *s, const struct json *json) {
    const char *fault = "the JSON is invalid here";
    if (json->status == JSON_CUT)
        fault = "the profile is cut short, and its tables are of use only whole";
    else if (json->status == JSON_TOO_DEEP)
        fault = "the JSON is nested too deeply";
    return diag_fail(s->in->diag, "%s: byte %td: %s; save the profile again", s->in->name,
                     json->at - s->samples.text.ptr, fault);
}

// Files that were joined give several documents.
static bool read_documents(struct state *s) {
    struct json json = json_over(s->samples.text);
    while (json_peek(&json) || json.status != JSON_CUT) {
        struct str document;
        if (!json_value(&json, &document))
            return fail_in_json(s, &json);
        s->profiles.len = 0;
        if (!vec_push(&s->profiles, document))
            return false;
        for (size_t i = 0; i < s->profiles.len; i++)
            if (!read_profile(s, s->profiles.at[i], i == 0))
                return false;
    }
    return true;
}

static bool read_firefox(struct input *in, struct collector *collector) {
    while (input_more(in) == READ_DATA)
        continue;
    if (in->failed)
        return false;
    const struct search_options *search = &collector_reading(collector)->search;
    struct state s = {
        .in = in,
        .samples = {.collector = collector,
                    .text = input_buffered(in),
                    .damage = {.in = in, .binary = true}},
        .symbols = {.collector = collector, .binaries.search = search, .given.search = search},
    };
    bool ok = read_documents(&s) && damage_report(&s.samples.damage, "save the profile again") &&
              firefox_samples_emit(&s.samples);
    if (ok)
        firefox_symbols_report(&s.symbols);
    input_consume(in, s.samples.text.len);
    firefox_samples_free(&s.samples);
    firefox_symbols_free(&s.symbols);
    vec_free(&s.profiles);
    return ok;
}

const struct reader firefox_reader = {.read = read_firefox};
