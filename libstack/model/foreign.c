#include "model/foreign.h"

#include "model/detect.h"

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

bool refuse_foreign(struct input *in, const char *tool) {
    struct detection found;
    if (!detect_format(in, NULL, &found))
        return false;
    if (found.format && found.format != own_format())
        return refuse(in, tool, found.format->description, found.format->cure);
    if (found.is_binary)
        return refuse(in, tool, "binary data", NULL);
    return true;
}
