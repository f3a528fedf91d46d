// The metadata is a table of strings and a tree like XML's: root, metadata, class, field and
// annotation elements, each with attributes.
#include "read/jfr/metadata.h"

enum { DEEPEST_ELEMENT = 16 };

static const char *const role_names[JFR_ROLES] = {
    [JFR_OTHER_FIELD] = "",
    [JFR_ALLOCATION_SIZE] = "allocationSize",
    [JFR_DESCRIPTOR] = "descriptor",
    [JFR_DURATION] = "duration",
    [JFR_EVENT_THREAD] = "eventThread",
    [JFR_FRAMES] = "frames",
    [JFR_ID] = "id",
    [JFR_JAVA_NAME] = "javaName",
    [JFR_JAVA_THREAD_ID] = "javaThreadId",
    [JFR_LINE_NUMBER] = "lineNumber",
    [JFR_METHOD] = "method",
    [JFR_NAME] = "name",
    [JFR_OS_NAME] = "osName",
    [JFR_OS_THREAD_ID] = "osThreadId",
    [JFR_PID] = "pid",
    [JFR_SAMPLED_THREAD] = "sampledThread",
    [JFR_SAMPLES] = "samples",
    [JFR_SIZE] = "size",
    [JFR_STACK_TRACE] = "stackTrace",
    [JFR_START_TIME] = "startTime",
    [JFR_TLAB_SIZE] = "tlabSize",
    [JFR_TRUNCATED] = "truncated",
    [JFR_TYPE] = "type",
    [JFR_VALUE] = "value",
    [JFR_WEIGHT] = "weight",
};

static const struct {
    const char *name;
    enum jfr_kind kind;
    size_t width;
} primitives[] = {
    {"boolean", JFR_BOOLEAN, JFR_BYTE},  {"byte", JFR_INTEGER, JFR_BYTE},
    {"char", JFR_INTEGER, JFR_SHORT},    {"short", JFR_INTEGER, JFR_SHORT},
    {"int", JFR_INTEGER, JFR_INT},       {"long", JFR_INTEGER, JFR_LONG},
    {"float", JFR_REAL, JFR_INT},        {"double", JFR_REAL, JFR_LONG},
    {"java.lang.String", JFR_STRING, 0},
};

// An element, with the attributes that matter to us.
struct element {
    struct str tag;
    struct str name, id, class, pooled, dimension, value;
    size_t children; // those not read yet
};

static bool read_strings(struct jfr_metadata *m, struct jfr_wire *wire) {
    struct buf text = {0};
    bool ok = true;
    for (size_t left = jfr_count(wire); ok && left && jfr_is_sound(wire); left--) {
        text.len = 0;
        jfr_string_decode(&text, jfr_string(wire));
        struct str copy = {arena_copy(&m->text, buf_str(&text)), text.len};
        ok = !text.failed && copy.ptr && vec_push(&m->strings, copy);
    }
    buf_free(&text);
    return ok;
}

static struct str take_name(const struct jfr_metadata *m, struct jfr_wire *wire) {
    uint64_t index = jfr_integer(wire, JFR_INT);
    if (index < m->strings.len)
        return m->strings.at[index];
    jfr_reject(wire);
    return STR("");
}

static struct element take_element(const struct jfr_metadata *m, struct jfr_wire *wire) {
    struct element element = {.tag = take_name(m, wire)};
    for (size_t left = jfr_count(wire); left; left--) {
        struct str key = take_name(m, wire);
        struct str value = take_name(m, wire);
        if (str_is(key, "name"))
            element.name = value;
        else if (str_is(key, "id"))
            element.id = value;
        else if (str_is(key, "class"))
            element.class = value;
        else if (str_is(key, "constantPool"))
            element.pooled = value;
        else if (str_is(key, "dimension"))
            element.dimension = value;
        else if (str_is(key, "value"))
            element.value = value;
    }
    element.children = jfr_count(wire);
    return element;
}

