// What the user's terminal can show.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Returns the width of the terminal at this descriptor, or SIZE_MAX if it is not known.
size_t screen_columns(int fd);
// Returns whether colours are welcome there.
bool screen_wants_color(void);
