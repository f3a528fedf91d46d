// A precedence-climbing parser. Its functions return a node's index, or -1 on failure.
#include "weigh/expr.h"

enum { MOST_NODES = 2000, MOST_NESTING = 200, UNARY_LEVEL = 6, SHOWN_BEFORE = 60 };

static const struct infix {
    const char *text;
    enum operation op;
    int level;
} infixes[] = {
    {"||", OP_OR, 1},       {"&&", OP_AND, 2},        {"==", OP_EQUAL, 3},
    {"!=", OP_UNEQUAL, 3},  {"!~", OP_NO_MATCH, 3},   {"=~", OP_MATCH, 3},
    {"~", OP_MATCH, 3},     {"<=", OP_LESS_EQUAL, 3}, {">=", OP_GREATER_EQUAL, 3},
    {"<", OP_LESS, 3},      {">", OP_GREATER, 3},     {"+", OP_ADD, 4},
    {"-", OP_SUBTRACT, 4},  {"*", OP_MULTIPLY, 5},    {"/", OP_DIVIDE, 5},
    {"%", OP_REMAINDER, 5},
};

struct parser {
    struct expr *expr;
    struct slots *slots;
    struct diag *diag;
    const char *option;
    struct str whole, rest;
    int nesting;
};

static int syntax_error(struct parser *p, const char *place, const char *what) {
    size_t column = (size_t)(place - p->whole.ptr);
    size_t skipped = column - MIN(column, SHOWN_BEFORE);
    diag_describe(p->diag, "%s: column %zu: %s\n  %.*s\n  %*s^", p->option, column + 1, what,
                  STR_ARG(str_upto(str_from(p->whole, skipped), 2 * SHOWN_BEFORE)),
                  (int)(column - skipped), "");
    return -1;
}

static int add_node(struct parser *p, struct node node) {
    if (p->expr->nodes.len == MOST_NODES)
        return syntax_error(p, p->rest.ptr, "the expression is too long");
    if (!vec_push(&p->expr->nodes, node))
        return -1;
    return (int)p->expr->nodes.len - 1;
}

static bool is_name_byte(char c) {
    return is_word(c) || c == '.';
}

static int parse_number(struct parser *p) {
    struct str start = p->rest;
    struct str text = str_take(&p->rest, is_name_byte);
    bool in_exponent = is_one_of(str_last(text), "eE") && !str_starts(text, "0x") &&
                       is_one_of(str_at(p->rest, 0), "+-");
    if (in_exponent) {
        p->rest = str_from(p->rest, 1);
        text = str_span(start.ptr, str_end(str_take(&p->rest, is_digit)));
    }
    struct node node = {.op = OP_NUMBER};
    if (weight_parse_field(text, &node.number) != NUMBER_OK)
        return syntax_error(p, start.ptr, "this is not a number up to " WEIGHT_LIMIT_TEXT);
    return add_node(p, node);
}

// Only a quote is escaped, so that patterns keep their backslashes.
static int parse_string(struct parser *p) {
    const char *start = p->rest.ptr;
    char *copy = arena_copy(&p->expr->strings, p->rest);
    if (!copy)
        return -1;
    size_t length = 0;
    size_t at = 1;
    for (; at < p->rest.len && start[at] != start[0]; at++) {
        if (start[at] == '\\' && str_at(p->rest, at + 1) == '\\')
            copy[length++] = start[at++];
        else if (start[at] == '\\' && str_at(p->rest, at + 1) == start[0])
            at++;
        copy[length++] = start[at];
    }
    if (at == p->rest.len)
        return syntax_error(p, start, "this string has no closing quote");
    p->rest = str_from(p->rest, at + 1);
    return add_node(p, (struct node){.op = OP_STRING, .text = {copy, length}});
}

