// libFuzzer targets, one for each parser; FUZZ_TARGET chooses. An input's length picks among the
// options, so that one corpus reaches them all.
#include <zlib.h>

#include "base/base64.h"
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

static void collapse(struct trial *t, const char *format) {
    bool detailed = t->bytes.len & 1, events = t->bytes.len & 2;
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
    if (collector && read_input(&t->in, format, collector) && collector_finish(collector))
        folded_write(&t->profile, &t->out, 1);
    collector_free(collector);
}

// Mutations never get past zlib's checksum, so the input is what lies inside.
static void collapse_packed(struct trial *t) {
    struct buf deflated = {0}, svg = {0};
    uLongf size = compressBound(t->bytes.len);
    if (!buf_reserve(&deflated, size) ||
        compress2((Bytef *)deflated.ptr, &size, (const Bytef *)t->bytes.ptr, t->bytes.len, 0) !=
            Z_OK)
        abort();
    buf_text(&svg, "<svg>" PACKED_OPENING "1\">" PACKED_PART_OPENING);
    base64_encode(&svg, (struct str){deflated.ptr, size});
    buf_text(&svg, PACKED_PART_CLOSING PACKED_CLOSING);
    input_close(&t->in);
    if (input_open_memory(&t->in, "packed", buf_str(&svg), &t->diag))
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
    if (folded_read(&t->in, &t->profile, &guess, 1, "fuzz") &&
        folded_settle(&guess, &t->profile, &t->diag) && guess.lines)
        svg_write(&t->profile, &style, &t->out);
}

static void run_weigher(struct trial *t, struct weigh_options options) {
    struct weigher weigher;
    if (weigher_start(&weigher, &options, &t->profile, &t->diag) &&
        weigher_read(&weigher, &t->in) && weigher_finish(&weigher))
        folded_write(&t->profile, &t->out, 1);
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
    if (input_open_memory(&t->in, "events",
                          STR("a;b\tn=3 size=0xffffffffffffffff ret=-0.5 event=\"a b\"\n"),
                          &t->diag))
        run_weigher(t, (struct weigh_options){.by = buf_cstr(&text), .threads = 1});
    buf_free(&text);
}

static void convert_counters(struct trial *t) {
    if (t->bytes.len & 1)
        counters_convert(&t->in, &t->out,
                         &(struct conversion){.prefix = "counters.", .keep = t->bytes.len & 2});
    else
        counters_report(&t->in, &t->out, "counters.",
                        t->bytes.len & 2 ? REPORT_CSV : REPORT_SUMMARY_WITH_SPARKLINES);
}

static void read_jit(struct trial *t) {
    struct jit_table table = {0};
    (str_starts(t->bytes, "DTiJ") ? jit_read_dump : jit_read_map)(&table, &t->in);
    jit_table_finish(&table);
    vec_each (code, &table.codes) {
        struct source_frame frame;
        struct jit_match match = jit_table_find(&table, code->start, code->time);
        if (match.code)
            jit_code_line(match.code, code->end, &frame);
    }
    jit_table_free(&table);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const struct {
        const char *name;
        void (*run)(struct trial *);
    } others[] = {{"packed", collapse_packed},    {"folded", draw},
                  {"events", weigh_events},       {"expression", weigh_by_expression},
                  {"counters", convert_counters}, {"jit", read_jit}};
    const char *target = getenv("FUZZ_TARGET");
    struct trial t = {.bytes = {(const char *)data, size}};
    bool ready = output_open(&t.out, "/dev/null", &t.diag) &&
                 input_open_memory(&t.in, "input", t.bytes, &t.diag);
    size_t other = 0;
    while (other < COUNT_OF(others) && !str_is(str_of(target), others[other].name))
        other++;
    if (ready && other < COUNT_OF(others))
        others[other].run(&t);
    else if (ready)
        collapse(&t, target && reader_named(target) ? target
                                                    : NULL); // any other name detects the format
    input_close(&t.in);
    output_close(&t.out);
    profile_free(&t.profile);
    return 0;
}
