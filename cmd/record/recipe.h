// The commands that record and fold each measure.
#pragma once

#include "record/request.h"

// What the commands need to know of one recording.
struct recipe {
    const struct request *request; // What is wanted.
    const pid_vec *pids;           // All the processes to attach to; none for a command.
    const char *data;              // The recorder's file. heaptrack adds a suffix to it.
    const char *jit_folder;        // Where SpiderMonkey is to write its jitdump.
};

// Appends the options and operands of heaptrack, without its name.
void recipe_heaptrack(const struct recipe *recipe, struct words *words);
// Appends the command that runs perf record, with these further options.
void recipe_perf(const struct recipe *recipe, const struct words *options, struct words *words);
// Appends the options of stackcollapse.
void recipe_collapse(const struct recipe *recipe, struct words *words);
// Returns whether stackweight follows stackcollapse.
bool recipe_weighs(const struct recipe *recipe);
// Appends the options of stackweight.
void recipe_weigh(const struct recipe *recipe, struct words *words);

// Returns the folder of the jitdumps: the user's choice, or else this one.
const char *recipe_jit_folder(const char *otherwise);

// Appends a shell script that records in the current folder, for --dry-run.
void recipe_print(const struct request *request, const pid_vec *pids, struct buf *script);
