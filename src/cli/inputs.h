/* The files and folders that options name. Parsing the command line opens none; this step does. */
#pragma once

#include "cli/options.h"

/* Checks the folders, and replaces each --probes FILE with the probes in it. */
MUST_CHECK struct error *inputs_read(struct options *options, struct arena *arena);

/* Puts FILE:LINE before an error about a probe from a file. Returns `error`, which may be NULL. */
MUST_CHECK struct error *inputs_locate(const struct probe_option *probe, struct error *error);
