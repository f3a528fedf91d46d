// How the library talks to its caller.
//
// A function that can fail returns false (or NULL, or NO_ID). It has then described the failure
// with diag_fail, unless memory ran out: base/memory.h records that, so containers need no diag.
// A failure of neither kind is a fault in our code, and is reported as one.
#pragma once

#include <inttypes.h>
#include <stdatomic.h>
#include <stdbool.h>

// Messages are cut to fit so many bytes.
enum { MESSAGE_SIZE = 2048 };

// Where failures, warnings and progress go. The zero value drops the last two.
struct diag {
    // Receives each warning. It may be NULL.
    void (*warn)(const char *message);
    // Hears how many bytes of an input are read; the total is 0 if unknown. It may be NULL.
    void (*progress)(const char *name, uint64_t done, uint64_t total);
    // Whether damaged records are fatal.
    bool strict;
    // Whether a failure has been described.
    atomic_bool failed;
    // The description of the first failure.
    char error[MESSAGE_SIZE];
    // Set during a call into a library that crashes on damaged input: the failure, should it crash.
    const char *_Atomic if_it_crashes;
};

// Has the compiler check a function's arguments against the format at this position.
#define PRINTF_LIKE(index) __attribute__((format(printf, index, index + 1)))

// Describes a failure, unless an earlier one is described already.
void diag_describe(struct diag *diag, const char *format, ...) PRINTF_LIKE(2);

// Tells the user of something that does not stop the work.
void diag_warn(struct diag *diag, const char *format, ...) PRINTF_LIKE(2);

// Reports something that had to be left out or repaired: a warning, or a failure if strict. Returns
// whether the work may go on.
bool diag_loss(struct diag *diag, const char *format, ...) PRINTF_LIKE(2);

// Describes a failure and yields false. Any thread may call it.
#define diag_fail(...) (diag_describe(__VA_ARGS__), false)

// Returns the message for a failure that has just happened, and forgets its description.
const char *diag_take_error(struct diag *diag);

// Returns the ending of an English noun for this count.
static inline const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}
