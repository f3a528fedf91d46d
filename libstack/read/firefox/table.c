#include "read/firefox/table.h"

#include <assert.h>

static void store_member(struct str key, struct str value, const char *names, struct str *values,
                         size_t count) {
    struct str rest = str_of(names);
    for (size_t i = 0; i < count; i++)
        if (str_eq(str_split(&rest, ' '), key))
            values[i] = value;
}

void firefox_members(struct str object, const char *names, struct str *values, size_t count) {
    assert(str_count(str_of(names), ' ') + 1 == count);
    for (size_t i = 0; i < count; i++)
        values[i] = STR("");
    struct json members = json_inside_valid(object, '{');
    struct str key;
    struct str value;
    while (json_member(&members, &key, &value))
        store_member(key, value, names, values, count);
}

bool firefox_elements(struct str array, value_vec *values) {
    struct json elements = json_inside_valid(array, '[');
    struct str value;
    while (json_element(&elements, &value))
        if (!vec_push(values, value))
            return false;
    return true;
}

// `places` has each column's index in a row. A row may end early, where the rest would be null.
static bool add_row(struct firefox_table *table, struct str row, const uint32_t *places,
                    size_t count) {
    for (size_t i = 0; i < count; i++)
        if (places[i] != NO_ID && !vec_push(&table->columns[i], STR("null")))
            return false;
    struct json cells = json_inside_valid(row, '[');
    struct str cell;
    for (size_t place = 0; json_element(&cells, &cell); place++)
        for (size_t i = 0; i < count; i++)
            if (places[i] == place)
                vec_last(&table->columns[i]) = cell;
    table->rows++;
    return true;
}

static bool load_rows(struct firefox_table *table, struct str schema, struct str data,
                      const char *names, size_t count) {
    struct str values[MOST_COLUMNS];
    firefox_members(schema, names, values, count);
    uint32_t places[MOST_COLUMNS];
    for (size_t i = 0; i < count; i++)
        places[i] = firefox_index(values[i], NO_ID);
    struct json rows = json_inside_valid(data, '[');
    struct str row;
    while (json_element(&rows, &row))
        if (!add_row(table, row, places, count))
            return false;
    return true;
}

bool firefox_table_load(struct firefox_table *table, struct str object, const char *names) {
    size_t count = str_count(str_of(names), ' ') + 1;
    assert(count <= MOST_COLUMNS);
    struct str values[MOST_COLUMNS];
    for (size_t i = 0; i < count; i++)
        values[i] = STR("");
    struct str schema = STR("");
    struct str data = STR("");
    struct json members = json_inside_valid(object, '{');
    struct str key;
    struct str value;
    while (json_member(&members, &key, &value)) {
        if (str_is(key, "schema"))
            schema = value;
        else if (str_is(key, "data"))
            data = value;
        else
            store_member(key, value, names, values, count);
    }
    if (schema.len)
        return load_rows(table, schema, data, names, count);

    for (size_t i = 0; i < count; i++) {
        if (!firefox_elements(values[i], &table->columns[i]))
            return false;
        table->rows = MAX(table->rows, table->columns[i].len);
    }
    return true;
}

void firefox_table_clear(struct firefox_table *table) {
    for (size_t i = 0; i < MOST_COLUMNS; i++)
        table->columns[i].len = 0;
    table->rows = 0;
}

void firefox_table_free(struct firefox_table *table) {
    for (size_t i = 0; i < MOST_COLUMNS; i++)
        vec_free(&table->columns[i]);
    table->rows = 0;
}
