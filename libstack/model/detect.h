// Finds the format of an input from its first lines.
//
// The input is judged at places that its content alone decides: after each of its first lines, and
// then more and more rarely. So the answer never depends on how or when the bytes arrive, and a
// live stream flows as soon as one of its lines is telling.
#pragma once

#include "base/input.h"
#include "model/format.h"

// How much the start of an input looks like a format.
enum verdict {
    VERDICT_NO,    // nothing speaks for the format, so far
    VERDICT_MAYBE, // it will do, unless later lines show a better one
    VERDICT_SURE,  // no later line could show a better one
};

// Judges the start of an input by more than the signs in the format's row.
typedef enum verdict format_sniffer(const struct format *format, struct str head);

// What an input turned out to be.
struct detection {
    // The format, or NULL if there is none that we know.
    const struct format *format;
    // Whether the format was only the likeliest.
    bool is_guess;
    // Whether the input is not text.
    bool is_binary;
    // How many bytes were judged. They are still buffered.
    size_t length;
};

// Detects the format, and consumes nothing. Without a sniffer, the rows' hints stand in for it.
// Returns false if reading fails or memory runs out.
bool detect_format(struct input *in, format_sniffer *sniff, struct detection *result);
