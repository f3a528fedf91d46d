// What every tool does before and after its own work.
#pragma once

#include "common/messages.h"
#include "common/options.h"
#include "model/folded.h"
#include "model/sample_log.h"
#include "reshape/stream.h"

// What a tool says about itself.
struct tool {
    const char *name;                  // The name of its command.
    const char *operands;              // These stand in the usage line. NULL means "[FILE]...".
    const char *summary;               // One sentence for --help.
    const struct option_spec *options; // Its own options, beside those that all tools have.
    const char *examples;              // Indented command lines for --help, each with its newline.
    bool sums_events;                  // It takes --metric, to choose the kind of event to sum.
    bool runs_command; // Its operands are a command, which may be absent or have options.
};

// One run of a tool, as tool_start sets it up.
struct run {
    const struct tool *tool; // The tool that is running.
    char **files;   // Its operands. "-" is standard input, and stands in if there are none.
    int file_count; // The number of files, which is at least 1 unless they are a command.
    int threads;    // How many threads to use.
    const char *output_path; // The argument of -o, or NULL.
    const char *metric;      // The argument of --metric if the tool sums events, or NULL.
    bool has_read_events;    // Some input that was summed held events.
    struct diag diag;        // This takes the warnings, and the description of a failure.
    struct output out;       // The output, once tool_open_output has opened it.
};

// Parses the command line. Exits on --help, --version and bad usage.
void tool_start(struct run *run, const struct tool *tool, int argc, char **argv);

// Opens run->out, so that a signal removes its temporary file.
bool tool_open_output(struct run *run, const char *path);
// Closes run->out, and leaves its file as it was.
void tool_drop_output(struct run *run);
// Commits run->out if all went well, and closes it. Reports a failure.
bool tool_close_output(struct run *run, bool ok);
// Does the same, and returns the exit status.
int tool_finish(struct run *run, bool ok);

// Reads one open input. Returning false ends the run with a failure.
typedef bool input_fn(struct input *in, void *context);
// Opens each of the run's files in turn, and hands it to `read`.
bool tool_each_input(struct run *run, input_fn *read, void *context);

// Reads the run's files of folded, diff or event text into one profile. If `log` is not NULL, the
// samples of events go there instead. Finding no stacks at all is a failure.
bool tool_read_profile(struct run *run, enum diff_mode mode, struct profile *profile,
                       struct sample_log *log);
// Reads one file of folded or event text into one column of a diff, whose columns must be set.
bool tool_read_column(struct run *run, char *file, size_t column, enum diff_mode mode,
                      struct profile *profile);

// How a filter changes stacks, in either of the forms in which they may come.
struct reshaping {
    // This changes the whole of a folded or diff profile.
    bool (*edit_profile)(struct profile *profile, int threads, void *context);
    // This changes the stack of one event.
    stack_edit_fn *edit_stack;
    // This is handed to both.
    void *context;
    // If the options cannot work on events, this is the message that refuses them; else NULL.
    const char *why_not_events;
};

// Reads the run's files, changes their stacks, and writes them to run->out in the form in which
// they came. Events are written as they arrive, and leave `profile` without rows.
bool tool_reshape(struct run *run, enum diff_mode mode, struct profile *profile,
                  const struct reshaping *reshaping);

// Sets an enum diff_mode to DIFF_YES.
option_setter set_diff;
// Sets an enum diff_mode to DIFF_NO.
option_setter set_no_diff;

// The rows for --diff and --no-diff, given a pointer to an enum diff_mode, and for --no-merge.
#define DIFF_OPTION(mode)                                                                          \
    { "diff", 0, NULL, set_diff, mode, "read the input as a diff, with two weights per line" }
#define NO_DIFF_OPTION(mode)                                                                       \
    { "no-diff", 0, NULL, set_no_diff, mode, "read one weight per line; names may end in numbers" }
#define NO_MERGE_OPTION(profile)                                                                   \
    {                                                                                              \
        "no-merge", 0, NULL, set_flag, &(profile).unmerged,                                        \
            "keep the input's order, for flame charts"                                             \
    }
