#include "model/foreign.h"

#include "model/lines.h"

enum {
    LINES_TO_JUDGE = 200,
    BYTES_TO_JUDGE = 4096,
    FEW_CONTROLS = 16,
    LONGEST_FIRST_LINE = 4 << 20
};

bool looks_binary(struct str head) {
    size_t controls = 0;
    head = str_upto(head, BYTES_TO_JUDGE);
    for (size_t i = 0; i < head.len; i++)
        controls += head.ptr[i] && (uint8_t)head.ptr[i] < ' ' && !is_blank(head.ptr[i]);
    return controls > FEW_CONTROLS && controls * 20 > head.len;
}

static bool is_perf_frame(struct str line) {
    bool indented = is_blank(str_at(line, 0));
    struct str address = str_word(&line);
    return indented && address.len > 2 && str_all(address, is_hex) && line.len &&
           !line_is_folded(line);
}

static bool is_json_start(struct str text) {
    if (str_eat(&text, "["))
        text = str_trim(text);
    return str_eat(&text, "{") && str_starts(str_trim(text), "\"");
}

static const char *judge_start(struct str head) {
    if (str_starts(head, "PERFILE2") || str_starts(head, "2ELIFREP"))
        return "a perf.data file";
    if (looks_binary(head))
        return "binary data";
    head = str_trim(head);
    if (str_starts(head, "<?xml") || str_starts(head, "<svg"))
        return "an SVG";
    if (is_json_start(head))
        return "JSON";
    struct str first = str_split(&head, '\n');
    if (str_eat(&first, "v ") && str_all(str_word(&first), is_hex) && str_starts(head, "X "))
        return "heaptrack data";
    return NULL;
}

static const char *judge_line(struct str line) {
    if (is_perf_frame(line) || str_has(line, ": PERF_RECORD_"))
        return "perf script text";
    if (str_starts(line, " > /"))
        return "strace output";
    line = str_trim(line);
    if (str_starts(line, "@") && (str_ends(line, "[") || str_has(line, "]: ")))
        return "bpftrace output";
    return NULL;
}

bool refuse_foreign(struct input *in, const char *tool, bool takes_events) {
    struct str head = input_peek(in, 1);
    while (!str_has(head, "\n") && head.len < LONGEST_FIRST_LINE && input_more(in))
        head = input_buffered(in);
    head = input_buffered(in);
    bool is_ours = lines_are_ours(head);
    const char *what = is_ours ? NULL : judge_start(head);
    size_t events = 0, folded = 0;
    for (int i = 0; !what && head.len && i < LINES_TO_JUDGE; i++) {
        struct str line = str_split(&head, '\n');
        if (line_is_comment(line))
            continue;
        if (line_is_event(line))
            events++;
        else if (line_is_folded(line) && str_has(line, ";"))
            folded++;
        else if (!is_ours && !events && !folded)
            what = judge_line(line);
    }
    const char *source = strcmp(in->name, "<stdin>") ? in->name : "FILE";
    if (what)
        return diag_fail(in->diag, "%s: this is %s, not %s; run: stackcollapse %s%s | %s", in->name,
                         what, takes_events ? "events" : "folded stacks",
                         takes_events ? "--events " : "", source, tool);
    if (events > folded && !takes_events)
        return diag_fail(
            in->diag,
            "%s: these are events, not folded stacks; run: stackweight --by FIELD %s | %s",
            in->name, source, tool);
    return !in->failed;
}
