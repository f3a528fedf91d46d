#include "common/options.h"

#include <assert.h>
#include <getopt.h>
#include <math.h>
#include <stdlib.h>

#include "common/messages.h"

enum {
    MOST_OPTIONS = 64,
    OPERAND_CODE = 1,      // getopt returns this for an operand
    FIRST_LONG_CODE = 256, // above every letter
    HELP_COLUMN = 27,
    LEAST_HELP_GAP = 2,
    LARGEST_POSITIVE = 1000000,
};

const char *set_flag(void *target, const char *argument) {
    (void)argument;
    *(bool *)target = true;
    return NULL;
}

const char *set_text(void *target, const char *argument) {
    *(const char **)target = argument;
    return NULL;
}

const char *set_line(void *target, const char *argument) {
    bool is_empty = !str_trim(str_of(argument)).len;
    if (is_empty || strpbrk(argument, "\r\n"))
        return "a name on one line";
    return set_text(target, argument);
}

const char *set_count(void *target, const char *argument) {
    uint64_t count;
    if (!str_to_u64(str_of(argument), &count))
        return "a whole number";
    *(size_t *)target = count;
    return NULL;
}

static bool parse_number(const char *argument, const char *suffix, double *number) {
    char *end;
    *number = strtod(argument, &end);
    if (end == argument || !isfinite(*number))
        return false;
    return *end == '\0' || strcmp(end, suffix) == 0;
}

const char *set_positive(void *target, const char *argument) {
    double *number = target;
    if (!parse_number(argument, "", number) || *number <= 0 || *number > LARGEST_POSITIVE)
        return "a number above 0, up to a million";
    return NULL;
}

const char *set_percent(void *target, const char *argument) {
    double *percent = target;
    if (!parse_number(argument, "%", percent) || *percent < 0)
        return "a number that is not negative, such as 0.5";
    return NULL;
}

int option_choice(const char *argument, const char *const words[]) {
    for (int i = 0; words[i]; i++)
        if (!strcmp(argument, words[i]))
            return i;
    return -1;
}

size_t options_count_given(const bool given[], size_t count) {
    size_t found = 0;
    for (size_t i = 0; i < count; i++)
        if (given[i])
            found++;
    return found;
}

// The tables in the form that getopt wants.
struct getopt_tables {
    const struct option_spec *specs[MOST_OPTIONS];
    struct option longs[MOST_OPTIONS + 1];
    char shorts[2 * MOST_OPTIONS + 3];
    int count;
};

// Two names for one option share a code, so that an abbreviation of both is not ambiguous.
static int code_of(const struct getopt_tables *known, const struct option_spec *spec) {
    for (int i = 0; i < known->count; i++) {
        const struct option_spec *earlier = known->specs[i];
        if (earlier->set == spec->set && earlier->target == spec->target)
            return FIRST_LONG_CODE + i;
    }
    return FIRST_LONG_CODE + known->count;
}

static void add_spec(struct getopt_tables *known, const struct option_spec *spec) {
    assert(known->count < MOST_OPTIONS);
    known->longs[known->count] = (struct option){
        .name = spec->name,
        .has_arg = spec->argument ? required_argument : no_argument,
        .val = code_of(known, spec),
    };
    known->specs[known->count] = spec;
    known->count++;

    if (!spec->letter)
        return;
    char *end = known->shorts + strlen(known->shorts);
    end[0] = spec->letter;
    if (spec->argument)
        end[1] = ':';
}

static void getopt_tables_init(struct getopt_tables *known,
                               const struct option_spec *const tables[]) {
    // The "-" keeps operands in their place, and the ":" silences getopt's own messages.
    *known = (struct getopt_tables){.shorts = "-:"};
    for (; *tables; tables++)
        for (const struct option_spec *spec = *tables; spec->name; spec++)
            add_spec(known, spec);
}

static const struct option_spec *find_spec(const struct getopt_tables *known, int code) {
    if (code >= FIRST_LONG_CODE)
        return known->specs[code - FIRST_LONG_CODE];
    for (int i = 0; i < known->count; i++)
        if (known->specs[i]->letter == code)
            return known->specs[i];
    return NULL;
}

static _Noreturn void refuse_option(const struct getopt_tables *known, const char *word) {
    if (optopt >= FIRST_LONG_CODE)
        usage_error("--%s takes no argument", find_spec(known, optopt)->name);
    if (optopt)
        usage_error("unknown option -%c", optopt);
    usage_error("unknown or ambiguous option %s", word);
}

// `word` is the part of the command line that getopt has just read.
static void apply_option(const struct getopt_tables *known, int code, const char *word) {
    if (code == ':')
        usage_error("%s needs an argument", word);
    const struct option_spec *spec = find_spec(known, code);
    if (!spec)
        refuse_option(known, word);
    const char *wanted = spec->set(spec->target, optarg);
    if (wanted)
        usage_error("--%s needs %s, not '%s'", spec->name, wanted, optarg);
}

int options_parse(const struct option_spec *const tables[], bool operand_ends_options, int argc,
                  char **argv) {
    struct getopt_tables known;
    getopt_tables_init(&known, tables);
    int operands = 0;
    for (;;) {
        // Like FlameGraph's scripts, long options also take a single dash.
        int code = getopt_long_only(argc, argv, known.shorts, known.longs, NULL);
        if (code == -1)
            break;
        if (code == OPERAND_CODE)
            argv[operands++] = optarg;
        else
            apply_option(&known, code, argv[optind - 1]);
        if (operands && operand_ends_options)
            break;
    }
    // Whatever follows "--" is an operand.
    for (int i = optind; i < argc; i++)
        argv[operands++] = argv[i];
    return operands;
}

static void describe_option(const struct option_spec *spec, struct buf *out) {
    size_t start = out->len;
    if (spec->letter)
        buf_printf(out, "  -%c, --%s", spec->letter, spec->name);
    else
        buf_printf(out, "      --%s", spec->name);
    if (spec->argument)
        buf_printf(out, " %s", spec->argument);
    int width = (int)(out->len - start);
    int gap = MAX(HELP_COLUMN - width, LEAST_HELP_GAP);
    buf_printf(out, "%*s%s\n", gap, "", spec->help);
}

void options_describe(const struct option_spec *const tables[], struct buf *out) {
    for (; *tables; tables++)
        for (const struct option_spec *spec = *tables; spec->name; spec++)
            describe_option(spec, out);
}
