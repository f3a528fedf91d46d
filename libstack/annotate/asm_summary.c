#include "annotate/asm_summary.h"

enum { BUSIEST_SLOTS = 8 };

// The weight of the instructions that have something in common.
struct tally {
    struct str name;
    struct instruction_weight weight;
};

// The zero value is empty.
struct tallies {
    struct intern names;
    VEC(struct tally) all; // by the id of the name, until they are sorted
};

static bool tally_add(struct tallies *tallies, struct str name, struct instruction_weight weight) {
    uint32_t id = intern_add(&tallies->names, name);
    if (id == NO_ID || !vec_extend(&tallies->all, (size_t)id + 1))
        return false;
    struct tally *tally = &tallies->all.at[id];
    tally->name = name;
    weight_add(&tally->weight.self, weight.self);
    weight_add(&tally->weight.total, weight.total);
    return true;
}

static void tallies_free(struct tallies *tallies) {
    intern_free(&tallies->names);
    vec_free(&tallies->all);
}

static int heaviest_first(const void *left, const void *right) {
    const struct tally *a = left;
    const struct tally *b = right;
    if (a->weight.self != b->weight.self)
        return COMPARE(b->weight.self, a->weight.self);
    return str_compare(a->name, b->name);
}

static void add_title(const struct listing *listing, const char *title) {
    buf_printf(&listing->out->buf, "\n  %s:\n", title);
}

static void add_tally(const struct listing *listing, const struct hot_function *function,
                      const struct tally *tally) {
    size_t row_start = listing->out->buf.len;
    listing_weights(listing, function, tally->weight.self, tally->weight.total);
    listing_end_row(listing, row_start, tally->name);
}

// Sorts the tallies, and appends the first `most` under a title, unless there are none.
static void add_ranking(const struct listing *listing, const struct hot_function *function,
                        const char *title, struct tallies *tallies, size_t most) {
    if (!tallies->all.len)
        return;
    vec_sort(&tallies->all, heaviest_first);
    add_title(listing, title);
    for (size_t i = 0; i < MIN(tallies->all.len, most); i++)
        add_tally(listing, function, &tallies->all.at[i]);
}

bool asm_rank_opcodes(const struct listing *listing, const struct hot_function *function,
                      const struct weighed_code *code) {
    struct tallies opcodes = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < code->instructions.len; i++) {
        struct str opcode = code->instructions.at[i].opcode;
        struct instruction_weight weight = code->weights.at[i];
        bool has_weight = weight.self || weight.total;
        if (opcode.len && has_weight)
            ok = tally_add(&opcodes, opcode, weight);
    }
    if (ok)
        add_ranking(listing, function, "IR opcodes", &opcodes, SIZE_MAX);
    tallies_free(&opcodes);
    return ok;
}

static void add_traffic(const struct listing *listing, const struct hot_function *function,
                        struct stack_traffic traffic) {
    if (!traffic.load && !traffic.store) {
        buf_text(&listing->out->buf, "\n  No weight lies on stack loads or stores.\n");
        return;
    }
    struct tally loads = {STR("loads"), {traffic.load, traffic.load}};
    struct tally stores = {STR("stores"), {traffic.store, traffic.store}};
    add_title(listing, "Stack traffic");
    if (traffic.load)
        add_tally(listing, function, &loads);
    if (traffic.store)
        add_tally(listing, function, &stores);
}

bool asm_rank_slots(const struct listing *listing, const struct hot_function *function,
                    const struct weighed_code *code) {
    add_traffic(listing, function, weighed_code_traffic(code, function));

    struct tallies slots = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < code->instructions.len; i++) {
        const struct instruction *instruction = &code->instructions.at[i];
        weight_t self = code->weights.at[i].self;
        if (instruction->access == STACK_NONE || !self)
            continue;
        struct str slot = instruction->slot;
        if (!slot.len)
            slot = STR("pushes and pops");
        ok = tally_add(&slots, slot, (struct instruction_weight){self, self});
    }
    if (ok)
        add_ranking(listing, function, "Busiest slots", &slots, BUSIEST_SLOTS);
    tallies_free(&slots);
    return ok;
}
