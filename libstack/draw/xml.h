// Text that is safe anywhere in an XML document, whatever bytes it came from.
#pragma once

#include "base/buf.h"

// Returns whether a document in this encoding may be written as plain ASCII.
bool xml_encoding_usable(const char *encoding);

// Converts text that is not UTF-8 from the encoding into `scratch`, which must be empty, and
// returns that. Returns the text itself if it is UTF-8, if the encoding is NULL, or if it does not
// convert.
struct str xml_as_utf8(struct str text, const char *encoding, struct buf *scratch);

// Appends text for content or a double-quoted attribute. Control bytes and invalid UTF-8 become
// U+FFFD. With an encoding, the output is ASCII, and text that is not UTF-8 is read as in it.
void xml_text(struct buf *out, struct str text, const char *encoding);

// Appends a number with at most two decimal places.
void xml_number(struct buf *out, double value);
