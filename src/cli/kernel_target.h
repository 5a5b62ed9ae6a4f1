/* What the kernel says about itself, for when no file with DWARF describes it or one of its
 * modules: its symbols and its BTF. Each is read once, and only when needed. */
#pragma once

#include "cli/targets.h"
#include "image/kallsyms.h"

/* Lets a command that shows no address go on where kallsyms hides them. */
void targets_need_only_names(struct targets *targets);
/* From --kallsyms, or else the running kernel's. Fails if the addresses are hidden. */
MUST_CHECK struct error *targets_kallsyms(struct targets *targets,
                                          const struct kallsyms **kallsyms);
/* A module that kallsyms does not list is ERROR_NOT_FOUND. */
MUST_CHECK struct error *targets_module_from_kallsyms(struct targets *targets, const char *module,
                                                      struct target **target);
/* Gives the image of a kernel or a module its BTF, if it has no DWARF and there is any. */
void targets_add_btf(struct targets *targets, struct image *image);
