#include "read/callgrind/body.h"

// Aliases below this number index an array.
enum { SMALL_NUMBERS = 1 << 14 };
// So many decimal digits cannot overflow 64 bits.
enum { SAFE_DIGITS = 19, DECIMAL = 10 };

static enum line_status damaged(struct body *body, const char *fault) {
    body->fault = fault;
    return LINE_DAMAGED;
}

static bool take_rare_number(struct str *text, uint64_t *number) {
    struct str word = str_take(text, is_word);
    if (str_starts(word, "0x"))
        return str_to_hex(word, number);
    return str_to_u64(word, number);
}

// Removes a decimal or hexadecimal number from the very start of a text.
static inline bool take_number(struct str *text, uint64_t *number) {
    uint64_t value = 0;
    size_t digits = 0;
    for (; is_digit(str_at(*text, digits)); digits++)
        value = value * DECIMAL + (uint64_t)(text->ptr[digits] - '0');
    if (digits > SAFE_DIGITS || str_at(*text, digits) == 'x')
        return take_rare_number(text, number);
    *text = str_from(*text, digits);
    *number = value;
    return digits > 0;
}

static inline bool ends_word(struct str rest) {
    return !rest.len || is_blank(rest.ptr[0]);
}

// Old cachegrind writes "." for 0. Xdebug's memory and cg_diff's costs can be negative.
static inline bool take_cost(struct str *text, weight_t *cost) {
    *cost = 0;
    str_take(text, is_blank);
    if (!text->len || str_eat(text, "."))
        return ends_word(*text);
    bool is_negative = str_eat(text, "-");
    uint64_t number;
    if (!take_number(text, &number))
        return false;
    *cost = is_negative ? -(weight_t)number : number;
    return ends_word(*text);
}

bool body_take_cost(struct str *text, weight_t *cost) {
    return take_cost(text, cost);
}

// Removes a position, which may be relative to the one that `position` holds.
static bool take_position(struct str *text, uint64_t *position) {
    str_take(text, is_blank);
    if (str_eat(text, "*"))
        return ends_word(*text);
    bool is_later = str_eat(text, "+");
    bool is_earlier = !is_later && str_eat(text, "-");
    uint64_t number;
    if (!take_number(text, &number))
        return false;
    if (is_later)
        *position += number;
    else if (is_earlier)
        *position -= number;
    else
        *position = number;
    return ends_word(*text);
}

// Returns where an alias is kept, or NULL if memory runs out.
static uint32_t *alias_slot(struct aliases *aliases, uint64_t number) {
    id_vec *slots = &aliases->by_small_number;
    size_t index = number;
    if (number >= SMALL_NUMBERS) {
        slots = &aliases->by_large_number;
        index = intern_add(&aliases->large_numbers, STR_OBJECT(number));
    }
    if (index == NO_ID || !vec_extend(slots, index + 1))
        return NULL;
    return &slots->at[index];
}

// Reads "NAME", "(12) NAME" or "(12)", and sets `id` to that of the text.
static enum line_status read_name(struct body *body, enum name_kind kind, struct str text,
                                  uint32_t *id) {
    text = str_trim(text);
    struct str rest = text;
    uint64_t number = 0;
    uint32_t *slot = NULL;
    if (str_eat(&rest, "(") && take_number(&rest, &number) && str_eat(&rest, ")")) {
        slot = alias_slot(&body->aliases[kind], number);
        if (!slot)
            return LINE_FAILED;
        text = str_trim(rest);
    }
    if (slot && !text.len) {
        // The costs that follow belong to nothing that is known, and not to the name before.
        *id = 0;
        if (!*slot)
            return damaged(body, "no earlier line gives a name to this number");
        *id = *slot - 1;
        return LINE_READ;
    }
    *id = intern_add(&body->texts, text);
    if (*id == NO_ID)
        return LINE_FAILED;
    if (slot)
        *slot = *id + 1;
    return LINE_READ;
}

// Returns the id of a function, or NO_ID if memory runs out.
static uint32_t find_function(struct body *body, struct function function) {
    struct graph *graph = &body->part->graph;
    // PHP's names are unique, and old versions of Xdebug do not give a callee's file.
    if (body->part->creator == CREATOR_XDEBUG)
        function.file = 0;
    if (!vec_extend(&body->latest_function, (size_t)function.name + 1))
        return NO_ID;
    uint32_t *latest = &body->latest_function.at[function.name];
    bool is_same = *latest < intern_count(&graph->functions) &&
                   !memcmp(graph_function(graph, *latest), &function, sizeof function);
    if (!is_same)
        *latest = intern_add(&graph->functions, STR_OBJECT(function));
    return *latest;
}

static enum line_status read_function(struct body *body, struct str text) {
    struct function function = {.object = body->object, .file = body->file};
    enum line_status status = read_name(body, NAME_OF_FUNCTION, text, &function.name);
    if (status == LINE_FAILED)
        return status;
    body->function = find_function(body, function);
    body->own_site = NO_ID;
    body->code_file = body->file;
    return body->function == NO_ID ? LINE_FAILED : status;
}

// A callee lies in the caller's object and current file, unless lines since the last call say
// otherwise.
static uint32_t take_callee(struct body *body) {
    struct function callee = body->callee;
    body->callee.object = NO_ID;
    body->callee.file = NO_ID;
    if (callee.object == NO_ID)
        callee.object = body->object;
    if (callee.file == NO_ID)
        callee.file = body->code_file;
    return find_function(body, callee);
}

