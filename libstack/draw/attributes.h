// The file behind --nameattr: NAME<TAB>key=value<TAB>..., which gives frames links and attributes.
#pragma once

#include "draw/style.h"

// What the file says about one name. The table owns the texts.
struct frame_attributes {
    struct str title; // Unless it is empty, this replaces the frame's own title.
    struct str href;  // Unless it is empty, the frame is a link to this address.
    struct str xml;   // These are all the attributes, ready for the start tag.
};

// The whole file. The zero value is an empty table.
struct attribute_table {
    struct intern names;                  // These are the names that the file mentions.
    VEC(struct frame_attributes) entries; // There is one for each name, at its id.
    struct arena text;                    // This holds the entries' texts.
    bool has_active; // Some attribute can run a script or load something, as has been reported.
};

// Reads the style's file. An attribute that can run a script is a warning, or a failure if strict.
bool attributes_load(struct attribute_table *table, const struct style *style, struct diag *diag);
// Returns a name's attributes, which last as long as the table, or NULL if it has none.
const struct frame_attributes *attributes_find(const struct attribute_table *table,
                                               struct str name);
// Frees what the table holds, even after a failed load.
void attributes_free(struct attribute_table *table);
