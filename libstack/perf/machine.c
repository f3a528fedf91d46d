#include "perf/machine.h"

#include <stdio.h>
#include <sys/mman.h>
#include <sys/sysmacros.h>

#include "base/sort.h"

enum { MMAP2_IDENTITY_SIZE = 24, KSYMBOL_UNREGISTER = 1 };

static struct process *find_process(struct machine *m, int32_t pid) {
    struct process *process = map_ensure(&m->processes, STR_OBJECT(pid), sizeof *process);
    if (process && !process->version)
        *process = (struct process){.pid = pid, .version = ++m->versions};
    return process;
}

struct thread *machine_thread(struct machine *m, int32_t pid, int32_t tid) {
    struct thread *thread = map_ensure(&m->threads, STR_OBJECT(tid), sizeof *thread);
    if (!thread)
        return NULL;
    if (!thread->process && tid)
        snprintf(thread->comm, sizeof thread->comm, ":%d", (int)tid);
    else if (!thread->process)
        memcpy(thread->comm, "swapper", sizeof "swapper");
    // A dying thread's samples have a pid of -1.
    if (!thread->process || (thread->process->pid != pid && pid != -1))
        thread->process = find_process(m, pid);
    return thread->process ? thread : NULL;
}

const struct mapping *process_find(const struct process *process, uint64_t address) {
    size_t after = vec_count_at_most(&process->mappings, address);
    return after && address < process->mappings.at[after - 1].end ? &process->mappings.at[after - 1]
                                                                  : NULL;
}

// A new mapping replaces whatever it overlaps; the first and last of those may keep an end.
static bool add_mapping(struct machine *m, struct process *p, struct mapping new, struct str name) {
    uint32_t id = intern_add(&m->names, name);
    if (id == NO_ID || !vec_reserve(&p->mappings, 2))
        return false;
    if (new.end <= new.start)
        return true;
    new.name = intern_key(&m->names, id).ptr;
    struct mapping *all = p->mappings.at, pieces[3];
    size_t first = vec_count_at_most(&p->mappings, new.start),
           last = vec_count_at_most(&p->mappings, new.end - 1), count = 0;
    first -= first && all[first - 1].end > new.start;
    if (first < last && all[first].start < new.start) {
        pieces[count] = all[first];
        pieces[count++].end = new.start;
    }
    pieces[count++] = new;
    if (first < last && all[last - 1].end > new.end) {
        pieces[count] = all[last - 1];
        pieces[count].offset += new.end - all[last - 1].start;
        pieces[count++].start = new.end;
    }
    memmove(all + first + count, all + last, (p->mappings.len - last) * sizeof *all);
    memcpy(all + first, pieces, count * sizeof *all);
    p->mappings.len += count - (last - first);
    p->version = ++m->versions;
    return true;
}

// The kernel's own map is named after a symbol, whose address stands in place of the offset.
static bool add_kernel_mapping(struct machine *m, struct mapping mapping, struct str name,
                               struct build_id id) {
    struct kernel_identity *kernel = &m->header->kernel;
    mapping.kind = str_eat(&name, "[kernel.kallsyms]") ? MAPPED_KERNEL : MAPPED_MODULE;
    if (mapping.kind == MAPPED_MODULE)
        return add_mapping(m, &m->kernel, mapping, name);
    if (id.size)
        kernel->build_id = id;
    kernel->anchor_address = mapping.offset;
    return (kernel->anchor = arena_copy(&m->header->text, name)) &&
           add_mapping(m, &m->kernel, mapping, STR("[kernel.kallsyms]"));
}

