/* Says on stderr what is being traced, and with -v in which way. */
#pragma once

#include "cli/job.h"
#include "run/tracer.h"

void attached_report(const struct job *job, const struct tracer *tracer);
