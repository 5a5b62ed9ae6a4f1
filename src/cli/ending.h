/* Ends the output, the COMMAND and the probes in good order. */
#pragma once

#include "cli/job.h"
#include "cli/stream.h"
#include "run/command.h"

/* Runs a stream that is enabled. */
MUST_CHECK struct error *trace_to_its_end(struct job *job, struct stream *stream,
                                          struct command *command, int *exit_status);
