// What every tool does before and after its own work.
#pragma once

#include "common/messages.h"
#include "common/options.h"
#include "model/folded.h"

struct tool {
    const char *name;
    const char *operands; // for the usage line; NULL means "[FILE]..."
    const char *summary;
    const struct option_spec *options;
    const char *examples;
};

// One run of a tool.
struct run {
    const struct tool *tool;
    char **files; // at least one; "-" is standard input
    int file_count;
    int threads;
    const char *output_path; // or NULL
    struct diag diag;
    struct output out;
};

// Parses the command line. Exits on --help, --version and bad usage.
void tool_start(struct run *run, const struct tool *tool, int argc, char **argv);

// Opens run->out, so that a signal removes its temporary file.
bool tool_open_output(struct run *run, const char *path);
// Closes run->out, and leaves its file as it was.
void tool_drop_output(struct run *run);
// Commits run->out if all went well, and closes it. Reports a failure.
bool tool_close_output(struct run *run, bool ok);
// The same, as an exit status.
int tool_finish(struct run *run, bool ok);

// Opens each file in turn.
bool tool_each_input(struct run *run, bool (*read)(struct input *in, void *context), void *context);
// Reads files of folded or diff text into one profile. No stacks at all is a failure.
bool tool_read_folded(struct run *run, enum diff_mode mode, struct profile *profile);
// Reads one plain file as one side of a diff.
bool tool_read_side(struct run *run, char *file, enum diff_side side, enum diff_mode mode,
                    struct profile *profile);

// The rows for --diff and --no-diff, given an enum diff_mode.
option_setter set_diff, set_no_diff;
#define DIFF_OPTION(mode)                                                                          \
    { "diff", 0, NULL, set_diff, mode, "the input has two weights a line" }
#define NO_DIFF_OPTION(mode)                                                                       \
    { "no-diff", 0, NULL, set_no_diff, mode, "the input has one, though names end in numbers" }
#define NO_MERGE_OPTION(profile)                                                                   \
    {                                                                                              \
        "no-merge", 0, NULL, set_flag, &(profile).unmerged,                                        \
            "keep the input's order, for flame charts"                                             \
    }