static int parse_field(struct parser *p) {
    const char *start = p->rest.ptr;
    struct str name;
    if (str_eat(&p->rest, "`")) {
        if (!str_has(p->rest, "`"))
            return syntax_error(p, start, "this name has no closing backquote");
        name = str_split(&p->rest, '`');
    } else {
        name = str_take(&p->rest, is_name_byte);
    }
    if (!name.len)
        return syntax_error(p, start, "expected a number, a field, a string or (");
    int slot = slots_add(p->slots, name, true);
    if (slot == NO_SLOT)
        return syntax_error(p, start, "too many different fields");
    return add_node(p, (struct node){.op = OP_FIELD, .slot = slot});
}

static int parse_level(struct parser *p, int level);

static int parse_group(struct parser *p) {
    int inner = parse_level(p, 0);
    if (inner < 0)
        return -1;
    if (!str_eat(&p->rest, ")"))
        return syntax_error(p, p->rest.ptr, "expected an operator or )");
    return inner;
}

static int parse_unary(struct parser *p, enum operation op) {
    int operand = parse_level(p, UNARY_LEVEL);
    if (operand < 0)
        return -1;
    return add_node(p, (struct node){.op = op, .left = operand});
}

static int parse_operand(struct parser *p) {
    str_take(&p->rest, is_blank);
    char first = str_at(p->rest, 0);
    if (is_digit(first) || first == '.')
        return parse_number(p);
    if (is_one_of(first, "\"'"))
        return parse_string(p);
    if (str_eat(&p->rest, "("))
        return parse_group(p);
    if (str_eat(&p->rest, "-"))
        return parse_unary(p, OP_NEGATE);
    if (str_eat(&p->rest, "!"))
        return parse_unary(p, OP_NOT);
    return parse_field(p);
}

static const struct infix *peek_infix(struct parser *p) {
    str_take(&p->rest, is_blank);
    for (size_t i = 0; i < COUNT_OF(infixes); i++)
        if (str_starts(p->rest, infixes[i].text))
            return &infixes[i];
    return NULL;
}

static bool compile_pattern(struct parser *p, struct node *operand, const char *place) {
    struct pattern_fault fault;
    if (operand->op != OP_STRING) {
        syntax_error(p, place, "expected a pattern in quotes");
        return false;
    }
    operand->pattern = pattern_compile(operand->text, false, &fault);
    if (!operand->pattern && fault.message[0])
        syntax_error(p, place + 1 + fault.offset, fault.message);
    return operand->pattern != NULL;
}

// An operand, and the operators after it that bind at least as tightly as `level`.
static int parse_level(struct parser *p, int level) {
    if (p->nesting == MOST_NESTING)
        return syntax_error(p, p->rest.ptr, "the expression is nested too deeply");
    p->nesting++;
    int left = parse_operand(p);
    while (left >= 0) {
        const struct infix *infix = peek_infix(p);
        if (!infix || infix->level < level)
            break;
        str_eat(&p->rest, infix->text);
        str_take(&p->rest, is_blank);
        const char *place = p->rest.ptr;
        int right = parse_level(p, infix->level + 1);
        if (right < 0)
            return -1;
        bool matches = infix->op == OP_MATCH || infix->op == OP_NO_MATCH;
        if (matches && !compile_pattern(p, &p->expr->nodes.at[right], place))
            return -1;
        left = add_node(p, (struct node){.op = infix->op, .left = left, .right = right});
    }
    p->nesting--;
    return left;
}

bool expr_compile(struct expr *expr, const char *text, const char *option, struct slots *slots,
                  struct diag *diag) {
    struct parser p = {expr, slots, diag, option, str_of(text), str_of(text), 0};
    if (parse_level(&p, 0) < 0)
        return false;
    if (!p.rest.len)
        return true;
    if (str_starts(p.rest, "="))
        syntax_error(&p, p.rest.ptr, "expected an operator; equality is ==");
    else
        syntax_error(&p, p.rest.ptr, "expected an operator");
    return false;
}

void expr_free(struct expr *expr) {
    vec_each (node, &expr->nodes)
        pattern_free(node->pattern);
    vec_free(&expr->nodes);
    arena_free(&expr->strings);
}
