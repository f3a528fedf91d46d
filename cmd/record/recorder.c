// Starts and stops perf or heaptrack, and notes when the recording began and ended.
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

#include "record/chatter.h"
#include "record/child.h"
#include "record/features.h"
#include "record/recording.h"

enum {
    // A command that is to be stopped may not have started yet, and is looked for this often.
    RETRY_NS = NS_PER_SECOND / 20,
    // A command has so long to end after it was asked to.
    GRACE_SECONDS = 5,
};

// perf or heaptrack, while it runs.
struct recorder {
    struct recording *recording;
    const struct request *request;
    struct child child;
    FILE *messages;   // what perf says, if that is caught; or NULL
    int control;      // our end of perf's control socket, or -1
    bool is_enabling; // perf has been told to enable its events
    bool was_asked;   // it has been asked to stop
    int64_t deadline; // when to take the next step towards stopping it
};

// Ctrl-C would end heaptrack's script before its compressor has written anything. So the script is
// read by a shell that outlives signals. Unlike ignoring them, a trap does not reach the command.
static void add_heaptrack(struct words *words) {
    struct buf path = {0};
    char first_line[BUFSIZ] = "";
    find_program("heaptrack", &path);
    FILE *script = fopen(buf_cstr(&path), "re");
    if (script) {
        if (!fgets(first_line, sizeof first_line, script))
            first_line[0] = '\0';
        fclose(script);
    }
    struct str shell = str_trim(str_of(first_line));
    if (str_eat(&shell, "#!") && str_ends(shell, "sh")) {
        while (shell.len) {
            struct str word = str_word(&shell);
            words_printf(words, "%.*s", STR_ARG(word));
        }
        words_add(words, "-c");
        words_add(words, "trap : INT TERM HUP QUIT; . \"$0\"");
    }
    words_add(words, buf_cstr(&path));
    buf_free(&path);
}

// perf may take seconds to get ready, and its answer to a command tells when it is. Sets
// `perf_end` to the end of the socket that perf inherits.
static bool open_control(struct recorder *recorder, struct words *options, int *perf_end) {
    bool attaches = recorder->request->pids.len;
    bool needs_time = attaches || recorder->request->seconds > 0;
    if (!needs_time || !perf_has_option("--control"))
        return true;
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
        return diag_fail(&recorder->recording->run->diag, "cannot talk to perf: %s",
                         strerror(errno));
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    recorder->control = ends[0];
    *perf_end = ends[1];
    words_printf(options, "--control=fd:%d,%d", ends[1], ends[1]);
    if (attaches)
        words_add(options, "--delay=-1");
    return true;
}

static bool start(struct recorder *recorder) {
    struct recording *recording = recorder->recording;
    struct words command = {0};
    struct words options = {0};
    int perf_end = -1;
    bool ok = true;
    if (recorder->request->measure == MEASURE_ALLOC) {
        add_heaptrack(&command);
        recipe_heaptrack(&recording->recipe, &command);
    } else {
        ok = open_control(recorder, &options, &perf_end);
        if (recorder->request->pids.len)
            recorder->messages = tmpfile();
        else
            words_add(&options, "--quiet");
        // At its end, perf waits up to a second for the thread that watches for BPF programs.
        if (perf_can_skip_bpf())
            words_add(&options, "--no-bpf-event");
        recipe_perf(&recording->recipe, &options, &command);
    }
    struct child_streams streams = {STDIN_FILENO, STDERR_FILENO, STDERR_FILENO};
    if (recorder->messages)
        streams.err = fileno(recorder->messages);
    if (ok)
        ok = child_start(&recorder->child, &command, streams, &recording->run->diag);
    if (perf_end >= 0)
        close(perf_end);
    words_free(&command);
    words_free(&options);
    return ok;
}

static void close_control(struct recorder *recorder) {
    if (recorder->control >= 0)
        close(recorder->control);
    recorder->control = -1;
}

static void tell_perf(struct recorder *recorder, const char *command) {
    // If perf has gone, its exit tells us.
    send(recorder->control, command, strlen(command), MSG_NOSIGNAL);
}

static void enable(struct recorder *recorder) {
    recorder->is_enabling = true;
    tell_perf(recorder, "enable\n");
}

