/* A probe's arguments at one site: $params expanded, and each with the name that it prints under.
 */
#pragma once

#include "resolve/scope.h"
#include "spec/spec.h"

struct argument {
    size_t index;                     /* in the probe's args */
    const struct variable *parameter; /* set when it comes from $params */
    const char *name;
};

struct arguments {
    struct argument *items;
    size_t count;
};

MUST_CHECK struct error *arguments_expand(const struct probe_spec *probe, const struct scope *scope,
                                          struct arguments *arguments);
