// Instructions, for programs: exact numbers under fixed column names.
#include "annotate/listing.h"
#include "annotate/tsv.h"
#include "annotate/weighed.h"

static void add_row(struct buf *out, struct str function, const struct instruction *instruction,
                    weight_t self) {
    static const char *const kinds[] = {
        [STACK_NONE] = "",
        [STACK_LOAD] = "stack-load",
        [STACK_STORE] = "stack-store",
    };
    tsv_cell(out, function);
    buf_printf(out, "\t%" PRIx64 "\t", instruction->address);
    weight_format(out, self);
    buf_printf(out, "\t%s\t", kinds[instruction->access]);

    struct source_frame innermost = {0};
    if (instruction->source_count > 0)
        innermost = instruction->sources[instruction->source_count - 1];
    tsv_cell(out, innermost.file);
    buf_char(out, '\t');
    if (innermost.line)
        buf_u64(out, innermost.line);
    buf_char(out, '\t');
    tsv_cell(out, instruction->opcode);
    buf_char(out, '\t');

    tsv_cell(out, instruction->text);
    if (instruction->target_name.len) {
        buf_text(out, " <");
        tsv_cell(out, instruction->target_name);
        buf_char(out, '>');
    }
    buf_char(out, '\n');
}

// Writes the addresses with weight of a function whose code cannot be had.
static bool write_bare_rows(struct output *out, const struct hot_function *function) {
    diag_warn(out->diag, "%.*s: no assembly: %s", STR_ARG(function->name),
              why_no_instructions(function));
    vec_each (hot, &function->addresses) {
        struct instruction unknown = {.address = hot->address};
        add_row(&out->buf, function->name, &unknown, hot->self);
        if (!output_spill(out))
            return false;
    }
    return true;
}

static bool write_rows(const struct listing *listing, const struct hot_function *function,
                       struct weighed_code *code) {
    struct output *out = listing->out;
    if (!weighed_code_load(code, listing->annotation->library, function, true))
        return false;
    if (!code->instructions.len)
        return write_bare_rows(out, function);
    for (size_t i = 0; i < code->instructions.len; i++) {
        add_row(&out->buf, function->name, &code->instructions.at[i], code->weights.at[i].self);
        if (!output_spill(out))
            return false;
    }
    return true;
}

bool asm_table_write(const struct listing *listing, const function_choice *functions) {
    buf_text(&listing->out->buf,
             "function\taddress\tself\tkind\tfile\tline\topcode\tinstruction\n");
    struct weighed_code code = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < functions->len; i++)
        ok = write_rows(listing, functions->at[i], &code);
    weighed_code_free(&code);
    return ok;
}
