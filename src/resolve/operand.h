/* Applies C's rules to an expression in a scope, and gives its type and its place. */
#pragma once

#include "resolve/scope.h"
#include "spec/spec.h"

struct operand {
    struct type *type;
    struct place place;
    unsigned bit_size; /* 0 unless it is a bitfield */
};

struct evaluation {
    const struct scope *scope;
    enum address_space space; /* where pointers point */
    const char *where;        /* for messages: "vfs_read (fs/read_write.c:450)" */
};

MUST_CHECK struct error *operand_of_expr(const struct evaluation *evaluation,
                                         const struct expr *expr, struct operand *operand);

/* A C++ reference stands for what it refers to. */
struct operand operand_of_variable(const struct evaluation *evaluation,
                                   const struct variable *variable);
struct operand operand_member(struct operand whole, const struct member *member);
struct operand operand_element(struct operand array, uint64_t index);

/* A number or pointer of up to 64 bits, extended as its type says. */
const struct fetch *operand_number(struct arena *arena, struct operand operand);
