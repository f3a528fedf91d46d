#include "record/snapshot.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "record/proc.h"

// perf's numbers for the stack pointer and the program counter, which is all that /proc gives.
#ifdef __aarch64__
enum { REGISTER_SP = 31, REGISTER_PC = 32 };
#else
enum { REGISTER_SP = 7, REGISTER_PC = 8 };
#endif

enum {
    RECORD_HEADER_ATTR = 64,
    ALIGNMENT = 8,
    // A record's size has 16 bits.
    STACK_COPY_SIZE = 65000,
};

static void add_u64(struct buf *file, uint64_t value) {
    buf_add(file, STR_OBJECT(value));
}

static void add_pair(struct buf *file, uint32_t first, uint32_t second) {
    buf_add(file, STR_OBJECT(first));
    buf_add(file, STR_OBJECT(second));
}

static void add_name(struct buf *file, struct str name) {
    buf_add(file, name);
    for (size_t i = name.len % ALIGNMENT; i < ALIGNMENT; i++)
        buf_char(file, '\0');
}

// Returns where the record starts, for end_record.
static size_t start_record(struct buf *file) {
    size_t start = file->len;
    add_u64(file, 0);
    return start;
}

static void end_record(struct buf *file, size_t start, uint32_t type) {
    struct perf_event_header header = {type, PERF_RECORD_MISC_USER, (uint16_t)(file->len - start)};
    if (!file->failed)
        memcpy(file->ptr + start, &header, sizeof header);
}

void snapshot_start(struct buf *file) {
    // This short header is that of a recording which was written to a pipe.
    buf_text(file, "PERFILE2");
    add_u64(file, 2 * sizeof(uint64_t));
    struct perf_event_attr attr = {
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof attr,
        .config = PERF_COUNT_SW_CONTEXT_SWITCHES,
        .sample_period = 1,
        .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_CALLCHAIN |
                       PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
        .exclude_callchain_user = 1,
        .sample_regs_user = 1ULL << REGISTER_SP | 1ULL << REGISTER_PC,
        .sample_stack_user = STACK_COPY_SIZE,
    };
    size_t start = start_record(file);
    buf_add(file, STR_OBJECT(attr));
    end_record(file, start, RECORD_HEADER_ATTR);
}

// Removes a hexadecimal number, and the separator after it.
static uint64_t take_number(struct str *line) {
    uint64_t number = str_take_hex(line);
    *line = str_from(*line, 1);
    return number;
}

// The line is "START-END PERMISSIONS OFFSET MAJOR:MINOR INODE PATH".
static void add_mapping(struct buf *file, pid_t pid, struct str line) {
    uint64_t from = take_number(&line);
    uint64_t to = take_number(&line);
    if (!str_has(str_split(&line, ' '), "x"))
        return;
    uint64_t offset = take_number(&line);
    uint32_t major = (uint32_t)take_number(&line);
    uint32_t minor = (uint32_t)take_number(&line);
    uint64_t inode;
    if (!str_to_u64(str_word(&line), &inode))
        return;
    struct str path = str_trim(line);
    if (!path.len)
        path = STR("//anon");

    size_t start = start_record(file);
    add_pair(file, (uint32_t)pid, (uint32_t)pid);
    add_u64(file, from);
    add_u64(file, to - from);
    add_u64(file, offset);
    add_pair(file, major, minor);
    add_u64(file, inode);
    add_u64(file, 0); // the inode's generation
    add_pair(file, PROT_READ | PROT_EXEC, MAP_PRIVATE);
    add_name(file, path);
    end_record(file, start, PERF_RECORD_MMAP2);
}

void snapshot_add_process(struct buf *file, pid_t pid) {
    struct buf text = {0};
    struct str maps = proc_read(pid, "maps", &text);
    while (maps.len)
        add_mapping(file, pid, str_split(&maps, '\n'));
    buf_free(&text);
}

// The file ends in the two registers, or says "running".
static bool read_registers(pid_t tid, uint64_t *sp, uint64_t *pc) {
    struct buf text = {0};
    struct str line = proc_read(tid, "syscall", &text);
    bool ok = str_to_hex(str_word_back(&line), pc) && str_to_hex(str_word_back(&line), sp);
    buf_free(&text);
    return ok;
}

// Returns how many bytes could be read, which is fewer where the stack ends.
static size_t read_stack(pid_t tid, uint64_t sp, char copy[STACK_COPY_SIZE]) {
    char path[sizeof "/proc/2147483647/mem"];
    snprintf(path, sizeof path, "/proc/%d/mem", tid);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return 0;
    ssize_t got = pread(fd, copy, STACK_COPY_SIZE, (off_t)sp);
    close(fd);
    if (got < 0)
        return 0;
    return (size_t)got / ALIGNMENT * ALIGNMENT;
}

void snapshot_add_thread(struct buf *file, pid_t pid, pid_t tid, struct str comm) {
    uint64_t sp;
    uint64_t pc;
    if (!read_registers(tid, &sp, &pc))
        return;
    char copy[STACK_COPY_SIZE];
    size_t size = read_stack(tid, sp, copy);
    if (!size)
        return;

    size_t start = start_record(file);
    add_pair(file, (uint32_t)pid, (uint32_t)tid);
    add_name(file, comm);
    end_record(file, start, PERF_RECORD_COMM);

    start = start_record(file);
    add_u64(file, pc);
    add_pair(file, (uint32_t)pid, (uint32_t)tid);
    add_u64(file, 0); // the length of the kernel's call chain
    add_u64(file, PERF_SAMPLE_REGS_ABI_64);
    add_u64(file, sp);
    add_u64(file, pc);
    add_u64(file, size);
    buf_add(file, (struct str){copy, size});
    add_u64(file, size);
    end_record(file, start, PERF_RECORD_SAMPLE);
}
