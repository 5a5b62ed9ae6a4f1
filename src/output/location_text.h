/* Says where a value lives, for -n. Registers and loads are written as tracefs writes them:
 * %di, and +8(%di) for the memory eight bytes past it. */
#pragma once

#include "base/buffer.h"
#include "plan/plan.h"

void location_text_add(struct buffer *out, const struct arch *arch, const struct value *value);
