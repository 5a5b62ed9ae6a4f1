/* Decides which of the shifts that the resolver has offered are taken. */
#pragma once

#include "plan/plan.h"

/* Afterwards, the sites on one instruction all have its shift, or none has. */
void shifts_settle(struct plan *plan);
