// The file behind --cp, which keeps each name's colour from one graph to the next.
#pragma once

#include "draw/style.h"

// The zero value is empty.
struct palette_map {
    struct intern names;
    VEC(color_t) colors;
    struct buf unread; // lines that we do not understand, which are saved as they were
};

// A file that does not exist yet is an empty map.
bool palette_map_load(struct palette_map *map, const char *path, struct diag *diag);
// Replaces `color` if the map has the name.
void palette_map_find(const struct palette_map *map, struct str name, color_t *color);
bool palette_map_put(struct palette_map *map, struct str name, color_t color);
bool palette_map_save(const struct palette_map *map, const char *path, struct diag *diag);
void palette_map_free(struct palette_map *map);
