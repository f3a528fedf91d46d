// Option tables. One table drives a tool's parsing and its --help.
#pragma once

#include "base/buf.h"

// Stores an option's argument. Returns NULL, or what the argument should have been.
typedef const char *option_setter(void *target, const char *argument);

struct option_spec {
    const char *name;     // NULL ends a table
    char letter;          // or 0
    const char *argument; // its name in the help; NULL if there is none
    option_setter *set;
    void *target;
    const char *help;
};

option_setter set_flag;     // bool
option_setter set_text;     // const char *
option_setter set_line;     // const char *, not empty and on one line
option_setter set_count;    // size_t, from 0
option_setter set_positive; // double
option_setter set_percent;  // double, from 0; a % sign is optional

// The index of an argument among NULL-terminated words, or -1.
int option_choice(const char *argument, const char *const words[]);

// Runs the setters of the tables, which a NULL ends. Moves the operands to the front of argv and
// returns their number. Exits on bad usage.
int options_parse(const struct option_spec *const tables[], int argc, char **argv);
void options_describe(const struct option_spec *const tables[], struct buf *out);
