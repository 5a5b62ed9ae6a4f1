/* What a mark has kept: the time since it was set, and EVENT.NAME. */
#pragma once

#include "plan/plan.h"
#include "resolve/operand.h"

/* Whether `expr` is EVENT.NAME, perhaps with further members, for a mark that the probe uses. */
bool mark_values_include(const struct evaluation *evaluation, const struct expr *expr);

/* `expr` is that, or an EXPR_SINCE. */
MUST_CHECK struct error *mark_values_operand(const struct evaluation *evaluation,
                                             const struct expr *expr, struct operand *operand);

/* Takes `error`, which says that `expr` names no variable, and adds a hint if it names a mark. */
NEVER_NULL struct error *mark_values_hint(const struct evaluation *evaluation,
                                          const struct expr *expr, struct error *error);
