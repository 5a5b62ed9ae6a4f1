/* A probe's arguments at one site: $params and $vars expanded, each with the name that it prints
 * under, and the value that it becomes. */
#pragma once

#include "resolve/capture.h"
#include "spec/spec.h"

struct argument {
    size_t index;                    /* in the probe's args */
    struct arg_spec spec;            /* as it reads with this site's types */
    const struct variable *variable; /* set when it comes from $params or $vars */
    const char *name;
};

struct arguments {
    struct argument *items;
    size_t count;
};

/* Reads `arg` again if one of its names is a type at this site. */
MUST_CHECK struct error *arguments_settle_types(const struct evaluation *evaluation,
                                                struct arg_spec *arg);

MUST_CHECK struct error *arguments_expand(const struct probe_spec *probe,
                                          const struct evaluation *evaluation,
                                          struct arguments *arguments);

/* If it fails, `value` is marked as not at this site. What $params or $vars brought never fails:
 * it is marked with the reason. */
MUST_CHECK struct error *arguments_capture(const struct arguments *arguments, size_t position,
                                           struct capture capture, struct value *value);
MUST_CHECK struct error *arguments_capture_expression(struct capture capture,
                                                      const struct arg_spec *arg,
                                                      struct value *value);
