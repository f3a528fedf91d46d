// The SVG elements of a picture's boxes.
#pragma once

#include "base/output.h"
#include "draw/picture.h"

bool frames_write(const struct picture *picture, struct output *out);
