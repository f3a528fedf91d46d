#include "read/perf_text/sniff.h"

#include "read/perf_text/line.h"

enum { LINES_TO_SNIFF = 100 };

static bool is_recognised(struct str head) {
    struct sample_header header;
    struct str line;
    for (int i = 0; i < LINES_TO_SNIFF && sniff_line(&head, &line); i++) {
        struct str stack = str_upto(line, str_index(line, '\t'));
        if (line_is_event(line) && (!str_has(stack, ": ") || str_has(stack, ";")))
            continue;
        enum perf_line kind = perf_classify(line, &header);
        if (kind == PERF_HEADER && header.event.has & HAS_TIME &&
            !str_has(header.event.comm, ";") && header.event.name.len)
            return true;
        if (line_is_folded(line) && str_has(line, ";"))
            continue;
        struct str first = line;
        bool only_a_count = str_all(str_word(&first), is_digit) && !first.len;
        if ((kind == PERF_FRAME || kind == PERF_LOOSE_FRAME) && !only_a_count &&
            !line_is_folded(line))
            return true;
        if (kind == PERF_HEADER && (header.frame.len || sample_header_is_sure(&header)) &&
            !line_is_folded(line))
            return true;
    }
    return false;
}

enum verdict perf_text_sniff(struct str head) {
    return is_recognised(head) ? VERDICT_SURE : VERDICT_NO;
}
