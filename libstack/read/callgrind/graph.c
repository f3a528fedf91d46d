#include "read/callgrind/graph.h"

uint32_t graph_add_site(struct graph *graph, struct site site) {
    uint32_t id = intern_add(&graph->sites, STR_OBJECT(site));
    if (id == NO_ID || !vec_extend(&graph->costs, ((size_t)id + 1) * graph->events))
        return NO_ID;
    return id;
}

void graph_free(struct graph *graph) {
    intern_free(&graph->functions);
    intern_free(&graph->sites);
    vec_free(&graph->costs);
}

// Returns the function under which a site is listed, or NO_ID if it is not.
static uint32_t owner_of(const struct site *site, enum call_end end) {
    if (site->callee == NO_ID || site->callee == site->function)
        return NO_ID;
    return end == BY_CALLER ? site->function : site->callee;
}

bool call_index_build(struct call_index *index, const struct graph *graph, size_t event,
                      enum call_end end) {
    size_t functions = intern_count(&graph->functions);
    size_t sites = intern_count(&graph->sites);
    if (!vec_extend(&index->starts, functions + 1))
        return false;
    // A counting sort: find where each function's calls end, and fill them in backwards.
    uint32_t *starts = index->starts.at;
    for (size_t i = 0; i < sites; i++) {
        uint32_t owner = owner_of(graph_site(graph, i), end);
        if (owner != NO_ID)
            starts[owner]++;
    }
    for (size_t i = 0; i < functions; i++)
        starts[i + 1] += starts[i];
    // The spare element gives each_call an array to point into even if there are no calls.
    if (!vec_extend(&index->calls, (size_t)starts[functions] + 1))
        return false;
    index->calls.len--;
    for (size_t i = sites; i-- > 0;) {
        const struct site *site = graph_site(graph, i);
        uint32_t owner = owner_of(site, end);
        if (owner == NO_ID)
            continue;
        double cost = (double)weight_abs(graph_cost(graph, i, event));
        starts[owner]--;
        index->calls.at[starts[owner]] =
            (struct call){site->function, site->callee, (uint32_t)i, cost};
    }
    return true;
}

void call_index_free(struct call_index *index) {
    vec_free(&index->calls);
    vec_free(&index->starts);
}
