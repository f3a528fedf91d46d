// Cells of stackannotate's tables.
#pragma once

#include "base/buf.h"

// Appends text with its tabs and line endings as \t, \n and \r, so that it stays in one cell.
static inline void tsv_cell(struct buf *out, struct str text) {
    for (size_t i = 0; i < text.len; i++) {
        if (text.ptr[i] == '\t')
            buf_text(out, "\\t");
        else if (text.ptr[i] == '\n')
            buf_text(out, "\\n");
        else if (text.ptr[i] == '\r')
            buf_text(out, "\\r");
        else
            buf_char(out, text.ptr[i]);
    }
}
