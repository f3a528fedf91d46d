#include "perf/side_records.h"

#include <stdio.h>
#include <sys/mman.h>
#include <sys/sysmacros.h>

#include "symbol/live.h"

enum { MMAP2_IDENTITY_SIZE = 24, KSYMBOL_UNREGISTER = 1 };

#define KERNEL_MAP_NAME "[kernel.kallsyms]"

// What an MMAP or MMAP2 record says.
struct map_record {
    int32_t pid;
    struct mapping mapping; // without its name, kind and binary
    struct str name;
    struct binary_identity identity;
    bool is_executable;
};

// Returns a copy of a name that lasts as long as the machine, or NULL.
static const char *keep_name(struct machine *m, struct str name) {
    uint32_t id = intern_add(&m->names, name);
    if (id == NO_ID)
        return NULL;
    return intern_key(&m->names, id).ptr;
}

static bool add_mapping(struct machine *m, struct space **space, struct mapping mapping,
                        struct str name) {
    if (mapping.end <= mapping.start)
        return true;
    mapping.name = keep_name(m, name);
    if (!mapping.name || !machine_renew_space(m, space))
        return false;
    return mappings_add(&m->pool, &(*space)->mappings, &mapping);
}

static bool add_kernel_mapping(struct machine *m, struct map_record *map) {
    struct str anchor = map->name;
    if (!str_eat(&anchor, KERNEL_MAP_NAME)) {
        map->mapping.kind = MAPPED_MODULE;
        const char *path = keep_name(m, map->name);
        if (!path || !header_add_module(m->header, path, map->mapping.start))
            return false;
        return add_mapping(m, &m->kernel, map->mapping, map->name);
    }
    // The kernel's own map is named after a symbol, whose address stands in place of the offset.
    struct kernel_identity *kernel = &m->header->kernel;
    if (map->identity.build_id.size)
        kernel->build_id = map->identity.build_id;
    kernel->anchor_address = map->mapping.offset;
    kernel->anchor = keep_name(m, anchor);
    map->mapping.kind = MAPPED_KERNEL;
    return kernel->anchor && add_mapping(m, &m->kernel, map->mapping, STR(KERNEL_MAP_NAME));
}

