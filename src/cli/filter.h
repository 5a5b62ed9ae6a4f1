/* perf's rules for choosing names in -F, -V, -d and -l: globs, joined by ! & | and parentheses. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

struct filter;

/* Makes `*filter`, which starts as NULL, accept what `text` does too. */
MUST_CHECK struct error *filter_widen(const struct filter **filter, struct arena *arena,
                                      const char *text);
/* Whether any of its globs, even a negated one, starts with `character`. */
bool filter_has_initial(const struct filter *filter, char character);
bool filter_accepts(const struct filter *filter, const char *name);
/* For GROUP:EVENT. A glob without a colon is about the EVENT. */
bool filter_accepts_event(const struct filter *filter, const char *name);
/* A glob fits a C++ or Rust function as it would in a probe, too. */
bool filter_accepts_function(const struct filter *filter, const char *name);
