/* From one scalar type to another: what C does by itself before an operator, its casts, and the
 * numeric forms of :TYPE. */
#pragma once

#include "resolve/operand.h"

/* Leaves a pointer, or an integer at least as wide as an int. `operand` is that of `expr`. */
MUST_CHECK struct error *convert_to_scalar(const struct evaluation *evaluation,
                                           const struct expr *expr, struct operand *operand);
/* The type in which two such integers meet. */
struct type *common_type(struct type *left, struct type *right);
/* For an integer or a pointer. What has no type yet is read at the size of `type`. */
struct operand convert(struct arena *arena, struct operand operand, struct type *type);

/* `operand` comes as that of `expr->operand`. */
MUST_CHECK struct error *convert_by_c_cast(const struct evaluation *evaluation,
                                           const struct expr *expr, struct type *type,
                                           struct operand *operand);
/* Takes `cast` for one number, whatever its count. */
MUST_CHECK struct error *convert_by_cast(struct arena *arena, const struct cast *cast,
                                         struct operand *operand);

/* ":TYPE needs NEEDS". */
NEVER_NULL MUST_CHECK struct error *refuse_cast(struct operand operand, const struct cast *cast,
                                                const char *needs);
