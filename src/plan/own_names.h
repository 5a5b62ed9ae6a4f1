/* The names of members, enumerators and functions point into a mapped file, which can be rewritten
 * while results are still to be printed. */
#pragma once

#include "plan/plan.h"

/* Copies those that events and aggregates show into the plan's arena. */
void plan_own_names(struct plan *plan);
