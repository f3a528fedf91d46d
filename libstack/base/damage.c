#include "base/damage.h"

#include <stdio.h>

// So many damaged records for each sound one make an error.
enum { MOST_BAD_PER_GOOD = 9 };
// A guess is withdrawn if more than a few records are damaged, and more than one in so many.
enum { FEW_STRAYS = 2, RECORDS_PER_STRAY = 4 };

// Writes "file:12: what is wrong".
static void describe_first(const struct damage *damage, char text[static MESSAGE_SIZE]) {
    snprintf(text, MESSAGE_SIZE, "%s:%s%" PRIu64 ": %s", damage->in->name,
             damage->binary ? " byte " : "", damage->first_place, damage->first_fault);
}

bool damage_note(struct damage *damage, uint64_t place, const char *fault) {
    if (!damage->bad) {
        damage->first_place = place;
        damage->first_fault = fault;
    }
    damage->bad++;
    if (!damage->in->diag->strict)
        return true;
    char first[MESSAGE_SIZE];
    describe_first(damage, first);
    return diag_fail(damage->in->diag, "%s; mend it, or leave out --strict to skip it", first);
}

static bool refutes_guess(const struct damage *damage) {
    if (!damage->in->guessed_format || damage->bad <= FEW_STRAYS)
        return false;
    return damage->bad * RECORDS_PER_STRAY > damage->good + damage->bad;
}

bool damage_report(const struct damage *damage, const char *cure) {
    if (!damage->bad)
        return true;
    struct diag *diag = damage->in->diag;
    uint64_t all = damage->good + damage->bad;
    char first[MESSAGE_SIZE];
    describe_first(damage, first);
    if (refutes_guess(damage)) {
        return diag_fail(diag,
                         "%s; %" PRIu64 " of %" PRIu64 " records unreadable: this only looked like "
                         "%s, and is not in any known format; to read it anyway, give --format",
                         first, damage->bad, all, damage->in->guessed_format);
    }
    if (damage->bad >= damage->good * MOST_BAD_PER_GOOD)
        return diag_fail(diag, "%s; %" PRIu64 " of %" PRIu64 " record%s unreadable: %s", first,
                         damage->bad, all, plural(all), cure);
    diag_warn(diag,
              "%s; skipped %" PRIu64 " damaged record%s of %" PRIu64
              " (--strict stops at the first)",
              first, damage->bad, plural(damage->bad), all);
    return true;
}
