#include "read/callgrind/stacks.h"

#include <math.h>

#include "read/callgrind/routes.h"
#include "read/reader.h"
#include "symbol/tidy.h"

struct builder {
    const struct part *part;
    struct collector *collector;
    struct caveats *caveats;
    struct routes routes;
    id_vec site_frames; // by site: the id of its frame plus 1, or 0 until it is needed
    id_vec frames;      // the stack being built
    struct buf name;
};

// Returns the index of the quote after a name's first function, or the length. The quote of a
// lifetime, as in Rust's `Chars<'a>` or `&'a str`, is part of the function.
static size_t find_mark(struct str name) {
    for (size_t i = 1; i < name.len; i++) {
        if (name.ptr[i] != '\'')
            continue;
        struct str before = str_upto(name, i);
        bool is_qualifier =
            str_ends(before, ") &") || str_ends(before, "const &") || str_ends(before, " &&");
        if (is_qualifier || !is_one_of(str_last(before), "<& "))
            return i;
    }
    return name.len;
}

// Removes the first function from callgrind's NAME['LEVEL]['CALLER]...
static struct str take_function(struct str *name) {
    struct str function = str_upto(*name, find_mark(*name));
    *name = str_from(*name, function.len + 1);
    struct str rest = *name;
    if (str_all(str_split(&rest, '\''), is_digit))
        *name = rest;
    return function;
}

// Returns the function's own name, and sets `callers` to those that it is named with.
static struct str split_name(const struct part *part, uint32_t function, struct str *callers) {
    struct str name = intern_key(part->texts, graph_function(&part->graph, function)->name);
    *callers = STR("");
    if (part->creator != CREATOR_CALLGRIND)
        return name;
    *callers = name;
    return take_function(callers);
}

static struct str if_known(struct str text) {
    return str_is(text, "???") ? STR("") : text;
}

static uint32_t add_frame(struct builder *b, struct frame frame) {
    frame.function = if_known(frame.function);
    enum creator creator = b->part->creator;
    bool is_native = creator == CREATOR_CALLGRIND || creator == CREATOR_UNNAMED;
    if (is_native && frame.function.len && !str_is(frame.function, "(below main)")) {
        b->name.len = 0;
        symbol_tidy(&b->name, frame.function);
        if (b->name.failed)
            return NO_ID;
        frame.function = buf_str(&b->name);
    }
    return collector_frame(b->collector, &frame);
}

static bool push_frame(struct builder *b, uint32_t frame) {
    return frame != NO_ID && vec_push(&b->frames, frame);
}

static bool push_site(struct builder *b, uint32_t id) {
    if (b->site_frames.at[id])
        return push_frame(b, b->site_frames.at[id] - 1);
    const struct part *part = b->part;
    const struct site *site = graph_site(&part->graph, id);
    const struct function *function = graph_function(&part->graph, site->function);
    struct str callers;
    struct frame frame = {
        .function = split_name(part, site->function, &callers),
        .file = if_known(intern_key(part->texts, site->file)),
        .line = site->line,
        .object = if_known(intern_key(part->texts, function->object)),
    };
    uint32_t added = add_frame(b, frame);
    b->site_frames.at[id] = added + 1;
    return push_frame(b, added);
}

// A root may be named with callers that ran before the recording began.
static bool push_named_callers(struct builder *b, uint32_t root) {
    struct str callers;
    split_name(b->part, root, &callers);
    for (size_t i = 0; callers.len && i < DEEPEST_ROUTE; i++)
        if (!push_frame(b, add_frame(b, (struct frame){.function = take_function(&callers)})))
            return false;
    return true;
}

static bool build_stack(struct builder *b, uint32_t site, const struct route *route) {
    b->frames.len = 0;
    const struct event *owner = &b->part->owner;
    if ((owner->has & HAS_PID) && !collector_push_thread(b->collector, &b->frames, owner))
        return false;
    size_t labels = b->frames.len;
    if (!push_site(b, site))
        return false;
    if (route->has_gap) {
        b->caveats->has_gaps = true;
        if (!collector_push_function(b->collector, &b->frames, STR(TRUNCATED_NAME)))
            return false;
    }
    for (; route->parent != NO_ID; route = &b->routes.all.at[route->parent])
        if (!push_site(b, route->site))
            return false;
    if (!push_named_callers(b, route->function))
        return false;
    ids_reverse(b->frames.at + labels, b->frames.len - labels);
    return true;
}

