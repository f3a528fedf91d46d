// The lines at which a CPU profile's samples stopped. A trace has one for each sample. A
// .cpuprofile has only each node's ticks by line, so its samples are dealt out in that proportion.
#include "read/chrome/cpuprofile.h"
#include "syntax/json.h"

// Returns a number that is above 0 and fits, or else 0.
static uint32_t positive(struct str value) {
    int64_t number;
    if (!json_scaled(value, 0, &number) || number < 0 || number > UINT32_MAX)
        return 0;
    return (uint32_t)number;
}

bool cpuprofile_add_ticks(struct cpuprofile *p, struct v8_node *node, struct str array) {
    node->first_ticks = (uint32_t)p->ticks.len;
    node->tick_lines = 0;
    struct json list = json_inside(array, '[');
    struct str item;
    while (json_element(&list, &item)) {
        struct line_ticks ticks = {.line = positive(json_get(item, "line")),
                                   .ticks = positive(json_get(item, "ticks"))};
        if (!ticks.line || !ticks.ticks)
            continue;
        if (!vec_push(&p->ticks, ticks))
            return false;
        node->tick_lines++;
    }
    return true;
}

// They follow their chunk's samples. A chunk that knows no line has none at all.
bool cpuprofile_add_lines(struct cpuprofile *p, struct str array) {
    struct json list = json_inside(array, '[');
    struct str item;
    size_t count = 0;
    while (json_element(&list, &item))
        count++;
    if (p->lines.len + count > p->samples.len)
        return true;
    if (!vec_extend(&p->lines, p->samples.len - count))
        return false;
    list = json_inside(array, '[');
    while (json_element(&list, &item))
        if (!vec_push(&p->lines, positive(item)))
            return false;
    return true;
}

// Returns the line that is furthest behind its share, or 0 if the node has none.
static uint32_t deal_line(struct cpuprofile *p, const struct v8_node *node) {
    struct line_ticks *best = NULL;
    double best_claim = 0;
    for (uint32_t i = 0; i < node->tick_lines; i++) {
        struct line_ticks *ticks = &p->ticks.at[node->first_ticks + i];
        double claim = ticks->ticks / (ticks->dealt + 1.0);
        if (claim > best_claim) {
            best = ticks;
            best_claim = claim;
        }
    }
    if (!best)
        return 0;
    best->dealt++;
    return best->line;
}

bool cpuprofile_place_leaf(struct cpuprofile *p, struct collector *c, size_t sample,
                           id_vec *frames) {
    const struct v8_node *node = &p->nodes.at[p->samples.at[sample]];
    if (node->frame == NO_ID)
        return true;
    uint32_t line = sample < p->lines.len ? p->lines.at[sample] : 0;
    if (!line)
        line = deal_line(p, node);
    if (!line)
        return true;
    struct frame place = collector_kept_frame(c, node->frame);
    place.line = line;
    return collector_set_place(c, &vec_last(frames), &place);
}
