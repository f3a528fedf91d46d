// The fields of a JFR event that --events shows beside its time, thread and weight.
#pragma once

#include "read/jfr/chunk.h"

// Appends an event's integers, booleans, strings and classes, as field_add writes them.
void jfr_add_fields(struct buf *out, const struct jfr_chunk *chunk, struct jfr_object event);
