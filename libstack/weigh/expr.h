// The expressions of --by and --where.
#pragma once

#include "base/pattern.h"
#include "weigh/record.h"

// What a node does.
enum operation {
    OP_NUMBER, // These three have no operands.
    OP_STRING,
    OP_FIELD,
    OP_NEGATE, // These two have only a left operand.
    OP_NOT,
    OP_ADD, // From here on they have two.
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

// An operand or an operator.
struct node {
    enum operation op;       // This says which of the other fields matter.
    int left;                // This is the index of the first operand.
    int right;               // This is the index of the second.
    int slot;                // This is the field of an OP_FIELD.
    weight_t number;         // This is the value of an OP_NUMBER.
    struct str text;         // This is the value of an OP_STRING.
    struct pattern *pattern; // The node owns this, if its string is the right side of a match.
};

// A compiled expression. The zero value is "no expression".
struct expr {
    VEC(struct node) nodes; // The last of these is the root.
    struct arena strings;   // This holds the text of strings.
};

// Whether an expression has a value for an event, and if not, why.
enum outcome {
    OUTCOME_OK,               // It has a value.
    OUTCOME_LACKS_FIELD,      // The event lacks a field.
    OUTCOME_NOT_A_NUMBER,     // Text stands where a number is needed.
    OUTCOME_DIVISION_BY_ZERO, // The right side of / or % is zero.
    OUTCOME_OVERFLOW,         // A number is too large. This ends the run.
    OUTCOME_FAILED,           // A match could not be done. This ends the run too.
};

// The result of an expression, or of a part of one.
struct value {
    enum outcome outcome; // Unless this is OUTCOME_OK, only `slot` has a meaning.
    int slot;             // This is the field to blame or that the text came from, or NO_SLOT.
    bool is_text;         // The value is `text`, and not `number`.
    struct str text;      // This is borrowed from the record or the expression.
    weight_t number;      // Truth is WEIGHT_ONE, and falsehood 0.
};

// Compiles `text`, which must last, and gives each field a slot. On a syntax error it fails with a
// message that names `option` and points at the column.
bool expr_compile(struct expr *expr, const char *text, const char *option, struct slots *slots,
                  struct diag *diag);

// Returns the value as a number; a comparison gives 1 or 0. OUTCOME_FAILED has been described to
// `diag`, unless memory ran out.
struct value expr_evaluate(const struct expr *expr, const struct record *record, struct diag *diag);

// Frees what the expression holds.
void expr_free(struct expr *expr);
