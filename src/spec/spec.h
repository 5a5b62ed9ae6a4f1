/* What the user asked for: the text of a probe, parsed into a tree. Every node keeps its span,
 * so that any later stage can underline the part that it cannot serve. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"
#include "base/error.h"
#include "spec/point.h"

enum {
    SPEC_LONGEST_PROBE = 4096,
    SPEC_DEEPEST_EXPRESSION = 32,
};

enum expr_kind {
    EXPR_VARIABLE, /* name */
    EXPR_NUMBER,   /* number */
    EXPR_MEMBER,   /* operand.name */
    EXPR_ARROW,    /* operand->name */
    EXPR_INDEX,    /* operand[index] */
    EXPR_DEREFERENCE,
    EXPR_ADDRESS,
};

struct expr {
    enum expr_kind kind;
    struct span span;
    const struct expr *operand;
    const struct expr *index;
    const char *name;
    struct span name_span;
    int64_t number;
};

enum cast_kind {
    CAST_NONE,
    CAST_UNSIGNED,
    CAST_SIGNED,
    CAST_HEX,
    CAST_CHAR,
    CAST_STRING,
    CAST_USER_STRING,
};

/* The `:TYPE` after an expression. */
struct cast {
    enum cast_kind kind;
    unsigned size; /* in bytes; 0 keeps the declared size */
    struct span span;
};

struct arg_spec {
    const struct expr *expr; /* NULL stands for $params */
    const char *name;        /* set only by NAME= */
    struct cast cast;
    bool user_memory; /* @user */
    struct span span;
};

struct probe_spec {
    const char *text;
    struct point_spec point;
    struct arg_spec *args;
    size_t arg_count;
};

MUST_CHECK struct error *spec_parse(struct arena *arena, const char *text,
                                    struct probe_spec *probe);
