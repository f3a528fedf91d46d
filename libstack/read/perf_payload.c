#include "read/perf_payload.h"

enum { POINTER_DIGITS = 16 };

// The kernel's %p, and %lx of a kernel address, print 16 digits without 0x.
static bool parse_bare_pointer(struct str text, uint64_t *value) {
    if (text.len != POINTER_DIGITS)
        return false;
    bool is_decimal = text.ptr[0] != '0' && str_all(text, is_digit);
    if (is_decimal)
        return false;
    return str_to_hex(text, value);
}

static bool parse_number(struct str text, weight_t *number) {
    if (str_is(text, "(nil)")) {
        *number = 0;
        return true;
    }
    uint64_t pointer;
    if (parse_bare_pointer(text, &pointer)) {
        *number = pointer * WEIGHT_ONE;
        return true;
    }
    struct str digits = text;
    str_eat(&digits, "-");
    if (!str_starts(digits, "0x") && !str_all(digits, is_digit))
        return false;
    return weight_parse_field(text, number) == NUMBER_OK;
}

// Reads a number that was printed as 64 unsigned bits as the two's complement that it is.
static weight_t as_signed(weight_t number) {
    if (number <= INT64_MAX * WEIGHT_ONE)
        return number;
    return number - ((weight_t)1 << 64) * WEIGHT_ONE;
}

static struct str without_quotes(struct str text) {
    if (text.len < 2 || text.ptr[0] != '"' || str_last(text) != '"')
        return text;
    return (struct str){text.ptr + 1, text.len - 2};
}

static void add_value(struct buf *fields, struct str key, struct str value, bool is_signed) {
    struct str rest = value;
    struct str first = str_word(&rest);
    rest = str_trim(rest);
    // A unit or a remark may follow a number, as in "delay=5 [ns]".
    bool may_be_number = !rest.len || is_one_of(rest.ptr[0], "[(");
    weight_t number;
    if (may_be_number && parse_number(first, &number))
        field_add_number(fields, key, is_signed ? as_signed(number) : number);
    else
        field_add(fields, key, without_quotes(value));
}

static void add_hex(struct buf *fields, struct str key, struct str digits) {
    uint64_t value;
    if (str_to_hex(str_trim(digits), &value))
        field_add_number(fields, key, value * WEIGHT_ONE);
}

// Removes "key=" or "key: " from the start of the text, and returns the key.
static struct str take_key(struct str *text, char separator) {
    struct str rest = *text;
    struct str key = str_take(&rest, is_word);
    if (!key.len || is_digit(key.ptr[0]) || str_at(rest, 0) != separator)
        return STR("");
    rest = str_from(rest, 1);
    bool runs_on = rest.len && rest.ptr[0] != ' ';
    if (separator == ':' && runs_on)
        return STR("");
    *text = rest;
    return key;
}

// A value runs up to the next key, since process names hold spaces.
static struct str take_value(struct str *text, char separator) {
    struct str whole = *text;
    struct str rest = whole;
    if (str_eat(&rest, "\""))
        str_split(&rest, '"');
    else
        str_take(&rest, is_not_blank);
    while (rest.len) {
        str_take(&rest, is_blank);
        struct str probe = rest;
        if (take_key(&probe, separator).len)
            break;
        str_take(&rest, is_not_blank);
    }
    *text = rest;
    struct str value = str_trim(str_upto(whole, whole.len - rest.len));
    if (!rest.len)
        return value;
    if (!str_chop(&value, " ==>"))
        str_chop(&value, ",");
    return value;
}

// System calls print "key: value", and most other events "key=value".
static char find_separator(struct str text) {
    struct str rest = text;
    struct str key = take_key(&rest, ':');
    if (!key.len)
        return '=';
    if (str_starts(rest, " 0x") || !str_has(text, "="))
        return ':';
    return '=';
}

// `returns` says that the event is the end of a system call, whose `ret` is signed.
static void add_pairs(struct buf *fields, struct str text, bool returns) {
    char separator = find_separator(text);
    while (text.len) {
        struct str key = take_key(&text, separator);
        struct str value = take_value(&text, separator);
        if (!key.len)
            key = STR("payload");
        add_value(fields, key, value, returns && str_is(key, "ret"));
    }
}

// "(7f50) ..." or "(7f50 <- 55b0) ...", named as in a probe's format.
static struct str add_probe_addresses(struct buf *fields, struct str text) {
    struct str rest = text;
    if (!str_eat(&rest, "("))
        return text;
    struct str inside = str_split(&rest, ')');
    struct str first = str_word(&inside);
    if (!str_all(first, is_hex))
        return text;
    add_hex(fields, inside.len ? STR("__probe_func") : STR("__probe_ip"), first);
    add_hex(fields, STR("__probe_ret_ip"), str_word_back(&inside));
    return str_trim(rest);
}

