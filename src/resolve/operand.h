/* A value in an expression: its type and its place. These are the steps from one to another that
 * compute nothing: members, elements, what a pointer points to, and addresses. */
#pragma once

#include "resolve/scope.h"
#include "spec/expr.h"

struct operand {
    struct type *type;
    struct place place;
    unsigned bit_size;    /* 0 unless it is a bitfield */
    bool is_int_constant; /* an enumerator, which C takes for an int whatever its enum is */
    bool is_untyped;      /* `type` is a machine word, for want of anything better */
    bool is_raw_memory; /* +8(%si) or @SYMBOL: a string or an array is there, not a pointer to it */
    bool in_hex;
    bool is_duration; /* in nanoseconds */
    bool is_result;
    bool is_borrowed; /* it was reached through a Rust reference, so `*` and `->` are at home */
    const struct value *shown; /* if set, that is how it is captured, unless it is given a type */
    /* $event and $func are constant text, which is captured as a number. */
    const struct named_number *site_name;
    const struct fetch *site_name_number;
};

struct evaluation {
    const struct resolve_request *request;
    struct site *site;
    const struct arguments *values; /* the site's ARGs, once they are known */
    bool is_in_clause;
    unsigned mark_depth; /* how many $since it is a key of */
    size_t *steps;       /* the nodes that have been evaluated at this site */
    const struct scope *scope;
    const struct instance *instance;
    enum address_space space;          /* where pointers point */
    const char *where;                 /* for messages: "vfs_read (fs/read_write.c:450)" */
    const struct returning *returning; /* NULL except at a return */
    bool is_entry_of_return;           /* inside $entry() */
};

static inline struct arena *evaluation_arena(const struct evaluation *evaluation)
{
    return evaluation->scope->frame.arena;
}

/* Whether C's own char has a sign depends on the architecture. */
struct type *evaluation_char_type(const struct evaluation *evaluation);

/* As a string literal is: an array that ends in a NUL. */
struct operand operand_of_text(const struct evaluation *evaluation, const char *text,
                               size_t length);
/* A reference stands for what it refers to. Any other operand is left as it is. */
struct operand operand_referent(const struct evaluation *evaluation, struct operand operand);
struct operand operand_of_variable(const struct evaluation *evaluation,
                                   const struct variable *variable);
/* The bits of `number` above the size of `type` are junk. */
struct operand operand_of_number(struct arena *arena, struct type *type,
                                 const struct fetch *number);
struct operand operand_untyped(struct arena *arena, struct place place);

struct operand operand_member(struct operand whole, const struct member *member);
struct operand operand_element(struct operand array, uint64_t index);
/* Where the first element of an array is, or what any other operand points to. */
struct place operand_target(const struct evaluation *evaluation, struct operand operand);

/* The bytes in an array whose size only a hit can tell; NULL for any other operand. */
const struct fetch *operand_length(struct operand operand);
/* `element` is at `index` in `array`. It becomes unavailable where it runs past that length. */
struct operand operand_within(struct arena *arena, struct operand array, uint64_t index,
                              struct operand element);

/* An integer or a pointer, extended as its type says. Of a wider one, the low 64 bits. */
const struct fetch *operand_number(struct arena *arena, struct operand operand);

/* These replace `operand`, which is that of `expr->operand`, with that of `expr`. */
MUST_CHECK struct error *operand_select_member(const struct evaluation *evaluation,
                                               const struct expr *expr, struct operand *operand);
/* Without `is_read`, only the element's address is wanted, and it may be out of bounds. */
MUST_CHECK struct error *operand_select_element(const struct evaluation *evaluation,
                                                const struct expr *expr, struct operand index,
                                                bool is_read, struct operand *operand);

/* In these, `operand` comes as that of `expr`. */
MUST_CHECK struct error *operand_dereference(const struct evaluation *evaluation,
                                             const struct expr *expr, struct operand *operand);
MUST_CHECK struct error *operand_take_address(const struct evaluation *evaluation,
                                              const struct expr *expr, struct operand *operand);

/* "'EXPR' has type 'TYPE', so CONSEQUENCE". */
NEVER_NULL MUST_CHECK struct error *
operand_wrong_type(const struct expr *expr, struct operand operand, const char *consequence);
MUST_CHECK struct error *type_complete_at(struct type *type, struct span span);
