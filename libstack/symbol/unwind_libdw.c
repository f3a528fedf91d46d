#include "symbol/unwind_libdw.h"

#include <fcntl.h>
#include <unistd.h>

enum {
    ONLY_THREAD = 1, // This is the id of the pretended process and of its thread.
    FRAME_AND_CALLER = 2,
};

// The standard callback would search, and might ask debuginfod.
static int find_nothing(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                        const char *file, const char *link, GElf_Word checksum, char **found) {
    (void)module, (void)data, (void)name, (void)base;
    (void)file, (void)link, (void)checksum, (void)found;
    return -1;
}

static pid_t next_thread(Dwfl *dwfl, void *context, void **thread) {
    (void)dwfl;
    if (*thread)
        return 0;
    *thread = context;
    return ONLY_THREAD;
}

static bool read_memory(Dwfl *dwfl, Dwarf_Addr address, Dwarf_Word *word, void *context) {
    (void)dwfl;
    struct libdw_unwinder *unwinder = context;
    return unwinding_read(unwinder->u, address, word);
}

static bool set_registers(Dwfl_Thread *thread, void *context) {
    const struct libdw_unwinder *unwinder = context;
    const struct unwinding *u = unwinder->u;
    for (int number = 0; (size_t)number < u->arch->register_count; number++) {
        if (number == u->arch->pc)
            dwfl_thread_state_registers(thread, number, 1, &unwinder->address);
        else if (unwinding_knows(u, number))
            dwfl_thread_state_registers(thread, number, 1, &u->registers[number]);
    }
    dwfl_thread_state_register_pc(thread, unwinder->address);
    return true;
}

// libdw reports the frame that we gave it first, and then its caller.
static int take_caller(Dwfl_Frame *frame, void *context) {
    struct libdw_unwinder *unwinder = context;
    unwinder->frames_seen++;
    if (unwinder->frames_seen < FRAME_AND_CALLER)
        return DWARF_CB_OK;
    struct unwinding *u = unwinder->u;
    u->known &= u->arch->preserved;
    for (int number = 0; (size_t)number < u->arch->register_count; number++)
        if (dwfl_frame_reg(frame, (unsigned)number, &u->registers[number]) == 0)
            u->known |= register_bit(number);
    dwfl_frame_pc(frame, &u->registers[u->arch->pc], NULL);
    return DWARF_CB_ABORT;
}

static bool attach(struct libdw_unwinder *unwinder, const struct elf_file *file, const char *path) {
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_nothing};
    static const Dwfl_Thread_Callbacks thread_callbacks = {
        .next_thread = next_thread,
        .memory_read = read_memory,
        .set_initial_registers = set_registers,
    };
    unwinder->dwfl = dwfl_begin(&callbacks);
    if (!unwinder->dwfl)
        return false;
    // libdw takes over the descriptor, but only if it succeeds.
    int fd = fcntl(file->fd, F_DUPFD_CLOEXEC, 0);
    if (fd < 0)
        return false;
    if (!dwfl_report_elf(unwinder->dwfl, "", path, fd, 0, true)) {
        close(fd);
        return false;
    }
    if (dwfl_report_end(unwinder->dwfl, NULL, NULL) != 0)
        return false;
    return dwfl_attach_state(unwinder->dwfl, NULL, ONLY_THREAD, &thread_callbacks, unwinder);
}

bool libdw_step(struct libdw_unwinder *unwinder, const struct elf_file *file, const char *path,
                uint64_t address, struct unwinding *u) {
    if (!unwinder->tried) {
        unwinder->tried = true;
        unwinder->attached = attach(unwinder, file, path);
    }
    if (!unwinder->attached)
        return false;
    unwinder->u = u;
    unwinder->address = address;
    unwinder->frames_seen = 0;
    dwfl_getthread_frames(unwinder->dwfl, ONLY_THREAD, take_caller, unwinder);
    if (unwinder->frames_seen < FRAME_AND_CALLER)
        return false;
    u->ran_out = false; // Whatever libdw could not read, it did without.
    return true;
}

void libdw_unwinder_free(struct libdw_unwinder *unwinder) {
    dwfl_end(unwinder->dwfl);
}
