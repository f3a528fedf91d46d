// The text that valgrind's tools print for a frame.
#pragma once

#include "model/frame.h"

// Parses "FUNCTION (in OBJECT)", "FUNCTION (FILE:LINE)" or a bare function. Rust's dhat adds a
// column after the line. The function is not tidied, and is empty if it is unknown.
struct frame valgrind_parse_frame(struct str text);
