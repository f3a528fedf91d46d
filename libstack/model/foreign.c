#include "model/foreign.h"

#include "model/detect.h"
#include "model/lines.h"
#include "model/sign.h"

// Returns the input's name as an operand in a suggested command.
static const char *operand_of(const struct input *in) {
    return strcmp(in->name, "<stdin>") == 0 ? "FILE" : in->name;
}

// Without a cure, the input is one that stackcollapse reads.
static bool refuse(struct input *in, const char *tool, const char *description, const char *cure) {
    bool needs_events = strcmp(tool, "stackweight") == 0;
    const char *wanted = needs_events ? "events" : "folded stacks";
    if (cure)
        return diag_fail(in->diag, "%s: this is %s, not %s; %s", in->name, description, wanted,
                         cure);
    return diag_fail(in->diag, "%s: this is %s, not %s; run: stackcollapse %s%s | %s", in->name,
                     description, wanted, needs_events ? "--events " : "", operand_of(in), tool);
}

static bool is_mostly_events(struct str text) {
    size_t events = 0;
    size_t folded = 0;
    while (text.len) {
        struct str line = str_split(&text, '\n');
        if (line_is_comment(line))
            continue;
        if (line_is_event(line))
            events++;
        else if (line_is_clear_stack(line))
            folded++;
    }
    return events > folded;
}

bool refuse_foreign(struct input *in, const char *tool, bool takes_events) {
    struct detection found;
    if (!detect_format(in, NULL, &found))
        return false;
    if (found.format && found.format != own_format())
        return refuse(in, tool, found.format->description, found.format->cure);
    if (found.is_binary)
        return refuse(in, tool, "binary data", NULL);
    if (!takes_events && is_mostly_events(str_upto(input_buffered(in), found.length)))
        return diag_fail(
            in->diag,
            "%s: these are events, not folded stacks; run: stackweight --by FIELD %s | %s",
            in->name, operand_of(in), tool);
    return true;
}
