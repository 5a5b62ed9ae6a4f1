/* Names kernel addresses for tracefs, which looks a symbol up by its name alone. */
#pragma once

#include "cli/targets.h"
#include "emit/tracefs_place.h"

/* It lives in the arena of `targets`. */
struct symbol_namer symbol_namer_for(struct targets *targets);
