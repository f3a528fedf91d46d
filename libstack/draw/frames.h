// The SVG elements of a picture's boxes.
#pragma once

#include "base/output.h"
#include "draw/picture.h"

// Writes a group with a title, a rectangle and a label for each box. Fails if the output does.
bool frames_write(const struct picture *picture, struct output *out);
