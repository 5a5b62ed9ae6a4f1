/* empty multi|perf entry|both OFFSET PROGRAM [ARG]...: runs PROGRAM with a BPF program that only
 * returns attached at that offset in its file, and with `both` at the return too. It shares no code
 * with xprobe, and attaches as xprobe does: sleepable, and for every process that maps the file. */
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <err.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Neither libbpf 1.1 nor the headers of Linux 6.1 know uprobe_multi. */
enum {
    UPROBE_MULTI = 48
};

struct uprobe_multi_attr {
    uint32_t prog_fd, target_fd, attach_type, link_flags;
    uint64_t path, offsets, ref_ctr_offsets, cookies;
    uint32_t cnt, flags;
};

static int load(int attach_type)
{
    static const struct bpf_insn return_zero[] = {
        {.code = BPF_ALU64 | BPF_MOV | BPF_K, .dst_reg = BPF_REG_0},
        {.code = BPF_JMP | BPF_EXIT},
    };
    LIBBPF_OPTS(bpf_prog_load_opts, options, .prog_flags = BPF_F_SLEEPABLE,
                .expected_attach_type = attach_type);
    int program = bpf_prog_load(BPF_PROG_TYPE_KPROBE, "empty", "GPL", return_zero, 2, &options);
    if (program < 0)
        err(1, "cannot load the program");
    return program;
}

static int attach_multi(const char *path, uint64_t offset, int at_return)
{
    struct uprobe_multi_attr link = {
        .prog_fd = load(UPROBE_MULTI),
        .attach_type = UPROBE_MULTI,
        .path = (uintptr_t)path,
        .offsets = (uintptr_t)&offset,
        .cnt = 1,
        .flags = at_return,
    };
    return (int)syscall(SYS_bpf, BPF_LINK_CREATE, &link, sizeof link);
}

static uint32_t uprobe_event_type(void)
{
    char text[16];
    FILE *file = fopen("/sys/bus/event_source/devices/uprobe/type", "r");
    if (!file || !fgets(text, sizeof text, file))
        err(1, "cannot find the kernel's uprobe events");
    fclose(file);
    return (uint32_t)strtoul(text, NULL, 10);
}

static int attach_perf(const char *path, uint64_t offset, int at_return)
{
    struct perf_event_attr attributes = {
        .type = uprobe_event_type(),
        .size = sizeof attributes,
        .config = at_return,
        .uprobe_path = (uintptr_t)path,
        .probe_offset = offset,
    };
    int event = (int)syscall(SYS_perf_event_open, &attributes, -1, 0, -1, 0);
    return event < 0 ? event : bpf_link_create(load(0), event, BPF_PERF_EVENT, NULL);
}

int main(int argc, char **argv)
{
    if (argc < 5)
        errx(2, "usage: empty multi|perf entry|both OFFSET PROGRAM [ARG]...");
    uint64_t offset = strtoull(argv[3], NULL, 0);
    const char *program = argv[4];
    for (int at_return = 0; at_return <= (strcmp(argv[2], "both") == 0); at_return++) {
        int link = strcmp(argv[1], "multi") == 0 ? attach_multi(program, offset, at_return)
                                                 : attach_perf(program, offset, at_return);
        /* The probe stays for as long as PROGRAM has the link open. */
        if (link < 0 || fcntl(link, F_SETFD, 0) != 0)
            err(1, "cannot attach to %s", program);
    }
    execv(program, &argv[4]);
    err(1, "cannot run %s", program);
}
