// What makes a graph interactive: the whole profile, the viewer, and the viewer's settings.
#pragma once

#include "base/output.h"
#include "draw/picture.h"

// Writes the viewer's style sheet and the whole profile. Fails if memory or the output does.
bool embed_profile(const struct picture *picture, struct output *out);
// Appends the viewer with its settings. It must come first in the group that holds the static
// picture, which it replaces when it runs.
void embed_script(const struct picture *picture, struct buf *text);
