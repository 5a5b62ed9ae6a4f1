/* One `[NAME=]EXPR[@user]`: a value to print, or a term of the clauses after those. */
#pragma once

#include "spec/spec.h"

/* `arg` comes with `is_term` and `may_be_named` set, and otherwise zeroed. */
MUST_CHECK struct error *argument_parse(struct parser *parser, struct arg_spec *arg);
/* Fails if one of `others` has the name that `arg` was given. */
MUST_CHECK struct error *argument_refuse_taken_name(const struct arg_spec *arg,
                                                    const struct arg_spec *others, size_t count);
