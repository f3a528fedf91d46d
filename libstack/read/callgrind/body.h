// Reads the lines in the body of a callgrind file into a graph: names, costs, calls and jumps.
#pragma once

#include "read/callgrind/stacks.h"

// Each kind of name is numbered by itself.
enum name_kind { NAME_OF_OBJECT, NAME_OF_FILE, NAME_OF_FUNCTION, NAME_KINDS };

// The names that a file has abbreviated as "(12)". Each value is the id of a text plus 1, or 0.
struct aliases {
    id_vec by_small_number;      // the usual case, which needs no hashing
    struct intern large_numbers; // each key is a uint64_t
    id_vec by_large_number;      // under the ids of those keys
};

// How reading a line went.
enum line_status {
    LINE_READ,
    LINE_FOREIGN, // it is not a line of a body
    LINE_DAMAGED, // `fault` says how
    LINE_FAILED,  // memory ran out
};

// What the lines so far have set. Texts and functions are given by their ids.
struct body {
    struct part *part;                  // where the costs go
    bool needs_lines;                   // whether sites are told apart by file and line
    size_t positions;                   // how many numbers precede the costs on a line
    bool has_lines;                     // whether the last of those is a line number
    struct intern texts;                // all names
    struct aliases aliases[NAME_KINDS]; // their abbreviations
    id_vec latest_function;             // by name, the function that last had it; may be stale
    uint32_t object;                    // from ob=
    uint32_t file;                      // from fl=
    uint32_t code_file;                 // from fl=, fi= or fe=
    uint32_t function;                  // from fn=, or NO_ID
    uint32_t own_site;                  // the site of its latest own cost, or NO_ID
    struct function callee;             // from cob=, cfi= and cfn=; NO_ID where not given
    bool is_in_call;                    // the next costs are those of a call
    uint64_t line;                      // what relative line numbers count from
    weight_t sums[MOST_EVENTS];         // the part's own costs
    const char *fault;                  // what is wrong with a damaged line
};

// Prepares for the first part of a file. Returns false if memory runs out.
bool body_init(struct body *body, struct part *part, bool needs_lines);

// Empties the graph for another part, which can still use the names of the earlier ones.
void body_next_part(struct body *body);

// Reads a line that is not empty.
enum line_status body_read(struct body *body, struct str line);

// Removes a cost from the start of a text. If only blanks are left it is 0. Fails on anything else.
bool body_take_cost(struct str *text, weight_t *cost);

// Frees the names and the graph.
void body_free(struct body *body);
