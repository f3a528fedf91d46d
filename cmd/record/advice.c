#include "record/advice.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/messages.h"

// The other tools' cures, and ours. The first that fits is taken, so longer ones come first.
static const struct {
    const char *theirs, *ours;
} cures[] = {
    {"record with --call-graph dwarf,65528, or with -g",
     "record with --perf-option=--call-graph=dwarf,65528, or with --fp"},
    {"record with -g or --call-graph dwarf", "record with --fp or --dwarf"},
    {"record with --call-graph dwarf", "record with --dwarf"},
    {"record with a larger depth in --call-graph", "give perf a larger depth, or none"},
    {"record it with -g", "record it with --fp"},
    {"record Go with -g", "record Go with --fp"},
    {"(perf record -m 64M) or a lower rate", "(--perf-option=-m128M), or with --fp"},
    {"--switch-events and a larger buffer (-m)", "a larger buffer (--perf-option=-m128M)"},
    {"a larger buffer (-m)", "a larger buffer (--perf-option=-m128M)"},
    {", and --max-stack if you use perf script", ""},
    {", or record with --buildid-mmap", ""},
    {"record with --buildid-mmap", "Linux 5.12 and its perf can tell them apart"},
    {"if either has moved, use --jit-dir, else run", "run"},
    {"give stackcollapse the perf.data itself, recorded with -k 1 and a jitdump or perf map, or "
     "run `perf inject -j` before perf script",
     "have the runtime write a jitdump or perf map, as stacktools-recipes(7) shows; for a running "
     "JVM, run `jcmd PID Compiler.perfmap`"},
    {"--jit-ir found", "there is"},
};

// The options of the other tools that their messages may still name.
static const char *const foreign_options[] = {
    "--symfs", "--kallsyms", "--jit-dir", "--debuginfod", "--metric",
    "--list",  "--where",    "--binary",  "--time",       "--root",
};

static bool eat_cure(struct str *message, struct buf *out) {
    for (size_t i = 0; i < COUNT_OF(cures); i++) {
        if (str_eat(message, cures[i].theirs)) {
            buf_text(out, cures[i].ours);
            return true;
        }
    }
    return false;
}

static bool names_foreign_option(struct str message) {
    for (size_t i = 0; i < COUNT_OF(foreign_options); i++)
        if (str_has(message, foreign_options[i]))
            return true;
    return false;
}

// A JVM that is running can no longer be given flags, but it writes its map on request.
static bool advise_on_jvm(struct str message, struct buf *out) {
    uint64_t pid;
    if (!str_eat(&message, "process ") || !str_to_u64(str_word(&message), &pid))
        return false;
    if (!str_has(message, "anonymous code") || !proc_mentions((pid_t)pid, "maps", "/libjvm.so"))
        return false;
    buf_printf(out,
               "process %" PRIu64
               " is a JVM, and its compiled code has no names; run `jcmd %" PRIu64
               " Compiler.perfmap` as its user, then record again",
               pid, pid);
    return true;
}

void advice_rewrite(const struct recipe *recipe, struct str message, struct buf *out) {
    const char *keep = recipe->request->keep;
    const char *const prefixes[] = {"stackcollapse", "stackweight", recipe->data, "standard input",
                                    "<stdin>"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (str_eat(&message, prefixes[i]))
            str_eat(&message, ": ");
    out->len = 0;
    if (advise_on_jvm(message, out))
        return;
    while (message.len) {
        if (eat_cure(&message, out))
            continue;
        if (!keep && str_eat(&message, recipe->data)) {
            buf_text(out, "the recording");
            continue;
        }
        buf_char(out, message.ptr[0]);
        message = str_from(message, 1);
    }
    if (!names_foreign_option(buf_str(out)))
        return;
    if (keep)
        buf_printf(out, " (that is for stackcollapse, which can read %s)", keep);
    else
        buf_text(out, " (that is for stackcollapse: record with --keep FILE, and give it FILE)");
}

static int64_t paranoia(void) {
    char line[BUFSIZ];
    int64_t level = 0;
    FILE *file = fopen("/proc/sys/kernel/perf_event_paranoid", "re");
    if (!file)
        return 0;
    if (!fgets(line, sizeof line, file) || !str_to_i64(str_trim(str_of(line)), &level))
        level = 0;
    fclose(file);
    return level;
}

static bool is_anothers(pid_t pid) {
    char path[sizeof "/proc/2147483647"];
    snprintf(path, sizeof path, "/proc/%d", pid);
    struct stat status;
    return stat(path, &status) == 0 && status.st_uid != geteuid();
}

static bool describe_missing_privilege(const struct request *request, struct buf *text) {
    if (geteuid() == 0)
        return false;
    if (request->measure == MEASURE_IO || request->wakers) {
        buf_printf(text, "--%s needs root, for tracepoints", request->wakers ? "wakers" : "io");
        return true;
    }
    for (size_t i = 0; i < request->pids.len; i++) {
        if (is_anothers(request->pids.at[i])) {
            buf_printf(text, "process %d is another user's", request->pids.at[i]);
            return true;
        }
    }
    // Context switches happen in the kernel, which level 2 hides.
    int highest = request_counts_sleep(request) ? 1 : 2;
    int64_t level = paranoia();
    if (request->measure == MEASURE_ALLOC || level <= highest)
        return false;
    buf_printf(text,
               "--%s needs root, or kernel.perf_event_paranoid at %d or less, and it is %" PRId64,
               request->measure_name, highest, level);
    return true;
}

// Does the same, and adds the cure.
static bool explain_privileges(const struct request *request, struct buf *text) {
    if (!describe_missing_privilege(request, text))
        return false;
    buf_text(text, "; try again with sudo");
    return true;
}

void advise_on_privileges(const struct request *request) {
    struct buf text = {0};
    if (explain_privileges(request, &text))
        say(buf_cstr(&text));
    buf_free(&text);
}

static bool has_unrecorded_children(const struct request *request) {
    pid_vec family = {0};
    for (size_t i = 0; i < request->pids.len; i++)
        pids_add(&family, request->pids.at[i]);
    proc_add_descendants(&family);
    bool has_children = family.len > request->pids.len;
    vec_free(&family);
    return has_children && !request->children;
}

static const char *why_nothing(const struct request *request) {
    switch (request->measure) {
    case MEASURE_CPU:
        if (request->pids.len)
            return "the process hardly ran; --off-cpu or --wall shows where it waits";
        return "the command hardly ran; if it waits, --off-cpu or --wall shows where, and if it "
               "is brief, give it more work";
    case MEASURE_OFF_CPU:
        return "no thread was blocked; --cpu or --wall shows where they run";
    case MEASURE_WALL:
        return "the recording was too short";
    case MEASURE_IO:
        return "no system call read or wrote a byte; --faults shows the use of mapped files";
    case MEASURE_FAULTS:
        return "there was no page fault";
    case MEASURE_ALLOC:
        break;
    }
    return "heaptrack sees only malloc and its kin, and only in the command itself, not in its "
           "children";
}

void advise_on_nothing(const struct recipe *recipe, struct diag *diag) {
    const struct request *request = recipe->request;
    struct buf text = {0};
    if (!explain_privileges(request, &text)) {
        buf_text(&text, why_nothing(request));
        if (request->measure != MEASURE_ALLOC && has_unrecorded_children(request))
            buf_text(&text, "; it has child processes, which --children records too");
    }
    diag_describe(diag, "no stacks found; %s", buf_cstr(&text));
    buf_free(&text);
}
