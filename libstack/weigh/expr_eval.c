#include "weigh/expr.h"

struct context {
    const struct node *nodes;
    const struct record *record;
    struct diag *diag;
};

static struct value evaluate(const struct context *c, int index);

static struct value number(weight_t n) {
    return (struct value){
        .outcome = weight_fits(n) ? OUTCOME_OK : OUTCOME_OVERFLOW, .slot = NO_SLOT, .number = n};
}
static struct value truth(bool holds) {
    return number(holds ? WEIGHT_ONE : 0);
}
static struct value fault(enum outcome outcome) {
    return (struct value){.outcome = outcome, .slot = NO_SLOT};
}

static struct value as_number(struct value value) {
    if (value.outcome || !value.is_text)
        return value;
    enum number_status status = weight_parse_field(value.text, &value.number);
    if (status == NUMBER_INVALID)
        value.outcome = OUTCOME_NOT_A_NUMBER;
    else if (status != NUMBER_OK)
        value.outcome = OUTCOME_OVERFLOW;
    value.is_text = false;
    return value;
}

static struct value evaluate_number(const struct context *c, int index) {
    return as_number(evaluate(c, index));
}

// Returns a * b / divisor.
static struct value scale(weight_t a, weight_t b, weight_t divisor) {
    if (!divisor)
        return fault(OUTCOME_DIVISION_BY_ZERO);
    weight_t result;
    if (!weight_scale(a, b, divisor, &result))
        return fault(OUTCOME_OVERFLOW);
    return number(result);
}

static struct value calculate(const struct context *c, const struct node *node) {
    struct value a = evaluate_number(c, node->left);
    struct value b = evaluate_number(c, node->right);
    if (a.outcome)
        return a;
    if (b.outcome)
        return b;
    switch (node->op) {
    case OP_ADD:
        return number(a.number + b.number);
    case OP_SUBTRACT:
        return number(a.number - b.number);
    case OP_MULTIPLY:
        return scale(a.number, b.number, WEIGHT_ONE);
    case OP_DIVIDE:
        return scale(a.number, WEIGHT_ONE, b.number);
    default:
        assert(node->op == OP_REMAINDER);
        if (!b.number)
            return fault(OUTCOME_DIVISION_BY_ZERO);
        return number(a.number % b.number);
    }
}

static bool order_satisfies(int order, enum operation op) {
    switch (op) {
    case OP_EQUAL:
        return order == 0;
    case OP_UNEQUAL:
        return order != 0;
    case OP_LESS:
        return order < 0;
    case OP_LESS_EQUAL:
        return order <= 0;
    case OP_GREATER:
        return order > 0;
    default:
        assert(op == OP_GREATER_EQUAL);
        return order >= 0;
    }
}

// Compares as text if a side is a quoted string, or both are fields and not both numbers.
static struct value compare(const struct context *c, const struct node *node) {
    struct value a = evaluate(c, node->left);
    struct value b = evaluate(c, node->right);
    if (a.outcome)
        return a;
    if (b.outcome)
        return b;
    struct value x = as_number(a);
    struct value y = as_number(b);
    if (a.is_text && b.is_text) {
        bool is_quoted = a.slot == NO_SLOT || b.slot == NO_SLOT;
        if (is_quoted || x.outcome || y.outcome)
            return truth(order_satisfies(str_compare(a.text, b.text), node->op));
    }
    if (x.outcome)
        return x;
    if (y.outcome)
        return y;
    return truth(order_satisfies(COMPARE(x.number, y.number), node->op));
}

static struct value match(const struct context *c, const struct node *node) {
    struct value subject = evaluate(c, node->left);
    if (subject.outcome)
        return subject;
    struct buf digits = {0};
    if (!subject.is_text) {
        weight_format(&digits, subject.number);
        subject.text = buf_str(&digits);
    }
    bool matched = false;
    bool ok = !digits.failed &&
              pattern_match(c->nodes[node->right].pattern, subject.text, &matched, c->diag);
    buf_free(&digits);
    if (!ok)
        return fault(OUTCOME_FAILED);
    return truth(matched == (node->op == OP_MATCH));
}

static struct value negate(const struct context *c, const struct node *node) {
    struct value operand = evaluate_number(c, node->left);
    if (operand.outcome)
        return operand;
    if (node->op == OP_NOT)
        return truth(!operand.number);
    return number(-operand.number);
}

static struct value field_value(const struct record *record, int slot) {
    if (!record_has(record, slot))
        return (struct value){.outcome = OUTCOME_LACKS_FIELD, .slot = slot};
    return (struct value){.slot = slot, .is_text = true, .text = record->values[slot]};
}

// Either side may settle the answer, even if the other has none.
static struct value combine(const struct context *c, const struct node *node) {
    bool settles = node->op == OP_OR;
    struct value a = evaluate_number(c, node->left);
    if (a.outcome == OUTCOME_FAILED)
        return a;
    if (!a.outcome && (a.number != 0) == settles)
        return truth(settles);
    struct value b = evaluate_number(c, node->right);
    if (!b.outcome && (b.number != 0) == settles)
        return truth(settles);
    if (b.outcome)
        return b;
    if (a.outcome)
        return a;
    return truth(!settles);
}

static struct value evaluate(const struct context *c, int index) {
    const struct node *node = &c->nodes[index];
    switch (node->op) {
    case OP_NUMBER:
        return number(node->number);
    case OP_STRING:
        return (struct value){.slot = NO_SLOT, .is_text = true, .text = node->text};
    case OP_FIELD:
        return field_value(c->record, node->slot);
    case OP_NEGATE:
    case OP_NOT:
        return negate(c, node);
    case OP_ADD:
    case OP_SUBTRACT:
    case OP_MULTIPLY:
    case OP_DIVIDE:
    case OP_REMAINDER:
        return calculate(c, node);
    case OP_MATCH:
    case OP_NO_MATCH:
        return match(c, node);
    case OP_AND:
    case OP_OR:
        return combine(c, node);
    default:
        return compare(c, node);
    }
}

struct value expr_evaluate(const struct expr *expr, const struct record *record,
                           struct diag *diag) {
    return evaluate_number(&(struct context){expr->nodes.at, record, diag},
                           (int)expr->nodes.len - 1);
}
