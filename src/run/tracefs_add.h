/* Adds definitions to tracefs as one change. A site that the kernel refuses is left out with a
 * warning, as in a trace. Any other failure, or a signal, takes back all that was added. */
#pragma once

#include "emit/tracefs.h"
#include "run/tracefs_events.h"

/* The events must be new. Leaves in `definitions` those that the kernel took. */
MUST_CHECK struct error *tracefs_add(const struct tracefs_events *events,
                                     struct tracefs_definitions *definitions);

/* Deletes the events again. What cannot be deleted is added to `cause`, which is returned. */
NEVER_NULL MUST_CHECK struct error *tracefs_take_back(const struct tracefs_events *events,
                                                      const struct tracefs_definitions *definitions,
                                                      struct error *cause);