static bool add_cost(struct builder *b, size_t event, weight_t cost) {
    const struct counted_event *counted = &b->part->events[event];
    if (weight_abs(cost) > WEIGHT_MAX / counted->scale)
        return diag_fail(collector_diag(b->collector),
                         "%s: a cost is beyond " WEIGHT_LIMIT_TEXT "; check the file for damage",
                         collector_input_name(b->collector));
    struct event sample = b->part->owner;
    sample.stack = stack_of(&b->frames);
    sample.name = counted->name;
    sample.weight = cost * counted->scale;
    sample.has |= HAS_WEIGHT;
    return collector_add(b->collector, counted->metric, &sample);
}

// Divides a cost into whole numbers. Rounding their running sum makes them add up exactly.
static bool divide_cost(struct builder *b, uint32_t id, size_t event) {
    const struct site *site = graph_site(&b->part->graph, id);
    weight_t cost = graph_cost(&b->part->graph, id, event);
    weight_t size = weight_abs(cost);
    struct route_range range = b->routes.functions.at[site->function];
    double all_shares = 1;
    // Every line by every route would be too many stacks.
    bool is_too_fine = collector_needs_lines(b->collector) && b->routes.are_estimates;
    if (is_too_fine)
        range = routes_worth(&b->routes, site->function, (double)size, &all_shares);

    double shares = 0;
    weight_t given = 0;
    for (uint32_t i = 0; i < range.count && given < size; i++) {
        const struct route *route = &b->routes.all.at[range.first + i];
        shares += route->share;
        weight_t due = (weight_t)round((double)size * shares / all_shares);
        if (due > size || i + 1 == range.count)
            due = size;
        weight_t piece = due - given;
        given = due;
        if (!piece)
            continue;
        if (!build_stack(b, id, route) || !add_cost(b, event, cost < 0 ? -piece : piece))
            return false;
    }
    return true;
}

static void note_caveats(struct builder *b) {
    const struct graph *graph = &b->part->graph;
    bool has_calls = false;
    vec_each (route, &b->routes.all)
        has_calls |= route->parent != NO_ID;
    if (!has_calls)
        return;
    for (uint32_t function = 0; function < intern_count(&graph->functions); function++) {
        struct str callers;
        split_name(b->part, function, &callers);
        if (callers.len) {
            b->caveats->few_callers |= b->routes.are_estimates;
            return;
        }
    }
    b->caveats->only_pairs = true;
}

static bool add_event(struct builder *b, size_t event) {
    const struct graph *graph = &b->part->graph;
    routes_free(&b->routes);
    b->frames.len = 0;
    for (uint32_t site = 0; site < intern_count(&graph->sites); site++) {
        weight_t cost = graph_cost(graph, site, event);
        if (!cost || graph_site(graph, site)->callee != NO_ID)
            continue;
        if (!collector_needs_stack(b->collector, b->part->events[event].metric)) {
            if (!add_cost(b, event, cost))
                return false;
            continue;
        }
        if (!b->routes.all.len) {
            if (!routes_find(&b->routes, graph, event))
                return false;
            note_caveats(b);
        }
        if (!divide_cost(b, site, event))
            return false;
    }
    return true;
}

bool part_add_stacks(const struct part *part, struct collector *collector,
                     struct caveats *caveats) {
    struct builder b = {.part = part, .collector = collector, .caveats = caveats};
    bool ok = vec_extend(&b.site_frames, intern_count(&part->graph.sites));
    for (size_t event = 0; ok && event < part->graph.events; event++)
        ok = add_event(&b, event);
    routes_free(&b.routes);
    vec_free(&b.site_frames);
    vec_free(&b.frames);
    buf_free(&b.name);
    return ok;
}
