#include "read/callgrind/routes.h"

#include <assert.h>

#include "read/callgrind/order.h"

// Beyond one route for each call, a graph gets so many more for each call, up to a limit. In a
// graph with more calls than that limit, the cheapest ones get no route.
enum { SPARE_ROUTES_PER_CALL = 32, MOST_SPARE_ROUTES = 100000 };

// A function also ran without a caller if the calls to it miss more than this part of its cost.
// Less is put down to rounding by the profiler.
static const double ROOT_MARGIN = 0.01;

// What the graph says that a function cost.
struct balance {
    double spent;    // by itself and in its calls
    double received; // in the calls to it
};

typedef VEC(struct balance) balance_vec;

struct finder {
    struct routes *routes;
    struct call_index out;
    struct call_index in;
    balance_vec balances;       // of the chosen event
    balance_vec first_balances; // of the first event; others, such as memory, need not add up
    id_vec order;
};

static bool find_balances(balance_vec *balances, const struct graph *graph, size_t event) {
    if (!vec_extend(balances, intern_count(&graph->functions)))
        return false;
    for (size_t i = 0; i < intern_count(&graph->sites); i++) {
        const struct site *site = graph_site(graph, i);
        if (site->callee == site->function)
            continue;
        double cost = (double)weight_abs(graph_cost(graph, i, event));
        balances->at[site->function].spent += cost;
        if (site->callee != NO_ID)
            balances->at[site->callee].received += cost;
    }
    return true;
}

static double cost_as_root(const struct finder *f, uint32_t function) {
    struct balance first = f->first_balances.at[function];
    if (first.spent - first.received <= first.spent * ROOT_MARGIN)
        return 0;
    struct balance chosen = f->balances.at[function];
    return MAX(chosen.spent - chosen.received, 0);
}

struct route_range routes_worth(const struct routes *routes, uint32_t function, double cost,
                                double *share) {
    struct route_range range = routes->functions.at[function];
    assert(range.count);
    const struct route *route = routes->all.at + range.first;
    *share = route[0].share;
    uint32_t count = 1;
    while (count < range.count && route[count].share * cost >= routes->least_cost) {
        *share += route[count].share;
        count++;
    }
    return (struct route_range){range.first, count};
}

// Extends the caller's routes by a call. For now their shares are costs, which sum to `cost`.
static bool add_call(struct routes *routes, const struct call *call, double cost) {
    double share;
    struct route_range range = routes_worth(routes, call->caller, cost, &share);
    for (uint32_t i = range.first; i < range.first + range.count; i++) {
        struct route route = routes->all.at[i];
        route.function = call->callee;
        route.share *= cost / share;
        if (route.depth == DEEPEST_ROUTE) {
            route.has_gap = true;
        } else {
            route.parent = i;
            route.site = call->site;
            route.depth++;
        }
        if (!vec_push(&routes->all, route))
            return false;
    }
    if (routes->functions.at[call->caller].count > 1)
        routes->are_estimates = true;
    return true;
}

// A call from a function that has no routes yet closes a cycle.
static bool leads_forwards(const struct finder *f, const struct call *call) {
    return f->routes->functions.at[call->caller].count > 0;
}

static bool add_calls_to(struct finder *f, uint32_t function) {
    struct routes *routes = f->routes;
    bool is_crowded = f->in.calls.len > MOST_SPARE_ROUTES;
    const struct call *dearest = NULL;
    each_call (call, &f->in, function) {
        if (leads_forwards(f, call) && (!dearest || call->cost > dearest->cost))
            dearest = call;
    }
    each_call (call, &f->in, function) {
        if (call == dearest || call->cost == 0)
            continue;
        bool is_too_cheap = is_crowded && call->cost < routes->least_cost;
        if (is_too_cheap || !leads_forwards(f, call))
            routes->are_estimates = true;
        else if (!add_call(routes, call, call->cost))
            return false;
    }
    double own = cost_as_root(f, function);
    if (!dearest || own > 0) {
        struct route root = {.function = function, .parent = NO_ID, .share = MAX(own, 1)};
        if (!vec_push(&routes->all, root))
            return false;
    }
    if (!dearest || (own > 0 && dearest->cost == 0))
        return true;
    return add_call(routes, dearest, MAX(dearest->cost, 1));
}

static int compare_routes(const void *left, const void *right) {
    const struct route *a = left;
    const struct route *b = right;
    if (a->share != b->share)
        return COMPARE(b->share, a->share);
    if (a->parent != b->parent)
        return COMPARE(a->parent, b->parent);
    return COMPARE(a->site, b->site);
}

static bool add_function(struct finder *f, uint32_t function) {
    struct routes *routes = f->routes;
    size_t first = routes->all.len;
    if (!add_calls_to(f, function))
        return false;
    struct route *added = routes->all.at + first;
    size_t count = routes->all.len - first;
    assert(count);
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += added[i].share;
    for (size_t i = 0; i < count; i++)
        added[i].share /= sum;
    qsort(added, count, sizeof *added, compare_routes);
    routes->functions.at[function] = (struct route_range){(uint32_t)first, (uint32_t)count};
    return true;
}

// If each spare route weighs this much, there cannot be too many.
static double find_least_cost(const struct finder *f) {
    double sum = 0;
    vec_each (balance, &f->balances)
        sum += balance->spent;
    size_t spare = MIN((f->in.calls.len + 1) * SPARE_ROUTES_PER_CALL, MOST_SPARE_ROUTES);
    return sum / (double)spare;
}

bool routes_find(struct routes *routes, const struct graph *graph, size_t event) {
    struct finder f = {.routes = routes};
    bool ok =
        call_index_build(&f.out, graph, event, BY_CALLER) &&
        call_index_build(&f.in, graph, event, BY_CALLEE) &&
        find_balances(&f.balances, graph, event) && find_balances(&f.first_balances, graph, 0) &&
        order_functions(&f.out, &f.in, &f.order) && vec_extend(&routes->functions, f.order.len);
    routes->least_cost = find_least_cost(&f);
    for (size_t i = 0; ok && i < f.order.len; i++)
        ok = add_function(&f, f.order.at[i]);
    call_index_free(&f.out);
    call_index_free(&f.in);
    vec_free(&f.balances);
    vec_free(&f.first_balances);
    vec_free(&f.order);
    return ok;
}

void routes_free(struct routes *routes) {
    vec_free(&routes->all);
    vec_free(&routes->functions);
    *routes = (struct routes){0};
}
