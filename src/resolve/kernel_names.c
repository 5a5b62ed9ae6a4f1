#include "resolve/kernel_names.h"

#include "base/text.h"
#include "resolve/btf_scope.h"
#include "resolve/global.h"

struct walk {
    const struct tracepoint_search *search;
    const struct kernel_opener *kernel;
    struct kernel_names *names;
    struct table searched_names;
};

static struct error *open_kernel(struct walk *walk)
{
    return walk->kernel->open(walk->kernel->context, &walk->names->image);
}

static bool is_field(const struct tracepoint_search *search, const char *name)
{
    for (size_t i = 0; i < search->count; i++) {
        if (tracepoint_field(&search->found[i].format, name))
            return true;
    }
    return false;
}

/* A name that is not found is left for the sites to explain: it is most likely a misspelt field. */
static struct error *find_enumerator(struct walk *walk, const struct expr *expr)
{
    if (text_starts_with(expr->name, "common_"))
        return error_hint(
            error_at(ERROR_FAILED, expr->span, "a BPF program cannot read the common_ fields"),
            "each event has the pid, and in JSON the tid and the CPU too");
    struct kernel_names *names = walk->names;
    struct arena *arena = walk->search->arena;
    error_destroy(open_kernel(walk));
    if (!names->image)
        return NULL;
    struct scope scope = {
        .frame = {.arena = arena, .image = names->image, .space = SPACE_BY_ADDRESS},
        .searched_names = &walk->searched_names};
    const struct variable *found = NULL;
    if (names->image->dwarf)
        TRY(global_find(&scope, expr->name, expr->span, true, &found));
    else if (names->image->btf)
        TRY(btf_scope_find_enumerator(&scope, expr->name, &found));
    if (!found || found->kind != VARIABLE_ENUMERATOR)
        return NULL;
    names->enumerators =
        arena_grow(arena, names->enumerators, names->enumerator_count, sizeof *found);
    names->enumerators[names->enumerator_count++] = *found;
    return NULL;
}

static struct error *visit(struct walk *walk, const struct expr *expr)
{
    if (!expr)
        return NULL;
    if (expr->kind == EXPR_VARIABLE && !is_field(walk->search, expr->name))
        TRY(find_enumerator(walk, expr));
    const struct type_name *type = &expr->type;
    if (type->name && (type->keyword || !type_built_in(walk->search->arena, type->name))) {
        struct error *error = open_kernel(walk);
        if (error)
            return error_underline(error, type->span);
    }
    for (size_t i = 0; i < expr->key_count; i++)
        TRY(visit(walk, expr->keys[i]));
    TRY(visit(walk, expr->condition));
    TRY(visit(walk, expr->operand));
    TRY(visit(walk, expr->right));
    return visit(walk, expr->cast.length);
}

struct error *kernel_names_find(const struct probe_spec *spec,
                                const struct tracepoint_search *search,
                                const struct kernel_opener *kernel, struct kernel_names *names)
{
    *names = (struct kernel_names){0};
    struct walk walk = {.search = search, .kernel = kernel, .names = names};
    for (size_t i = 0; i < spec_part_count(spec); i++) {
        TRY(visit(&walk, spec_part(spec, i)->expr));
        TRY(visit(&walk, spec_part(spec, i)->cast.length));
    }
    return NULL;
}
