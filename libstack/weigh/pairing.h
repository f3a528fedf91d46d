// What --between and --live share: an event opens something under a key, and another closes it.
#pragma once

#include "base/map.h"
#include "weigh/weigher.h"

// What an event does.
enum role {
    ROLE_NONE,   // It is neither of the two events, or it lacks a field of the key.
    ROLE_OPENS,  // It starts or acquires something.
    ROLE_CLOSES, // It ends or releases something.
};

// What is open, and the counts so far. The zero value is empty.
struct pairing {
    struct map open;      // This holds the mode's own values, by key.
    struct intern stacks; // These are the stacks at which something was opened.
    struct buf key;       // This is the current event's key.
    bool key_is_null;     // All the fields of that key are 0.
    uint64_t opened;      // There were so many opening events.
    uint64_t closed;      // There were so many closing events.
    uint64_t unpaired;    // The mode found nothing open for so many of those.
};

// Says what the current event does, and if anything, sets the key. Returns false on failure.
bool pairing_classify(struct pairing *pairing, struct weigher *w, enum role *role);

// Fails if the input lacks the opening event, or with `close_needed` the closing one.
bool pairing_check(const struct pairing *pairing, struct weigher *w, bool close_needed);

// Frees what the pairing holds.
void pairing_free(struct pairing *pairing);
