// Streams an XML document through expat. No entity is ever expanded: a DOCTYPE is refused.
#pragma once

#include "base/input.h"

// What is told of a document. A function that returns false stops the reading as a failure.
struct xml_handlers {
    // An element starts. Its attributes are names and values in turn, and end with NULL.
    bool (*start)(void *state, const char *tag, const char **attributes);
    // The innermost element ends. `content` is its text after its last child.
    bool (*end)(void *state, struct str content);
    // All the bytes so far have been handled, and more are about to be read.
    bool (*pause)(void *state);
};

// A document being read. Set the first group of fields, and leave the rest zero.
struct xml_stream {
    struct input *in;
    const struct xml_handlers *handlers;
    void *state;      // the handlers' first argument
    const char *cure; // what to tell the user to do about bad XML

    struct XML_ParserStruct *parser;
    struct buf content; // the text since the latest tag
    bool has_failed;    // a handler has returned false
};

// Reads the whole input, which must hold one document. One that is cut short is a loss.
bool xml_stream_read(struct xml_stream *xml);
// Returns the number of the current line. Only handlers may ask.
uint64_t xml_stream_line(const struct xml_stream *xml);
// Returns the value of an attribute, which is empty if there is none.
struct str xml_attribute(const char **attributes, const char *name);
