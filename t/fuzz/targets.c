// libFuzzer targets, one for each parser; FUZZ_TARGET chooses. An input's length picks among the
// options, so that one corpus reaches them all. Besides crashes, they find failures that are not
// described.
#include <stdio.h>
#include <unistd.h>
#include <zlib.h>

#include "annotate/sweep.h"
#include "base/base64.h"
#include "base/memory.h"
#include "collect/control.h"
#include "counters/convert.h"
#include "counters/report.h"
#include "draw/palette.h"
#include "draw/svg.h"
#include "model/packed.h"
#include "read/reader.h"
#include "symbol/jit_code.h"
#include "weigh/weigher.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

struct trial {
    struct str bytes;
    struct diag diag;
    struct input in;
    struct output out;
    struct profile profile;
};

// The sanitizer ends the run where malloc fails, so only the library's own notes need recording.
static bool exhausted;

void memory_note_exhausted(void) {
    exhausted = true;
}

void memory_note_spoiled(void) {
    exhausted = true;
}

bool memory_was_exhausted(void) {
    return exhausted;
}

// Passes on a step's result, but aborts if the step failed without saying why.
static bool check(const struct trial *t, bool succeeded, const char *step) {
    if (succeeded || t->diag.failed || exhausted)
        return succeeded;
    fprintf(stderr, "SUMMARY: an undescribed failure of %s\n", step);
    abort();
}

#define CHECK(t, step) check(t, step, #step)

static void collapse(struct trial *t, const char *format) {
    bool detailed = t->bytes.len & 1;
    bool events = t->bytes.len & 2;
    struct read_options options = {
        .reading = {.threads = 1,
                    .search = {.symfs = "/nonexistent", .kallsyms = getenv("FUZZ_KALLSYMS")}},
        .style = {.kernel = detailed, .jit = detailed, .addrs = detailed, .srcline = detailed},
        .inlining = detailed ? INLINE_NO : INLINE_DEFAULT,
        .merge_tiers = detailed,
        .tid = detailed,
    };
    struct collector *collector =
        collector_new(&options, &t->profile, events ? &t->out : NULL, &t->diag);
    if (CHECK(t, collector != NULL) && CHECK(t, read_input(&t->in, format, collector)) &&
        CHECK(t, collector_finish(collector)))
        CHECK(t, folded_write(&t->profile, &t->out, 1));
    collector_free(collector);
}

// Mutations never get past zlib's checksum, so the input is what lies inside. Version 1 is
// version 2 without sections.
static void collapse_packed(struct trial *t) {
    struct buf deflated = {0};
    struct buf svg = {0};
    uLongf size = compressBound(t->bytes.len);
    if (!buf_reserve(&deflated, size) ||
        compress2((Bytef *)deflated.ptr, &size, (const Bytef *)t->bytes.ptr, t->bytes.len, 0) !=
            Z_OK)
        abort();
    buf_text(&svg, "<svg>" PACKED_OPENING "2\">" PACKED_PART_OPENING);
    base64_encode(&svg, (struct str){deflated.ptr, size});
    buf_text(&svg, PACKED_PART_CLOSING PACKED_CLOSING);
    input_close(&t->in);
    if (CHECK(t, input_open_memory(&t->in, "packed", buf_str(&svg), &t->diag)))
        collapse(t, "svg");
    buf_free(&deflated);
    buf_free(&svg);
}

static void draw(struct trial *t) {
    struct style style = {.font = "f",
                          .name_type = "n",
                          .width = 100,
                          .frame_height = 16,
                          .font_size = 12,
                          .font_width = 0.5,
                          .min_width = 1,
                          .factor = WEIGHT_ONE,
                          .palette = palette_named("js"),
                          .reverse = t->bytes.len & 1,
                          .heaviest_first = t->bytes.len & 2,
                          .threads = 1};
    struct diff_guess guess = {0};
    if (CHECK(t, folded_read(&t->in, &t->profile, &guess, 1, "fuzz")) &&
        CHECK(t, folded_settle(&guess, &t->profile, &t->diag)) && guess.lines)
        CHECK(t, svg_write(&t->profile, NULL, NULL, &style, &t->out));
}

static void run_weigher(struct trial *t, struct weigh_options options) {
    struct weigher weigher;
    if (CHECK(t, weigher_start(&weigher, &options, &t->profile, &t->diag)) &&
        CHECK(t, weigher_read(&weigher, &t->in)) && CHECK(t, weigher_finish(&weigher)))
        CHECK(t, folded_write(&t->profile, &t->out, 1));
    weigher_free(&weigher);
}

