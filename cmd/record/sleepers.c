#include "record/sleepers.h"

#include <inttypes.h>
#include <stdlib.h>

#include "record/child.h"
#include "record/snapshot.h"

#define UNKNOWN_STACK "[stack unknown]"

// The lines are like "[<0>] do_select+0x5e/0x70 [module]", innermost first. Only root may read
// them.
static void read_kernel_frames(pid_t tid, struct buf *frames) {
    struct buf text = {0};
    struct str rest = proc_read(tid, "stack", &text);
    while (rest.len) {
        struct str word = str_word_back(&rest);
        if (!str_has(word, "+0x"))
            continue;
        buf_char(frames, ';');
        buf_add(frames, str_split(&word, '+'));
    }
    buf_free(&text);
}

static bool is_asleep(pid_t tid) {
    return is_one_of(proc_state(tid), "SDTtI");
}

static bool add_sleeper(struct sleepers *sleepers, pid_t pid, pid_t tid) {
    if (!vec_push(&sleepers->all, (struct sleeper){.pid = pid, .tid = tid}))
        return false;
    struct sleeper *sleeper = &vec_last(&sleepers->all);
    if (str_ends(proc_read(tid, "comm", &sleeper->comm), "\n"))
        sleeper->comm.len--;
    read_kernel_frames(tid, &sleeper->kernel_frames);
    snapshot_add_thread(&sleepers->snapshot, pid, tid, buf_str(&sleeper->comm));
    sleeper->seen = monotonic_now();
    return !sleepers->snapshot.failed;
}

static int compare_tids(const void *a, const void *b) {
    return COMPARE(((const struct sleeper *)a)->tid, ((const struct sleeper *)b)->tid);
}

bool sleepers_find(struct sleepers *sleepers, const pid_vec *pids) {
    snapshot_start(&sleepers->snapshot);
    pid_vec threads = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < pids->len; i++) {
        snapshot_add_process(&sleepers->snapshot, pids->at[i]);
        threads.len = 0;
        ok = proc_add_threads(pids->at[i], &threads);
        for (size_t j = 0; ok && j < threads.len; j++)
            if (is_asleep(threads.at[j]))
                ok = add_sleeper(sleepers, pids->at[i], threads.at[j]);
    }
    vec_free(&threads);
    vec_sort(&sleepers->all, compare_tids);
    return ok;
}

// Returns the value of the first field that starts with this prefix.
static struct str field_value(struct str fields, const char *prefix) {
    while (fields.len) {
        struct str field = str_word(&fields);
        if (str_eat(&field, prefix))
            return field;
    }
    return STR("");
}

typedef void event_fn(struct sleeper *sleeper, struct str stack, struct str fields);

// Visits each event that belongs to a sleeper.
static void each_event(struct sleepers *sleepers, FILE *events, event_fn *visit) {
    char *line = NULL;
    size_t capacity = 0;
    while (sleepers->all.len && getline(&line, &capacity, events) > 0) {
        struct str fields = str_of(line);
        struct str stack = str_split(&fields, '\t');
        uint64_t tid;
        if (!str_to_u64(field_value(fields, "tid="), &tid))
            continue;
        struct sleeper key = {.tid = (pid_t)tid};
        struct sleeper *sleeper =
            bsearch(&key, sleepers->all.at, sleepers->all.len, sizeof key, compare_tids);
        if (sleeper)
            visit(sleeper, stack, fields);
    }
    free(line);
}

// Returns whether folded frames start where a thread does. Without libc's symbols, that is in libc.
static bool reaches_root(struct str frames) {
    static const char *const roots[] = {"_start",         "clone",        "__clone",
                                        "__GI___clone",   "thread_start", "start_thread",
                                        "runtime.goexit", "[libc",        "[ld-"};
    for (size_t i = 0; i < COUNT_OF(roots); i++)
        if (str_starts(frames, roots[i]))
            return true;
    return str_has(frames, "__libc_start_");
}

static void take_name(struct sleeper *sleeper, struct str stack, struct str fields) {
    buf_set(&sleeper->user_frames, str_split(&stack, ';'));
    // /proc does not give the frame pointer, so unwinding stops at a function that needs it.
    if (!reaches_root(stack))
        buf_text(&sleeper->user_frames, ";[callers unknown]");
    buf_printf(&sleeper->user_frames, ";%.*s", STR_ARG(stack));

    struct str comm = str_upto(fields, str_find_last(fields, " weight="));
    buf_set(&sleeper->comm_field, str_from(comm, str_find(comm, " comm=") + strlen(" comm=")));
}

void sleepers_take_names(struct sleepers *sleepers, FILE *events) {
    each_event(sleepers, events, take_name);
}

static void check_first_record(struct sleeper *sleeper, struct str stack, struct str fields) {
    (void)stack;
    if (sleeper->is_in_recording)
        return;
    sleeper->is_in_recording = true;
    int64_t time;
    if (!str_to_i64(field_value(fields, "time="), &time) || time > sleeper->seen)
        return;
    // It ran before its stacks were read, so they are those of a later sleep.
    sleeper->was_awake = !str_is(field_value(fields, "event="), "switch-in");
    sleeper->user_frames.len = 0;
    sleeper->kernel_frames.len = 0;
}

void sleepers_check(struct sleepers *sleepers, FILE *events) {
    each_event(sleepers, events, check_first_record);
}

// Appends a thread's name without the bytes that would end a frame or a field.
static void add_plain_name(struct buf *events, struct str comm) {
    for (size_t i = 0; i < comm.len; i++) {
        char c = comm.ptr[i];
        if (is_blank(c) || is_one_of(c, ";\"\\"))
            c = '_';
        buf_char(events, c);
    }
}

static void add_fields(const struct sleeper *sleeper, const char *event, int64_t time,
                       struct buf *events) {
    buf_printf(events, "\tevent=%s time=%" PRId64 " pid=%d tid=%d comm=", event, time, sleeper->pid,
               sleeper->tid);
    if (sleeper->comm_field.len)
        buf_add(events, buf_str(&sleeper->comm_field));
    else
        add_plain_name(events, buf_str(&sleeper->comm));
}

void sleepers_write(const struct sleepers *sleepers, int64_t time, struct buf *events) {
    for (size_t i = 0; i < sleepers->all.len; i++) {
        const struct sleeper *sleeper = &sleepers->all.at[i];
        if (sleeper->was_awake)
            continue;
        if (sleeper->user_frames.len) {
            buf_add(events, buf_str(&sleeper->user_frames));
        } else {
            add_plain_name(events, buf_str(&sleeper->comm));
            buf_text(events, ";" UNKNOWN_STACK);
        }
        buf_add(events, buf_str(&sleeper->kernel_frames));
        add_fields(sleeper, "context-switches", time, events);
        buf_text(events, " weight=1\n");
        add_fields(sleeper, "switch-out", time, events);
        buf_text(events, " preempt=0\n");
    }
}

void sleepers_free(struct sleepers *sleepers) {
    for (size_t i = 0; i < sleepers->all.len; i++) {
        buf_free(&sleepers->all.at[i].comm);
        buf_free(&sleepers->all.at[i].comm_field);
        buf_free(&sleepers->all.at[i].user_frames);
        buf_free(&sleepers->all.at[i].kernel_frames);
    }
    vec_free(&sleepers->all);
    buf_free(&sleepers->snapshot);
    *sleepers = (struct sleepers){0};
}
