/* Comparisons with strings: ==, != and ~. */
#pragma once

#include "plan/plan.h"
#include "resolve/operand.h"

/* Leaves `operand->type` NULL if `expr`, a comparison, is one of numbers. */
MUST_CHECK struct error *texts_compare(const struct evaluation *evaluation, const struct expr *expr,
                                       struct operand *operand);

/* `expr` as it would be printed, but without a limit on a string's length. */
MUST_CHECK struct error *texts_capture(const struct evaluation *evaluation, const struct expr *expr,
                                       struct value *value);
