// The file behind --nameattr: NAME<TAB>key=value<TAB>..., which gives frames links and attributes.
#pragma once

#include "draw/style.h"

struct frame_attributes {
    struct str title; // replaces the frame's own, if not empty
    struct str href;  // makes the frame a link, if not empty
    struct str xml;   // all attributes, ready for the start tag
};

// The zero value is empty.
struct attribute_table {
    struct intern names;
    VEC(struct frame_attributes) entries;
    struct arena text;
    bool has_active; // Some attribute can run a script or load something, as has been reported.
};

// Reads the style's file. An attribute that can run a script is a warning, or a failure if strict.
bool attributes_load(struct attribute_table *table, const struct style *style, struct diag *diag);
// NULL if the name has none.
const struct frame_attributes *attributes_find(const struct attribute_table *table,
                                               struct str name);
void attributes_free(struct attribute_table *table);
