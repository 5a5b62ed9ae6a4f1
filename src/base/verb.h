/* The actions that can follow `=>`, by kind and by name. */
#pragma once

enum verb {
    VERB_COUNT,
    VERB_SUM,
    VERB_MIN,
    VERB_MAX,
    VERB_AVG,
    VERB_STATS,
    VERB_HIST,
    VERB_LHIST,
    VERB_QUANTILES,
    VERB_MARK, /* the only one that aggregates nothing */
};

static inline const char *verb_name(enum verb verb)
{
    static const char *const names[] = {"count", "sum",  "min",   "max",       "avg",
                                        "stats", "hist", "lhist", "quantiles", "mark"};
    return names[verb];
}
