/* Where a function's result is once it has returned. Debug information does not say, so the
 * calling convention does, wherever the compiler can be taken to have kept to it. */
#pragma once

#include "resolve/operand.h"

/* `scope` is at the entry. Without a prototype, the result is an untyped word. */
struct operand result_of(const struct scope *scope, const struct instance *instance);
