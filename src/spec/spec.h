/* What the user asked for: the text of a probe, parsed into a tree. Every node keeps its span,
 * so that any later stage can underline the part that it cannot serve. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"
#include "base/error.h"
#include "base/verb.h"
#include "spec/expr.h"
#include "spec/point.h"

enum {
    SPEC_LONGEST_PROBE = 4096,
    SPEC_MOST_ACTIONS = 16,
    SPEC_MOST_KEYS = 16,
};

struct arg_spec {
    const struct expr *expr;    /* NULL stands for $params or $vars */
    bool with_locals;           /* $vars */
    const char *name;           /* set only by NAME= */
    struct cast cast;           /* the one on the whole of `expr`, which does not hold it */
    bool user_memory;           /* @user */
    struct strings maybe_types; /* see arg_reparse */
    struct span span;
    bool is_term; /* it is in a clause, where a space does not end it */
    bool may_be_named;
};

/* Some of a probe's terms. */
struct term_range {
    size_t first;
    size_t count;
};

struct action_spec {
    enum verb verb;
    struct term_range operands;
    struct span span;
};

struct probe_spec {
    const char *text;
    struct point_spec point;
    struct arg_spec *args;
    size_t arg_count;
    bool names_registers; /* so what it reads depends on the very instruction that is probed */

    struct span clauses;    /* from `if` or `=>` on; empty if there is neither */
    struct arg_spec *terms; /* every expression in them */
    size_t term_count;
    struct term_range filter;
    struct action_spec *actions; /* those that aggregate */
    size_t action_count;
    struct term_range keys;
    struct term_range mark; /* its keys */

    /* Wherever they stand. */
    const struct expr **sinces;
    size_t since_count;
    const struct expr **ins;
    size_t in_count;
};

/* Its args, and then its terms. */
static inline size_t spec_part_count(const struct probe_spec *probe)
{
    return probe->arg_count + probe->term_count;
}

static inline const struct arg_spec *spec_part(const struct probe_spec *probe, size_t index)
{
    return index < probe->arg_count ? &probe->args[index] : &probe->terms[index - probe->arg_count];
}

/* Then it sends no events. */
static inline bool spec_has_actions(const struct probe_spec *probe)
{
    return probe->action_count || probe->mark.count;
}

MUST_CHECK struct error *spec_parse(struct arena *arena, const char *text,
                                    struct probe_spec *probe);

/* `(name)-x` and `sizeof(name)` were read as if each of `arg->maybe_types` were a variable. This
 * reads `arg` again for a site where `types` are types. */
MUST_CHECK struct error *arg_reparse(struct arena *arena, struct strings types,
                                     struct arg_spec *arg);
