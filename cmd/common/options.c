#include "common/options.h"

#include <getopt.h>
#include <math.h>
#include <stdlib.h>

#include "common/messages.h"

enum { MOST_OPTIONS = 64, FIRST_LONG_CODE = 256, OPERAND_CODE = 1, HELP_COLUMN = 27 };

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
    return str_trim(str_of(argument)).len && !strpbrk(argument, "\r\n") ? set_text(target, argument)
                                                                        : "a name on one line";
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
    return end != argument && (!*end || !strcmp(end, suffix)) && isfinite(*number);
}

const char *set_positive(void *target, const char *argument) {
    double *number = target;
    return parse_number(argument, "", number) && *number > 0 && *number <= 1e6
               ? NULL
               : "a number above 0, up to a million";
}

const char *set_percent(void *target, const char *argument) {
    return parse_number(argument, "%", target) && *(double *)target >= 0
               ? NULL
               : "a number that is not negative, such as 0.5";
}

int option_choice(const char *argument, const char *const words[]) {
    for (int i = 0; words[i]; i++)
        if (!strcmp(argument, words[i]))
            return i;
    return -1;
}

// The tables in the form that getopt wants.
struct getopt_tables {
    const struct option_spec *specs[MOST_OPTIONS];
    struct option longs[MOST_OPTIONS + 1];
    char shorts[2 * MOST_OPTIONS + 3];
    int count;
};

// Two names for one option share a code, so that an abbreviation of both is not ambiguous.
static int code_of(const struct getopt_tables *t, const struct option_spec *spec) {
    int first = 0;
    while (first < t->count &&
           (t->specs[first]->set != spec->set || t->specs[first]->target != spec->target))
        first++;
    return FIRST_LONG_CODE + first;
}

static void convert_tables(const struct option_spec *const tables[], struct getopt_tables *t) {
    *t = (struct getopt_tables){.shorts =
                                    "-:"}; // operands in place, and no messages of getopt's own
    char *letter = t->shorts + strlen(t->shorts);
    for (; *tables; tables++) {
        for (const struct option_spec *spec = *tables; spec->name && t->count < MOST_OPTIONS;
             spec++) {
            t->longs[t->count] =
                (struct option){spec->name, spec->argument ? required_argument : no_argument, NULL,
                                code_of(t, spec)};
            t->specs[t->count++] = spec;
            if (spec->letter)
                *letter++ = spec->letter;
            if (spec->letter && spec->argument)
                *letter++ = ':';
        }
    }
}

static const struct option_spec *find_spec(const struct getopt_tables *t, int code) {
    if (code >= FIRST_LONG_CODE)
        return t->specs[code - FIRST_LONG_CODE];
    for (int i = 0; i < t->count; i++)
        if (t->specs[i]->letter == code)
            return t->specs[i];
    return NULL;
}

int options_parse(const struct option_spec *const tables[], int argc, char **argv) {
    struct getopt_tables t;
    convert_tables(tables, &t);
    int operands = 0;
    // Like FlameGraph's scripts, long options also take a single dash.
    for (int code; (code = getopt_long_only(argc, argv, t.shorts, t.longs, NULL)) != -1;) {
        if (code == OPERAND_CODE) {
            argv[operands++] = optarg;
            continue;
        }
        if (code == ':')
            usage_error("%s needs an argument", argv[optind - 1]);
        const struct option_spec *spec = find_spec(&t, code);
        if (!spec && optopt >= FIRST_LONG_CODE)
            usage_error("--%s takes no argument", find_spec(&t, optopt)->name);
        if (!spec && optopt)
            usage_error("unknown option -%c", optopt);
        if (!spec)
            usage_error("unknown or ambiguous option %s", argv[optind - 1]);
        const char *wanted = spec->set(spec->target, optarg);
        if (wanted)
            usage_error("--%s needs %s, not '%s'", spec->name, wanted, optarg);
    }
    while (optind < argc)
        argv[operands++] = argv[optind++];
    return operands;
}

void options_describe(const struct option_spec *const tables[], struct buf *out) {
    for (; *tables; tables++) {
        for (const struct option_spec *spec = *tables; spec->name; spec++) {
            size_t start = out->len;
            if (spec->letter)
                buf_printf(out, "  -%c, --%s", spec->letter, spec->name);
            else
                buf_printf(out, "      --%s", spec->name);
            if (spec->argument)
                buf_printf(out, " %s", spec->argument);
            buf_printf(out, "%*s%s\n", MAX(HELP_COLUMN - (int)(out->len - start), 2), "",
                       spec->help);
        }
    }
}