static bool is_anonymous(struct str name) {
    static const char *const prefixes[] = {"//", "/dev/zero", "/anon_hugepage", "/SYSV", "/memfd:"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (str_starts(name, prefixes[i]))
            return true;
    return !str_starts(name, "/") && !str_is(name, "[vdso]");
}

static bool note_jit_dump(struct machine *m, struct process *p, struct str name) {
    uint32_t id = intern_add(&m->names, name);
    p->jit_dump = id == NO_ID ? NULL : intern_key(&m->names, id).ptr;
    p->version = ++m->versions;
    return id != NO_ID;
}

static bool add_user_mapping(struct machine *m, struct process *p, struct mapping mapping,
                             struct str name, struct binary_identity identity) {
    if (!identity.build_id.size)
        identity.build_id = header_build_id(m->header, name);
    mapping.kind = is_anonymous(name) ? MAPPED_ANONYMOUS : MAPPED_FILE;
    str_chop(&name, " (deleted)");
    if (str_is(name, "[vdso]"))
        mapping.offset = 0;
    if (!m->whose_kernel)
        m->whose_kernel = kernel_is_foreign(&m->header->kernel) ? KERNEL_FOREIGN : KERNEL_OURS;
    identity.foreign_kernel = m->whose_kernel == KERNEL_FOREIGN;
    bool is_dump = str_starts(str_basename(name), "jit-") && str_ends(name, ".dump");
    m->has_jit |= is_dump || (mapping.kind == MAPPED_ANONYMOUS && !str_starts(name, "[v"));
    if (is_dump)
        return note_jit_dump(m, p, name);
    identity.recorded = m->recorded;
    return (mapping.kind != MAPPED_FILE ||
            (mapping.binary = binary_set_add(&m->binaries, name, identity))) &&
           add_mapping(m, p, mapping, name);
}

static struct binary_identity take_identity(struct cursor *c, uint16_t misc) {
    struct binary_identity identity = {0};
    if (misc & MISC_MAP_BUILD_ID) {
        struct str field = cursor_bytes(c, MMAP2_IDENTITY_SIZE);
        identity.build_id =
            build_id_of(str_upto(str_from(field, sizeof(uint32_t)), (uint8_t)str_at(field, 0)));
    } else {
        uint32_t major_number = cursor_u32(c);
        identity.device = makedev(major_number, cursor_u32(c));
        identity.inode = cursor_u64(c);
        identity.generation = cursor_u64(c);
    }
    return identity;
}

static bool apply_map(struct machine *m, const struct perf_record *record, struct cursor *c) {
    int32_t pid = (int32_t)cursor_u64(c); // and the tid
    struct mapping mapping = {.start = cursor_u64(c), .time = record->time};
    if (__builtin_add_overflow(mapping.start, cursor_u64(c), &mapping.end))
        mapping.end = UINT64_MAX;
    mapping.offset = cursor_u64(c);
    struct binary_identity identity =
        record->type == RECORD_MMAP2 ? take_identity(c, record->misc) : (struct binary_identity){0};
    bool executable =
        record->type == RECORD_MMAP2 ? cursor_u64(c) & PROT_EXEC : !(record->misc & MISC_DATA_MAP);
    struct str name = cursor_text(c);
    if (c->overrun)
        return true;
    if ((record->misc & MISC_MODE) == MODE_KERNEL)
        return add_kernel_mapping(m, mapping, name, identity.build_id);
    if (!executable || (record->misc & MISC_MODE) > MODE_USER)
        return true;
    struct process *process = find_process(m, pid);
    return process && add_user_mapping(m, process, mapping, name, identity);
}

static bool inherit_code(struct machine *m, struct process *process, const struct process *parent,
                         uint64_t time) {
    process->mappings.len = 0;
    process->jit_dump = NULL;
    process->inherited = parent->jit_dump
                             ? (struct inherited_dump){parent->jit_dump, parent->pid, time}
                             : parent->inherited;
    process->has_stale = parent->has_stale;
    process->version = ++m->versions;
    vec_each (mapping, &parent->mappings)
        if (!vec_push(&process->mappings, *mapping))
            return false;
    return true;
}

static void start_exec(struct machine *m, struct process *process) {
    vec_each (mapping, &process->mappings)
        mapping->is_stale = true;
    process->has_stale = true;
    process->jit_dump = process->inherited.path = NULL;
    process->version = ++m->versions;
}

void machine_finish_exec(struct machine *m, struct process *process) {
    size_t kept = 0;
    if (!process->has_stale)
        return;
    vec_each (mapping, &process->mappings)
        if (!mapping->is_stale)
            process->mappings.at[kept++] = *mapping;
    process->mappings.len = kept;
    process->has_stale = false;
    process->version = ++m->versions;
}

static bool apply_comm(struct machine *m, const struct perf_record *record, struct cursor *c) {
    int32_t pid = (int32_t)cursor_u32(c), tid = (int32_t)cursor_u32(c);
    struct str comm = cursor_text(c);
    struct thread *thread = machine_thread(m, pid, tid);
    if (!thread)
        return false;
    snprintf(thread->comm, sizeof thread->comm, "%.*s", STR_ARG(comm));
    if (record->misc & MISC_EXEC)
        start_exec(m, thread->process);
    return true;
}

static bool apply_fork(struct machine *m, const struct perf_record *record, struct cursor *c) {
    int32_t pid = (int32_t)cursor_u32(c), parent_pid = (int32_t)cursor_u32(c),
            tid = (int32_t)cursor_u32(c), parent_tid = (int32_t)cursor_u32(c);
    struct thread *parent = machine_thread(m, parent_pid, parent_tid),
                  *thread = machine_thread(m, pid, tid);
    if (!parent || !thread)
        return false;
    if (thread != parent && parent->comm[0] != ':')
        memcpy(thread->comm, parent->comm, sizeof thread->comm);
    bool is_new_process =
        pid == tid && thread->process != parent->process && !(record->misc & MISC_MADE_UP_FORK);
    return !is_new_process || inherit_code(m, thread->process, parent->process, record->time);
}

// BPF programs and trampolines.
static bool apply_kernel_symbol(struct machine *m, struct cursor *c) {
    struct mapping mapping = {.start = cursor_u64(c), .kind = MAPPED_KERNEL_SYMBOL};
    mapping.end = mapping.start + cursor_u32(c);
    cursor_u16(c); // its type
    return cursor_u16(c) & KSYMBOL_UNREGISTER ||
           add_mapping(m, &m->kernel, mapping, cursor_text(c));
}

bool machine_apply(struct machine *m, const struct perf_record *record, bool *sound) {
    struct cursor c = cursor_over(record->body);
    bool ok = true;
    if (record->type == RECORD_MMAP || record->type == RECORD_MMAP2)
        ok = apply_map(m, record, &c);
    else if (record->type == RECORD_COMM)
        ok = apply_comm(m, record, &c);
    else if (record->type == RECORD_FORK)
        ok = apply_fork(m, record, &c);
    else if (record->type == RECORD_KSYMBOL)
        ok = apply_kernel_symbol(m, &c);
    *sound = !c.overrun;
    return ok;
}

void machine_free(struct machine *m) {
    for (struct process *process = NULL; (process = map_next(&m->processes, process));)
        vec_free(&process->mappings);
    map_free(&m->processes);
    map_free(&m->threads);
    vec_free(&m->kernel.mappings);
    intern_free(&m->names);
    binary_set_free(&m->binaries);
}
