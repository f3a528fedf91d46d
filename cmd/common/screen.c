#include "common/screen.h"

#include <stdlib.h>
#include <sys/ioctl.h>

#include "base/str.h"

size_t screen_columns(int fd) {
    uint64_t columns;
    if (str_to_u64(str_of(getenv("COLUMNS")), &columns) && columns)
        return columns;
    struct winsize window;
    if (ioctl(fd, TIOCGWINSZ, &window) == 0 && window.ws_col)
        return window.ws_col;
    return SIZE_MAX;
}

bool screen_wants_color(void) {
    if (str_of(getenv("NO_COLOR")).len)
        return false;
    return !str_is(str_of(getenv("TERM")), "dumb");
}
