// Base64, for bytes inside XML.
#pragma once

#include "base/buf.h"

void base64_encode(struct buf *out, struct str bytes);
// Skips white space. False on any other stray character.
bool base64_decode(struct buf *out, struct str text);
