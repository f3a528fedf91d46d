// Tests the start of an input for the signs of a format.
//
// A pattern of lines matches a whole line, less its trailing blanks. In it,
//
//   *  is any text               %  is a run of digits
//   ?  is any one byte           &  is a run of hexadecimal digits
//   ~  is a run of blanks        ^  is such a run of three or more: an address
#pragma once

#include "model/format.h"

// The start of an input, in the forms that signs are looked for in.
struct head {
    // The bytes as they are.
    struct str bytes;
    // The same bytes, with a newline at the end of every whole line, whatever ended it.
    struct str text;
    // The part of `text` before the first stack of our own formats. Lines tell only there, because
    // after that they are strays in folded text.
    struct str preamble;
    // Whether the bytes are not text.
    bool is_binary;
};

// Tells whether the head bears a sign. JSON keys are never found here: see json_keys.h.
bool sign_is_present(const struct sign *sign, const struct head *head);

// Tells whether bytes are not text. Random bytes hold a line or two of any text format. Zeros do
// not count, because a crash leaves them in text.
bool looks_binary(struct str bytes);

// Tells whether a line is an event, or a folded stack of several frames. Other text rarely is,
// whereas much of it ends in a number.
bool line_is_clear_stack(struct str line);
