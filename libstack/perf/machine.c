#include "perf/machine.h"

#include <assert.h>
#include <stdio.h>

// The pid in the samples of a dying thread.
enum { NO_PID = -1 };

bool machine_init(struct machine *m, struct perf_header *header,
                  const struct search_options *search, struct timespec recorded) {
    *m = (struct machine){.header = header, .recorded = recorded, .binaries.search = search};
    m->kernel = space_copy(&(struct space){.pool = &m->pool, .is_kernel = true});
    return m->kernel && machine_renew_space(m, &m->kernel);
}

void machine_free(struct machine *m) {
    struct process *process = map_next(&m->processes, NULL);
    while (process) {
        space_release(process->space);
        process = map_next(&m->processes, process);
    }
    map_free(&m->processes);
    struct thread *thread = map_next(&m->threads, NULL);
    while (thread) {
        map_free(&thread->readings);
        thread = map_next(&m->threads, thread);
    }
    map_free(&m->threads);
    space_release(m->kernel);
    mapping_pool_free(&m->pool);
    intern_free(&m->names);
    binary_set_free(&m->binaries);
}

bool machine_renew_space(struct machine *m, struct space **space) {
    if ((*space)->holders > 1) {
        struct space *copy = space_copy(*space);
        if (!copy)
            return false;
        space_release(*space);
        *space = copy;
    }
    m->spaces_numbered++;
    (*space)->number = m->spaces_numbered;
    return true;
}

struct process *machine_process(struct machine *m, int32_t pid) {
    struct process *process = map_ensure(&m->processes, STR_OBJECT(pid), sizeof *process);
    if (!process || process->space)
        return process;
    process->pid = pid;
    process->space = space_copy(&(struct space){.pool = &m->pool, .pid = pid});
    if (!process->space || !machine_renew_space(m, &process->space))
        return NULL;
    return process;
}

// Takes a thread out of its process, which goes with its last thread.
static void leave_process(struct machine *m, struct thread *thread) {
    struct process *process = thread->process;
    if (!process)
        return;
    thread->process = NULL;
    assert(process->thread_count > 0);
    process->thread_count--;
    if (process->thread_count)
        return;
    space_release(process->space);
    map_remove(&m->processes, process);
}

// Gives a thread the name that perf gives one whose own was never recorded.
static void name_by_id(struct thread *thread, int32_t tid) {
    if (tid)
        snprintf(thread->comm, sizeof thread->comm, ":%d", (int)tid);
    else
        snprintf(thread->comm, sizeof thread->comm, "swapper");
}

struct thread *machine_thread(struct machine *m, int32_t pid, int32_t tid) {
    struct thread *thread = map_ensure(&m->threads, STR_OBJECT(tid), sizeof *thread);
    if (!thread)
        return NULL;
    if (!thread->process)
        name_by_id(thread, tid);
    else if (thread->process->pid == pid || pid == NO_PID)
        return thread;

    struct process *process = machine_process(m, pid);
    if (!process)
        return NULL;
    process->thread_count++;
    if (thread->process)
        thread->process->thread_count--; // the process stays, since its maps may still be needed
    thread->process = process;
    return thread;
}

bool machine_fork(struct machine *m, const struct thread *parent, struct thread *child,
                  bool inherits, uint64_t time) {
    child->exit_number = 0; // its tid may have been another thread's
    bool parent_has_name = parent->comm[0] != ':';
    if (child != parent && parent_has_name)
        memcpy(child->comm, parent->comm, sizeof child->comm);
    if (!inherits || child->process == parent->process)
        return true;

    const struct space *model = parent->process->space;
    struct space *space = space_copy(model);
    if (!space)
        return false;
    space->pid = child->process->pid;
    space->jit_dump = NULL;
    if (model->jit_dump)
        space->inherited = (struct inherited_dump){model->jit_dump, model->pid, time};
    child->process->knows_mounts = false;
    space_release(child->process->space);
    child->process->space = space;
    return machine_renew_space(m, &child->process->space);
}

bool machine_start_exec(struct machine *m, struct process *process) {
    if (!machine_renew_space(m, &process->space))
        return false;
    process->knows_mounts = false;
    struct space *space = process->space;
    if (space->mappings) {
        mappings_release(&m->pool, space->before_exec);
        space->before_exec = space->mappings;
        space->mappings = NULL;
    }
    space->jit_dump = NULL;
    space->inherited.path = NULL;
    return true;
}

bool machine_finish_exec(struct machine *m, struct process *process) {
    if (!process->space->before_exec)
        return true;
    if (!machine_renew_space(m, &process->space))
        return false;
    mappings_release(&m->pool, process->space->before_exec);
    process->space->before_exec = NULL;
    return true;
}

void machine_replace_leader(struct machine *m, struct thread *leader) {
    map_free(&leader->readings);
    // An exec ends all other threads first, so the one that has not exited is the caller.
    struct thread *thread = map_next(&m->threads, NULL);
    while (thread) {
        bool is_caller = thread->process == leader->process && !thread->exit_number;
        if (is_caller && thread->readings.count) {
            leader->readings = thread->readings;
            thread->readings = (struct map){0};
            return;
        }
        thread = map_next(&m->threads, thread);
    }
}

// Forgets the thread that had this tid and exited under this number, unless the tid is in use
// again.
static void forget_exited(struct machine *m, int32_t tid, uint64_t exit_number) {
    struct thread *thread = map_find(&m->threads, STR_OBJECT(tid));
    if (!thread || thread->exit_number != exit_number)
        return;
    leave_process(m, thread);
    map_free(&thread->readings);
    map_remove(&m->threads, thread);
}

void machine_exit(struct machine *m, int32_t tid) {
    struct thread *thread = map_find(&m->threads, STR_OBJECT(tid));
    if (!thread)
        return;
    m->exit_count++;
    thread->exit_number = m->exit_count;
    int32_t *slot = &m->exited[m->exit_count % EXITS_REMEMBERED];
    if (m->exit_count > EXITS_REMEMBERED && !header_has_off_cpu(m->header))
        forget_exited(m, *slot, m->exit_count - EXITS_REMEMBERED);
    *slot = tid;
}
