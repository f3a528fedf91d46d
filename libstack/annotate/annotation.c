#include "annotate/annotation.h"

#include "annotate/tally.h"

// What a counter counts.
enum counted { COUNTED_FUNCTION, COUNTED_ADDRESS, COUNTED_LINE };

// The weight of a function, or of one of its addresses or lines.
struct counter {
    enum counted kind;
    size_t function;      // an index in the annotation
    uint64_t address;     // of an address
    struct hot_line line; // of a line, with its weights still 0
    uint32_t caller;      // the counter of the line at which a line is inlined, or NO_ID
    struct tally tally;
};

// The counters, and which of them each site adds to.
struct scales {
    struct intern keys; // numbered as the counters
    VEC(struct counter) counters;
    id_vec by_site;     // the counters of all sites, one site after another
    VEC(size_t) starts; // by site, and one more: where its counters start in `by_site`
    struct buf key;     // of the current counter
};

// Appends the id of a counter to `by_site`, and adds the counter if it is new.
static bool use_counter(struct scales *s, struct counter counter) {
    const struct hot_line *line = &counter.line;
    const uint64_t numbers[] = {counter.kind,   counter.function, counter.address,
                                counter.caller, line->line,       line->file.len};
    buf_set(&s->key, STR_OBJECT(numbers));
    buf_add(&s->key, line->file);
    if (counter.caller != NO_ID)
        buf_add(&s->key, line->function);
    if (s->key.failed)
        return false;
    uint32_t id = intern_add(&s->keys, buf_str(&s->key));
    if (id == NO_ID)
        return false;
    if (id == s->counters.len && !vec_push(&s->counters, counter))
        return false;
    return vec_push(&s->by_site, id);
}

static bool add_site(struct scales *s, const struct site *site) {
    const struct counter whole = {COUNTED_FUNCTION, .function = site->function, .caller = NO_ID};
    if (!use_counter(s, whole))
        return false;

    struct counter counter = whole;
    counter.kind = COUNTED_ADDRESS;
    counter.address = site->address;
    if (site->has_address && !use_counter(s, counter))
        return false;

    counter = whole;
    counter.kind = COUNTED_LINE;
    for (size_t i = 0; i < site->source_count; i++) {
        const struct source_frame *source = &site->sources[i];
        if (!source->line && counter.caller == NO_ID)
            continue; // with no call site to stand under, inlined code stands by itself
        counter.line = (struct hot_line){
            .function = source->function, .file = source->file, .line = source->line};
        if (!use_counter(s, counter))
            return false;
        counter.caller = vec_last(&s->by_site);
    }
    return vec_push(&s->starts, s->by_site.len);
}

static void add_path(struct scales *s, const struct site_path *path) {
    for (size_t i = 0; i < path->sites.depth; i++) {
        size_t site = path->sites.frames[i];
        bool is_leaf = i + 1 == path->sites.depth;
        for (size_t at = s->starts.at[site]; at < s->starts.at[site + 1]; at++)
            tally_add(&s->counters.at[s->by_site.at[at]].tally, path, path->weight, is_leaf);
    }
}

static int compare_lines(const void *left, const void *right) {
    const struct hot_line *a = left, *b = right;
    if (!str_eq(a->file, b->file))
        return str_compare(a->file, b->file);
    if (a->line != b->line)
        return COMPARE(a->line, b->line);
    return str_compare(a->function, b->function);
}

static int compare_addresses(const void *left, const void *right) {
    const struct hot_address *a = left, *b = right;
    return COMPARE(a->address, b->address);
}

// Moves a counter's result to its function, or to the line that calls it.
static bool hand_over(struct scales *s, struct counter *counter, struct hot_function *function) {
    struct tally tally = counter->tally;
    if (counter->kind == COUNTED_FUNCTION) {
        function->self = tally.self;
        function->total = tally.total;
        return true;
    }
    if (counter->kind == COUNTED_ADDRESS)
        return vec_push(&function->addresses,
                        (struct hot_address){counter->address, tally.self, tally.total});

    struct hot_line *line = &counter->line;
    line->self = tally.self;
    line->total = tally.total;
    vec_sort(&line->inlined, compare_lines);
    if (counter->caller == NO_ID)
        return vec_push(&function->lines, *line);
    return vec_push(&s->counters.at[counter->caller].line.inlined, *line);
}

