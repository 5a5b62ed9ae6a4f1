/* Aggregates for people: a table of the plain numbers, and a chart for each histogram. */
#pragma once

#include "output/format.h"

void text_results_print(struct printer *printer, const struct snapshot *snapshot);
