// The weight of stack loads and stores: ranked by function, or as the leaves of all stacks.
#include "annotate/listing.h"
#include "annotate/tsv.h"
#include "annotate/weighed.h"
#include "base/sort.h"
#include "model/folded.h"

enum { SHARE_WIDTH = 8 }; // columns

// Warns that so much weight, if any, could be neither counted as stack traffic nor ruled out.
static void warn_of_unknown(const struct listing *listing, weight_t unknown) {
    if (!unknown)
        return;
    diag_warn(listing->out->diag,
              "%.2f%% of the weight could not be classified for lack of its code, and is not "
              "counted as stack traffic; --asm says what a function lacks",
              weight_percent(unknown, listing->annotation->total));
}

// The ranking

struct ranked {
    const struct hot_function *function;
    struct stack_traffic traffic;
    size_t place; // among the chosen functions, which settles ties
};

struct spill_ranking {
    VEC(struct ranked) rows;
    struct stack_traffic sum; // of all rows
};

static weight_t both_ways(struct stack_traffic traffic) {
    return traffic.load + traffic.store;
}

static int busiest_first(const void *left, const void *right) {
    const struct ranked *a = left;
    const struct ranked *b = right;
    if (both_ways(a->traffic) != both_ways(b->traffic))
        return COMPARE(both_ways(b->traffic), both_ways(a->traffic));
    return COMPARE(a->place, b->place);
}

static bool rank(struct spill_ranking *ranking, struct code_library *library,
                 const function_choice *functions, struct weighed_code *code) {
    for (size_t i = 0; i < functions->len; i++) {
        const struct hot_function *function = functions->at[i];
        if (!function->self)
            continue;
        if (!weighed_code_load(code, library, function, false))
            return false;
        struct stack_traffic traffic = weighed_code_traffic(code, function);
        if (!vec_push(&ranking->rows, (struct ranked){function, traffic, i}))
            return false;
        weight_add(&ranking->sum.load, traffic.load);
        weight_add(&ranking->sum.store, traffic.store);
        weight_add(&ranking->sum.unknown, traffic.unknown);
    }
    vec_sort(&ranking->rows, busiest_first);
    return true;
}

static bool write_table(const struct listing *listing, const struct spill_ranking *ranking) {
    struct buf *out = &listing->out->buf;
    buf_text(out, "name\tself\tstack_load\tstack_store\n");
    for (size_t i = 0; i < MIN(ranking->rows.len, listing->style.rows); i++) {
        const struct ranked *row = &ranking->rows.at[i];
        tsv_cell(out, row->function->name);
        buf_char(out, '\t');
        weight_format(out, row->function->self);
        buf_char(out, '\t');
        weight_format(out, row->traffic.load);
        buf_char(out, '\t');
        weight_format(out, row->traffic.store);
        buf_char(out, '\n');
        if (!output_spill(listing->out))
            return false;
    }
    warn_of_unknown(listing, ranking->sum.unknown);
    return true;
}

static void add_share(struct buf *out, weight_t part, weight_t whole) {
    buf_printf(out, " %*.2f%%", SHARE_WIDTH - 2, weight_percent(part, whole));
}

static void add_overview(const struct listing *listing, struct stack_traffic sum) {
    struct buf *out = &listing->out->buf;
    weight_t total = listing->annotation->total;
    buf_printf(out, "Stack traffic: %.2f%% (loads %.2f%%, stores %.2f%%)\n",
               weight_percent(both_ways(sum), total), weight_percent(sum.load, total),
               weight_percent(sum.store, total));
    if (sum.unknown)
        buf_printf(out, "Not classified, for lack of code: %.2f%%\n",
                   weight_percent(sum.unknown, total));
}

static void add_titles(const struct listing *listing) {
    struct buf *out = &listing->out->buf;
    const int amount = LISTING_AMOUNT_WIDTH;
    size_t row_start = out->len;
    listing_ink(listing, LISTING_BOLD);
    buf_printf(out, "%*s%*s%*s%*s", amount, "stack", SHARE_WIDTH, "%", amount, "loads", amount,
               "stores");
    buf_printf(out, "%*s%*s  ", amount, "self", SHARE_WIDTH, "of self");
    listing_end_row(listing, row_start, STR("name"));
}

static void add_row(const struct listing *listing, const struct ranked *row) {
    struct buf *out = &listing->out->buf;
    weight_t traffic = both_ways(row->traffic);
    size_t row_start = out->len;
    listing_amount(listing, traffic);
    add_share(out, traffic, listing->annotation->total);
    listing_amount(listing, row->traffic.load);
    listing_amount(listing, row->traffic.store);
    listing_amount(listing, row->function->self);
    if (row->function->routine)
        add_share(out, traffic, row->function->self);
    else
        buf_printf(out, "%*s", SHARE_WIDTH, "no code");
    buf_text(out, "  ");
    listing_end_row(listing, row_start, row->function->name);
}

