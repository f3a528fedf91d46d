// Runs stackcollapse and stackweight on a recording.
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "record/advice.h"
#include "record/child.h"
#include "record/recording.h"

// How a tool has ended.
enum outcome {
    OUTCOME_DONE,
    OUTCOME_EMPTY,  // it found no stacks, which nobody has said yet
    OUTCOME_FAILED, // the diag or fatal_signal says why
};

// Opens a new file in the temporary folder, for writing and reading.
static FILE *open_scratch(struct recording *recording, const char *name) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", buf_cstr(&recording->folder), name);
    FILE *file = fopen(path, "w+e");
    if (!file)
        diag_describe(&recording->run->diag, "%s: cannot create: %s", path, strerror(errno));
    return file;
}

static void close_scratch(FILE *file) {
    if (file)
        fclose(file);
}

// Appends bytes, so that another program can read them.
static bool write_scratch(struct recording *recording, FILE *file, struct str bytes) {
    if (!bytes.len)
        return true;
    if (fwrite(bytes.ptr, 1, bytes.len, file) == bytes.len && fflush(file) == 0)
        return true;
    return diag_fail(&recording->run->diag, "%s: cannot write a temporary file: %s",
                     buf_cstr(&recording->home), strerror(errno));
}

// The tools beside this one come first: they are of its version, and sudo drops the user's PATH.
static void add_tool(const struct run *run, const char *name, struct words *words) {
    char self[PATH_MAX];
    ssize_t length = readlink("/proc/self/exe", self, sizeof self);
    struct str folder = {self, (size_t)MAX(length, 0)};
    folder.len -= str_basename(folder).len;
    struct buf path = {0};
    buf_printf(&path, "%.*s%s", STR_ARG(folder), name);
    if (access(buf_cstr(&path), X_OK) == 0)
        words_add(words, buf_cstr(&path));
    else
        words_add(words, name);
    buf_free(&path);
    words_printf(words, "--threads=%d", run->threads);
    if (run->diag.strict)
        words_add(words, "--strict");
}

// Passes on a tool's messages. If it has failed, the last one says why.
static enum outcome relay(struct recording *recording, FILE *messages, int status) {
    struct diag *diag = &recording->run->diag;
    struct buf last = {0};
    char line[2 * MESSAGE_SIZE];
    bool is_empty = false;
    rewind(messages);
    while (fgets(line, sizeof line, messages)) {
        if (last.len)
            diag_warn(diag, "%s", buf_cstr(&last));
        is_empty = strstr(line, "no stacks");
        advice_rewrite(&recording->recipe, str_trim(str_of(line)), &last);
    }
    enum outcome outcome = OUTCOME_FAILED;
    if (!status) {
        outcome = OUTCOME_DONE;
        if (last.len)
            diag_warn(diag, "%s", buf_cstr(&last));
    } else if (is_empty) {
        outcome = OUTCOME_EMPTY;
    } else if (last.len) {
        diag_describe(diag, "%s", buf_cstr(&last));
    } else if (status == STATUS_SIGNALLED + SIGPIPE) {
        recording->run->out.pipe_closed = true;
    } else {
        diag_describe(diag, "the recording could not be read; the reader's status was %d", status);
    }
    buf_free(&last);
    return outcome;
}

// Runs a tool, and frees its command.
static enum outcome run_tool(struct recording *recording, struct words *command, int in, int out,
                             bool is_heard) {
    enum outcome outcome = OUTCOME_FAILED;
    FILE *messages = open_scratch(recording, "messages");
    struct child child = {0};
    bool started = false;
    if (messages) {
        struct child_streams streams = {in, out, fileno(messages)};
        started = child_start(&child, command, streams, &recording->run->diag);
    }
    while (child.pid) {
        if (child_wait(&child, -1, NEVER) != WOKEN_BY_SIGNAL)
            continue;
        recording->fatal_signal = child.signal;
        kill(child.pid, SIGKILL);
    }
    if (started && !recording->fatal_signal)
        outcome = is_heard ? relay(recording, messages, child.status) : OUTCOME_DONE;
    close_scratch(messages);
    words_free(command);
    return outcome;
}

static enum outcome collapse(struct recording *recording, int out) {
    struct words command = {0};
    add_tool(recording->run, "stackcollapse", &command);
    recipe_collapse(&recording->recipe, &command);
    words_add(&command, "--");
    words_add(&command, recording->recipe.data);
    return run_tool(recording, &command, STDIN_FILENO, out, true);
}

