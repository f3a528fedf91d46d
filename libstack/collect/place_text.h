// Turns what profilers print for a place in the source into a path and a line.
#pragma once

#include "model/frame.h"

// Makes the frame's file a plain path, where it is a file: URL or text such as "app.c:12". The path
// may then lie in `scratch`, whose failure the caller checks.
void place_text_resolve(struct frame *frame, struct buf *scratch);