static bool begin(struct recorder *recorder) {
    struct recording *recording = recorder->recording;
    if (!recording->begin)
        recording->begin = monotonic_now();
    if (recorder->request->seconds > 0)
        recorder->deadline =
            recording->begin + (int64_t)(recorder->request->seconds * NS_PER_SECOND);
    if (!request_counts_sleep(recorder->request))
        return true;
    return sleepers_find(&recording->sleepers, &recording->pids);
}

// When attaching, the first answer says that perf is ready, and the second that it records.
static bool take_answer(struct recorder *recorder) {
    char answer[BUFSIZ];
    if (read(recorder->control, answer, sizeof answer) <= 0) {
        close_control(recorder);
        return true;
    }
    if (recorder->recording->end)
        return true;
    if (recorder->is_enabling)
        return begin(recorder);
    recorder->recording->begin = monotonic_now();
    enable(recorder);
    return true;
}

// Signals the recorded command and its descendants. Returns whether there were any.
static bool signal_command(const struct recorder *recorder, int number) {
    pid_vec family = {0};
    bool found = false;
    if (pids_add(&family, recorder->child.pid))
        proc_add_descendants(&family);
    for (size_t i = 1; i < family.len; i++) {
        // heaptrack has helpers, which must finish their work.
        bool is_helper = recorder->request->measure == MEASURE_ALLOC &&
                         !proc_mentions(family.at[i], "environ", "DUMP_HEAPTRACK_OUTPUT=");
        if (is_helper)
            continue;
        kill(family.at[i], number);
        found = true;
    }
    vec_free(&family);
    return found;
}

// perf ends its command by itself. heaptrack only waits for it.
static bool ask_to_stop(const struct recorder *recorder, bool by_key) {
    bool waits_for_command =
        recorder->request->measure == MEASURE_ALLOC && !recorder->request->pids.len;
    if (waits_for_command && by_key)
        return true;
    if (waits_for_command)
        return signal_command(recorder, SIGTERM);
    kill(recorder->child.pid, SIGINT);
    return true;
}

// Takes the next step towards the end of the recording.
static void stop(struct recorder *recorder, bool by_key) {
    int64_t now = monotonic_now();
    if (!recorder->recording->end)
        recorder->recording->end = now;
    if (recorder->was_asked) {
        if (!recorder->request->pids.len && signal_command(recorder, SIGKILL))
            diag_warn(&recorder->recording->run->diag,
                      "the command was killed, as it did not end within %d seconds", GRACE_SECONDS);
        recorder->deadline = NEVER;
        return;
    }
    recorder->was_asked = ask_to_stop(recorder, by_key);
    if (recorder->was_asked)
        recorder->deadline = now + (int64_t)GRACE_SECONDS * NS_PER_SECOND;
    else
        recorder->deadline = now + RETRY_NS;
}

static bool supervise(struct recorder *recorder) {
    struct recording *recording = recorder->recording;
    bool ok = true;
    if (recorder->control < 0)
        ok = begin(recorder);
    else if (recording->pids.len)
        tell_perf(recorder, "disable\n");
    else
        enable(recorder);

    while (recorder->child.pid) {
        if (!ok && !recording->end)
            stop(recorder, false);
        enum woken woken = child_wait(&recorder->child, recorder->control, recorder->deadline);
        if (woken == WOKEN_BY_INPUT && !take_answer(recorder))
            ok = false;
        if (woken == WOKEN_BY_DEADLINE)
            stop(recorder, false);
        if (woken != WOKEN_BY_SIGNAL)
            continue;
        if (signal_is_stop(recorder->child.signal))
            recording->stop_signal = recorder->child.signal;
        else
            recording->fatal_signal = recorder->child.signal;
        if (!recording->end)
            stop(recorder, recorder->child.by_key);
    }
    recording->status = recorder->child.status;
    return ok && !recording->fatal_signal;
}

bool recorder_run(struct recording *recording) {
    struct recorder recorder = {
        .recording = recording,
        .request = recording->recipe.request,
        .control = -1,
        .deadline = NEVER,
    };
    bool ok = start(&recorder) && supervise(&recorder);
    close_control(&recorder);
    if (recorder.messages) {
        chatter_filter(recorder.messages);
        fclose(recorder.messages);
    }
    return ok;
}
