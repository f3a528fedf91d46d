// Text that is safe anywhere in an XML document, whatever bytes it came from.
#pragma once

#include "base/buf.h"

// Whether a document in this encoding may be written as plain ASCII.
bool xml_encoding_usable(const char *encoding);

// Text that is not UTF-8, converted from the encoding into an empty `scratch`; other text as it is.
struct str xml_as_utf8(struct str text, const char *encoding, struct buf *scratch);

// Appends text for content or a double-quoted attribute. Control bytes and invalid UTF-8 become
// U+FFFD. With an encoding, the output is ASCII, and text that is not UTF-8 is read as in it.
void xml_text(struct buf *out, struct str text, const char *encoding);

// Appends a number with at most two decimal places.
void xml_number(struct buf *out, double value);
