/* Finds a member by its name, in a struct of any language. */
#pragma once

#include "resolve/operand.h"

/* For one of type_named_members, which may lie in a virtual base. */
struct operand member_operand(const struct evaluation *evaluation, struct operand whole,
                              const struct member *member);

/* Replaces `operand`, a struct. ERROR_NOT_FOUND means that nothing in it has the name. */
MUST_CHECK struct error *member_find(const struct evaluation *evaluation, const char *name,
                                     struct span span, struct operand *operand);
