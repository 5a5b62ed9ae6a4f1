/* The rows of one histogram, with bars that fit the screen. */
#pragma once

#include "output/screen.h"
#include "plan/results.h"

void text_bars_add(struct buffer *out, const struct screen *screen, const struct measure *measure,
                   const struct result *histogram);
