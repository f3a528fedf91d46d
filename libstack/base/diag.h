// How the library talks to its caller.
//
// A function that can fail returns false (or NULL, or NO_ID). It has then described the failure
// with diag_fail, unless memory ran out: that needs no description, so containers need no diag.
#pragma once

#include <inttypes.h>
#include <stdatomic.h>
#include <stdbool.h>

enum { MESSAGE_SIZE = 2048 };

struct diag {
    void (*warn)(const char *message); // may be NULL
    void (*progress)(const char *name, uint64_t done,
                     uint64_t total); // may be NULL; total may be 0
    bool strict;                      // damaged records are fatal
    atomic_bool failed;
    char error[MESSAGE_SIZE]; // the first failure
    // Set during a call into a library that crashes on damaged input: the failure, should it crash.
    const char *_Atomic if_it_crashes;
};

#define PRINTF_LIKE(index) __attribute__((format(printf, index, index + 1)))

void diag_describe(struct diag *diag, const char *format, ...) PRINTF_LIKE(2);
void diag_warn(struct diag *diag, const char *format, ...) PRINTF_LIKE(2);
// Reports something that had to be left out or repaired: a warning, or a failure if strict.
bool diag_loss(struct diag *diag, const char *format, ...) PRINTF_LIKE(2);

// Describes a failure and yields false. Any thread may call it.
#define diag_fail(...) (diag_describe(__VA_ARGS__), false)

// The description of the last failure, which is then forgotten.
const char *diag_take_error(struct diag *diag);

static inline const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}
