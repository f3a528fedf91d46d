// Tells kinds of JSON apart by their keys.
//
// A sign names members of the outermost object as "key", and members of the objects within those
// as "key.inner", whether or not arrays lie between. The first sign to have all its keys wins.
#pragma once

#include "base/input.h"
#include "model/format.h"

// These count as keys, and stand for documents in which no real key tells the format.
#define JSON_IS_ARRAY "[array]"           // the outermost value is an array
#define JSON_IS_FINISHED "[finished]"     // the input has ended where a document does
#define JSON_IS_UNFINISHED "[unfinished]" // it is cut short, or too long to search to its end

// Tells whether text starts as an object does, or as an array of objects.
bool starts_as_json(struct str text);

// Tells whether text is only the opening of arrays, or an empty one.
bool is_bare_json_array(struct str text);

// Returns the format of an input that starts as JSON, and never NULL. It buffers as much as it
// takes to find telling keys, within a limit, and consumes nothing. Check `in->failed` afterwards.
const struct format *json_format(struct input *in);
