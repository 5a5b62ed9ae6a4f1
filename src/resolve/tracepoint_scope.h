/* What can be named at a tracepoint: the fields of its record, a system call's $argN, and the
 * kernel's enumerators. A tracepoint has no registers and no stack. */
#pragma once

#include "image/field_type.h"
#include "resolve/operand.h"
#include "resolve/tracepoint_search.h"

/* `image` supplies the types in casts. For a system call it is the scope of the entry. */
struct scope tracepoint_scope(const struct tracepoint_match *match, struct image *image,
                              const struct kernel_opener *kernel, struct arena *arena);

/* NULL if `format` has no such field. */
const struct event_field *tracepoint_field(const struct event_format *format, const char *name);
struct variable tracepoint_variable(struct arena *arena, const struct kernel_opener *kernel,
                                    const struct event_field *field);

/* For a register, $stack, $argN or @SYMBOL. */
MUST_CHECK struct error *tracepoint_raw_operand(const struct evaluation *evaluation,
                                                const struct expr *expr, struct operand *operand);