static uint64_t parse_id(struct str text, struct jfr_wire *wire) {
    uint64_t id = 0;
    if (text.len > strlen("18446744073709551615") || !str_to_u64(text, &id))
        jfr_reject(wire);
    return id;
}

static bool add_type(struct jfr_metadata *m, const struct element *element, struct jfr_wire *wire) {
    uint64_t id = parse_id(element->id, wire);
    uint32_t index = intern_add(&m->ids, STR_OBJECT(id));
    if (index == NO_ID)
        return false;
    if (index != m->types.len) {
        jfr_reject(wire);
        return true;
    }
    struct jfr_type type = {.name = element->name, .first_field = m->fields.len};
    for (size_t i = 0; i < COUNT_OF(primitives); i++) {
        if (str_is(type.name, primitives[i].name)) {
            type.kind = primitives[i].kind;
            type.width = primitives[i].width;
        }
    }
    return vec_push(&m->types, type);
}

static enum jfr_role role_of(struct str name) {
    for (enum jfr_role role = 0; role < JFR_ROLES; role++)
        if (str_at(name, 0) == role_names[role][0] && str_is(name, role_names[role]))
            return role;
    return JFR_OTHER_FIELD;
}

static bool add_field(struct jfr_metadata *m, const struct element *element,
                      struct jfr_wire *wire) {
    struct jfr_field field = {.name = element->name,
                              .role = role_of(element->name),
                              .type_id = parse_id(element->class, wire),
                              .is_pooled = str_is(element->pooled, "true"),
                              .is_array = str_is(element->dimension, "1")};
    if (!vec_push(&m->fields, field))
        return false;
    vec_last(&m->types).field_count++;
    return true;
}

static bool accept_element(struct jfr_metadata *m, struct str parent, const struct element *element,
                           struct jfr_wire *wire) {
    if (str_is(element->tag, "class"))
        return add_type(m, element, wire);
    if (str_is(element->tag, "field") && m->types.len)
        return add_field(m, element, wire);
    if (str_is(parent, "field") && str_is(element->value, "TICKS") && m->fields.len)
        vec_last(&m->fields).tick_annotation = parse_id(element->class, wire);
    return true;
}

static bool read_tree(struct jfr_metadata *m, struct jfr_wire *wire) {
    struct element open[DEEPEST_ELEMENT] = {{.children = 1}};
    size_t depth = 1;
    while (depth && jfr_is_sound(wire)) {
        struct element *parent = &open[depth - 1];
        if (!parent->children) {
            depth--;
            continue;
        }
        if (depth == DEEPEST_ELEMENT) {
            jfr_reject(wire);
            break;
        }
        parent->children--;
        open[depth] = take_element(m, wire);
        if (!accept_element(m, parent->tag, &open[depth], wire))
            return false;
        depth++;
    }
    return true;
}

bool jfr_metadata_read(struct jfr_metadata *metadata, struct jfr_wire *wire) {
    jfr_integer(wire, JFR_LONG); // the time
    jfr_integer(wire, JFR_LONG); // the duration
    jfr_integer(wire, JFR_LONG); // the revision
    if (!read_strings(metadata, wire) || !read_tree(metadata, wire))
        return false;
    vec_each (field, &metadata->fields)
        field->type = jfr_type_with_id(metadata, field->type_id);
    return true;
}

uint32_t jfr_type_with_id(const struct jfr_metadata *metadata, uint64_t id) {
    return intern_find(&metadata->ids, STR_OBJECT(id));
}

uint32_t jfr_type_named(const struct jfr_metadata *metadata, const char *name) {
    for (uint32_t i = 0; i < metadata->types.len; i++)
        if (str_is(metadata->types.at[i].name, name))
            return i;
    return NO_ID;
}

void jfr_metadata_free(struct jfr_metadata *metadata) {
    arena_free(&metadata->text);
    vec_free(&metadata->strings);
    vec_free(&metadata->types);
    vec_free(&metadata->fields);
    intern_free(&metadata->ids);
}
