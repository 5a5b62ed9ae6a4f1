/* What tracing and -n have in common: from the options to a plan, and the place for output. */
#pragma once

#include "base/table.h"
#include "cli/kernel_types.h"
#include "cli/options.h"
#include "cli/targets.h"
#include "cli/trace_scope.h"
#include "cli/tracepoints.h"
#include "output/sink.h"
#include "resolve/built_in.h"
#include "spec/spec.h"

/* A zeroed struct can be given to job_deinit. */
struct job {
    const struct options *options;
    struct probe_spec *specs;
    const char *command_path;
    struct trace_scope scope;
    struct targets targets;
    struct tracepoint_target tracepoints;
    struct kernel_types kernel_types;
    struct built_in_state built_ins;
    struct table insides; /* the probes that follow a function for $in, by its name and target */
    unsigned *inside_numbers; /* for the probe that is being resolved */
    bool has_tried_seccomp;
    bool seccomp_breaks_uretprobes;
    struct plan plan;
    struct table event_names;
    struct sink sink;
};

/* Comes first, so that a syntax error is reported whatever else is wrong. */
MUST_CHECK struct error *job_parse(struct job *job, const struct options *options);
/* `features` is NULL if no probe will be attached. job_resolve does this itself. */
MUST_CHECK struct error *job_prepare(struct job *job, const struct options *options,
                                     const struct features *features);
MUST_CHECK struct error *job_resolve(struct job *job, const struct features *features);
/* Comes last, so that a wrong probe does not empty the file of an earlier run. */
MUST_CHECK struct error *job_open_output(struct job *job);
void job_deinit(struct job *job);
