/* Attaches a point through a BPF trampoline: fentry, and fexit for its return. That needs no
 * kprobes, and no limit applies to how many calls are under way. */
#pragma once

#include "run/attacher.h"
#include "run/kernel_btf.h"
#include "run/kernel_lists.h"

/* If the kernel refuses the site, the point stays pending. */
MUST_CHECK struct error *fentry_attach(struct attacher *attacher, struct point *point,
                                       const struct prototype *prototype, uint64_t load_bias,
                                       struct kernel_lists *lists);
