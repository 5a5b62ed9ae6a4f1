/* What follows a probe's values: `if EXPR`, then `=> ACTION, ... by KEY, ...`. */
#pragma once

#include "spec/spec.h"

bool clauses_come_next(const struct cursor *cursor);
/* Reads to the end of the text. */
MUST_CHECK struct error *clauses_parse(struct cursor *cursor, struct probe_spec *probe);
