/* A statement without code at the end of a branch has the address of what follows, where other
 * paths join. The line table does not say which side of that label a mark is on, and a probe on
 * the address would fire for every path. This tells the side from the code and the columns. */
#pragma once

#include "resolve/body.h"

/* Sets `early_rows` for each step. */
void joins_split_rows(struct body *body);
