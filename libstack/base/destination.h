// Where a path leads once its symbolic links are followed, whether or not a file is there.
#pragma once

#include <limits.h>
#include <stdbool.h>

// The end of a chain of links.
struct destination {
    // Our own descriptor that the path stands for, as /dev/stderr does, or -1.
    int fd;
    // Whether the path is a link in /proc, such as the descriptor of another process.
    bool is_proc_link;
    // The last name in the chain.
    char path[PATH_MAX];
};

// Follows the links at the end of a path. On failure, errno says why.
bool destination_find(struct destination *destination, const char *path);
