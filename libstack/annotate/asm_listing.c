// A function's instructions, for people.
#include "annotate/asm_summary.h"
#include "annotate/gutter.h"

enum {
    SHORTEST_FOLD = 3,   // instructions; a row that says so saves nothing on fewer
    DEEPEST_INDENT = 12, // levels of inlining
    MNEMONIC_WIDTH = 7,  // columns
};

static const struct instruction_weight NO_WEIGHT = {0};

// One listing, while it is written.
struct page {
    const struct listing *listing;
    const struct hot_function *function;
    bool marks_spills;
    struct weighed_code code;
    instruction_flags shown;   // the rest are folded away
    instruction_flags reached; // scratch for closes_loop
    struct gutter gutter;
    int address_width;
    struct intern lines; // those that have been written since the last fold
    uint32_t line;       // the id among them of the last instruction's
    struct str opcode;   // of that instruction
    struct buf key;      // scratch for line_id
    struct buf text;     // the untrusted end of the current row
};

// Choosing what to show

static void show_context(struct page *page) {
    size_t count = page->shown.len;
    size_t context = MIN(page->listing->style.context, count);
    size_t done = 0;
    for (size_t i = 0; i < count; i++) {
        struct instruction_weight weight = page->code.weights.at[i];
        if (!listing_is_hot(page->listing, page->function, weight.self, weight.total))
            continue;
        done = MAX(done, i - MIN(i, context));
        for (; done < MIN(i + context + 1, count); done++)
            page->shown.at[done] = true;
    }
}

// Returns whether an instruction jumps back to one from which execution comes down to it again.
// Compilers also jump back from rare paths that they have moved to the end, which is no loop.
static bool closes_loop(struct page *page, size_t jump) {
    const instruction_vec *instructions = &page->code.instructions;
    size_t head = instructions_jump_target(instructions, jump);
    if (head > jump)
        return false;
    bool *reached = page->reached.at;
    memset(reached + head, 0, (jump - head + 1) * sizeof *reached);
    reached[head] = true;
    for (size_t i = head; i < jump; i++) {
        if (!reached[i])
            continue;
        enum flow flow = instructions->at[i].flow;
        if (flow != FLOW_JUMP && flow != FLOW_RETURN)
            reached[i + 1] = true;
        size_t target = instructions_jump_target(instructions, i);
        if (target <= jump)
            reached[target] = true;
    }
    return reached[jump];
}

// Shows the head of each loop whose end is shown, so that its arrow is whole.
static void show_loop_heads(struct page *page) {
    for (size_t i = 0; i < page->shown.len; i++) {
        if (page->shown.at[i] && closes_loop(page, i))
            page->shown.at[instructions_jump_target(&page->code.instructions, i)] = true;
    }
}

// Returns how many instructions in a row are folded away, from this one on.
static size_t fold_length(const struct page *page, size_t first) {
    size_t end = first;
    while (end < page->shown.len && !page->shown.at[end])
        end++;
    return end - first;
}

static void show_short_folds(struct page *page) {
    size_t i = 0;
    while (i < page->shown.len) {
        size_t length = fold_length(page, i);
        if (length < SHORTEST_FOLD)
            memset(page->shown.at + i, true, length * sizeof *page->shown.at);
        i += length + 1;
    }
}

static int hex_digits(uint64_t value) {
    int digits = 1;
    for (; value > 0xf; value >>= 4)
        digits++;
    return digits;
}

static bool lay_out(struct page *page) {
    const instruction_vec *instructions = &page->code.instructions;
    if (!vec_extend(&page->shown, instructions->len))
        return false;
    if (!vec_extend(&page->reached, instructions->len))
        return false;
    show_context(page);
    if (page->listing->style.context > 0) {
        show_loop_heads(page);
        show_short_folds(page);
    }
    page->address_width = hex_digits(vec_last(instructions).address);
    page->gutter.draws_boxes = page->listing->style.color;
    return gutter_lay_out(&page->gutter, instructions, &page->shown);
}

