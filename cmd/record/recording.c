#include "record/recording.h"

#include <errno.h>
#include <ftw.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "record/advice.h"
#include "record/chatter.h"
#include "record/child.h"

enum { MOST_OPEN_FOLDERS = 8, MOST_ATTEMPTS = 5, PERF_USAGE_STATUS = 129 };

// The folder of a kept file is used, so that the file can be renamed into place.
static void choose_home(const char *keep, struct buf *home) {
    if (keep) {
        struct str path = str_of(keep);
        if (!buf_set(home, str_upto(path, path.len - str_basename(path).len)).len)
            buf_char(home, '.');
        return;
    }
    if (!buf_set(home, str_of(getenv("TMPDIR"))).len)
        buf_text(home, "/tmp");
}

static bool make_folder(struct recording *recording) {
    const struct request *request = recording->recipe.request;
    choose_home(request->keep, &recording->home);
    const char *home = buf_cstr(&recording->home);
    buf_printf(&recording->folder, "%s/stackrecord.XXXXXX", home);
    if (!*buf_cstr(&recording->folder) || !mkdtemp(recording->folder.ptr)) {
        recording->folder.len = 0;
        return diag_fail(&recording->run->diag, "%s: cannot record there: %s; change %s", home,
                         strerror(errno), request->keep ? "--keep" : "TMPDIR");
    }
    const char *folder = buf_cstr(&recording->folder);
    buf_printf(&recording->data, "%s/recording", folder);
    recording->recipe.data = buf_cstr(&recording->data);
    // A kept recording needs its jitdumps.
    recording->recipe.jit_folder = recipe_jit_folder(request->keep ? home : folder);
    return !recording->data.failed;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status;
    (void)type;
    (void)place;
    remove(path);
    return 0;
}

static bool list_processes(struct recording *recording) {
    const struct request *request = recording->recipe.request;
    recording->pids.len = 0;
    for (size_t i = 0; i < request->pids.len; i++)
        if (!pids_add(&recording->pids, request->pids.at[i]))
            return false;
    if (!request->children)
        return true;
    return proc_add_descendants(&recording->pids);
}

// perf refuses to start if a process has ended since it was listed.
static bool has_lost_a_descendant(const struct recording *recording) {
    if (recording->begin || recording->end)
        return false;
    for (size_t i = recording->recipe.request->pids.len; i < recording->pids.len; i++)
        if (!proc_state(recording->pids.at[i]))
            return true;
    return false;
}

static bool run_recorder(struct recording *recording) {
    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        if (!list_processes(recording) || !recorder_run(recording))
            return false;
        if (!has_lost_a_descendant(recording))
            break;
    }
    return true;
}

static bool has_quiet_perf(const struct request *request) {
    return request->measure != MEASURE_ALLOC && !request->pids.len;
}

// perf exits with its command's status, or with a negated errno if it has failed itself.
static void warn_of_hidden_error(const struct recording *recording) {
    bool may_be_errno = recording->status > STATUS_SIGNALLED + SIGRTMAX;
    if (may_be_errno && has_quiet_perf(recording->recipe.request))
        diag_warn(&recording->run->diag,
                  "perf may have failed to start the command or to write the recording; to see "
                  "why, add --perf-option --no-quiet");
}

// heaptrack adds the suffix of its compressor.
static bool find_data(struct recording *recording) {
    static const char *const suffixes[] = {"", ".zst", ".gz"};
    size_t length = recording->data.len;
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        recording->data.len = length;
        buf_text(&recording->data, suffixes[i]);
        recording->recipe.data = buf_cstr(&recording->data);
        struct stat status;
        if (stat(recording->recipe.data, &status) == 0 && status.st_size > 0)
            return true;
    }
    recording->data.len = length;
    recording->recipe.data = buf_cstr(&recording->data);
    const struct request *request = recording->recipe.request;
    // Even a quiet perf says what is wrong with its options.
    if (has_quiet_perf(request) && recording->status != PERF_USAGE_STATUS)
        chatter_explain_failure(&recording->recipe, &recording->run->diag);
    advise_on_privileges(request);
    return diag_fail(&recording->run->diag, "nothing was recorded; see the messages above");
}

static bool keep_data(struct recording *recording) {
    const char *keep = recording->recipe.request->keep;
    if (!keep)
        return true;
    if (rename(recording->recipe.data, keep) != 0)
        return diag_fail(&recording->run->diag, "%s: cannot keep the recording there: %s", keep,
                         strerror(errno));
    recording->recipe.data = keep;
    return true;
}

// Fails unless the recording is fit to be compared with others as one run.
static bool check_whole(const struct recording *recording) {
    struct diag *diag = &recording->run->diag;
    bool has_had_its_time = recording->end;
    if (has_had_its_time)
        return true;
    if (recording->pids.len)
        return diag_fail(diag, "the recording ended before its time, so this run is not kept");
    if (recording->status)
        return diag_fail(diag, "the command ended with status %d, so this run is not kept",
                         recording->status);
    return true;
}

static bool record_and_report(struct recording *recording) {
    bool repeats = recording->recipe.request->runs > 0;
    if (!make_folder(recording) || !run_recorder(recording))
        return false;
    if (repeats && recording->stop_signal) {
        recording->fatal_signal = recording->stop_signal;
        return false;
    }
    if (!find_data(recording) || !keep_data(recording))
        return false;
    warn_of_hidden_error(recording);
    if (repeats)
        return check_whole(recording) && report_write(recording);
    if (recording->status && !recording->end)
        diag_warn(&recording->run->diag, "the command ended with status %d", recording->status);
    // One Ctrl-C may arrive twice, as from sudo or timeout, and must not end the report too.
    child_forget_stops();
    return report_write(recording);
}

bool record_once(struct run *run, const struct request *request, int *fatal_signal) {
    struct recording recording = {.run = run, .recipe.request = request};
    recording.recipe.pids = &recording.pids;
    bool ok = record_and_report(&recording);
    *fatal_signal = recording.fatal_signal;

    if (recording.folder.len)
        nftw(buf_cstr(&recording.folder), remove_entry, MOST_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    sleepers_free(&recording.sleepers);
    vec_free(&recording.pids);
    buf_free(&recording.home);
    buf_free(&recording.folder);
    buf_free(&recording.data);
    return ok;
}
