/* Walks an expression in a scope, and gives its type and its place. */
#pragma once

#include "resolve/operand.h"

MUST_CHECK struct error *evaluate(const struct evaluation *evaluation, const struct expr *expr,
                                  struct operand *operand);

/* Whether `name` stands for a type here, and no variable hides it. */
bool evaluation_names_type(const struct evaluation *evaluation, const char *name);
