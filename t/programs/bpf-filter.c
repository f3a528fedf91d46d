// Spends its time in a BPF program named "slow_filter", which filters a socket of its own.
// It writes its id to the file `ready`, and runs until it is killed. If the kernel refuses the
// program, it writes "refused" there instead.
#include <linux/bpf.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { LENGTH = 2000 };

// The program multiplies for a while, and then drops the packet.
static int load_filter(void) {
    static struct bpf_insn code[LENGTH];
    for (int i = 0; i < LENGTH; i++)
        code[i] = (struct bpf_insn){.code = BPF_ALU64 | BPF_MUL | BPF_K, .imm = 12345};
    code[0] = (struct bpf_insn){.code = BPF_ALU64 | BPF_MOV | BPF_K, .imm = 0};
    code[LENGTH - 1] = (struct bpf_insn){.code = BPF_JMP | BPF_EXIT};
    static union bpf_attr attr = {.prog_type = BPF_PROG_TYPE_SOCKET_FILTER,
                                  .prog_name = "slow_filter"};
    attr.insn_cnt = LENGTH;
    attr.insns = (uintptr_t)code;
    attr.license = (uintptr_t) "";
    return (int)syscall(SYS_bpf, BPF_PROG_LOAD, &attr, sizeof attr);
}

int main(void) {
    int ends[2];
    FILE *ready = fopen("ready", "w");
    if (!ready || socketpair(AF_UNIX, SOCK_DGRAM, 0, ends) != 0)
        return 1;
    int filter = load_filter();
    if (filter < 0 || setsockopt(ends[1], SOL_SOCKET, SO_ATTACH_BPF, &filter, sizeof filter) != 0) {
        fputs("refused\n", ready);
        return 1;
    }
    fprintf(ready, "%d\n", getpid());
    fclose(ready);
    for (;;)
        send(ends[0], "x", 1, MSG_DONTWAIT);
}
