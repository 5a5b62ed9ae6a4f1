/* Builds a probe's aggregate, which has to suit the operands and the keys of every site. */
#pragma once

#include "plan/plan.h"
#include "resolve/operand.h"
#include "spec/spec.h"

/* Before any site is resolved. */
void measures_declare(const struct probe_spec *spec, struct plan *plan, struct probe *probe);

/* Widens `measure` for one site's operand, which is an integer. */
MUST_CHECK struct error *measure_admit(struct measure *measure, struct span span,
                                       struct operand operand);
MUST_CHECK struct error *measure_set_bounds(struct measure *measure,
                                            const struct action_spec *action, int64_t low,
                                            int64_t high, int64_t step);
/* For a site that is laid out, and whose values are keys. */
MUST_CHECK struct error *measures_admit_keys(const struct probe_spec *spec, struct arena *arena,
                                             struct site *site);
