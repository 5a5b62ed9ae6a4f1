#include "resolve/aliases.h"

#include <string.h>

struct aliases {
    struct arena *arena;
    const struct arguments *values;
};

/* What the place of a name asks of it. After `path:string`, `path == "a"` means the text, but
 * `path[0]` and `path != 0` mean the pointer. */
enum use {
    USE_AS_SHOWN,
    USE_AS_NUMBER,
    USE_AS_POINTER,
};

static const struct arg_spec *find_alias(const struct aliases *aliases, const struct expr *expr)
{
    for (size_t i = 0; expr->kind == EXPR_VARIABLE && i < aliases->values->count; i++) {
        const struct argument *value = &aliases->values->items[i];
        if (!value->variable && strcmp(value->name, expr->name) == 0)
            return &value->spec;
    }
    return NULL;
}

static const struct expr *wrap(struct arena *arena, struct expr node)
{
    return arena_copy(arena, &node, sizeof node);
}

const struct expr *aliases_one_expression(struct arena *arena, struct arg_spec arg)
{
    const struct expr *expr = arg.expr;
    if (arg.user_memory && arg.cast.kind == CAST_STRING)
        arg.cast.kind = CAST_USER_STRING;
    if (arg.user_memory)
        expr =
            wrap(arena, (struct expr){.kind = EXPR_IN_USER, .span = expr->span, .operand = expr});
    if (arg.cast.kind == CAST_NONE)
        return expr;
    return wrap(
        arena,
        (struct expr){.kind = EXPR_TYPED, .span = arg.span, .operand = expr, .cast = arg.cast});
}

static enum use use_of_operand(const struct expr *parent, const struct expr *sibling)
{
    switch (parent->kind) {
    case EXPR_MEMBER:
    case EXPR_ARROW:
    case EXPR_DEREFERENCE:
    case EXPR_ADDRESS:
        return USE_AS_POINTER;
    case EXPR_INDEX:
        return sibling == parent->right ? USE_AS_POINTER : USE_AS_NUMBER;
    case EXPR_BINARY:
        return parent->operation == OPERATION_AND || parent->operation == OPERATION_OR ||
                       parent->operation < OPERATION_LESS ||
                       (sibling && sibling->kind == EXPR_NUMBER)
                   ? USE_AS_NUMBER
                   : USE_AS_SHOWN;
    case EXPR_UNARY:
    case EXPR_CONDITIONAL:
    case EXPR_CONVERSION:
    case EXPR_TYPED:
    case EXPR_MEMORY:
    case EXPR_SIZEOF:
        return USE_AS_NUMBER;
    default:
        return USE_AS_SHOWN;
    }
}

static const struct expr *replace(const struct aliases *aliases, const struct expr *expr,
                                  enum use use)
{
    if (!expr)
        return NULL;
    const struct arg_spec *alias = find_alias(aliases, expr);
    if (alias) {
        struct arg_spec value = *alias;
        if (use == USE_AS_POINTER || (use == USE_AS_NUMBER && !cast_is_number(&value.cast)))
            value.cast = (struct cast){0};
        struct expr whole = *aliases_one_expression(aliases->arena, value);
        whole.span = expr->span;
        return wrap(aliases->arena, whole);
    }
    struct expr copy = *expr;
    if (expr->operand)
        copy.operand = replace(aliases, expr->operand, use_of_operand(expr, expr->right));
    if (expr->right)
        copy.right = replace(aliases, expr->right, use_of_operand(expr, expr->operand));
    copy.condition = replace(aliases, expr->condition, USE_AS_NUMBER);
    copy.cast.length = replace(aliases, expr->cast.length, USE_AS_NUMBER);
    return wrap(aliases->arena, copy);
}

struct arg_spec aliases_replace(struct arena *arena, const struct arguments *values,
                                struct arg_spec term)
{
    struct aliases aliases = {arena, values};
    const struct arg_spec *alias = find_alias(&aliases, term.expr);
    if (alias && term.cast.kind == CAST_NONE) {
        term.expr = alias->expr;
        term.cast = alias->cast;
        term.user_memory |= alias->user_memory;
        return term;
    }
    term.expr = replace(&aliases, term.expr, USE_AS_NUMBER);
    term.cast.length = replace(&aliases, term.cast.length, USE_AS_NUMBER);
    return term;
}

const struct expr *aliases_replace_in_number(struct arena *arena, const struct arguments *values,
                                             struct arg_spec term)
{
    return replace(&(struct aliases){arena, values}, aliases_one_expression(arena, term),
                   USE_AS_NUMBER);
}

const struct expr *aliases_replace_in_key(struct arena *arena, const struct arguments *values,
                                          const struct expr *key)
{
    return values ? replace(&(struct aliases){arena, values}, key, USE_AS_SHOWN) : key;
}
