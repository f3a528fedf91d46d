#include "common/sources.h"

const char *add_source_directory(void *target, const char *argument) {
    struct source_search *search = target;
    if (!*argument)
        return "a directory";
    if (!vec_push(&search->directories, argument))
        return "fewer directories";
    return NULL;
}

const char *add_source_prefix(void *target, const char *argument) {
    struct source_search *search = target;
    struct prefix_map map = {.to = str_of(argument)};
    map.from = str_split(&map.to, '=');
    if (!map.from.len || !strchr(argument, '='))
        return "OLD=NEW, such as /build/app=/home/me/app";
    if (!vec_push(&search->prefixes, map))
        return "fewer prefixes";
    return NULL;
}
