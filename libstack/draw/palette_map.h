// The file behind --cp, which keeps each name's colour from one graph to the next.
#pragma once

#include "draw/style.h"

// The file's contents. The zero value is an empty map.
struct palette_map {
    struct intern names; // These are the names that have a colour.
    VEC(color_t) colors; // There is one for each name, at its id.
    struct buf unread;   // Lines that we do not understand are kept here, and saved as they were.
};

// Adds the colours in a file to the map. A file that does not exist yet has none.
bool palette_map_load(struct palette_map *map, const char *path, struct diag *diag);
// Replaces `color` if the map has the name.
void palette_map_find(const struct palette_map *map, struct str name, color_t *color);
// Sets the colour of a name, which is copied. Fails only if memory runs out.
bool palette_map_put(struct palette_map *map, struct str name, color_t color);
// Replaces the file with the map, sorted by name. After a failure the file is as it was.
bool palette_map_save(const struct palette_map *map, const char *path, struct diag *diag);
// Frees what the map holds, even after a failed load.
void palette_map_free(struct palette_map *map);
