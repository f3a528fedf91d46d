#include "record/recipe.h"

#include <stdlib.h>
#include <unistd.h>

#include "record/child.h"
#include "record/features.h"

static const char *environment_or(const char *name, const char *otherwise) {
    const char *value = getenv(name);
    if (value && *value)
        return value;
    return otherwise;
}

const char *recipe_jit_folder(const char *otherwise) {
    return environment_or("PERF_SPEW_DIR", otherwise);
}

static void add_pids(const pid_vec *pids, struct words *words) {
    words_add(words, "-p");
    for (size_t i = 0; i < pids->len; i++) {
        if (i)
            buf_char(&words->bytes, ',');
        buf_i64(&words->bytes, pids->at[i]);
    }
    words_add(words, "");
}

void recipe_heaptrack(const struct recipe *recipe, struct words *words) {
    // Newer versions open a window afterwards, unless told not to.
    if (heaptrack_has_option("--record-only"))
        words_add(words, "--record-only");
    words_add(words, "-o");
    words_add(words, recipe->data);
    if (recipe->pids->len)
        add_pids(recipe->pids, words);
    else
        words_append(words, &recipe->request->command);
}

static void add_io_events(struct words *words) {
    static const char *const calls[] = {
        "read",    "write",   "pread64",    "pwrite64", "readv",           "writev",
        "preadv",  "pwritev", "preadv2",    "pwritev2", "recvfrom",        "sendto",
        "recvmsg", "sendmsg", "sendfile64", "splice",   "copy_file_range",
    };
    words_add(words, "-e");
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        if (i)
            buf_char(&words->bytes, ',');
        buf_printf(&words->bytes, "syscalls:sys_exit_%s", calls[i]);
    }
    words_add(words, "");
}

static void add_events(const struct request *request, struct words *words) {
    if (request->measure == MEASURE_CPU || request->measure == MEASURE_WALL) {
        words_add(words, "-e");
        words_printf(words, "cpu-clock/period=%zu/", NS_PER_SECOND / request->frequency);
    }
    if (request->measure == MEASURE_OFF_CPU)
        words_split(words, "-e context-switches -c 1 --switch-events");
    else if (request->measure == MEASURE_WALL)
        words_split(words, "-e context-switches/period=1/ --switch-events");
    else if (request->measure == MEASURE_FAULTS)
        words_split(words, "-e page-faults -c 1");
    else if (request->measure == MEASURE_IO)
        add_io_events(words);
    if (request->wakers)
        words_split(words, "-e sched:sched_waking");
}

void recipe_perf(const struct recipe *recipe, const struct words *options, struct words *words) {
    const struct request *request = recipe->request;
    if (request->jit) {
        words_add(words, "env");
        words_printf(words, "IONPERF=%s", environment_or("IONPERF", "func"));
        words_printf(words, "PERF_SPEW_DIR=%s", recipe->jit_folder);
    }
    words_split(words, "perf record -N -B");
    add_events(request, words);
    // Copied stacks come in bursts. Only root may lock a buffer large enough for them.
    if (!strcmp(request->unwinding, "dwarf") && geteuid() == 0)
        words_split(words, "-m 32M");
    if (perf_has_build_id_maps())
        words_add(words, "--buildid-mmap");
    if (perf_needs_user_callchains())
        words_add(words, "--user-callchains");
    // Clock 1 is the monotonic one, which jitdumps use, and we do too.
    words_split(words, "-k 1 --call-graph");
    words_add(words, request->unwinding);
    words_append(words, options);
    words_append(words, &request->perf_options);
    words_add(words, "-o");
    words_add(words, recipe->data);
    if (recipe->pids->len) {
        add_pids(recipe->pids, words);
        return;
    }
    words_add(words, "--");
    words_append(words, &request->command);
}

bool recipe_weighs(const struct recipe *recipe) {
    return request_counts_sleep(recipe->request) || recipe->request->measure == MEASURE_IO;
}

void recipe_collapse(const struct recipe *recipe, struct words *words) {
    const struct request *request = recipe->request;
    if (request->jit && request->measure != MEASURE_ALLOC) {
        struct str detail = str_of(getenv("IONPERF"));
        if (str_is(detail, "ir") || str_is(detail, "ir-ops"))
            words_add(words, "--jit-ir");
        words_split(words, "--jit --jit-dir");
        words_add(words, recipe->jit_folder);
    }
    words_add(words, "--header");
    if (request->measure == MEASURE_CPU)
        words_split(words, "--unit ns");
    else if (request->measure == MEASURE_FAULTS)
        words_split(words, "--unit faults");
    if (request->events || recipe_weighs(recipe))
        words_add(words, "--events");
}

void recipe_weigh(const struct recipe *recipe, struct words *words) {
    const struct request *request = recipe->request;
    if (request->measure == MEASURE_IO) {
        words_split(words, "--by ret --where");
        words_add(words, "ret > 0");
        words_split(words, "--unit bytes");
    } else {
        words_printf(words, "--%s", request->measure_name);
    }
    if (request->wakers)
        words_add(words, "--wakers");
    if (request->events)
        words_add(words, "--events");
}

static void print_recorder(const struct recipe *recipe, struct buf *script) {
    struct words words = {0};
    if (recipe->request->seconds > 0)
        buf_printf(script, "timeout -s INT %.9g ", recipe->request->seconds);
    if (recipe->request->measure == MEASURE_ALLOC) {
        words_add(&words, "heaptrack");
        recipe_heaptrack(recipe, &words);
    } else {
        recipe_perf(recipe, &(struct words){0}, &words);
    }
    words_quote(&words, script);
    buf_text(script, " >&2");
    // A script that repeats stops at a failure, and timeout reports the end of the time as one.
    if (recipe->request->runs && recipe->request->seconds > 0)
        buf_text(script, " || [ $? = 124 ]");
    buf_char(script, '\n');
    words_free(&words);
}

static void print_report(const struct recipe *recipe, struct buf *script) {
    struct words words = {0};
    words_add(&words, "stackcollapse");
    words_add(&words, recipe->data);
    words_quote(&words, script);
    if (recipe->request->measure == MEASURE_ALLOC)
        buf_text(script, ".*");
    words_free(&words);

    recipe_collapse(recipe, &words);
    buf_char(script, ' ');
    words_quote(&words, script);
    words_free(&words);

    if (recipe_weighs(recipe)) {
        recipe_weigh(recipe, &words);
        buf_text(script, " | stackweight ");
        words_quote(&words, script);
        words_free(&words);
    }
    buf_char(script, '\n');
}

void recipe_print(const struct request *request, const pid_vec *pids, struct buf *script) {
    struct recipe recipe = {request, pids, "./perf.data", recipe_jit_folder(".")};
    if (request->measure == MEASURE_ALLOC)
        recipe.data = "./heap";
    if (request->keep)
        recipe.data = request->keep;
    print_recorder(&recipe, script);
    print_report(&recipe, script);
}