// A stack that cannot be named stays unknown, and the output says so.
static bool name_sleepers(struct recording *recording) {
    FILE *snapshot = open_scratch(recording, "snapshot");
    FILE *named = open_scratch(recording, "named");
    bool ok = snapshot && named;
    if (ok)
        ok = write_scratch(recording, snapshot, buf_str(&recording->sleepers.snapshot));
    if (ok) {
        struct words command = {0};
        add_tool(recording->run, "stackcollapse", &command);
        recipe_collapse(&recording->recipe, &command);
        rewind(snapshot);
        ok = run_tool(recording, &command, fileno(snapshot), fileno(named), false) == OUTCOME_DONE;
    }
    if (ok) {
        rewind(named);
        sleepers_take_names(&recording->sleepers, named);
    }
    close_scratch(snapshot);
    close_scratch(named);
    return ok;
}

// Writes perf's events to `all`, with those of the sleepers between the comments and the rest.
static bool add_sleepers(struct recording *recording, FILE *events, FILE *all) {
    if (!name_sleepers(recording))
        return false;
    rewind(events);
    sleepers_check(&recording->sleepers, events);

    struct buf start = {0};
    char chunk[BUFSIZ];
    long comments_end = 0;
    rewind(events);
    while (fgets(chunk, sizeof chunk, events) && str_starts(str_of(chunk), "# ")) {
        buf_text(&start, chunk);
        comments_end = ftell(events);
    }
    sleepers_write(&recording->sleepers, recording->begin, &start);
    bool ok = !start.failed && write_scratch(recording, all, buf_str(&start));
    buf_free(&start);

    fseek(events, comments_end, SEEK_SET);
    while (ok && !feof(events) && !ferror(events)) {
        size_t got = fread(chunk, 1, sizeof chunk, events);
        ok = write_scratch(recording, all, (struct str){chunk, got});
    }
    if (ferror(events))
        return diag_fail(&recording->run->diag, "cannot read a temporary file");
    return ok;
}

static void add_seconds(struct buf *text, int64_t ns) {
    buf_printf(text, "%" PRId64 ".%09" PRId64, ns / NS_PER_SECOND, ns % NS_PER_SECOND);
}

// A command is recorded from its start. A recording that ends by itself does so at its last record.
static void add_window(const struct recording *recording, struct words *command) {
    bool has_begin = recording->pids.len && recording->begin;
    if (!has_begin && !recording->end)
        return;
    words_add(command, "--time");
    if (has_begin)
        add_seconds(&command->bytes, recording->begin);
    buf_char(&command->bytes, ',');
    if (recording->end)
        add_seconds(&command->bytes, recording->end);
    words_add(command, "");
}

static enum outcome weigh(struct recording *recording, FILE *events) {
    struct words command = {0};
    add_tool(recording->run, "stackweight", &command);
    recipe_weigh(&recording->recipe, &command);
    if (request_counts_sleep(recording->recipe.request))
        add_window(recording, &command);
    lseek(fileno(events), 0, SEEK_SET);
    return run_tool(recording, &command, fileno(events), recording->run->out.fd, true);
}

static enum outcome weigh_with_sleepers(struct recording *recording, FILE *events) {
    enum outcome outcome = OUTCOME_FAILED;
    FILE *all = open_scratch(recording, "all-events");
    if (all && add_sleepers(recording, events, all))
        outcome = weigh(recording, all);
    close_scratch(all);
    return outcome;
}

static enum outcome collapse_and_weigh(struct recording *recording) {
    FILE *events = open_scratch(recording, "events");
    if (!events)
        return OUTCOME_FAILED;
    enum outcome outcome = collapse(recording, fileno(events));
    if (outcome != OUTCOME_FAILED && recording->sleepers.all.len)
        outcome = weigh_with_sleepers(recording, events);
    else if (outcome == OUTCOME_DONE)
        outcome = weigh(recording, events);
    fclose(events);
    return outcome;
}

bool report_write(struct recording *recording) {
    enum outcome outcome;
    if (recipe_weighs(&recording->recipe))
        outcome = collapse_and_weigh(recording);
    else
        outcome = collapse(recording, recording->run->out.fd);
    if (outcome == OUTCOME_EMPTY)
        advise_on_nothing(&recording->recipe, &recording->run->diag);
    return outcome == OUTCOME_DONE;
}
