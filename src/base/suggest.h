/* "Did you mean": picks, from the names offered, the one closest to a name that matched nothing. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

struct suggestion {
    const char *typed;
    const char *best; /* NULL until something close enough is offered */
    unsigned distance;
};

struct suggestion suggestion_for(const char *typed);
bool suggestion_would_take(const struct suggestion *suggestion, const char *candidate);
void suggestion_offer(struct suggestion *suggestion, const char *candidate);

/* Adds the hint "did you mean 'count'? LABEL: file, buf, count" to `error`, and returns it. */
NEVER_NULL struct error *suggest_among(struct error *error, const char *typed, const char *label,
                                       const struct strings *names);