static bool is_anonymous(struct str name) {
    static const char *const prefixes[] = {"//", "/dev/zero", "/anon_hugepage", "/SYSV", "/memfd:"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (str_starts(name, prefixes[i]))
            return true;
    return !str_starts(name, "/") && !str_is(name, "[vdso]");
}

// A runtime maps its dump only so that a recording has the path.
static bool is_jit_dump(struct str name) {
    return str_starts(str_basename(name), "jit-") && str_ends(name, ".dump");
}

static bool note_jit_dump(struct machine *m, struct process *process, struct str name) {
    m->has_jit = true;
    const char *path = keep_name(m, name);
    if (!path || !machine_renew_space(m, &process->space))
        return false;
    process->space->jit_dump = path;
    return true;
}

static bool is_from_other_kernel(struct machine *m) {
    if (m->whose_kernel == KERNEL_UNCHECKED)
        m->whose_kernel = kernel_is_foreign(&m->header->kernel) ? KERNEL_FOREIGN : KERNEL_OURS;
    return m->whose_kernel == KERNEL_FOREIGN;
}

static bool note_vdso(struct machine *m, struct process *process, uint64_t address) {
    if (!machine_renew_space(m, &process->space))
        return false;
    process->space->vdso = address;
    process->space->vdso_pid = process->pid;
    return true;
}

// Notes where to look for the file if its process still runs in a container.
static void note_container(const struct machine *m, struct process *process,
                           struct map_record *map) {
    if (map->identity.foreign_kernel || m->binaries.search->symfs || !str_starts(map->name, "/"))
        return;
    map->identity.pid = map->pid;
    map->identity.address = map->mapping.start;
    if (!process->knows_mounts)
        process->mounts = live_other_mounts(map->pid);
    process->knows_mounts = true;
    map->identity.mounts = process->mounts;
}

static bool add_user_mapping(struct machine *m, struct map_record *map) {
    struct process *process = machine_process(m, map->pid);
    if (!process)
        return false;
    struct str name = map->name;
    str_chop(&name, " (deleted)");
    if (is_jit_dump(name))
        return note_jit_dump(m, process, name);
    if (is_anonymous(map->name)) {
        // [vsyscall] and [vvar] are the kernel's.
        if (!str_starts(name, "[v"))
            m->has_jit = true;
        map->mapping.kind = MAPPED_ANONYMOUS;
        return add_mapping(m, &process->space, map->mapping, name);
    }

    if (str_is(name, "[vdso]")) {
        map->mapping.offset = 0;
        if (!note_vdso(m, process, map->mapping.start))
            return false;
    }
    if (!map->identity.build_id.size)
        map->identity.build_id = header_build_id(m->header, map->name);
    map->identity.foreign_kernel = is_from_other_kernel(m);
    map->identity.recorded = m->recorded;
    note_container(m, process, map);
    map->mapping.kind = MAPPED_FILE;
    map->mapping.binary = binary_set_add(&m->binaries, name, map->identity);
    return map->mapping.binary && add_mapping(m, &process->space, map->mapping, name);
}

static struct binary_identity take_identity(struct cursor *c, uint16_t misc) {
    struct binary_identity identity = {0};
    if (misc & MISC_MAP_BUILD_ID) {
        // A byte for its size, three of padding, and the build-id.
        struct str field = cursor_bytes(c, MMAP2_IDENTITY_SIZE);
        uint8_t size = (uint8_t)str_at(field, 0);
        identity.build_id = build_id_of(str_upto(str_from(field, sizeof(uint32_t)), size));
        return identity;
    }
    uint32_t major_number = cursor_u32(c);
    uint32_t minor_number = cursor_u32(c);
    identity.device = makedev(major_number, minor_number);
    identity.inode = cursor_u64(c);
    identity.generation = cursor_u64(c);
    return identity;
}

static struct map_record take_map(struct cursor *c, const struct perf_record *record) {
    struct map_record map = {.mapping.time = record->time};
    map.pid = (int32_t)cursor_u32(c);
    cursor_u32(c); // the tid
    map.mapping.start = cursor_u64(c);
    uint64_t size = cursor_u64(c);
    if (__builtin_add_overflow(map.mapping.start, size, &map.mapping.end))
        map.mapping.end = UINT64_MAX;
    map.mapping.offset = cursor_u64(c);
    if (record->type == RECORD_MMAP2) {
        map.identity = take_identity(c, record->misc);
        map.is_executable = cursor_u32(c) & PROT_EXEC;
        cursor_u32(c); // the flags of mmap
    } else {
        map.is_executable = !(record->misc & MISC_DATA_MAP);
    }
    map.name = cursor_text(c);
    return map;
}

static bool apply_map(struct machine *m, const struct perf_record *record, struct cursor *c) {
    struct map_record map = take_map(c, record);
    unsigned mode = record->misc & MISC_MODE;
    if (c->overrun)
        return true;
    if (mode == MODE_KERNEL)
        return add_kernel_mapping(m, &map);
    bool is_of_guest = mode > MODE_USER;
    if (is_of_guest || !map.is_executable)
        return true;
    return add_user_mapping(m, &map);
}

static bool apply_comm(struct machine *m, const struct perf_record *record, struct cursor *c) {
    int32_t pid = (int32_t)cursor_u32(c);
    int32_t tid = (int32_t)cursor_u32(c);
    struct str comm = cursor_text(c);
    if (c->overrun)
        return true;
    struct thread *thread = machine_thread(m, pid, tid);
    if (!thread)
        return false;
    snprintf(thread->comm, sizeof thread->comm, "%.*s", STR_ARG(comm));
    // A thread that execs takes over its leader's tid, after the leader's exit record.
    if (thread->exit_number && (record->misc & MISC_EXEC))
        machine_replace_leader(m, thread);
    thread->exit_number = 0;
    return !(record->misc & MISC_EXEC) || machine_start_exec(m, thread->process);
}

static bool apply_fork_or_exit(struct machine *m, const struct perf_record *record,
                               struct cursor *c) {
    int32_t pid = (int32_t)cursor_u32(c);
    int32_t parent_pid = (int32_t)cursor_u32(c);
    int32_t tid = (int32_t)cursor_u32(c);
    int32_t parent_tid = (int32_t)cursor_u32(c);
    if (c->overrun)
        return true;
    if (record->type == RECORD_EXIT) {
        machine_exit(m, tid);
        return true;
    }
    const struct thread *parent = machine_thread(m, parent_pid, parent_tid);
    struct thread *child = machine_thread(m, pid, tid);
    if (!parent || !child)
        return false;
    bool is_real = !(record->misc & MISC_MADE_UP_FORK);
    // A new thread counts from zero, whoever had its tid before.
    if (is_real)
        map_free(&child->readings);
    bool inherits = pid == tid && is_real;
    return machine_fork(m, parent, child, inherits, record->time);
}

// BPF programs and trampolines.
static bool apply_kernel_symbol(struct machine *m, struct cursor *c) {
    struct mapping mapping = {.start = cursor_u64(c), .kind = MAPPED_KERNEL_SYMBOL};
    mapping.end = mapping.start + cursor_u32(c);
    cursor_u16(c); // its type
    uint16_t flags = cursor_u16(c);
    struct str name = cursor_text(c);
    if (c->overrun)
        return true;
    // A module that is loaded later may get the memory, and only kallsyms knows of that.
    if (flags & KSYMBOL_UNREGISTER) {
        mapping.kind = MAPPED_KERNEL;
        name = STR(KERNEL_MAP_NAME);
    }
    return add_mapping(m, &m->kernel, mapping, name);
}

static bool apply(struct machine *m, const struct perf_record *record, struct cursor *c) {
    switch (record->type) {
    case RECORD_MMAP:
    case RECORD_MMAP2:
        return apply_map(m, record, c);
    case RECORD_COMM:
        return apply_comm(m, record, c);
    case RECORD_FORK:
    case RECORD_EXIT:
        return apply_fork_or_exit(m, record, c);
    case RECORD_KSYMBOL:
        return apply_kernel_symbol(m, c);
    default:
        return true;
    }
}

enum record_outcome side_record_apply(struct machine *m, const struct perf_record *record) {
    struct cursor c = cursor_over(record->body);
    if (!apply(m, record, &c))
        return RECORD_FAILED;
    return c.overrun ? RECORD_DAMAGED : RECORD_APPLIED;
}
