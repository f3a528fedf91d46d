// What makes a graph interactive: the whole profile, the viewer, and the viewer's settings.
#pragma once

#include "base/output.h"
#include "draw/picture.h"

bool embed_viewer(const struct picture *picture, struct output *out);
