/* A C expression, with tracefs's operands and :TYPE, as a tree. The parser knows nothing of the
 * traced program: names and types are looked up later, at each site. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "spec/cursor.h"

enum {
    EXPR_MOST_OPERATORS = 128,
    EXPR_MOST_ELEMENTS = 64, /* in TYPE[N] */
};

enum expr_kind {
    EXPR_VARIABLE, /* name */
    EXPR_NUMBER,   /* number, of `type` */
    EXPR_STRING,   /* the `number` bytes at name */
    EXPR_MEMBER,   /* operand.name */
    EXPR_ARROW,    /* operand->name */
    EXPR_INDEX,    /* operand[right] */
    EXPR_DEREFERENCE,
    EXPR_ADDRESS,
    EXPR_UNARY,       /* operation operand */
    EXPR_BINARY,      /* operand operation right */
    EXPR_CONDITIONAL, /* condition ? operand : right */
    EXPR_CONVERSION,  /* (type)operand */
    EXPR_SIZEOF,      /* of operand, or of type if there is none */
    EXPR_TYPED,       /* operand:cast */
    EXPR_IN_USER,     /* operand@user */

    EXPR_BUILT_IN, /* built_in */
    EXPR_KERNEL_STACK,
    EXPR_USER_STACK,
    EXPR_IN,    /* $in(name) */
    EXPR_SINCE, /* $since(name, keys) */

    /* At a return. */
    EXPR_RESULT, /* $retval */
    EXPR_DURATION,
    EXPR_ENTRY, /* $entry(operand) */

    /* These have no type until they are given one. */
    EXPR_REGISTER,    /* %name */
    EXPR_ARGUMENT,    /* $arg and number */
    EXPR_STACK,       /* $stack */
    EXPR_STACK_ENTRY, /* $stack and number */
    EXPR_IMMEDIATE,   /* \number */
    EXPR_SYMBOL,      /* the address of name */
    EXPR_MEMORY,      /* +number(operand), and @operand+number */
};

enum built_in {
    BUILT_IN_PID,
    BUILT_IN_TID,
    BUILT_IN_PPID,
    BUILT_IN_UID,
    BUILT_IN_COMM,
    BUILT_IN_CPU,
    BUILT_IN_CGROUP,
    BUILT_IN_TASK,
    BUILT_IN_TARGET,
    BUILT_IN_EVENT,
    BUILT_IN_FUNC,
};

enum operation {
    OPERATION_PLUS,
    OPERATION_NEGATE,
    OPERATION_COMPLEMENT,
    OPERATION_NOT,

    OPERATION_MULTIPLY,
    OPERATION_DIVIDE,
    OPERATION_REMAINDER,
    OPERATION_ADD,
    OPERATION_SUBTRACT,
    OPERATION_SHIFT_LEFT,
    OPERATION_SHIFT_RIGHT,
    OPERATION_LESS,
    OPERATION_LESS_OR_EQUAL,
    OPERATION_GREATER,
    OPERATION_GREATER_OR_EQUAL,
    OPERATION_EQUAL,
    OPERATION_NOT_EQUAL,
    OPERATION_MATCH, /* ~ */
    OPERATION_BIT_AND,
    OPERATION_BIT_XOR,
    OPERATION_BIT_OR,
    OPERATION_AND,
    OPERATION_OR,
};

static inline bool operation_compares(enum operation operation)
{
    return operation >= OPERATION_LESS && operation <= OPERATION_MATCH;
}

/* A type as C writes it, without its qualifiers. */
struct type_name {
    const char *keyword; /* struct, union, class or enum; else NULL */
    const char *name;    /* C's own types are spelled one way: "unsigned long" */
    unsigned stars;
    struct span span;
};

enum cast_kind {
    CAST_NONE,
    CAST_UNSIGNED,
    CAST_SIGNED,
    CAST_HEX,
    CAST_BIG_ENDIAN,
    CAST_ERRNO,
    CAST_SIGNAL,
    CAST_SYSCALL,
    CAST_CHAR,

    /* These give no number. The first three can have a length. */
    CAST_STRING,
    CAST_USER_STRING,
    CAST_BYTES,
    CAST_PATH,
    CAST_ARGV,
    CAST_SOCKADDR,
    CAST_IPV4,
    CAST_IPV6,
    CAST_SYMBOL,
};

/* The `:TYPE` after an operand. */
struct cast {
    enum cast_kind kind;
    unsigned size;      /* in bytes; 0 keeps the declared size */
    unsigned bit_width; /* bW@O/C is CAST_UNSIGNED with these two; else 0 */
    unsigned bit_offset;
    const struct expr *length; /* in string(LEN) and bytes(LEN) */
    unsigned count;            /* in TYPE[N]; else 0 */
    struct span span;
};

/* Whether it gives one number, which an operator can take. */
static inline bool cast_is_number(const struct cast *cast)
{
    return cast->kind >= CAST_UNSIGNED && cast->kind <= CAST_CHAR && !cast->count;
}

static inline bool cast_is_string(const struct cast *cast)
{
    return (cast->kind == CAST_STRING || cast->kind == CAST_USER_STRING ||
            cast->kind == CAST_PATH) &&
           !cast->count;
}

struct expr {
    enum expr_kind kind;
    enum operation operation;
    enum built_in built_in;
    struct span span;
    bool parenthesized;
    const struct expr *operand;
    const struct expr *right;
    const struct expr *condition;
    const struct expr *const *keys;
    size_t key_count;
    const char *name;
    struct span name_span; /* of the name, or the operator's sign */
    uint64_t number;
    bool user_memory; /* +uOFFSET() */
    struct type_name type;
    struct cast cast;
};

/* Whether it is the same wherever the probe fires. A variable may be constant in one copy. */
static inline bool expr_is_written_out(const struct expr *expr)
{
    return !expr || (expr->kind != EXPR_VARIABLE && expr->kind != EXPR_ARGUMENT &&
                     expr_is_written_out(expr->operand) && expr_is_written_out(expr->right) &&
                     expr_is_written_out(expr->condition));
}

/* A zeroed struct with a cursor is ready for one expression. */
struct parser {
    struct cursor *cursor;
    unsigned open_brackets; /* a space ends the expression unless this is above 0 */
    /* `(name)-x` is a cast only if `name` is a type. The parser takes the `types` for types, and
     * lists the other names that it had to decide on in `maybe_types`. */
    struct strings types;
    struct strings maybe_types;
    bool names_registers; /* it may: %di, $arg1 or $stack */

    unsigned operators;  /* bounds the depth of the tree, and so every walk over it */
    bool colon_is_taken; /* between ? and : */
};

MUST_CHECK struct error *expr_parse(struct parser *parser, const struct expr **expr);
/* What follows the colon. */
MUST_CHECK struct error *cast_parse(struct parser *parser, struct cast *cast);