// Returns the id of the site that a line of costs is about, or NO_ID if memory runs out.
static uint32_t find_site(struct body *body, uint64_t line, bool is_call) {
    struct site site = {.function = body->function, .callee = NO_ID};
    if (body->needs_lines) {
        site.file = body->code_file;
        if (body->has_lines && line <= UINT32_MAX)
            site.line = (uint32_t)line;
    }
    if (is_call) {
        site.callee = take_callee(body);
        if (site.callee == NO_ID)
            return NO_ID;
        return graph_add_site(&body->part->graph, site);
    }
    if (body->own_site == NO_ID || body->needs_lines)
        body->own_site = graph_add_site(&body->part->graph, site);
    return body->own_site;
}

static enum line_status read_costs(struct body *body, struct str text) {
    struct graph *graph = &body->part->graph;
    bool is_call = body->is_in_call;
    body->is_in_call = false;
    if (!graph->events || body->function == NO_ID)
        return damaged(body, "costs come before the events: line or the first fn= line");
    uint64_t line = 0;
    for (size_t i = 0; i < body->positions; i++) {
        line = body->line;
        if (!take_position(&text, &line))
            return damaged(body, "a position is not a number");
    }
    // Whatever its manual says, callgrind does not count on from the position of a call.
    if (!is_call || body->part->creator != CREATOR_CALLGRIND)
        body->line = line;

    weight_t costs[MOST_EVENTS];
    size_t count = 0;
    for (text = str_trim_end(text); text.len; count++) {
        if (count == graph->events)
            return damaged(body, "there are more costs than events");
        if (!take_cost(&text, &costs[count]))
            return damaged(body, "a cost is not a whole number within " WEIGHT_LIMIT_TEXT);
    }
    uint32_t site = find_site(body, line, is_call);
    if (site == NO_ID)
        return LINE_FAILED;
    for (size_t i = 0; i < count; i++) {
        graph->costs.at[site * graph->events + i] += costs[i];
        if (!is_call)
            body->sums[i] += costs[i];
    }
    return LINE_READ;
}

static enum line_status read_call_line(struct body *body, struct str line) {
    if (str_starts(line, "calls=")) {
        body->is_in_call = true;
        if (body->callee.name != NO_ID)
            return LINE_READ;
        body->callee.name = 0;
        return damaged(body, "a call comes before the first cfn= line");
    }
    if (str_eat(&line, "cfn="))
        return read_name(body, NAME_OF_FUNCTION, line, &body->callee.name);
    if (str_eat(&line, "cfi=") || str_eat(&line, "cfl="))
        return read_name(body, NAME_OF_FILE, line, &body->callee.file);
    if (str_eat(&line, "cob="))
        return read_name(body, NAME_OF_OBJECT, line, &body->callee.object);
    return LINE_FOREIGN;
}

// Jumps cost nothing, but their lines may be the first to number a name.
static enum line_status read_jump_line(struct body *body, struct str line) {
    uint32_t unused;
    if (str_eat(&line, "jfi="))
        return read_name(body, NAME_OF_FILE, line, &unused);
    if (str_eat(&line, "jfn="))
        return read_name(body, NAME_OF_FUNCTION, line, &unused);
    if (str_starts(line, "jump=") || str_starts(line, "jcnd="))
        return LINE_READ;
    return LINE_FOREIGN;
}

static enum line_status read_keyed_line(struct body *body, struct str line) {
    if (str_starts(line, "c"))
        return read_call_line(body, line);
    if (str_eat(&line, "fn="))
        return read_function(body, line);
    if (str_eat(&line, "fl=")) {
        enum line_status status = read_name(body, NAME_OF_FILE, line, &body->file);
        body->code_file = body->file;
        return status;
    }
    if (str_eat(&line, "fi=") || str_eat(&line, "fe="))
        return read_name(body, NAME_OF_FILE, line, &body->code_file);
    if (str_eat(&line, "ob="))
        return read_name(body, NAME_OF_OBJECT, line, &body->object);
    return read_jump_line(body, line);
}

enum line_status body_read(struct body *body, struct str line) {
    char first = str_at(line, 0);
    if (is_digit(first) || is_one_of(first, "+-*"))
        return read_costs(body, line);
    bool lacks_costs = body->is_in_call;
    body->is_in_call = false;
    enum line_status status = read_keyed_line(body, line);
    if (status == LINE_READ && lacks_costs)
        return damaged(body, "the costs of the call before this line are missing");
    return status;
}

void body_next_part(struct body *body) {
    graph_free(&body->part->graph);
    body->function = NO_ID;
    body->own_site = NO_ID;
    body->callee = (struct function){NO_ID, NO_ID, NO_ID};
    body->is_in_call = false;
    body->line = 0;
    memset(body->sums, 0, sizeof body->sums);
}

bool body_init(struct body *body, struct part *part, bool needs_lines) {
    *body =
        (struct body){.part = part, .needs_lines = needs_lines, .positions = 1, .has_lines = true};
    *part = (struct part){.texts = &body->texts};
    body_next_part(body);
    return intern_add(&body->texts, STR("")) != NO_ID;
}

void body_free(struct body *body) {
    graph_free(&body->part->graph);
    intern_free(&body->texts);
    vec_free(&body->latest_function);
    for (size_t kind = 0; kind < NAME_KINDS; kind++) {
        vec_free(&body->aliases[kind].by_small_number);
        intern_free(&body->aliases[kind].large_numbers);
        vec_free(&body->aliases[kind].by_large_number);
    }
}