// Rows between instructions

// Writes the page's text as a row above an instruction.
static void write_remark(struct page *page, size_t index, struct instruction_weight weight,
                         enum listing_ink ink) {
    const struct listing *listing = page->listing;
    struct buf *out = &listing->out->buf;
    size_t row_start = out->len;
    listing_weights(listing, page->function, weight.self, weight.total);
    gutter_above(out, &page->gutter, index);
    buf_char(out, ' ');
    listing_ink(listing, ink);
    listing_end_row(listing, row_start, buf_str(&page->text));
    page->text.len = 0;
}

// Writes the row that stands for cold instructions, with what little weight they have.
static void write_fold(struct page *page, size_t first, size_t length) {
    struct instruction_weight sum = {0};
    for (size_t i = first; i < first + length; i++) {
        weight_add(&sum.self, page->code.weights.at[i].self);
        weight_add(&sum.total, page->code.weights.at[i].total);
    }
    buf_printf(&page->text, "... %zu instruction%s", length, plural(length));
    write_remark(page, first, sum, LISTING_DIM);
    intern_free(&page->lines);
    page->opcode = STR("");
}

// Returns the id of a line within the inlined call `caller`, or NO_ID if memory runs out.
static uint32_t line_id(struct page *page, uint32_t caller, const struct source_frame *source) {
    struct buf *key = &page->key;
    buf_set(key, STR_OBJECT(caller));
    buf_add(key, STR_OBJECT(source->line));
    buf_add(key, source->file);
    buf_add(key, source->function);
    if (key->failed)
        return NO_ID;
    return intern_add(&page->lines, buf_str(key));
}

// Writes "file:line  text", and for inlined code the function's name.
static bool write_source(struct page *page, size_t index, size_t depth) {
    const struct source_frame *source = &page->code.instructions.at[index].sources[depth];
    bool has_line = source->file.len && source->line;
    if (!has_line && depth == 0)
        return true;

    struct buf *text = &page->text;
    buf_printf(text, "%*s", (int)MIN(depth, DEEPEST_INDENT), "");
    if (has_line) {
        const struct source_file *file = source_files_get(page->listing->files, source->file);
        if (!file)
            return false;
        buf_add(text, str_basename(source->file));
        buf_printf(text, ":%" PRIu64, source->line);
        if (source->line <= file->lines.len) {
            buf_text(text, "  ");
            buf_add(text, str_trim(file->lines.at[source->line - 1]));
        }
    }
    if (depth > 0) {
        buf_text(text, "  [inlined ");
        buf_add(text, source->function);
        buf_char(text, ']');
    }
    write_remark(page, index, NO_WEIGHT, LISTING_DIM);
    return true;
}

// Writes an instruction's line if that differs from the one before. Compilers shuffle the
// instructions of nearby lines, so the calls that lead to it are written only the first time.
static bool write_sources(struct page *page, size_t index) {
    const struct instruction *instruction = &page->code.instructions.at[index];
    uint32_t id = NO_ID;
    for (size_t depth = 0; depth < instruction->source_count; depth++) {
        size_t known = intern_count(&page->lines);
        id = line_id(page, id, &instruction->sources[depth]);
        if (id == NO_ID)
            return false;
        bool is_new = id == known;
        bool is_innermost = depth + 1 == instruction->source_count;
        bool is_wanted = is_new || (is_innermost && id != page->line);
        if (is_wanted && !write_source(page, index, depth))
            return false;
    }
    page->line = id;
    return true;
}

// Writes an instruction's IR opcode if that differs from the one before.
static void write_opcode(struct page *page, size_t index) {
    struct str opcode = page->code.instructions.at[index].opcode;
    if (str_eq(opcode, page->opcode))
        return;
    page->opcode = opcode;
    buf_text(&page->text, "IR: ");
    buf_add(&page->text, opcode.len ? opcode : STR("none"));
    write_remark(page, index, NO_WEIGHT, LISTING_BOLD);
}

// Instructions

