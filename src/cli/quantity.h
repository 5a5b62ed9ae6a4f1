/* Numbers in options: counts, sizes such as 4M, and durations such as 1.5s. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Each is false unless all of `text` is a quantity above zero that fits. */
bool quantity_parse_count(const char *text, uint64_t *count);
bool quantity_parse_size(const char *text, uint64_t *bytes);
/* A bare number is seconds. */
bool quantity_parse_duration(const char *text, uint64_t *ns);
