// The files that are mapped into this process.
#pragma once

#include "base/str.h"

// The path of the file that is mapped at an address, or empty text if that is unknown. The result
// lasts until the next call. A signal handler may call this, on one thread at a time.
struct str mapped_file_at(const void *address);
