#include "resolve/texts.h"

#include <arpa/inet.h>

#include "base/suggest.h"
#include "plan/glob.h"
#include "resolve/arguments.h"
#include "resolve/evaluate.h"
#include "resolve/resolve.h"
#include "resolve/system_names.h"
#include "resolve/text_fetch.h"

enum {
    LONGEST_SPELLED_OUT = 256 /* a longer string is compared by its hash */
};

static struct error *capture_as(const struct evaluation *evaluation, const struct expr *expr,
                                enum cast_kind otherwise, struct value *value)
{
    struct arg_spec arg = {
        .expr = expr, .cast = {.kind = otherwise, .span = expr->span}, .span = expr->span};
    if (expr->kind == EXPR_TYPED) {
        arg.cast = expr->cast;
        arg.expr = expr->operand;
    }
    struct capture_tally tally = {0};
    struct capture capture = {
        .evaluation = evaluation, .max_string = TEXT_LONGEST, .tally = &tally};
    *value = (struct value){.path = ""};
    TRY(arguments_capture_expression(capture, &arg, value));
    if (!value->site_names || !value->enumerator_count)
        return NULL;
    struct expr name = {.kind = EXPR_STRING,
                        .name = value->enumerators->name,
                        .number = strlen(value->enumerators->name),
                        .span = expr->span};
    return capture_as(evaluation, &name, CAST_NONE, value);
}

struct error *texts_capture(const struct evaluation *evaluation, const struct expr *expr,
                            struct value *value)
{
    return capture_as(evaluation, expr, CAST_NONE, value);
}

static bool is_string(const struct value *value)
{
    return value->kind == VALUE_STRING;
}

/* Beside a string, a pointer to bytes or a register can mean nothing else. */
static struct error *require_string(const struct evaluation *evaluation, const struct expr *expr,
                                    struct value *value)
{
    TRY(texts_capture(evaluation, expr, value));
    if (is_string(value) ||
        (value_is_leaf(value) && value->fetch->op == FETCH_UNAVAILABLE && !value->size))
        return NULL;
    if (value->style)
        return error_hint(
            error_at(ERROR_FAILED, expr->span, "the kernel does not have the text of this value"),
            "test what it is made from, as in ((struct sockaddr_in *)p)->sin_port:be16 == 80");
    struct operand operand;
    TRY(evaluate(evaluation, expr, &operand));
    const struct type *target = operand.type->target;
    if (operand.is_untyped ||
        (target && (target->kind == TYPE_VOID || (type_is_integral(target) && target->size == 1))))
        return capture_as(evaluation, expr, CAST_STRING, value);
    return error_hint(operand_wrong_type(expr, operand, "it cannot be compared with a string"),
                      "a number is written without quotes; :string reads the text at an address");
}

static struct error *equals_address(struct arena *arena, const struct value *value,
                                    const struct expr *literal, const struct fetch **holds)
{
    uint64_t words[2] = {0};
    if (inet_pton(value->fetch_high ? AF_INET6 : AF_INET, literal->name, words) != 1)
        return error_hint(error_at(ERROR_USAGE, literal->span, "this is not an IPv%d address",
                                   value->fetch_high ? 6 : 4),
                          "write one such as \"%s\"", value->fetch_high ? "::1" : "127.0.0.1");
    *holds = fetch_with_constant(
        arena, FETCH_EQUAL, fetch_extend(arena, value->fetch, 8 * value->size, false), words[0]);
    if (value->fetch_high)
        *holds = fetch_binary(arena, FETCH_AND, *holds,
                              fetch_with_constant(arena, FETCH_EQUAL, value->fetch_high, words[1]));
    return NULL;
}

/* Several numbers can have the name, as 2 and -2 do for ENOENT. */
static struct error *equals_name(struct arena *arena, const struct value *value,
                                 const struct expr *literal, const struct fetch **holds)
{
    const struct fetch *number = fetch_extend(arena, value->fetch, 8 * value->size, false);
    struct strings names = {0};
    *holds = NULL;
    for (size_t i = 0; i < value->enumerator_count; i++) {
        strings_add(&names, arena, value->enumerators[i].name);
        if (strcmp(value->enumerators[i].name, literal->name) != 0)
            continue;
        const struct fetch *is =
            fetch_with_constant(arena, FETCH_EQUAL, number, value->enumerators[i].number);
        *holds = *holds ? fetch_binary(arena, FETCH_OR, *holds, is) : is;
    }
    return *holds ? NULL
                  : suggest_among(error_at(ERROR_NOT_FOUND, literal->span,
                                           "no value of this type is called '%s'", literal->name),
                                  literal->name, "Names", &names);
}

static struct error *equals(const struct evaluation *evaluation, const struct expr *left,
                            const struct expr *right, const struct fetch **holds)
{
    struct arena *arena = evaluation_arena(evaluation);
    struct value a;
    struct value b;
    TRY(texts_capture(evaluation, left, &a));
    if (right->kind == EXPR_STRING && a.style == STYLE_IP)
        return equals_address(arena, &a, right, holds);
    if (a.kind == VALUE_STRUCT && a.has_selector)
        a = a.children[0];
    if (right->kind == EXPR_STRING && a.enumerator_count)
        return equals_name(arena, &a, right, holds);
    TRY(require_string(evaluation, left, &a));
    TRY(require_string(evaluation, right, &b));
    size_t length = right->kind == EXPR_STRING ? strlen(right->name) : SIZE_MAX;
    if (a.may_hold_nuls && right->kind == EXPR_STRING && right->number != length)
        return error_hint(error_at(ERROR_USAGE, right->span, "a comparison ends at a NUL"),
                          "test the bytes behind it one by one, as in name[3] == 'a'");
    *holds = length < LONGEST_SPELLED_OUT
                 ? text_fetch_starts_with(arena, &a, right->name, length + 1)
                 : fetch_binary(arena, FETCH_EQUAL, text_fetch_hash(arena, &a),
                                text_fetch_hash(arena, &b));
    /* The routines stop at a NUL, which such a string may go on after. */
    if (a.may_hold_nuls && (b.may_hold_nuls || right->kind == EXPR_STRING)) {
        const struct fetch *other =
            b.may_hold_nuls ? text_fetch_length(arena, &b) : fetch_constant(arena, length);
        *holds = fetch_select(arena,
                              fetch_binary(arena, FETCH_EQUAL, text_fetch_length(arena, &a), other),
                              *holds, fetch_constant(arena, 0));
    }
    return NULL;
}

