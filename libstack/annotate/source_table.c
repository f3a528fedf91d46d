// The weights of source lines, for scripts. A line that was inlined into several functions has one
// row, and self weight belongs to the innermost line alone, so that its column adds up.
#include <assert.h>

#include "annotate/listing.h"

#include "annotate/tally.h"
#include "annotate/tsv.h"

struct line_row {
    struct str file; // empty, like the line, for the weight that has no line
    uint64_t line;
    struct tally tally;
};

struct line_table {
    struct intern keys; // numbered as the rows
    VEC(struct line_row) rows;
    VEC(bool) is_chosen; // by function
    VEC(id_vec)
    by_site;        // the rows of each site, innermost last; none if its function is not chosen
    struct buf key; // of the current row
};

static bool push_row(struct line_table *table, struct source_frame source, id_vec *rows) {
    if (!source.line)
        source.file = STR("");
    buf_set(&table->key, STR_OBJECT(source.line));
    buf_add(&table->key, source.file);
    if (table->key.failed)
        return false;
    uint32_t id = intern_add(&table->keys, buf_str(&table->key));
    if (id == NO_ID)
        return false;
    struct line_row row = {.file = source.file, .line = source.line};
    if (id == table->rows.len && !vec_push(&table->rows, row))
        return false;
    return vec_push(rows, id);
}

static bool add_site(struct line_table *table, const struct site *site, id_vec *rows) {
    if (!table->is_chosen.at[site->function])
        return true;
    if (!site->source_count)
        return push_row(table, (struct source_frame){0}, rows);
    for (size_t i = 0; i < site->source_count; i++)
        if (!push_row(table, site->sources[i], rows))
            return false;
    return true;
}

static void add_path(struct line_table *table, const struct site_path *path) {
    for (size_t i = 0; i < path->sites.depth; i++) {
        const id_vec *rows = &table->by_site.at[path->sites.frames[i]];
        for (size_t j = 0; j < rows->len; j++) {
            struct line_row *row = &table->rows.at[rows->at[j]];
            bool is_leaf = i + 1 == path->sites.depth && j + 1 == rows->len;
            if (row->line || is_leaf)
                tally_add(&row->tally, path, path->weight, is_leaf);
        }
    }
}

static bool fill_table(struct line_table *table, const struct annotation *annotation,
                       const function_choice *functions) {
    if (!vec_extend(&table->is_chosen, annotation->functions.len) ||
        !vec_extend(&table->by_site, annotation->sites.len))
        return false;
    vec_each (function, functions) {
        assert(table->is_chosen.at);
        table->is_chosen.at[*function - annotation->functions.at] = true;
    }
    for (size_t i = 0; i < annotation->sites.len; i++)
        if (!add_site(table, &annotation->sites.at[i], &table->by_site.at[i]))
            return false;
    vec_each (path, &annotation->paths)
        add_path(table, path);
    return true;
}

// The heaviest come first, and the weight without a line last.
static int compare_rows(const void *left, const void *right) {
    const struct line_row *a = left, *b = right;
    if (!a->line || !b->line)
        return COMPARE(b->line, a->line);
    if (a->tally.self != b->tally.self)
        return COMPARE(b->tally.self, a->tally.self);
    if (!str_eq(a->file, b->file))
        return str_compare(a->file, b->file);
    return COMPARE(a->line, b->line);
}

static bool write_row(const struct line_row *row, struct output *out) {
    if (!row->tally.self && !row->tally.total)
        return true;
    tsv_cell(&out->buf, row->file);
    buf_printf(&out->buf, "\t%" PRIu64 "\t", row->line);
    weight_format(&out->buf, row->tally.self);
    buf_char(&out->buf, '\t');
    weight_format(&out->buf, row->tally.total);
    buf_char(&out->buf, '\n');
    return output_spill(out);
}

bool source_table_write(const struct listing *listing, const function_choice *functions) {
    struct line_table table = {0};
    bool ok = fill_table(&table, listing->annotation, functions);
    vec_sort(&table.rows, compare_rows);
    buf_text(&listing->out->buf, "file\tline\tself\ttotal\n");
    for (size_t i = 0; ok && i < table.rows.len; i++)
        ok = write_row(&table.rows.at[i], listing->out);

    vec_each (rows, &table.by_site)
        vec_free(rows);
    vec_free(&table.by_site);
    vec_free(&table.is_chosen);
    vec_free(&table.rows);
    intern_free(&table.keys);
    buf_free(&table.key);
    return ok;
}
