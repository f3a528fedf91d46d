#include "base/damage.h"

#include <stdio.h>

// "file:12: what is wrong"
static const char *describe_first(const struct damage *damage, char text[static MESSAGE_SIZE]) {
    snprintf(text, MESSAGE_SIZE, "%s:%s%" PRIu64 ": %s", damage->in->name,
             damage->binary ? " byte " : "", damage->first_place, damage->first_fault);
    return text;
}

bool damage_note(struct damage *damage, uint64_t place, const char *fault) {
    if (!damage->bad++) {
        damage->first_place = place;
        damage->first_fault = fault;
    }
    char first[MESSAGE_SIZE];
    return !damage->in->diag->strict ||
           diag_fail(damage->in->diag, "%s; mend it, or leave out --strict to skip it",
                     describe_first(damage, first));
}

bool damage_report(const struct damage *damage, const char *cure) {
    if (!damage->bad)
        return true;
    char first[MESSAGE_SIZE];
    describe_first(damage, first);
    uint64_t all = damage->good + damage->bad;
    if (damage->bad >= damage->good * 9)
        return diag_fail(damage->in->diag, "%s; %" PRIu64 " of %" PRIu64 " record%s unreadable: %s",
                         first, damage->bad, all, plural(all), cure);
    diag_warn(damage->in->diag,
              "%s; skipped %" PRIu64 " damaged record%s of %" PRIu64
              " (--strict stops at the first)",
              first, damage->bad, plural(damage->bad), all);
    return true;
}