static struct error *find_glob(const struct evaluation *evaluation, struct span span,
                               const char *pattern, union glob_use *use)
{
    struct plan *plan = evaluation->request->plan;
    struct glob glob = {0};
    const char *problem = glob_compile(pattern, &glob, use);
    if (problem)
        return error_at(ERROR_USAGE, span, "this pattern cannot be used: %s", problem);
    for (use->index = 0; use->index < plan->glob_count; use->index++) {
        if (memcmp(&plan->globs[use->index], &glob, sizeof glob) == 0)
            return NULL;
    }
    plan->globs = arena_grow(&plan->arena, plan->globs, plan->glob_count, sizeof glob);
    plan->globs[plan->glob_count++] = glob;
    return NULL;
}

static struct error *matches(const struct evaluation *evaluation, const struct expr *expr,
                             const struct fetch **holds)
{
    struct arena *arena = evaluation_arena(evaluation);
    if (expr->right->kind != EXPR_STRING)
        return error_hint(error_at(ERROR_USAGE, expr->right->span, "'~' needs a pattern in quotes"),
                          "as in name ~ \"*.conf\"");
    struct value string;
    TRY(require_string(evaluation, expr->operand, &string));
    CLEANUP(buffer_deinit) struct buffer prefix = {0};
    const char *rest = glob_take_prefix(expr->right->name, &prefix);
    size_t length = prefix.length + !*rest;
    const struct fetch *starts =
        text_fetch_starts_with(arena, &string, buffer_text(&prefix), length);
    *holds = starts;
    if (length && !rest[strspn(rest, "*")])
        return NULL;
    union glob_use use;
    TRY(find_glob(evaluation, expr->right->span, string.child_count ? expr->right->name : rest,
                  &use));
    *holds = text_fetch_matches(arena, &string, length,
                                &evaluation->request->plan->globs[use.index], use);
    if (!string.child_count)
        *holds = fetch_select(arena, starts, *holds, fetch_constant(arena, 0));
    return NULL;
}

static bool is_written_as_text(const struct expr *expr)
{
    return expr->kind == EXPR_STRING || (expr->kind == EXPR_TYPED && cast_is_string(&expr->cast));
}

/* It takes an evaluation to tell, which is spared where an operator can only give a number. */
static bool is_declared_as_text(const struct evaluation *evaluation, const struct expr *expr)
{
    if (expr->kind == EXPR_BINARY || expr->kind == EXPR_UNARY || expr->kind == EXPR_NUMBER ||
        expr->kind == EXPR_ADDRESS || expr->kind == EXPR_CONDITIONAL)
        return false;
    struct value value;
    struct error *error = texts_capture(evaluation, expr, &value);
    bool is_text = !error && is_string(&value);
    error_destroy(error);
    return is_text;
}

/* `status:errno == ENOENT` is to hold wherever that name is printed, for -2 too. */
static const struct expr *quote_errno(struct arena *arena, const struct expr *name,
                                      const struct expr *other)
{
    struct operand number;
    if (other->kind != EXPR_TYPED || other->cast.kind != CAST_ERRNO ||
        name->kind != EXPR_VARIABLE || name->name[0] != 'E' ||
        !system_names_find(arena, name->name, &number))
        return name;
    struct expr quoted = {.kind = EXPR_STRING, .name = name->name, .span = name->span};
    return arena_copy(arena, &quoted, sizeof quoted);
}

struct error *texts_compare(const struct evaluation *evaluation, const struct expr *expr,
                            struct operand *operand)
{
    struct arena *arena = evaluation_arena(evaluation);
    const struct expr *left = expr->operand;
    const struct expr *right = expr->right;
    bool is_order = expr->operation < OPERATION_EQUAL;
    if (!is_order)
        right = quote_errno(arena, right, left);
    *operand = (struct operand){0};
    if (expr->operation != OPERATION_MATCH && !is_written_as_text(left) &&
        !is_written_as_text(right) &&
        (is_order || !is_declared_as_text(evaluation, right) ||
         !is_declared_as_text(evaluation, left)))
        return NULL;
    if (is_order)
        return error_hint(error_at(ERROR_USAGE, expr->name_span, "strings have no order"),
                          "they compare with ==, != and ~, which takes a glob");
    const struct fetch *holds = NULL;
    bool swaps = left->kind == EXPR_STRING;
    TRY(expr->operation == OPERATION_MATCH
            ? matches(evaluation, expr, &holds)
            : equals(evaluation, swaps ? right : left, swaps ? left : right, &holds));
    if (expr->operation == OPERATION_NOT_EQUAL)
        holds = fetch_with_constant(arena, FETCH_XOR, holds, 1);
    *operand = operand_of_number(arena, type_built_in(arena, "int"), holds);
    return NULL;
}
