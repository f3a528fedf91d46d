// What --between and --live share: an event opens something under a key, and another closes it.
#pragma once

#include "base/map.h"
#include "weigh/weigher.h"

enum role { ROLE_NONE, ROLE_OPENS, ROLE_CLOSES };

struct pairing {
    struct map open;      // by key
    struct intern stacks; // of what is open
    struct buf key;
    bool key_is_null; // all its fields are 0
    uint64_t opened, closed, unpaired;
};

// Says what the current event does, and if anything, sets the key.
bool pairing_classify(struct pairing *pairing, struct weigher *w, enum role *role);
// Fails if the input lacks the opening event, or the closing one where that is `needed`.
bool pairing_check(const struct pairing *pairing, struct weigher *w, bool close_needed);
void pairing_free(struct pairing *pairing);
