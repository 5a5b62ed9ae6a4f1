#include "run/bpf_calls.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/membarrier.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "base/system.h"

/* Both in a perf event's configuration and in the flags of a link. */
enum {
    RETURN_FLAG = 1,
    SEMAPHORE_SHIFT = 32, /* in the former only */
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

/* struct bpf_link_info for a kprobe or a kprobe_multi link, as of Linux 6.7. */
struct kprobe_link_info {
    uint32_t link_type;
    uint32_t id;
    uint32_t program_id;
    uint32_t padding;
    uint64_t event_type_or_addresses;
    uint64_t name_or_count;
    uint64_t missed_by_multi; /* for a single kprobe, its name's length and its offset */
    uint64_t address_or_cookies;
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
    options.prog_flags = flavour.flags;
    options.expected_attach_type = (enum bpf_attach_type)flavour.attach_type;
    options.attach_btf_id = flavour.btf_id;
    options.attach_btf_obj_fd = (uint32_t)flavour.btf_fd;
    if (program->btf_fd > 0) {
        options.prog_btf_fd = (uint32_t)program->btf_fd;
        options.func_info = program->functions;
        options.func_info_cnt = (uint32_t)program->function_count;
        options.func_info_rec_size = sizeof *program->functions;
    }
    if (log) {
        options.log_buf = buffer_room(log, LOG_SIZE);
        options.log_buf[0] = '\0';
        options.log_size = LOG_SIZE;
        options.log_level = 1;
    }
    int fd = bpf_prog_load(flavour.type, "xprobe", "GPL", program->instructions, program->count,
                           &options);
    if (log)
        log->length += strnlen(options.log_buf, LOG_SIZE);
    return fd;
}

int bpf_make_map(enum bpf_map_type type, size_t key_size, size_t value_size, size_t count,
                 uint32_t flags)
{
    struct bpf_map_create_opts options;
    memset(&options, 0, sizeof options);
    options.sz = sizeof options;
    options.map_flags = flags;
    return bpf_map_create(type, "xprobe", (uint32_t)key_size, (uint32_t)value_size, (uint32_t)count,
                          &options);
}

int bpf_run(int program, const void *arguments, size_t size)
{
    struct bpf_test_run_opts options;
    memset(&options, 0, sizeof options);
    options.sz = sizeof options;
    options.ctx_in = arguments;
    options.ctx_size_in = (uint32_t)size;
    int failure = -bpf_prog_test_run_opts(program, &options);
    return failure || !options.retval ? failure : EIO;
}

/* Both ways wait for an RCU grace period. With nohz_full the kernel refuses the first, but it still
 * waits after each change to a map of maps. */
void fence_all_cpus(void)
{
    if (syscall(SYS_membarrier, MEMBARRIER_CMD_GLOBAL, 0, 0) == 0)
        return;
    uint32_t key = 0;
    CLEANUP(fd_close) int inner = bpf_make_map(BPF_MAP_TYPE_ARRAY, sizeof key, 1, 1, 0);
    struct bpf_map_create_opts options;
    memset(&options, 0, sizeof options);
    options.sz = sizeof options;
    options.inner_map_fd = (uint32_t)inner;
    CLEANUP(fd_close)
    int outer =
        bpf_map_create(BPF_MAP_TYPE_ARRAY_OF_MAPS, "xprobe", sizeof key, sizeof inner, 1, &options);
    bpf_map_update_elem(outer, &key, &inner, BPF_ANY);
}

size_t possible_cpus(void)
{
    int count = libbpf_num_possible_cpus();
    return (size_t)LARGER(count, get_nprocs_conf());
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

static int or_errno(long result)
{
    return result < 0 ? -errno : (int)result;
}

static int open_event(struct perf_event_attr event, pid_t pid)
{
    event.size = sizeof event;
    /* An event must name a task or a CPU that is online, but its program runs on all of them. */
    int cpu = pid ? -1 : sched_getcpu();
    return or_errno(
        syscall(SYS_perf_event_open, &event, pid ? pid : -1, cpu, -1, PERF_FLAG_FD_CLOEXEC));
}

int perf_open_probe(int source_type, const struct perf_site *site)
{
    return open_event(
        (struct perf_event_attr){
            .type = (uint32_t)source_type,
            .config =
                site->semaphore_offset << SEMAPHORE_SHIFT | (site->at_return ? RETURN_FLAG : 0),
            .config1 = (uintptr_t)site->target,
            .config2 = site->offset,
        },
        site->pid);
}

/* The program runs although the event is disabled, which saves counting the hits. */
int perf_open_tracepoint(uint64_t id)
{
    return open_event(
        (struct perf_event_attr){.type = PERF_TYPE_TRACEPOINT, .config = id, .disabled = true}, 0);
}

/* An errno, or 0. The probe is for this process alone, and is gone on return. */
static int try_own_uprobe(const char *path, uint64_t offset, uint64_t semaphore)
{
    struct perf_event_attr event = {
        .type = (uint32_t)perf_source_type("uprobe"),
        .size = sizeof event,
        .config = semaphore << SEMAPHORE_SHIFT,
        .config1 = (uintptr_t)path,
        .config2 = offset,
        .disabled = true,
    };
    CLEANUP(fd_close)
    int fd = or_errno(syscall(SYS_perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC));
    return fd < 0 ? -fd : 0;
}

/* The uprobes at one instruction must agree on their semaphore. So one that lies past the end of
 * any program is refused only where there is a probe already. */
bool perf_uprobe_is_active(const char *path, uint64_t offset, uint64_t semaphore)
{
    return try_own_uprobe(path, offset, UINT32_C(0xfffffff0)) == EINVAL &&
           try_own_uprobe(path, offset, semaphore) != EINVAL;
}

static struct bpf_link_create_opts *no_link_options(struct bpf_link_create_opts *options)
{
    memset(options, 0, sizeof *options);
    options->sz = sizeof *options;
    return options;
}

int bpf_attach_perf_event(int program, int event, const uint64_t *cookie)
{
    if (!cookie)
        return ioctl(event, PERF_EVENT_IOC_SET_BPF, program) == 0
                   ? or_errno(fcntl(event, F_DUPFD_CLOEXEC, 0))
                   : -errno;
    struct bpf_link_create_opts options;
    no_link_options(&options)->perf_event.bpf_cookie = *cookie;
    return bpf_link_create(program, event, BPF_PERF_EVENT, &options);
}

static int attach_kprobe_multi(int program, const struct multi_sites *sites)
{
    struct bpf_link_create_opts options;
    no_link_options(&options)->kprobe_multi.flags = sites->at_return ? RETURN_FLAG : 0;
    options.kprobe_multi.cnt = (uint32_t)sites->count;
    options.kprobe_multi.addrs = sites->places;
    options.kprobe_multi.cookies = (const __u64 *)sites->cookies;
    return bpf_link_create(program, 0, BPF_TRACE_KPROBE_MULTI, &options);
}

int bpf_attach_multi(int program, const struct multi_sites *sites)
{
    if (!sites->path)
        return attach_kprobe_multi(program, sites);
    struct uprobe_multi_request request = {
        .program_fd = (uint32_t)program,
        .attach_type = ATTACH_UPROBE_MULTI,
        .path = (uintptr_t)sites->path,
        .offsets = (uintptr_t)sites->places,
        .semaphore_offsets = (uintptr_t)sites->semaphore_offsets,
        .cookies = (uintptr_t)sites->cookies,
        .count = (uint32_t)sites->count,
        .pid = (uint32_t)sites->pid,
        .flags = sites->at_return ? RETURN_FLAG : 0,
    };
    return or_errno(syscall(SYS_bpf, BPF_LINK_CREATE, &request, sizeof request));
}

uint64_t bpf_skipped_runs(int program)
{
    struct bpf_prog_info info;
    /* An older kernel checks the padding too. */
    memset(&info, 0, sizeof info);
    uint32_t size = sizeof info;
    return bpf_obj_get_info_by_fd(program, &info, &size) == 0 ? info.recursion_misses : 0;
}

bool bpf_add_kprobe_misses(int link, bool is_multi, uint64_t *misses)
{
    struct kprobe_link_info info = {0};
    uint32_t size = sizeof info;
    /* An older kernel shortens the size to what it knows. */
    if (bpf_obj_get_info_by_fd(link, &info, &size) != 0 || size < sizeof info)
        return false;
    *misses += is_multi ? info.missed_by_multi : info.missed;
    return true;
}
