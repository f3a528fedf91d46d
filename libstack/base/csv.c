#include "base/csv.h"

static bool needs_quotes(struct str text) {
    // Some spreadsheets split cells at semicolons or tabs too.
    for (size_t i = 0; i < text.len; i++)
        if (is_one_of(text.ptr[i], ",;\"\t\r\n"))
            return true;
    return false;
}

void csv_text(struct buf *out, struct str text) {
    bool quoted = needs_quotes(text);
    if (quoted)
        buf_char(out, '"');
    if (is_one_of(str_at(text, 0), "=+-@\t\r"))
        buf_char(out, '\'');
    for (size_t i = 0; i < text.len; i++) {
        if (text.ptr[i] == '"')
            buf_char(out, '"');
        buf_char(out, text.ptr[i]);
    }
    if (quoted)
        buf_char(out, '"');
}
