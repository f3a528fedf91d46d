#include "record/repeat.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "record/recording.h"

static const char *suffix_of(const struct request *request) {
    return request->events ? "events" : "folded";
}

// Runs of two builds in one folder would pass for noise, so an earlier set is never added to.
static bool prepare_folder(const char *folder, struct diag *diag) {
    if (mkdir(folder, ACCESSPERMS) != 0 && errno != EEXIST)
        return diag_fail(diag, "%s: cannot make a folder for the runs: %s", folder,
                         strerror(errno));
    DIR *listing = opendir(folder);
    if (!listing)
        return diag_fail(diag, "%s: cannot put the runs there: %s; give -o a new folder", folder,
                         strerror(errno));
    bool is_empty = true;
    for (struct dirent *entry = readdir(listing); entry; entry = readdir(listing))
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            is_empty = false;
    closedir(listing);
    if (is_empty)
        return true;
    return diag_fail(diag,
                     "%s: this folder is not empty, and new runs must not mix with old ones; "
                     "remove it, or give -o another",
                     folder);
}

static bool record_into(struct run *run, const struct request *request, const char *path,
                        int *fatal_signal) {
    if (!tool_open_output(run, path))
        return false;
    bool ok = record_once(run, request, fatal_signal) && output_commit(&run->out);
    tool_drop_output(run);
    return ok;
}

bool repeat_record(struct run *run, const struct request *request, int *fatal_signal) {
    const char *folder = run->output_path;
    *fatal_signal = 0;
    if (!prepare_folder(folder, &run->diag))
        return false;

    // Numbers of one width sort bytewise in the order of the runs.
    int width = snprintf(NULL, 0, "%zu", request->runs);
    off_t input_start = lseek(STDIN_FILENO, 0, SEEK_CUR);
    struct buf path = {0};
    size_t done = 0;
    for (; done < request->runs; done++) {
        // Each run is to read the same input, where that is a file.
        if (input_start >= 0)
            lseek(STDIN_FILENO, input_start, SEEK_SET);
        path.len = 0;
        buf_printf(&path, "%s/run-%0*zu.%s", folder, width, done + 1, suffix_of(request));
        if (path.failed || !record_into(run, request, buf_cstr(&path), fatal_signal))
            break;
    }
    buf_free(&path);
    if (done == request->runs)
        return true;
    diag_warn(&run->diag, "%s: stopped with %zu of %zu runs finished", folder, done, request->runs);
    return false;
}

void repeat_print(const struct request *request, const char *folder, struct buf *script) {
    struct words name = {0};
    words_add(&name, folder);
    buf_text(script, "set -e\nmkdir -- ");
    words_quote(&name, script);
    buf_printf(script, "\nfor run in $(seq -w %zu); do\n", request->runs);
    recipe_print(request, &request->pids, script);
    // The last command gains a redirection, in the place of its newline.
    if (script->len)
        script->len--;
    buf_text(script, " > ");
    words_quote(&name, script);
    buf_printf(script, "/run-$run.%s\ndone\n", suffix_of(request));
    words_free(&name);
}
