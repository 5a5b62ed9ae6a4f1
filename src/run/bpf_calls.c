#include "run/bpf_calls.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/system.h"

/* Linux 6.6 added uprobe_multi, so libbpf 1.1 and its headers do not know it. */
enum {
    ATTACH_UPROBE_MULTI = 48
};

struct uprobe_multi_request {
    uint32_t program_fd;
    uint32_t target_fd;
    uint32_t attach_type;
    uint32_t link_flags;
    uint64_t path;
    uint64_t offsets;
    uint64_t semaphore_offsets;
    uint64_t cookies;
    uint32_t count;
    uint32_t flags;
    uint32_t pid;
    uint32_t padding;
};

/* struct bpf_link_info for a kprobe, as of Linux 6.7. */
struct kprobe_link_info {
    uint32_t link_type;
    uint32_t id;
    uint32_t program_id;
    uint32_t padding;
    uint64_t event_type;
    uint64_t name;
    uint32_t name_length;
    uint32_t offset;
    uint64_t address;
    uint64_t missed;
};

int bpf_load_probe(const struct assembler *program, struct program_flavour flavour,
                   struct buffer *log)
{
    enum {
        LOG_SIZE = 16 << 20
    };
    struct bpf_prog_load_opts options;
    /* libbpf checks the padding too. */
    memset(&options, 0, sizeof options);
    options.sz = sizeof options;
    options.prog_flags = flavour.may_sleep ? BPF_F_SLEEPABLE : 0;
    options.expected_attach_type =
        (enum bpf_attach_type)(flavour.for_uprobe_multi ? ATTACH_UPROBE_MULTI : 0);
    if (log) {
        options.log_buf = buffer_room(log, LOG_SIZE);
        options.log_buf[0] = '\0';
        options.log_size = LOG_SIZE;
        options.log_level = 1;
    }
    int fd = bpf_prog_load(BPF_PROG_TYPE_KPROBE, "xprobe", "GPL", program->instructions,
                           program->count, &options);
    if (log)
        log->length += strnlen(options.log_buf, LOG_SIZE);
    return fd;
}

int perf_source_type(const char *name)
{
    CLEANUP(buffer_deinit) struct buffer path = {0};
    CLEANUP(buffer_deinit) struct buffer type = {0};
    buffer_printf(&path, "/sys/bus/event_source/devices/%s/type", name);
    if (!file_read(buffer_text(&path), &type))
        return -errno;
    return (int)strtol(buffer_text(&type), NULL, 10);
}

int bpf_attach_perf_probe(int program, int source_type, const char *target, uint64_t offset,
                          uint64_t cookie)
{
    struct perf_event_attr event = {
        .type = (uint32_t)source_type,
        .size = sizeof event,
        .config1 = (uintptr_t)target,
        .config2 = offset,
    };
    /* An event must name a CPU or a task, but its program runs on all of them. */
    CLEANUP(fd_close)
    int event_fd = (int)syscall(SYS_perf_event_open, &event, -1, 0, -1, PERF_FLAG_FD_CLOEXEC);
    if (event_fd < 0)
        return -errno;

    struct bpf_link_create_opts options;
    memset(&options, 0, sizeof options);
    options.sz = sizeof options;
    options.perf_event.bpf_cookie = cookie;
    /* The link keeps the event alive. */
    return bpf_link_create(program, event_fd, BPF_PERF_EVENT, &options);
}

int bpf_attach_uprobe_multi(int program, const char *path, const uint64_t *offsets,
                            const uint64_t *cookies, size_t count)
{
    struct uprobe_multi_request request = {
        .program_fd = (uint32_t)program,
        .attach_type = ATTACH_UPROBE_MULTI,
        .path = (uintptr_t)path,
        .offsets = (uintptr_t)offsets,
        .cookies = (uintptr_t)cookies,
        .count = (uint32_t)count,
    };
    int link = (int)syscall(SYS_bpf, BPF_LINK_CREATE, &request, sizeof request);
    return link < 0 ? -errno : link;
}

bool bpf_add_kprobe_misses(int link, uint64_t *misses)
{
    struct kprobe_link_info info = {0};
    uint32_t size = sizeof info;
    /* An older kernel shortens the size to what it knows. */
    if (bpf_obj_get_info_by_fd(link, &info, &size) != 0 || size < sizeof info)
        return false;
    *misses += info.missed;
    return true;
}
