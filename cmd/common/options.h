// Option tables. One table drives a tool's parsing and its --help.
#pragma once

#include "base/buf.h"

// Stores an option's argument in its target. Returns NULL on success, and else a phrase that says
// what the argument should have been, such as "a whole number".
typedef const char *option_setter(void *target, const char *argument);

// One row of an option table. A row of zeros ends the table.
struct option_spec {
    const char *name;     // The long name, without its dashes.
    char letter;          // The short name, or 0 if there is none.
    const char *argument; // What --help calls the argument, or NULL if the option takes none.
    option_setter *set;   // This is called each time that the option is given.
    void *target;         // This is handed to `set`.
    const char *help;     // The option's line in --help.
};

// Sets a bool to true.
option_setter set_flag;
// Points a `const char *` at the argument.
option_setter set_text;
// Does the same, but refuses text that is blank or has several lines.
option_setter set_line;
// Sets a size_t to a whole number, which may be 0.
option_setter set_count;
// Sets a double to a number above 0, up to a million.
option_setter set_positive;
// Sets a double to a number that is not negative. A % sign may follow it.
option_setter set_percent;

// Returns the index of an argument among words that a NULL ends, or -1 if it is none of them.
int option_choice(const char *argument, const char *const words[]);

// Returns how many of these flags are true, for options that exclude each other.
size_t options_count_given(const bool given[], size_t count);

// Runs the setters of the tables, which a NULL ends. Moves the operands to the front of argv and
// returns their number. With `operand_ends_options`, all that follows an operand is one too. Exits
// on bad usage.
int options_parse(const struct option_spec *const tables[], bool operand_ends_options, int argc,
                  char **argv);
// Appends a line of help for each option in the tables.
void options_describe(const struct option_spec *const tables[], struct buf *out);
