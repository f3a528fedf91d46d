// The expressions of --by and --where.
#pragma once

#include "base/pattern.h"
#include "weigh/record.h"

enum operation {
    OP_NUMBER,
    OP_STRING,
    OP_FIELD,
    OP_NEGATE,
    OP_NOT,
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_REMAINDER,
    OP_EQUAL,
    OP_UNEQUAL,
    OP_LESS,
    OP_LESS_EQUAL,
    OP_GREATER,
    OP_GREATER_EQUAL,
    OP_MATCH,
    OP_NO_MATCH,
    OP_AND,
    OP_OR,
};

struct node {
    enum operation op;
    int left, right; // indexes of the operands
    int slot;
    weight_t number;
    struct str text;
    struct pattern *pattern;
};

// The zero value is "no expression".
struct expr {
    VEC(struct node) nodes; // the last is the root
    struct arena strings;
};

// Why an event has no value.
enum outcome {
    OUTCOME_OK,
    OUTCOME_LACKS_FIELD,
    OUTCOME_NOT_A_NUMBER,
    OUTCOME_DIVISION_BY_ZERO,
    OUTCOME_OVERFLOW,
    OUTCOME_FAILED
};

struct value {
    enum outcome outcome;
    int slot; // the field to blame, or that the text came from; -1 for none
    bool is_text;
    struct str text;
    weight_t number;
};

// Gives each field a slot. A syntax error's message points at its column; `option` is for that.
bool expr_compile(struct expr *expr, const char *text, const char *option, struct slots *slots,
                  struct diag *diag);
// The value as a number; a comparison gives 1 or 0. OUTCOME_FAILED has been described to `diag`.
struct value expr_evaluate(const struct expr *expr, const struct record *record, struct diag *diag);
void expr_free(struct expr *expr);
