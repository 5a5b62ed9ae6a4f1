/* Walks an expression in a scope, and gives its type and its place. */
#pragma once

#include "resolve/operand.h"

MUST_CHECK struct error *evaluate(const struct evaluation *evaluation, const struct expr *expr,
                                  struct operand *operand);

/* An error once a site has taken too many steps. From then on, `evaluate` always fails. */
MUST_CHECK struct error *evaluation_check_steps(const struct evaluation *evaluation);

/* Whether `name` stands for a type here, and no variable hides it. */
bool evaluation_names_type(const struct evaluation *evaluation, const char *name);
