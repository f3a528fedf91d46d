#include "read/perf_text/sniff.h"

#include "model/sign.h"
#include "read/perf_text/line.h"

enum { LINES_TO_SNIFF = 100, ENOUGH_HEADERS = 4 };
// perf prints a frame as a tab and an address, which it pads to this width.
enum { ADDRESS_WIDTH = 16 };

// A tracepoint's fields may hold a tab, and then look like an event's.
static bool is_own_event(struct str line) {
    if (!line_is_event(line))
        return false;
    struct str stack = str_upto(line, str_index(line, '\t'));
    return !str_has(stack, ": ") || str_has(stack, ";");
}

static bool is_full_header(const struct sample_header *header) {
    const struct event *event = &header->event;
    return (event->has & HAS_TIME) && event->name.len && !str_has(event->comm, ";");
}

static bool is_padded_frame(struct str line) {
    if (!str_eat(&line, "\t"))
        return false;
    struct str rest = line;
    return str_all(str_word(&rest), is_hex) && line.len - rest.len == ADDRESS_WIDTH;
}

static enum verdict judge_frame(struct str line) {
    if (is_padded_frame(line))
        return VERDICT_SURE;
    bool is_count = str_all(str_trim(line), is_digit);
    if (is_count || line_is_folded(line))
        return VERDICT_NO;
    return VERDICT_MAYBE;
}

// Judges one line, and counts it if it is a header with fields that stray text would not have.
static enum verdict judge_line(struct str line, int *headers) {
    if (is_own_event(line))
        return VERDICT_NO;
    struct sample_header header;
    enum perf_line kind = perf_classify(line, &header);
    if (kind == PERF_FRAME || kind == PERF_LOOSE_FRAME)
        return judge_frame(line);
    if (kind != PERF_HEADER)
        return VERDICT_NO;
    if (is_full_header(&header))
        return VERDICT_SURE;
    if (line_is_folded(line))
        return VERDICT_NO;
    if (sample_header_is_sure(&header)) {
        ++*headers;
        return VERDICT_MAYBE;
    }
    return header.frame.len ? VERDICT_MAYBE : VERDICT_NO;
}

enum verdict perf_text_sniff(struct str head) {
    int lines = 0;
    int likely = 0;
    int stacks = 0;
    int headers = 0;
    struct str line;
    while (lines < LINES_TO_SNIFF && sniff_line(&head, &line)) {
        lines++;
        enum verdict verdict = judge_line(line, &headers);
        bool is_run_of_headers = headers == lines && headers >= ENOUGH_HEADERS;
        if (verdict == VERDICT_SURE || is_run_of_headers)
            return VERDICT_SURE;
        if (verdict == VERDICT_MAYBE)
            likely++;
        else if (line_is_clear_stack(line))
            stacks++;
    }
    // A stray line in folded text may look like one of perf's.
    return likely > stacks ? VERDICT_MAYBE : VERDICT_NO;
}
