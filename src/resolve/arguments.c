#include "resolve/arguments.h"

#include <string.h>

/* Names that clash move on to the next, longer form. */
enum naming {
    BY_LAST_MEMBER,
    BY_EXPRESSION,
    BY_WHOLE_TEXT
};

static const char *last_member(const struct expr *expr)
{
    while (expr && expr->kind != EXPR_MEMBER && expr->kind != EXPR_ARROW)
        expr = expr->operand;
    return expr ? expr->name : NULL;
}

static const char *name_of(struct arena *arena, const struct probe_spec *probe,
                           const struct argument *argument, enum naming naming)
{
    const struct arg_spec *arg = &probe->args[argument->index];
    if (argument->parameter)
        return argument->parameter->name;
    if (arg->name)
        return arg->name;
    if (naming == BY_LAST_MEMBER && last_member(arg->expr))
        return last_member(arg->expr);
    return arena_printf(arena, "%.*s",
                        SPAN_TEXT(naming == BY_WHOLE_TEXT ? arg->span : arg->expr->span));
}

static const struct argument *find_named(const struct arguments *arguments, const char *name,
                                         const struct argument *except)
{
    for (size_t i = 0; i < arguments->count; i++) {
        if (&arguments->items[i] != except && strcmp(arguments->items[i].name, name) == 0)
            return &arguments->items[i];
    }
    return NULL;
}

static void rename_clashes(struct arena *arena, const struct probe_spec *probe,
                           struct arguments *arguments, enum naming naming)
{
    bool *clashes = arena_alloc(arena, arguments->count);
    for (size_t i = 0; i < arguments->count; i++)
        clashes[i] = find_named(arguments, arguments->items[i].name, &arguments->items[i]) != NULL;
    for (size_t i = 0; i < arguments->count; i++) {
        if (clashes[i])
            arguments->items[i].name = name_of(arena, probe, &arguments->items[i], naming);
    }
}

static void add(struct arena *arena, struct arguments *arguments, struct argument argument)
{
    arguments->items = arena_grow(arena, arguments->items, arguments->count, sizeof argument);
    arguments->items[arguments->count++] = argument;
}

/* What still shares a name is one value asked for twice, unless the user chose that name. */
static struct error *drop_repeats(struct arena *arena, const struct probe_spec *probe,
                                  const struct arguments *all, struct arguments *distinct)
{
    *distinct = (struct arguments){0};
    for (size_t i = 0; i < all->count; i++) {
        const struct argument *argument = &all->items[i];
        const struct argument *twin = find_named(distinct, argument->name, NULL);
        if (!twin)
            add(arena, distinct, *argument);
        else if (probe->args[argument->index].name || probe->args[twin->index].name)
            return error_hint(error_at(ERROR_USAGE, probe->args[argument->index].span,
                                       "two values are named '%s'", argument->name),
                              "give each its own name, as in NAME=EXPRESSION");
    }
    return NULL;
}

struct error *arguments_expand(const struct probe_spec *probe, const struct scope *scope,
                               struct arguments *arguments)
{
    struct arena *arena = scope->frame.arena;
    struct arguments all = {0};
    for (size_t i = 0; i < probe->arg_count; i++) {
        if (probe->args[i].expr) {
            add(arena, &all, (struct argument){.index = i});
            continue;
        }
        for (size_t j = 0; j < scope->parameter_count; j++) {
            if (scope->variables[j].name)
                add(arena, &all, (struct argument){.index = i, .parameter = &scope->variables[j]});
        }
    }
    for (size_t i = 0; i < all.count; i++)
        all.items[i].name = name_of(arena, probe, &all.items[i], BY_LAST_MEMBER);
    rename_clashes(arena, probe, &all, BY_EXPRESSION);
    rename_clashes(arena, probe, &all, BY_WHOLE_TEXT);
    return drop_repeats(arena, probe, &all, arguments);
}
