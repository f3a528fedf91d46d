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
    size_t column = (size_t)(place - p->whole.ptr), skipped = column - MIN(column, SHOWN_BEFORE);
    diag_describe(p->diag, "%s: column %zu: %s\n  %.*s\n  %*s^", p->option, column + 1, what,
                  STR_ARG(str_upto(str_from(p->whole, skipped), 2 * SHOWN_BEFORE)),
                  (int)(column - skipped), "");
    return -1;
}

static int add_node(struct parser *p, struct node node) {
    if (p->expr->nodes.len == MOST_NODES)
        return syntax_error(p, p->rest.ptr, "the expression is too long");
    return vec_push(&p->expr->nodes, node) ? (int)p->expr->nodes.len - 1 : -1;
}

static bool is_name_byte(char c) {
    return is_word(c) || c == '.';
}

static int parse_number(struct parser *p) {
    struct str start = p->rest, text = str_take(&p->rest, is_name_byte);
    bool in_exponent = (str_last(text) | 0x20) == 'e' && !str_starts(text, "0x") &&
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
    size_t length = 0, at = 1;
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
    bool quoted = str_eat(&p->rest, "`");
    if (quoted && !str_has(p->rest, "`"))
        return syntax_error(p, start, "this name has no closing backquote");
    struct str name = quoted ? str_split(&p->rest, '`') : str_take(&p->rest, is_name_byte);
    if (!name.len)
        return syntax_error(p, start, "expected a number, a field, a string or (");
    int slot = slots_add(p->slots, name, true);
    return slot < 0 ? syntax_error(p, start, "too many different fields")
                    : add_node(p, (struct node){.op = OP_FIELD, .slot = slot});
}

static int parse_level(struct parser *p, int level);

static int parse_operand(struct parser *p) {
    str_take(&p->rest, is_blank);
    char first = str_at(p->rest, 0);
    if (is_digit(first) || first == '.')
        return parse_number(p);
    if (first == '"' || first == '\'')
        return parse_string(p);
    if (!is_one_of(first, "(-!"))
        return parse_field(p);
    p->rest = str_from(p->rest, 1);
    int inner = parse_level(p, first == '(' ? 0 : UNARY_LEVEL);
    if (inner < 0)
        return -1;
    if (first != '(')
        return add_node(p, (struct node){.op = first == '-' ? OP_NEGATE : OP_NOT, .left = inner});
    return str_eat(&p->rest, ")") ? inner
                                  : syntax_error(p, p->rest.ptr, "expected an operator or )");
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
    if (operand->op != OP_STRING)
        return syntax_error(p, place, "expected a pattern in quotes") >= 0;
    operand->pattern = pattern_compile(operand->text, false, &fault);
    if (!operand->pattern && fault.message[0])
        syntax_error(p, place + 1 + fault.offset, fault.message);
    return operand->pattern != NULL;
}

// An operand, and the operators after it that bind at least as tightly as `level`.
static int parse_level(struct parser *p, int level) {
    if (++p->nesting > MOST_NESTING)
        return syntax_error(p, p->rest.ptr, "the expression is nested too deeply");
    int left = parse_operand(p);
    for (const struct infix *infix;
         left >= 0 && (infix = peek_infix(p)) && infix->level >= level;) {
        str_eat(&p->rest, infix->text);
        str_take(&p->rest, is_blank);
        const char *place = p->rest.ptr;
        int right = parse_level(p, infix->level + 1);
        bool matches = infix->op == OP_MATCH || infix->op == OP_NO_MATCH;
        if (right < 0 || (matches && !compile_pattern(p, &p->expr->nodes.at[right], place)))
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
    return !p.rest.len || syntax_error(&p, p.rest.ptr,
                                       p.rest.ptr[0] == '=' ? "expected an operator; equality is =="
                                                            : "expected an operator") >= 0;
}

void expr_free(struct expr *expr) {
    vec_each (node, &expr->nodes)
        pattern_free(node->pattern);
    vec_free(&expr->nodes);
    arena_free(&expr->strings);
}
