// Tunes the C library's allocator for a short run that touches much new memory.
#pragma once

// Call it once, before any thread starts. It only affects speed, and so cannot fail.
void heap_prepare(void);
