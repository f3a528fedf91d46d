// What makes a graph interactive: the whole profile, the viewer, and the viewer's settings.
#pragma once

#include "base/output.h"
#include "draw/picture.h"

// The profile and the style sheet.
bool embed_profile(const struct picture *picture, struct output *out);
// It goes first in the group of the static picture, which it replaces.
void embed_script(const struct picture *picture, struct buf *text);
