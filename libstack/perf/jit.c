// Reads a process's JIT files and finds code in them. jit_describe.c says what that code is.
#include "perf/jit.h"

#include "perf/jit_files.h"

struct jit_clock jit_clock_of(const struct perf_attr *attr, struct cycle_conversion cycles) {
    bool has_chosen_clock = attr->flags & ATTR_USE_CLOCKID;
    bool has_times = attr->sample_type & SAMPLE_TIME;
    return (struct jit_clock){.is_monotonic =
                                  has_times && has_chosen_clock && attr->clock == CLOCK_MONOTONIC,
                              .is_perfs_own = !has_chosen_clock && cycles.multiplier,
                              .cycles = cycles};
}

void jit_init(struct jit *jit, const struct reading_options *options, const struct jit_clock *clock,
              bool needs_lines, struct diag *diag) {
    *jit =
        (struct jit){.options = options, .clock = *clock, .needs_lines = needs_lines, .diag = diag};
}

void jit_free(struct jit *jit) {
    struct jit_process *process = map_next(&jit->processes, NULL);
    while (process) {
        free(process->dump_path);
        jit_table_free(&process->dump);
        jit_table_free(&process->map);
        process = map_next(&jit->processes, process);
    }
    map_free(&jit->processes);
    jit_owners_free(&jit->owners);
    intern_free(&jit->ir.paths);
    vec_free(&jit->ir.texts);
    arena_free(&jit->ir.arena);
}

static bool read_table(struct jit *jit, const char *path,
                       bool (*read)(struct jit_table *, struct input *), struct jit_table *table) {
    struct input in;
    bool ok = input_open(&in, path, jit->diag) && read(table, &in);
    input_close(&in);
    return ok;
}

static void convert_cycles(const struct cycle_conversion *conversion, struct jit_table *table) {
    vec_each (code, &table->codes) {
        uweight_t scaled = (uweight_t)code->time * conversion->multiplier;
        code->time = conversion->zero + (uint64_t)(scaled >> (conversion->shift % 64));
    }
}

static bool load_dump(struct jit *jit, struct jit_process *process, struct buf *path) {
    if (!jit_locate_dump(jit, process, path))
        return true;
    if (!jit_claim_file(jit, process, path->ptr))
        return false;
    process->dump_path = strdup(path->ptr);
    if (!process->dump_path || !read_table(jit, process->dump_path, jit_read_dump, &process->dump))
        return false;
    if (process->dump.counts_cycles)
        convert_cycles(&jit->clock.cycles, &process->dump);
    return true;
}

static bool load_map(struct jit *jit, struct jit_process *process, struct buf *path) {
    process->has_map = jit_locate_map(jit, process, path);
    if (!process->has_map)
        return true;
    return jit_claim_file(jit, process, path->ptr) &&
           read_table(jit, path->ptr, jit_read_map, &process->map);
}

static bool load(struct jit *jit, struct jit_process *process) {
    struct buf path = {0};
    bool ok = load_dump(jit, process, &path) && load_map(jit, process, &path) &&
              jit_table_finish(&process->dump) && jit_table_finish(&process->map);
    process->needs_guess = !process->inner_pid && !process->dump_path && !process->has_map;
    if (path.failed)
        ok = false;
    buf_free(&path);
    return ok;
}

// Returns a process's tables, which are read on first use, or NULL on failure. `space` is its own,
// or that of a child that it forked.
static struct jit_process *find_process(struct jit *jit, const struct space *space, int32_t pid,
                                        const char *dump_name) {
    const uint64_t key[] = {(uint32_t)pid, (uintptr_t)dump_name, space->vdso};
    struct jit_process *process = map_find(&jit->processes, STR_OBJECT(key));
    if (process)
        return process;
    process = map_push(&jit->processes, STR_OBJECT(key), sizeof *process);
    if (!process)
        return NULL;
    process->pid = pid;
    process->dump_name = dump_name;
    jit_identify(process, space);
    return load(jit, process) ? process : NULL;
}

// [vsyscall] is the kernel's.
static bool is_anonymous(const struct mapping *mapping) {
    return mapping && mapping->kind == MAPPED_ANONYMOUS && !str_starts(str_of(mapping->name), "[v");
}

bool jit_may_be_at(const struct space *space, const struct mapping *mapping) {
    return is_anonymous(mapping) || space->jit_dump || space->inherited.path;
}

static struct jit_match find_in_dump(struct jit *jit, const struct jit_table *dump,
                                     const struct mapping *mapping, uint64_t address,
                                     uint64_t time) {
    bool times_compare = dump->counts_cycles ? jit->clock.is_perfs_own : jit->clock.is_monotonic;
    if (!times_compare) {
        struct jit_match match = jit_table_find(dump, address, UINT64_MAX);
        if (match.ever)
            jit->wrong_clock = true;
        if (match.ambiguous)
            match.code = NULL;
        match.from = 0; // the sample's time played no part
        return match;
    }
    // A dump may also name code inside a binary, unless that was mapped later.
    struct jit_match match = jit_table_find(dump, address, time);
    bool is_in_binary = mapping && mapping->binary;
    if (match.code && is_in_binary && match.code->time < mapping->time)
        match.code = NULL;
    return match;
}

static struct jit_match find_in(struct jit *jit, const struct jit_process *process,
                                const struct mapping *mapping, uint64_t address, uint64_t time) {
    struct jit_match match = find_in_dump(jit, &process->dump, mapping, address, time);
    // A perf map speaks only for anonymous memory.
    if (!match.ever && is_anonymous(mapping))
        match.code = jit_table_find(&process->map, address, UINT64_MAX).code;
    return match;
}

bool jit_find(struct jit *jit, const struct space *space, const struct mapping *mapping,
              uint64_t address, uint64_t time, struct jit_place *found) {
    *found = (struct jit_place){.until = UINT64_MAX};
    struct jit_process *process = find_process(jit, space, space->pid, space->jit_dump);
    if (!process)
        return false;
    struct jit_match match = find_in(jit, process, mapping, address, time);
    found->from = match.from;
    found->until = match.until;
    // The ancestor's part does not vary, as its time stands still.
    const struct inherited_dump *inherited = &space->inherited;
    if (!match.code && inherited->path) {
        process = find_process(jit, space, inherited->pid, inherited->path);
        if (!process)
            return false;
        match = find_in(jit, process, mapping, address, inherited->forked);
    }
    // A forked child's addresses would fit its parent's map, whatever it has compiled since.
    bool is_fork = space->vdso && space->vdso_pid != space->pid;
    if (!match.code && process->needs_guess && is_anonymous(mapping) && !is_fork) {
        if (!jit_guess_code(jit, process, address, &match.code))
            return false;
    }
    if (!match.code && is_anonymous(mapping) && mapping->name[0] != '[')
        process->has_nameless = true;
    found->process = process;
    found->code = match.code;
    return true;
}
