#include "resolve/btf_scope.h"

#include <bpf/btf.h>

#include "image/btf_file.h"
#include "image/btf_type.h"
#include "resolve/abi.h"
#include "resolve/moved_callers.h"

/* BTF records no alignments, which decide where a larger struct goes on the stack. */
enum {
    LARGEST_PASSED_STRUCT = 16
};

#define BY_NUMBER "read $arg1, $arg2 and so on"

static struct doubt doubt_about_btf(const struct frame *frame)
{
    const struct image *image = frame->image;
    if (!image->btf)
        return (struct doubt){"there is no BTF either", BY_NUMBER};
    if (image->module && btf_first_own_id(image->btf) == btf__type_cnt(image->btf))
        return (struct doubt){"the module has no BTF either",
                              BY_NUMBER ", with a cast such as ((struct file *)$arg1)->f_flags"};
    if (!frame->at_entry)
        return (struct doubt){"BTF places them only where the function is entered",
                              "probe the entry, or name a register"};
    return (struct doubt){0};
}

static struct doubt doubt_about_clone(struct arena *arena, const struct symbol *symbol)
{
    return (struct doubt){
        arena_printf(arena,
                     "%s is a compiler's clone, which may take other parameters than BTF lists",
                     symbol->name),
        arena_printf(arena, "probe %s by that name, and " BY_NUMBER, symbol->name)};
}

/* An encoder may keep one prototype for a name, whichever it met first. */
static struct doubt doubt_about_name(const struct frame *frame, const struct symbol *symbol,
                                     const struct btf_function *function)
{
    const char *cause = NULL;
    if (!function)
        cause = "BTF leaves it out, as it does assembly and aliases";
    else if (function->symbol_count - function->clone_count > 1 ||
             (function->clone_count && !symbol->is_global))
        cause = arena_printf(frame->arena,
                             "%zu functions have that name, which BTF does not tell apart",
                             function->symbol_count);
    else if (function->prototype_count > 1)
        cause = "BTF has several prototypes for that name";
    else if (!symbol->is_global && btf_function_is_astray(frame->image, function))
        cause = "BTF's prototype seems to be from another source file than this code";
    else if (!symbol->is_global && frame->image->is_from_clang)
        cause = "clang built it, which may drop a static function's parameters without a sign";
    return (struct doubt){cause, BY_NUMBER};
}

static struct doubt place_parameters(struct scope *scope)
{
    const struct frame *frame = &scope->frame;
    struct abi_call call = abi_call_of(scope);
    for (size_t i = 0; i < scope->parameter_count; i++) {
        if (call.slots[i].kind == ABI_SLOT_UNKNOWN || call.types[i].size > LARGEST_PASSED_STRUCT)
            return (struct doubt){arena_printf(frame->arena,
                                               "BTF does not say enough about how %s is passed",
                                               scope->variables[i].type->name),
                                  BY_NUMBER};
        scope->variables[i].location.place = abi_place_of_slot(frame, &call.slots[i]);
    }
    return (struct doubt){0};
}

static struct doubt find_prototype(const struct frame *frame, const struct instance *instance,
                                   struct prototype *prototype)
{
    const struct symbol *symbol =
        symbols_containing(&frame->image->symbols, frame->point.address, instance->name);
    if (symbol && !symbol_is_clone(symbol) && !frame->image->btf &&
        moved_callers_prototype(frame->image, instance, prototype))
        return (struct doubt){0};
    struct doubt doubt = doubt_about_btf(frame);
    if (doubt.cause)
        return doubt;
    if (symbol && symbol_is_clone(symbol))
        return doubt_about_clone(frame->arena, symbol);
    const struct btf_function *function =
        symbol ? btf_function_named(frame->image, symbol->name) : NULL;
    if (function)
        *prototype = btf_prototype_of(frame->image, function);
    return doubt_about_name(frame, symbol, function);
}

void btf_scope_init(struct scope *scope, const struct instance *instance)
{
    struct prototype prototype = {0};
    scope->doubt = find_prototype(&scope->frame, instance, &prototype);
    if (scope->doubt.cause)
        return;
    struct scope described = *scope;
    scope_declare(&described, &prototype);
    scope->doubt = place_parameters(&described);
    if (!scope->doubt.cause)
        *scope = described;
}

struct error *btf_scope_find_enumerator(const struct scope *scope, const char *name,
                                        const struct variable **variable)
{
    struct arena *arena = scope->frame.arena;
    struct variable enumerator = {.kind = VARIABLE_ENUMERATOR, .name = name};
    uint64_t number = 0;
    TRY(btf_enumerator_named(scope->frame.image, name, &enumerator.type, &number));
    *variable = NULL;
    if (!enumerator.type)
        return NULL;
    enumerator.type = type_of_enumerator(arena, enumerator.type, number);
    enumerator.location.place = place_of_value(arena, fetch_constant(arena, number));
    *variable = arena_copy(arena, &enumerator, sizeof enumerator);
    return NULL;
}
