#include "weigh/expr.h"

struct context {
    const struct node *nodes;
    const struct record *record;
    struct diag *diag;
};

static struct value evaluate(const struct context *c, int index);

static struct value number(weight_t n) {
    return (struct value){
        .outcome = weight_fits(n) ? OUTCOME_OK : OUTCOME_OVERFLOW, .slot = -1, .number = n};
}
static struct value truth(bool holds) {
    return number(holds ? WEIGHT_ONE : 0);
}
static struct value fault(enum outcome outcome) {
    return (struct value){.outcome = outcome, .slot = -1};
}

static struct value as_number(struct value value) {
    if (value.outcome || !value.is_text)
        return value;
    enum number_status status = weight_parse_field(value.text, &value.number);
    value.outcome = status == NUMBER_OK        ? OUTCOME_OK
                    : status == NUMBER_INVALID ? OUTCOME_NOT_A_NUMBER
                                               : OUTCOME_OVERFLOW;
    value.is_text = false;
    return value;
}

static struct value evaluate_number(const struct context *c, int index) {
    return as_number(evaluate(c, index));
}

static struct value calculate(const struct context *c, const struct node *node) {
    struct value a = evaluate_number(c, node->left), b = evaluate_number(c, node->right);
    if (a.outcome || b.outcome)
        return a.outcome ? a : b;
    if (node->op == OP_ADD)
        return number(a.number + b.number);
    if (node->op == OP_SUBTRACT)
        return number(a.number - b.number);
    if (node->op != OP_MULTIPLY && !b.number)
        return fault(OUTCOME_DIVISION_BY_ZERO);
    if (node->op == OP_REMAINDER)
        return number(a.number % b.number);
    weight_t result;
    bool fits = node->op == OP_MULTIPLY ? weight_scale(a.number, b.number, WEIGHT_ONE, &result)
                                        : weight_scale(a.number, WEIGHT_ONE, b.number, &result);
    return fits ? number(result) : fault(OUTCOME_OVERFLOW);
}

static bool order_satisfies(int order, enum operation op) {
    if (order == 0)
        return op == OP_EQUAL || op == OP_LESS_EQUAL || op == OP_GREATER_EQUAL;
    return op == OP_UNEQUAL || (order < 0 ? op == OP_LESS || op == OP_LESS_EQUAL
                                          : op == OP_GREATER || op == OP_GREATER_EQUAL);
}

// As text if a side is a quoted string, or both are fields and not both numbers.
static struct value compare(const struct context *c, const struct node *node) {
    struct value a = evaluate(c, node->left), b = evaluate(c, node->right);
    if (a.outcome || b.outcome)
        return a.outcome ? a : b;
    struct value x = as_number(a), y = as_number(b);
    if (a.is_text && b.is_text && (a.slot < 0 || b.slot < 0 || x.outcome || y.outcome))
        return truth(order_satisfies(str_compare(a.text, b.text), node->op));
    if (x.outcome || y.outcome)
        return x.outcome ? x : y;
    return truth(order_satisfies(COMPARE(x.number, y.number), node->op));
}

static struct value match(const struct context *c, const struct node *node) {
    struct value subject = evaluate(c, node->left);
    if (subject.outcome)
        return subject;
    struct buf digits = {0};
    if (!subject.is_text)
        weight_format(&digits, subject.number);
    bool matched,
        ok = pattern_match(c->nodes[node->right].pattern,
                           subject.is_text ? subject.text : buf_str(&digits), &matched, c->diag) &&
             !digits.failed;
    buf_free(&digits);
    return ok ? truth(matched == (node->op == OP_MATCH)) : fault(OUTCOME_FAILED);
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
    return b.outcome ? b : a.outcome ? a : truth(!settles);
}

static struct value evaluate(const struct context *c, int index) {
    const struct node *node = &c->nodes[index];
    switch (node->op) {
    case OP_NUMBER:
        return number(node->number);
    case OP_STRING:
        return (struct value){.slot = -1, .is_text = true, .text = node->text};
    case OP_FIELD:
        return (struct value){record_has(c->record, node->slot) ? OUTCOME_OK : OUTCOME_LACKS_FIELD,
                              node->slot, true, c->record->values[node->slot], 0};
    case OP_NEGATE:
    case OP_NOT: {
        struct value operand = evaluate_number(c, node->left);
        return operand.outcome      ? operand
               : node->op == OP_NOT ? truth(!operand.number)
                                    : number(-operand.number);
    }
    case OP_MATCH:
    case OP_NO_MATCH:
        return match(c, node);
    case OP_AND:
    case OP_OR:
        return combine(c, node);
    default:
        return node->op <= OP_REMAINDER ? calculate(c, node) : compare(c, node);
    }
}

struct value expr_evaluate(const struct expr *expr, const struct record *record,
                           struct diag *diag) {
    return evaluate_number(&(struct context){expr->nodes.at, record, diag},
                           (int)expr->nodes.len - 1);
}