// "254,0 WS 4096 () 153362432 + 8 ... [io]"; only some events have the bytes and the command.
static bool add_block_request(struct buf *fields, struct str text) {
    size_t plus = str_find(text, " + ");
    struct str before = str_upto(text, plus);
    struct str after = str_from(text, plus + strlen(" + "));
    struct str device = str_word(&before);
    struct str rwbs = str_word(&before);
    struct str sector = str_word_back(&before);
    struct str bytes = str_word(&before);
    if (!after.len || !str_has(device, ",") || !str_all(sector, is_digit))
        return false;
    field_add(fields, STR("dev"), device);
    field_add(fields, STR("rwbs"), rwbs);
    if (str_all(bytes, is_digit))
        add_value(fields, STR("bytes"), bytes, false);
    add_value(fields, STR("sector"), sector, false);
    add_value(fields, STR("nr_sector"), str_word(&after), false);
    return true;
}

// "NR 1 = 16" or "NR 1 (3, 7ffd, 10, 0, 0, 0)".
static bool add_raw_syscall(struct buf *fields, struct str text) {
    if (!str_eat(&text, "NR "))
        return false;
    add_value(fields, STR("id"), str_word(&text), false);
    if (str_eat(&text, " = "))
        add_value(fields, STR("ret"), text, true);
    if (!str_eat(&text, " (") || !str_chop(&text, ")"))
        return true;
    for (char digit = '0'; text.len && digit <= '9'; digit++) {
        const char key[] = {'a', 'r', 'g', digit, '\0'};
        add_hex(fields, str_of(key), str_split(&text, ','));
    }
    return true;
}

// One side of "app:12 [120] S ==> swapper/1:0 [120]", as libtraceevent's plugin prints a switch.
static void add_switch_side(struct buf *fields, const char *const keys[4], struct str text) {
    struct str state = STR("");
    struct str priority = str_word_back(&text);
    if (!str_starts(priority, "[")) {
        state = priority;
        priority = str_word_back(&text);
    }
    text = str_trim(text);
    size_t colon = str_find_last(text, ":");
    str_eat(&priority, "[");
    str_chop(&priority, "]");
    struct str values[] = {str_upto(text, colon), str_from(text, colon + 1), priority, state};
    for (size_t i = 0; i < COUNT_OF(values) && keys[i]; i++)
        add_value(fields, str_of(keys[i]), values[i], false);
}

static bool add_short_switch(struct buf *fields, struct str text) {
    static const char *const previous[] = {"prev_comm", "prev_pid", "prev_prio", "prev_state"};
    static const char *const next[] = {"next_comm", "next_pid", "next_prio", NULL};
    size_t arrow = str_find(text, " ==> ");
    if (arrow == text.len || str_starts(text, "prev_comm="))
        return false;
    add_switch_side(fields, previous, str_upto(text, arrow));
    add_switch_side(fields, next, str_from(text, arrow + strlen(" ==> ")));
    return true;
}

// "app:12 [120] success=1 CPU:001", as that plugin prints a wake-up. Its text stays as well.
static void add_short_wake_up(struct buf *fields, struct str text) {
    static const char *const keys[] = {"comm", "pid", "prio", NULL};
    size_t bracket = str_find_last(text, "]");
    if (str_starts(text, "comm=") || bracket >= text.len)
        return;
    add_switch_side(fields, keys, str_upto(text, bracket + 1));
}

// Adds the fields of an event that prints them without names. Tells whether it was one.
static bool add_unnamed(struct buf *fields, struct str event, struct str payload) {
    if (str_starts(event, "block:"))
        return add_block_request(fields, payload);
    if (str_starts(event, "raw_syscalls:"))
        return add_raw_syscall(fields, payload);
    if (str_is(event, "sched:sched_switch"))
        return add_short_switch(fields, payload);
    return false;
}

void perf_payload_fields(struct buf *fields, struct str event, struct str payload) {
    bool returns = str_has(event, "sys_exit");
    if (str_eat(&payload, "[FAILED TO PARSE]"))
        payload = str_trim(payload);
    if (returns && str_starts(payload, "0x")) {
        add_value(fields, STR("ret"), str_word(&payload), true);
        return;
    }
    if (add_unnamed(fields, event, payload))
        return;
    if (str_starts(event, "sched:sched_wak"))
        add_short_wake_up(fields, payload);
    payload = add_probe_addresses(fields, payload);
    add_pairs(fields, payload, returns);
}

void perf_payload_field(struct buf *fields, struct str key, struct str value) {
    add_value(fields, key, value, false);
}

uint32_t perf_metric(struct collector *collector, struct str event_name) {
    return collector_metric(collector,
                            &(struct metric_spec){.name = event_name, .is_sampled = true});
}

bool perf_add_sample(struct collector *collector, uint32_t metric, struct event *event) {
    bool is_summary = (event->has & HAS_TIME) && event->time < 0;
    if (!is_summary)
        return collector_add(collector, metric, event);
    event->has &= ~(unsigned)HAS_TIME;
    return collector_add_summary(collector, metric, event);
}

bool perf_add_switch(struct collector *collector, struct event event, bool out, bool preempted) {
    if (out) {
        event.name = STR("switch-out");
        event.fields = preempted ? STR(" preempt=1") : STR(" preempt=0");
    } else {
        event.name = STR("switch-in");
        event.fields = STR("");
    }
    event.stack = (struct stack){0};
    event.has &= ~(unsigned)HAS_WEIGHT;
    return collector_add_side(collector, &event);
}
