/* The kernel around the modules that are looked at: which one it is, where it keeps its modules,
 * and what a module may read of it. */
#pragma once

#include "cli/targets.h"
#include "image/kallsyms.h"
#include "image/module_files.h"

/* False if -k or --kallsyms names another. */
bool targets_kernel_is_running(struct targets *targets);
/* The modules of that kernel. */
NEVER_NULL const struct module_catalog *targets_catalog(struct targets *targets);
/* Whether that kernel is the one that `module` was built for. */
bool targets_kernel_fits(struct targets *targets, const struct image *module);

/* NULL if they cannot be read. */
const struct kallsyms *targets_kallsyms_if_any(struct targets *targets);

struct module_host targets_module_host(struct targets *targets);