static bool write_for_people(const struct listing *listing, const struct spill_ranking *ranking) {
    struct buf *out = &listing->out->buf;
    add_overview(listing, ranking->sum);
    buf_char(out, '\n');
    add_titles(listing);
    size_t count = MIN(ranking->rows.len, listing->style.rows);
    for (size_t i = 0; i < count; i++) {
        add_row(listing, &ranking->rows.at[i]);
        if (!output_spill(listing->out))
            return false;
    }
    if (count < ranking->rows.len)
        buf_printf(out, "%zu more; -n 0 shows all\n", ranking->rows.len - count);
    return true;
}

bool spills_ranking_write(const struct listing *listing, const function_choice *functions,
                          bool as_tsv) {
    struct spill_ranking ranking = {0};
    struct weighed_code code = {0};
    bool ok = rank(&ranking, listing->annotation->library, functions, &code);
    if (ok && as_tsv)
        ok = write_table(listing, &ranking);
    else if (ok)
        ok = write_for_people(listing, &ranking);
    weighed_code_free(&code);
    vec_free(&ranking.rows);
    return ok;
}

// The stacks

// The profile of --spills --folded, while it is built.
struct spill_profile {
    const struct annotation *annotation;
    struct profile profile;
    keyed_vec order;               // the annotation's stacks by routine, to decode each just once
    const struct routine *decoded; // whose instructions these are
    instruction_vec instructions;
    id_vec frames;    // scratch
    weight_t unknown; // of the stacks whose last instruction is not known
};

// Copies the annotation's header and names, which keep their ids, and puts its stacks in order.
static bool prepare(struct spill_profile *spills, struct diag *diag) {
    const struct annotation *annotation = spills->annotation;
    const struct profile *original = annotation->profile;
    if (!profile_header_merge(&spills->profile.header, &original->header, "", diag))
        return false;
    for (size_t id = 0; id < intern_count(&original->names); id++) {
        if (intern_add(&spills->profile.names, profile_name(original, id)) == NO_ID)
            return false;
    }
    for (size_t i = 0; i < annotation->stacks.len; i++) {
        uintptr_t routine = (uintptr_t)annotation->stacks.at[i].routine;
        if (!vec_push(&spills->order, (struct keyed){routine, i}))
            return false;
    }
    return sort_keyed(&spills->order);
}

// Finds how the instruction at a stack's leaf uses the stack.
static bool classify(struct spill_profile *spills, const struct placed_stack *stack,
                     enum stack_access *access) {
    *access = STACK_NONE;
    if (!stack->routine) {
        weight_add(&spills->unknown, stack->weight);
        return true;
    }
    if (stack->routine != spills->decoded) {
        struct code_library *library = spills->annotation->library;
        if (!routine_decode(library, stack->routine, false, &spills->instructions))
            return false;
        spills->decoded = stack->routine;
    }
    size_t index = instructions_find(&spills->instructions, stack->address);
    if (index < spills->instructions.len)
        *access = spills->instructions.at[index].access;
    else
        weight_add(&spills->unknown, stack->weight);
    return true;
}

static bool add_stack(struct spill_profile *spills, const struct placed_stack *stack) {
    static const char *const leaves[] = {
        [STACK_LOAD] = "[stack load]",
        [STACK_STORE] = "[stack store]",
    };
    enum stack_access access;
    if (!classify(spills, stack, &access))
        return false;
    if (access == STACK_NONE)
        return profile_queue(&spills->profile, stack->names, stack->weight);

    id_vec *frames = &spills->frames;
    frames->len = 0;
    return ids_append(frames, stack->names.frames, stack->names.depth) &&
           name_push(&spills->profile.names, frames, str_of(leaves[access])) &&
           profile_queue(&spills->profile, stack_of(frames), stack->weight);
}

static bool build(struct spill_profile *spills, struct diag *diag) {
    if (!prepare(spills, diag))
        return false;
    vec_each (item, &spills->order) {
        if (!add_stack(spills, &spills->annotation->stacks.at[item->value]))
            return false;
    }
    return profile_flush(&spills->profile);
}

bool spills_folded_write(const struct listing *listing, int threads) {
    struct spill_profile spills = {.annotation = listing->annotation};
    bool ok = build(&spills, listing->out->diag);
    if (ok) {
        warn_of_unknown(listing, spills.unknown);
        ok = folded_write(&spills.profile, listing->out, threads);
    }
    profile_free(&spills.profile);
    vec_free(&spills.order);
    vec_free(&spills.instructions);
    vec_free(&spills.frames);
    return ok;
}
