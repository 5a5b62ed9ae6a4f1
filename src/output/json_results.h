/* Aggregates and the closing counts as JSON. */
#pragma once

#include "output/format.h"

/* A record for each key and action. */
void json_results_print(struct printer *printer, const struct snapshot *snapshot);

/* These two add members to an open object. */
void json_add_figures(struct buffer *out, const struct measure *measure,
                      const struct result *result);
void json_add_summary(struct buffer *out, const struct summary *summary);