static void weigh_events(struct trial *t) {
    const struct mode *const modes[] = {NULL, &off_cpu_mode, &wall_mode, &between_mode, &live_mode};
    if (t->bytes.len % 6 == 5)
        collapse(t, "events");
    else
        run_weigher(t, (struct weigh_options){.mode = modes[t->bytes.len % 6],
                                              .keys = {.names = {STR("tid")}, .count = 1},
                                              .first = STR("switch-out"),
                                              .second = STR("switch-in"),
                                              .threads = 1});
}

static void weigh_by_expression(struct trial *t) {
    struct buf text = {0};
    buf_add(&text, t->bytes);
    input_close(&t->in);
    if (CHECK(t, input_open_memory(&t->in, "events",
                                   STR("a;b\tn=3 size=0xffffffffffffffff ret=-0.5 event=\"a b\"\n"),
                                   &t->diag)))
        run_weigher(t, (struct weigh_options){.by = buf_cstr(&text), .threads = 1});
    buf_free(&text);
}

static void convert_counters(struct trial *t) {
    if (t->bytes.len & 1)
        CHECK(t, counters_convert(
                     &t->in, &t->out,
                     &(struct conversion){.prefix = "counters.", .keep = t->bytes.len & 2}));
    else
        CHECK(t, counters_report(&t->in, &t->out, "counters.",
                                 t->bytes.len & 2 ? REPORT_CSV : REPORT_SUMMARY_WITH_SPARKLINES));
}

static void read_jit(struct trial *t) {
    struct jit_table table = {0};
    if (str_starts(t->bytes, "DTiJ"))
        CHECK(t, jit_read_dump(&table, &t->in));
    else
        CHECK(t, jit_read_map(&table, &t->in));
    jit_table_finish(&table);
    vec_each (code, &table.codes) {
        struct source_frame frame;
        struct jit_match match = jit_table_find(&table, code->start, code->time);
        if (match.code)
            jit_code_line(match.code, code->end, &frame);
    }
    jit_table_free(&table);
}

// The instructions must cover the bytes exactly.
static void decode_bytes(struct trial *t) {
    static const uint32_t machines[] = {EM_X86_64, EM_386, EM_AARCH64};
    struct machine_code code = {.bytes = t->bytes,
                                .machine = machines[t->bytes.len % COUNT_OF(machines)],
                                .sign = FRAME_POINTER_BY_PROLOGUE};
    enum asm_syntax syntax = t->bytes.len & 1 ? SYNTAX_INTEL : SYNTAX_ATT;
    struct sweep sweep;
    if (CHECK(t, sweep_start(&sweep, &code, syntax, &t->diag))) {
        size_t size = 0;
        while (sweep_next(&sweep))
            size += sweep.decoded.instruction.size;
        if (size != t->bytes.len)
            abort();
    }
    sweep_free(&sweep);
}

// A library reads only files, so the input goes into one.
static void decode_jitdump(struct trial *t) {
    char path[] = "jit-XXXXXX.dump";
    int fd = mkstemps(path, strlen(".dump"));
    if (fd < 0 || write(fd, t->bytes.ptr, t->bytes.len) != (ssize_t)t->bytes.len)
        abort();
    close(fd);
    struct code_library *library =
        code_library_new(&(struct search_options){0}, NULL, SYNTAX_ATT, &t->diag);
    struct frame frame = {.object = str_of(path), .flags = FRAME_HAS_OFFSET};
    instruction_vec instructions = {0};
    for (; library && frame.offset < t->bytes.len; frame.offset++) {
        struct code_position position;
        if (!CHECK(t, code_library_find(library, &frame, &position)))
            break;
        if (position.routine && position.address == position.routine->start)
            CHECK(t, routine_decode(library, position.routine, true, &instructions));
    }
    vec_free(&instructions);
    code_library_free(library);
    unlink(path);
}

static void run_target(struct trial *t, const char *target) {
    static const struct {
        const char *name;
        void (*run)(struct trial *);
    } others[] = {{"packed", collapse_packed},    {"folded", draw},
                  {"events", weigh_events},       {"expression", weigh_by_expression},
                  {"counters", convert_counters}, {"jit", read_jit},
                  {"decode", decode_bytes},       {"jit-code", decode_jitdump}};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        if (str_is(str_of(target), others[i].name)) {
            others[i].run(t);
            return;
        }
    }
    // Any name that is no reader's detects the format.
    bool is_format = target && reader_named(target);
    collapse(t, is_format ? target : NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    exhausted = false;
    struct trial t = {.bytes = {(const char *)data, size}};
    bool ready = CHECK(&t, output_open(&t.out, "/dev/null", &t.diag)) &&
                 CHECK(&t, input_open_memory(&t.in, "input", t.bytes, &t.diag));
    if (ready)
        run_target(&t, getenv("FUZZ_TARGET"));
    input_close(&t.in);
    output_close(&t.out);
    profile_free(&t.profile);
    return 0;
}