static bool weigh(struct scales *s, struct annotation *annotation) {
    if (!vec_push(&s->starts, 0))
        return false;
    vec_each (site, &annotation->sites)
        if (!add_site(s, site))
            return false;
    vec_each (path, &annotation->paths)
        add_path(s, path);

    // An inlined line's counter is younger than its caller's, so the caller is whole in its turn.
    for (; s->counters.len; s->counters.len--) {
        struct counter *counter = &vec_last(&s->counters);
        if (!hand_over(s, counter, &annotation->functions.at[counter->function]))
            return false;
    }
    vec_each (function, &annotation->functions) {
        vec_sort(&function->lines, compare_lines);
        vec_sort(&function->addresses, compare_addresses);
    }
    return true;
}

// A function, with the index by which sites know it.
struct numbered_function {
    struct hot_function function;
    size_t index;
};

static int compare_functions(const void *left, const void *right) {
    const struct numbered_function *first = left, *second = right;
    const struct hot_function *a = &first->function, *b = &second->function;
    if (weight_abs(a->self) != weight_abs(b->self))
        return COMPARE(weight_abs(b->self), weight_abs(a->self));
    if (a->total != b->total)
        return COMPARE(b->total, a->total);
    if (!str_eq(a->name, b->name))
        return str_compare(a->name, b->name);
    return COMPARE(first->index, second->index);
}

static bool sort_functions(struct annotation *annotation) {
    size_t count = annotation->functions.len;
    VEC(struct numbered_function) sorted = {0};
    VEC(size_t) ranks = {0};
    bool ok = vec_extend(&sorted, count) && vec_extend(&ranks, count);
    if (ok) {
        for (size_t i = 0; i < count; i++)
            sorted.at[i] = (struct numbered_function){annotation->functions.at[i], i};
        vec_sort(&sorted, compare_functions);
        for (size_t i = 0; i < count; i++) {
            annotation->functions.at[i] = sorted.at[i].function;
            ranks.at[sorted.at[i].index] = i;
        }
        vec_each (site, &annotation->sites)
            site->function = ranks.at[site->function];
    }
    vec_free(&sorted);
    vec_free(&ranks);
    return ok;
}

static void free_line(struct hot_line *line) {
    vec_each (inlined, &line->inlined)
        free_line(inlined);
    vec_free(&line->inlined);
}

bool annotation_weigh(struct annotation *annotation) {
    struct scales s = {0};
    bool ok = weigh(&s, annotation);
    vec_each (counter, &s.counters)
        free_line(&counter->line);
    intern_free(&s.keys);
    vec_free(&s.counters);
    vec_free(&s.by_site);
    vec_free(&s.starts);
    buf_free(&s.key);
    return ok && sort_functions(annotation);
}

// Sets `matched` if the function of a line, or of any that is inlined there, matches.
static bool match_line(struct pattern *pattern, const struct hot_line *line, bool *matched,
                       struct diag *diag) {
    if (*matched)
        return true;
    if (!pattern_match(pattern, line->function, matched, diag))
        return false;
    vec_each (inlined, &line->inlined)
        if (!match_line(pattern, inlined, matched, diag))
            return false;
    return true;
}

static bool match_function(struct pattern *pattern, const struct hot_function *function,
                           bool *matched, struct diag *diag) {
    if (!pattern_match(pattern, function->name, matched, diag))
        return false;
    vec_each (line, &function->lines)
        if (!match_line(pattern, line, matched, diag))
            return false;
    return true;
}

bool annotation_choose(const struct annotation *annotation, struct pattern *pattern,
                       bool needs_self, function_choice *choice, struct diag *diag) {
    vec_each (function, &annotation->functions) {
        bool is_chosen = function->self || !needs_self;
        if (pattern && !match_function(pattern, function, &is_chosen, diag))
            return false;
        if (is_chosen && !vec_push(choice, function))
            return false;
    }
    return true;
}
