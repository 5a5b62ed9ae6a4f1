/* Steps through the kernel's own structs, whatever file the probe is in. */
#pragma once

#include "resolve/operand.h"

MUST_CHECK struct error *kernel_struct_find(const struct evaluation *evaluation, const char *name,
                                            struct type **type);
MUST_CHECK struct error *kernel_struct_member(struct arena *arena, struct type *type,
                                              const char *name, struct member *member);
/* Replaces `pointer` with `pointer->name`. */
MUST_CHECK struct error *kernel_struct_follow(const struct evaluation *evaluation, const char *name,
                                              struct operand *pointer);

/* Without the kernel's types it is a plain pointer, and what is wrong with them is returned. */
MUST_CHECK struct error *kernel_struct_task(const struct evaluation *evaluation,
                                            struct operand *task);

/* "WHAT needs the kernel's types: CAUSE". Takes `cause`, and is NULL if that is. */
MUST_CHECK struct error *kernel_struct_explain(struct error *cause, struct span what);
