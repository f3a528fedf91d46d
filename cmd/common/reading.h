// The options of the tools that read profilers' output. It is all in this header, because every
// tool links the objects of this folder, and only those tools are to link the readers.
#pragma once

#include <stdlib.h>
#include <sys/resource.h>

#include "collect/control.h"
#include "common/tool.h"
#include "read/reader.h"

// Points a `const char *` at the name of a format.
static inline const char *set_input_format(void *target, const char *argument) {
    static struct buf names;
    if (reader_named(argument))
        return set_text(target, argument);
    reader_list_names(&names);
    return buf_cstr(&names);
}

// Sets a struct window.
static inline const char *set_input_time(void *target, const char *argument) {
    return window_parse(target, str_of(argument));
}

// The rows that fill a struct read_options.
// clang-format off
#define READING_OPTIONS(settings)                                                                  \
    {"format", 0, "NAME", set_input_format, &(settings).format,                                    \
     "read this format instead of detecting it"},                                                  \
    {"metric", 0, "NAME", set_text, &(settings).metric,                                            \
     "take this event or metric instead of the default"},                                          \
    {"count", 0, NULL, set_flag, &(settings).count, "give each sample a weight of 1"},             \
    {"unit", 0, "NAME", set_line, &(settings).unit,                                                \
     "state the weights' unit, such as ns or bytes"},                                              \
    {"time", 0, "FROM,TO", set_input_time, &(settings).window,                                     \
     "keep only these seconds; +N is from the first sample"},                                      \
    {"jit-dir", 0, "DIR", set_text, &(settings).reading.jit_directory,                             \
     "look for jitdumps and perf maps in DIR"},                                                    \
    {"symfs", 0, "DIR", set_text, &(settings).reading.search.symfs,                                \
     "look for binaries under DIR"},                                                               \
    {"kallsyms", 0, "FILE", set_text, &(settings).reading.search.kallsyms,                         \
     "read kernel symbols from this copy of /proc/kallsyms"},                                      \
    {"binary", 0, "FILE", set_text, &(settings).reading.binary,                                    \
     "look up a profile's bare addresses in this program"},                                        \
    {"debuginfod", 0, NULL, set_flag, &(settings).reading.search.debuginfod,                       \
     "fetch missing debug files from DEBUGINFOD_URLS"}
// clang-format on

// A recording may need thousands of binaries at once.
static inline void allow_many_files(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit))
        return;
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

// Completes and checks the settings, after tool_start. Exits on bad usage.
static inline void reading_start(const struct run *run, struct read_options *settings) {
    settings->reading.threads = run->threads;
    if (settings->reading.search.debuginfod && !str_of(getenv("DEBUGINFOD_URLS")).len)
        usage_error("--debuginfod needs a server in DEBUGINFOD_URLS");
    allow_many_files();
}
