/* What this kernel and these privileges allow. Each feature is found by trying it, never from a
 * version number, and nothing is attached in the process. */
#pragma once

#include <stdbool.h>

#include "base/error.h"
#include "plan/plan.h"

struct features {
    int load_errno; /* from loading an empty probe program; 0 if that works */
    bool attach_cookies;
    bool sleepable_uprobes;
    bool uprobe_multi;
    bool uprobe_multi_by_process; /* at first, its filter took only one thread */
    bool kprobe_multi;
    bool compare_and_swap;
    bool is_locked_down; /* so that no program may read the kernel's memory */
    int kprobe_source;   /* negative if there is none */
    int uprobe_source;
};

void features_detect(struct features *features);

/* Slower to find out than the rest. */
bool features_has_fentry(void);

MUST_CHECK struct error *features_require_privileges(const struct features *features);
/* Privileges, and a kernel that can run xprobe's programs at all. */
MUST_CHECK struct error *features_require_bpf(const struct features *features);
/* In any way of attaching. */
MUST_CHECK struct error *features_require_probes(const struct features *features,
                                                 enum object_kind kind);

MUST_CHECK struct error *features_require_perf_source(const struct features *features,
                                                      enum object_kind kind);
/* Fails if lockdown forbids kprobes, tracefs and reading the kernel's memory. */
MUST_CHECK struct error *features_require_unlocked(void);

/* For EPERM or EACCES from any step of tracing. */
NEVER_NULL MUST_CHECK struct error *error_not_permitted(void);