// Appends an instruction with its operands in a column, and the name of its target.
static void format_instruction(struct buf *text, const struct instruction *instruction) {
    struct str operands = instruction->text;
    struct str mnemonic = str_word(&operands);
    buf_add(text, mnemonic);
    buf_printf(text, "%*s", MAX(MNEMONIC_WIDTH - (int)mnemonic.len, 0) + 1, "");
    buf_add(text, str_trim(operands));
    if (!instruction->target_name.len)
        return;
    buf_text(text, " <");
    buf_add(text, instruction->target_name);
    buf_char(text, '>');
}

static void write_instruction(struct page *page, size_t index) {
    static const char *const marks[] = {
        [STACK_NONE] = "       ",
        [STACK_LOAD] = "load   ",
        [STACK_STORE] = "store  ",
    };
    const struct instruction *instruction = &page->code.instructions.at[index];
    struct instruction_weight weight = page->code.weights.at[index];
    struct buf *out = &page->listing->out->buf;
    size_t row_start = out->len;
    listing_weights(page->listing, page->function, weight.self, weight.total);
    gutter_beside(out, &page->gutter, index);
    buf_printf(out, "   %*" PRIx64 "  ", page->address_width, instruction->address);
    if (page->marks_spills)
        buf_text(out, marks[instruction->access]);

    format_instruction(&page->text, instruction);
    if (closes_loop(page, index))
        buf_text(&page->text, "  # loop");
    listing_end_row(page->listing, row_start, buf_str(&page->text));
    page->text.len = 0;
}

static bool write_instructions(struct page *page) {
    size_t index = 0;
    while (index < page->shown.len) {
        size_t folded = fold_length(page, index);
        if (folded > 0) {
            write_fold(page, index, folded);
            index += folded;
            continue;
        }
        if (!write_sources(page, index))
            return false;
        write_opcode(page, index);
        write_instruction(page, index);
        if (!output_spill(page->listing->out))
            return false;
        index++;
    }
    return !page->text.failed;
}

// Whole listings

static void write_titles(const struct listing *listing, const char *last) {
    size_t row_start = listing->out->buf.len;
    listing_ink(listing, LISTING_BOLD);
    listing_weight_titles(listing);
    listing_end_row(listing, row_start, str_of(last));
}

// Writes the weights of a function whose code cannot be had.
static bool write_addresses(const struct listing *listing, const struct hot_function *function) {
    struct buf *out = &listing->out->buf;
    buf_printf(out, "  no assembly: %s\n", why_no_instructions(function));
    if (!function->addresses.len)
        return true;

    write_titles(listing, "offset");
    int width = hex_digits(vec_last(&function->addresses).address);
    vec_each (hot, &function->addresses) {
        listing_weights(listing, function, hot->self, hot->total);
        buf_printf(out, "%*" PRIx64 "\n", width, hot->address);
        if (!output_spill(listing->out))
            return false;
    }
    return true;
}

static bool write_page(struct page *page) {
    const struct listing *listing = page->listing;
    if (!weighed_code_load(&page->code, listing->annotation->library, page->function, true))
        return false;
    if (!page->code.instructions.len)
        return write_addresses(listing, page->function);

    if (!lay_out(page))
        return false;
    write_titles(listing, "");
    if (!write_instructions(page))
        return false;
    if (!asm_rank_opcodes(listing, page->function, &page->code))
        return false;
    if (page->marks_spills)
        return asm_rank_slots(listing, page->function, &page->code);
    return true;
}

bool asm_listing_write(const struct listing *listing, const struct hot_function *function,
                       bool marks_spills) {
    struct page page = {.listing = listing, .function = function, .marks_spills = marks_spills};
    listing_heading(listing, function);
    bool ok = write_page(&page);
    weighed_code_free(&page.code);
    vec_free(&page.shown);
    vec_free(&page.reached);
    gutter_free(&page.gutter);
    intern_free(&page.lines);
    buf_free(&page.key);
    buf_free(&page.text);
    return ok;
}
