#include "record/features.h"

#include <errno.h>
#include <linux/bpf.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/buf.h"
#include "record/child.h"

// Runs a shell command, unless `help` has its output already, and looks for the option there.
static bool help_names(const char *command, struct buf *help, const char *option) {
    if (!help->len) {
        FILE *output = popen(command, "re"); // NOLINT(cert-env33-c): the commands are our literals
        if (!output)
            return false;
        char line[BUFSIZ];
        while (fgets(line, sizeof line, output))
            buf_text(help, line);
        pclose(output);
    }
    return str_has(buf_str(help), option);
}

bool perf_has_option(const char *option) {
    static struct buf help;
    return help_names("perf record -h 2>&1 </dev/null", &help, option);
}

bool heaptrack_has_option(const char *option) {
    static struct buf help;
    return help_names("heaptrack --help 2>&1 </dev/null", &help, option);
}

bool perf_has_build_id_maps(void) {
    struct utsname system;
    if (uname(&system) != 0 || strverscmp(system.release, "5.12") < 0)
        return false;
    return perf_has_option("--buildid-mmap");
}

// Returns whether perf's file gives it capabilities, which this process may lack.
static bool perf_has_capabilities(void) {
    struct buf path = {0};
    bool has_some = find_program("perf", &path) &&
                    getxattr(buf_cstr(&path), "security.capability", NULL, 0) > 0;
    buf_free(&path);
    return has_some;
}

// perf lists the programs with the same call, which needs privileges.
static bool perf_may_see_bpf_programs(void) {
    union bpf_attr first;
    memset(&first, 0, sizeof first);
    if (syscall(SYS_bpf, BPF_PROG_GET_NEXT_ID, &first, sizeof first) == 0)
        return true;
    return errno == EPERM && perf_has_capabilities();
}

// The kernel itself names the BPF programs that are loaded during a recording. Those that were
// loaded before are named by perf, and newer versions leave that out under --no-bpf-event.
bool perf_can_skip_bpf(void) {
    return perf_has_option("--no-bpf-event") && !perf_may_see_bpf_programs();
}

// Newer kernels refuse an ordinary user's call chains unless their kernel part is excluded too.
// perf excludes only the kernel's samples when it finds that it lacks privileges.
static bool refuses_whole_callchains(void) {
    struct perf_event_attr attr = {
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof attr,
        .config = PERF_COUNT_SW_DUMMY,
        .sample_type = PERF_SAMPLE_CALLCHAIN,
        .disabled = 1,
        .exclude_kernel = 1,
        .exclude_hv = 1,
    };
    int event = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
    if (event < 0)
        return errno == EACCES;
    close(event);
    return false;
}

// perf's file may have capabilities that this process lacks.
static bool perf_sees_kernel(void) {
    // NOLINTNEXTLINE(cert-env33-c): the command is our literal
    return system("perf stat -e cpu-clock:k true >/dev/null 2>&1 </dev/null") == 0;
}

bool perf_needs_user_callchains(void) {
    if (!refuses_whole_callchains() || !perf_has_option("--user-callchains"))
        return false;
    return !perf_sees_kernel();
}
