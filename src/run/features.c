#include "run/features.h"

#include <errno.h>
#include <linux/capability.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/path.h"
#include "base/system.h"
#include "run/bpf_calls.h"
#include "run/ftrace_sites.h"

static void read_cookie(struct assembler *program)
{
    asm_call_helper(program, BPF_FUNC_get_attach_cookie);
}

/* As bpf/memory.bpf.h does it, which also takes the kernel's BTF. */
static void read_with_faults(struct assembler *program)
{
    asm_call_helper(program, BPF_FUNC_get_current_task_btf);
    asm_address(program, BPF_REG_1, BPF_REG_10, -(int)sizeof(uint64_t));
    asm_constant(program, BPF_REG_2, sizeof(uint64_t));
    asm_constant(program, BPF_REG_3, 0);
    asm_alu(program, BPF_MOV, BPF_REG_4, BPF_REG_0);
    asm_constant(program, BPF_REG_5, 0);
    asm_call_helper(program, BPF_FUNC_copy_from_user_task);
}

static void read_kernel(struct assembler *program)
{
    asm_address(program, BPF_REG_1, BPF_REG_10, -(int)sizeof(uint64_t));
    asm_constant(program, BPF_REG_2, sizeof(uint64_t));
    asm_constant(program, BPF_REG_3, 0);
    asm_call_helper(program, BPF_FUNC_probe_read_kernel);
}

static void compare_and_swap(struct assembler *program)
{
    asm_constant(program, BPF_REG_0, 0);
    asm_store(program, BPF_DW, BPF_REG_10, -(int)sizeof(uint64_t), BPF_REG_0);
    asm_constant(program, BPF_REG_1, 1);
    asm_raw(program, (struct bpf_insn){.code = BPF_STX | BPF_ATOMIC | BPF_DW,
                                       .dst_reg = BPF_REG_10,
                                       .src_reg = BPF_REG_1,
                                       .off = -(int)sizeof(uint64_t),
                                       .imm = BPF_CMPXCHG});
}

static void do_all(struct assembler *program)
{
    read_cookie(program);
    read_with_faults(program);
    read_kernel(program);
    compare_and_swap(program);
}

static const struct program_flavour plain = {.type = BPF_PROG_TYPE_KPROBE};
static const struct program_flavour sleepable = {.type = BPF_PROG_TYPE_KPROBE,
                                                 .flags = BPF_F_SLEEPABLE};

static int load_trial(struct program_flavour flavour, void (*emit_body)(struct assembler *))
{
    CLEANUP(assembler_deinit) struct assembler program = {0};
    if (emit_body)
        emit_body(&program);
    asm_return_zero(&program);
    return bpf_load_probe(&program, flavour, NULL);
}

/* 0, or the errno. */
static int try_loading(struct program_flavour flavour, void (*emit_body)(struct assembler *))
{
    CLEANUP(fd_close) int program = load_trial(flavour, emit_body);
    return program < 0 ? -program : 0;
}

static void try_uprobe_multi(struct features *features)
{
    CLEANUP(fd_close)
    int program = load_trial(
        (struct program_flavour){.type = BPF_PROG_TYPE_KPROBE, .attach_type = ATTACH_UPROBE_MULTI},
        NULL);
    uint64_t zero = 0;
    struct multi_sites sites = {.path = "/", .places = &zero, .cookies = &zero, .count = 1};
    /* Only a kernel that knows this kind of link gets as far as seeing that "/" is no file. */
    features->uprobe_multi = program >= 0 && bpf_attach_multi(program, &sites) == -EBADF;
    /* The fix, in Linux 6.10, came with this check. */
    sites.pid = -1;
    features->uprobe_multi_by_process =
        features->uprobe_multi && bpf_attach_multi(program, &sites) == -EINVAL;
}

static bool has_kprobe_multi(void)
{
    CLEANUP(fd_close)
    int program = load_trial((struct program_flavour){.type = BPF_PROG_TYPE_KPROBE,
                                                      .attach_type = BPF_TRACE_KPROBE_MULTI},
                             NULL);
    /* Likewise, only such a kernel tries to read the addresses. */
    struct multi_sites unreadable = {.places = MAP_FAILED, .count = 1};
    return program >= 0 && bpf_attach_multi(program, &unreadable) == -EFAULT;
}

bool features_has_fentry(void)
{
    CLEANUP(ftrace_facts_deinit) struct ftrace_facts facts = {0};
    return ftrace_has_fentry(&facts);
}

