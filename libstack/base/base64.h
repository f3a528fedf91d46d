// Base64, for bytes inside XML.
#pragma once

#include "base/buf.h"

// Appends bytes as base64, with padding and without line breaks.
void base64_encode(struct buf *out, struct str bytes);

// Appends the bytes that a text stands for, skipping white space. Returns false at any other stray
// character; the caller describes that.
bool base64_decode(struct buf *out, struct str text);
