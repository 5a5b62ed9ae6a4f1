/* The last lines on stderr: what the trace did not see, and how much it did. */
#pragma once

#include "cli/options.h"

void closing_report(const struct options *options, const struct plan *plan,
                    const struct summary *summary);