/* Each trial delays the start, and a recent kernel passes them all in one. */
void features_detect(struct features *features)
{
    bool has_all = try_loading(sleepable, do_all) == 0;
    *features = (struct features){
        .load_errno = has_all ? 0 : try_loading(plain, NULL),
        .kprobe_source = perf_source_type("kprobe"),
        .uprobe_source = perf_source_type("uprobe"),
    };
    if (features->load_errno)
        return;
    features->attach_cookies = has_all || try_loading(plain, read_cookie) == 0;
    features->sleepable_uprobes = has_all || try_loading(sleepable, read_with_faults) == 0;
    features->compare_and_swap = has_all || try_loading(plain, compare_and_swap) == 0;
    try_uprobe_multi(features);
    features->kprobe_multi = has_kprobe_multi();
    features->is_locked_down = !has_all && try_loading(plain, read_kernel) == EINVAL;
}

static struct error *error_locked_down(void)
{
    return error_hint(
        error_create(ERROR_FAILED, "kernel lockdown (confidentiality) forbids tracing the kernel"),
        "it lasts until a reboot: boot with lockdown=integrity, or without lockdown");
}

struct error *features_require_unlocked(void)
{
    CLEANUP(buffer_deinit) struct buffer modes = {0};
    bool is_locked = file_read("/sys/kernel/security/lockdown", &modes) &&
                     strstr(buffer_text(&modes), "[confidentiality]");
    return is_locked || try_loading(plain, read_kernel) == EINVAL ? error_locked_down() : NULL;
}

static bool has_capability(unsigned number)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {0};
    return syscall(SYS_capget, &header, sets) == 0 &&
           (sets[CAP_TO_INDEX(number)].effective & CAP_TO_MASK(number));
}

static struct error *explain_capabilities(void)
{
    bool has_bpf = has_capability(CAP_BPF);
    bool has_perfmon = has_capability(CAP_PERFMON);
    if (has_bpf && has_perfmon)
        return error_hint(
            error_create(ERROR_FAILED, "on this kernel, that needs CAP_SYS_ADMIN too"),
            "add it, or run xprobe with sudo");
    return error_hint(error_hint(error_create(ERROR_FAILED, "tracing needs root privileges"),
                                 "run xprobe with sudo; -n shows the sites without any"),
                      "or give it %s",
                      has_bpf       ? "CAP_PERFMON too"
                      : has_perfmon ? "CAP_BPF too"
                                    : "CAP_BPF and CAP_PERFMON");
}

struct error *error_not_permitted(void)
{
    if (geteuid() != 0 && !has_capability(CAP_SYS_ADMIN))
        return explain_capabilities();
    struct error *lockdown = features_require_unlocked();
    if (lockdown)
        return lockdown;
    return error_hint(
        error_create(ERROR_FAILED, "this root lacks the privileges that tracing needs"),
        "it needs CAP_SYS_ADMIN outside any user namespace; start a container with --privileged");
}

struct error *features_require_privileges(const struct features *features)
{
    bool refused = features->load_errno == EPERM || features->load_errno == EACCES;
    return refused ? error_not_permitted() : NULL;
}

struct error *features_require_bpf(const struct features *features)
{
    TRY(features_require_privileges(features));
    if (features->load_errno)
        return error_hint(
            error_from_errno(features->load_errno, "this kernel does not load BPF probe programs"),
            "boot one built with CONFIG_BPF_SYSCALL and CONFIG_BPF_EVENTS");
    return NULL;
}

struct error *features_require_perf_source(const struct features *features, enum object_kind kind)
{
    bool kernel = kind == OBJECT_KERNEL;
    if ((kernel ? features->kprobe_source : features->uprobe_source) >= 0)
        return NULL;
    if (!path_exists("/sys/bus/event_source/devices"))
        return error_hint(
            error_create(ERROR_FAILED, "/sys does not list the kernel's event sources"),
            "mount sysfs on /sys, in a kernel built with CONFIG_PERF_EVENTS");
    if (kernel)
        return error_hint(
            error_create(ERROR_FAILED, "this kernel has no kprobes"),
            "boot one built with CONFIG_KPROBES and CONFIG_KPROBE_EVENTS, or trace a program with -x");
    return error_hint(
        error_create(ERROR_FAILED, "this kernel has no uprobes, so programs cannot be traced"),
        "boot one built with CONFIG_UPROBE_EVENTS");
}

struct error *features_require_probes(const struct features *features, enum object_kind kind)
{
    if (kind == OBJECT_KERNEL && features->is_locked_down)
        return error_locked_down();
    struct error *error = features_require_perf_source(features, kind);
    if (!error || !(kind == OBJECT_KERNEL ? features->kprobe_multi || features_has_fentry()
                                          : features->uprobe_multi))
        return error;
    error_destroy(error);
    return NULL;
}
