#include "symbol/unwind_libdw.h"

#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <unistd.h>

enum { ANY_THREAD = 1 };

// A pretended process with one binary, loaded at its own addresses.
struct libdw_unwinder {
    Dwfl *dwfl;
    bool attached;
    struct unwinding *u;
    uint64_t address;
    int frames_seen;
};

// The standard callback would search, and might ask debuginfod.
static int find_nothing(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                        const char *file, const char *link, GElf_Word checksum, char **found) {
    (void)module, (void)data, (void)name, (void)base, (void)file, (void)link, (void)checksum,
        (void)found;
    return -1;
}

static pid_t next_thread(Dwfl *dwfl, void *unwinder, void **thread) {
    (void)dwfl;
    pid_t next = *thread ? 0 : ANY_THREAD;
    *thread = unwinder;
    return next;
}

static bool read_memory(Dwfl *dwfl, Dwarf_Addr address, Dwarf_Word *word, void *unwinder) {
    (void)dwfl;
    return unwinding_read(((struct libdw_unwinder *)unwinder)->u, address, word);
}

static bool set_registers(Dwfl_Thread *thread, void *unwinder) {
    const struct libdw_unwinder *w = unwinder;
    const struct arch *arch = w->u->arch;
    for (int number = 0; (size_t)number < arch->register_count; number++)
        if (w->u->known >> number & 1 || number == arch->pc)
            dwfl_thread_state_registers(
                thread, number, 1, number == arch->pc ? &w->address : &w->u->registers[number]);
    dwfl_thread_state_register_pc(thread, w->address);
    return true;
}

static int take_caller(Dwfl_Frame *frame, void *unwinder) {
    struct libdw_unwinder *w = unwinder;
    struct unwinding *u = w->u;
    if (!w->frames_seen++)
        return DWARF_CB_OK;
    u->known &= u->arch->preserved;
    for (unsigned number = 0; number < u->arch->register_count; number++)
        if (!dwfl_frame_reg(frame, number, &u->registers[number]))
            u->known |= (uint64_t)1 << number;
    dwfl_frame_pc(frame, &u->registers[u->arch->pc], NULL);
    return DWARF_CB_ABORT;
}

static bool attach(struct libdw_unwinder *w, const struct binary *binary) {
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_nothing};
    static const Dwfl_Thread_Callbacks thread_callbacks = {.next_thread = next_thread,
                                                           .memory_read = read_memory,
                                                           .set_initial_registers = set_registers};
    w->dwfl = dwfl_begin(&callbacks);
    int fd = w->dwfl ? fcntl(binary->file.fd, F_DUPFD_CLOEXEC, 0) : -1;
    if (fd < 0)
        return false;
    if (!dwfl_report_elf(w->dwfl, "", binary->identity.path, fd, 0, true)) {
        close(fd);
        return false;
    }
    return !dwfl_report_end(w->dwfl, NULL, NULL) &&
           dwfl_attach_state(w->dwfl, NULL, ANY_THREAD, &thread_callbacks, w);
}

bool libdw_step(struct libdw_unwinder **unwinder, const struct binary *binary, uint64_t address,
                struct unwinding *u) {
    if (!*unwinder && (*unwinder = calloc(1, sizeof **unwinder)))
        (*unwinder)->attached = attach(*unwinder, binary);
    struct libdw_unwinder *w = *unwinder;
    if (!w || !w->attached)
        return false;
    *w = (struct libdw_unwinder){w->dwfl, true, u, address, 0};
    dwfl_getthread_frames(w->dwfl, ANY_THREAD, take_caller, w);
    u->ran_out &= w->frames_seen < 2;
    return w->frames_seen == 2;
}

void libdw_unwinder_free(struct libdw_unwinder *unwinder) {
    if (unwinder)
        dwfl_end(unwinder->dwfl);
    free(unwinder);
}
