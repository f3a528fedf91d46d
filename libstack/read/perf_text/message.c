#include "read/perf_text/message.h"

size_t perf_message_start(struct str line) {
    static const char *const openings[] = {
        "Processed ",
        "Check IO/CPU",
        "Failed to ",
        "failed to ",
        "no symbols found",
        "addr2line: ",
        "addr2line /",
        "BFD: ",
        "[ perf record: ",
        "WARNING: ",
        "Warning: ",
        "Couldn't ",
        "Could not ",
        "unwind: ",
        "problem processing ",
        "Kernel address maps",
        "No kallsyms or vmlinux",
    };
    static const char *const titles[] = {"Warning:", "Error:"};
    line = str_trim_end(line);
    size_t start = line.len;
    for (size_t i = 0; i < COUNT_OF(openings); i++)
        start = MIN(start, str_find(line, openings[i]));
    for (size_t i = 0; i < COUNT_OF(titles); i++)
        if (str_ends(line, titles[i]))
            start = MIN(start, line.len - strlen(titles[i]));
    return start;
}

bool perf_message_ends_frame(struct str line) {
    line = str_trim_end(line);
    size_t offset = str_find_last(line, "+0x");
    if (offset == line.len)
        return perf_message_start(line) < line.len;
    struct str rest = str_from(line, offset + strlen("+0x"));
    str_take(&rest, is_hex);
    if (!rest.len)
        return false;
    bool has_object = str_starts(rest, " (/") || str_starts(rest, " ([");
    return has_object || perf_message_start(line) < line.len;
}
