#include "resolve/implied.h"

#include <dwarf.h>
#include <string.h>

#include "image/die.h"
#include "image/die_scopes.h"
#include "resolve/closure.h"
#include "resolve/global.h"
#include "resolve/member.h"

/* Such a name hides a member of a base. */
static bool is_static_in_own_class(const struct scope *scope, const char *name)
{
    Dwarf_Die prototype = scope->prototype;
    Dwarf_Die class = die_scope(scope->frame.image, &prototype);
    if (!class.addr)
        return false;
    FOR_EACH_CHILD (child, &class) {
        if (dwarf_tag(&child) != DW_TAG_subprogram && dwarf_hasattr(&child, DW_AT_declaration) &&
            die_is_named(&child, name))
            return true;
    }
    return false;
}

/* `object` is a pointer, or a lambda's copy of *this. Its type is NULL afterwards if there is no
 * such member. */
static struct error *follow_to(const struct evaluation *evaluation, const char *name,
                               struct span span, struct operand *object)
{
    const struct type *given = object->type;
    if (given && given->kind == TYPE_POINTER)
        *object =
            (struct operand){.type = given->target, .place = operand_target(evaluation, *object)};
    if (!given || object->type->kind != TYPE_STRUCT) {
        *object = (struct operand){0};
        return NULL;
    }
    struct error *error = member_find(evaluation, name, span, object);
    if (error && error->kind != ERROR_NOT_FOUND)
        return error;
    *object = error ? (struct operand){0} : operand_referent(evaluation, *object);
    error_destroy(error);
    return NULL;
}

/* g++ calls a lambda's own object __closure, and what that holds __NAME. */
static struct error *find_in_closure(const struct evaluation *evaluation, const struct expr *expr,
                                     const struct variable *closure, struct operand *operand)
{
    struct operand object = operand_of_variable(evaluation, closure);
    *operand = object;
    TRY(follow_to(evaluation, arena_printf(evaluation_arena(evaluation), "__%s", expr->name),
                  expr->name_span, operand));
    if (operand->type)
        return NULL;
    *operand = object;
    TRY(follow_to(evaluation, "__this", expr->name_span, operand));
    return follow_to(evaluation, expr->name, expr->name_span, operand);
}

static struct error *find_in_this(const struct evaluation *evaluation, const struct expr *expr,
                                  struct operand *operand)
{
    const struct variable *closure = scope_find_local(evaluation->scope, "__closure");
    const struct variable *this = scope_find_local(evaluation->scope, "this");
    if (closure && !this)
        return find_in_closure(evaluation, expr, closure, operand);
    if (!this || is_static_in_own_class(evaluation->scope, expr->name))
        return NULL;
    struct operand object = operand_of_variable(evaluation, this);
    *operand = object;
    TRY(follow_to(evaluation, expr->name, expr->name_span, operand));
    if (operand->type)
        return NULL;
    /* In clang's lambdas, `this` is the closure, which may have captured the real one. */
    *operand = object;
    TRY(follow_to(evaluation, "this", expr->name_span, operand));
    return follow_to(evaluation, expr->name, expr->name_span, operand);
}

/* The import path, which ends at the first dot after its last slash. */
static int package_length(const char *function)
{
    size_t end = strcspn(function, "([");
    const char *slash = memrchr(function, '/', end);
    const char *last = slash ? slash : function;
    return (int)(last - function) + (int)strcspn(last, ".");
}

static struct error *find_in_package(const struct evaluation *evaluation, const struct expr *expr,
                                     struct operand *operand)
{
    struct arena *arena = evaluation_arena(evaluation);
    Dwarf_Die prototype = evaluation->scope->prototype;
    const char *function = dwarf_diename(&prototype);
    if (!function)
        return NULL;
    const char *name =
        expr->kind == EXPR_MEMBER
            ? arena_printf(arena, "%s.%s", expr->operand->name, expr->name)
            : arena_printf(arena, "%.*s.%s", package_length(function), function, expr->name);
    const struct variable *variable;
    TRY(global_find(evaluation->scope, name, expr->span, true, &variable));
    if (variable && expr->kind == EXPR_VARIABLE && closure_hides_go_name(&prototype, expr->name))
        return error_hint(error_at(ERROR_NOT_FOUND, expr->span,
                                   "the local variable '%s' cannot be read at %s", expr->name,
                                   evaluation->where),
                          "probe a line that uses it; the package's variable is %s", name);
    if (variable)
        *operand = operand_of_variable(evaluation, variable);
    return NULL;
}

struct error *implied_find(const struct evaluation *evaluation, const struct expr *expr,
                           struct operand *operand)
{
    Dwarf_Die prototype = evaluation->scope->prototype;
    const struct expr *first = expr->kind == EXPR_MEMBER ? expr->operand : expr;
    *operand = (struct operand){0};
    if (!prototype.addr || first->kind != EXPR_VARIABLE ||
        scope_find_local(evaluation->scope, first->name))
        return NULL;
    if (die_is_go(&prototype))
        return find_in_package(evaluation, expr, operand);
    return first == expr && die_is_cxx(&prototype) ? find_in_this(evaluation, expr, operand) : NULL;
}
