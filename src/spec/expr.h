/* Parses the C expression in an argument. Spaces end it, except inside brackets. */
#pragma once

#include "spec/cursor.h"
#include "spec/spec.h"

MUST_CHECK struct error *expr_parse(struct cursor *cursor, const struct expr **expr);
