/* Turns a job's resolved probes into lines for tracefs, for -D and -a. */
#pragma once

#include "cli/job.h"
#include "emit/tracefs.h"

MUST_CHECK struct error *definitions_make(struct job *job, struct tracefs_definitions *definitions);
