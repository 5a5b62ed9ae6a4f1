/* Looks a name up from a scope outwards, and says why there is no such variable. */
#include "resolve/scope.h"

#include <dwarf.h>
#include <string.h>

#include "base/suggest.h"
#include "image/data_symbols.h"
#include "image/die.h"
#include "image/relocations.h"
#include "resolve/btf_scope.h"
#include "resolve/enclosed.h"
#include "resolve/global.h"
#include "resolve/locals.h"
#include "resolve/missing_dwarf.h"

struct error *scope_explain_no_dwarf(const struct scope *scope, struct span span,
                                     const char *function)
{
    const struct image *image = scope->frame.image;
    if (scope->doubt.cause)
        return missing_dwarf_explain_doubt(scope, span, function);
    if (!image->dwarf)
        return error_hint(
            image_hint_no_dwarf(image,
                                error_at(ERROR_FAILED, span,
                                         "%s has no DWARF, so the parameters of '%s' are unknown",
                                         image->file.path, function)),
            "$arg1, %%di and @SYMBOL need none");
    return error_hint(
        error_at(ERROR_FAILED, span, "%s has no DWARF for '%s', so its parameters are unknown",
                 image->file.path, function),
        "it is assembly, or was compiled without -g or with -g1; read $arg1, $arg2 and so on, or probe a caller");
}

static void hint_at_other_scope(struct error *error, const struct scope *scope, const char *name)
{
    Dwarf_Die prototype = scope->prototype;
    const char *function = dwarf_diename(&prototype);
    unsigned first_line = (unsigned)die_number(&prototype, DW_AT_decl_line, 0);
    unsigned line = local_declared_on(&prototype, name);
    struct data_symbol symbol;
    size_t matches;
    if (line && function && line >= first_line)
        error_hint(error,
                   "it is a local variable, declared at %s:%u; probe a later line of its block",
                   function, line - first_line);
    else if (image_data_symbol(scope->frame.image, name, &symbol, &matches))
        error_hint(
            error, "it is not declared in this file, but there is such a symbol: try @%s:x%u", name,
            symbol.size == 1 || symbol.size == 2 || symbol.size == 4 ? 8 * (unsigned)symbol.size
                                                                     : 64);
    else if (image_got_slot(scope->frame.image, name, &(uint64_t){0}))
        error_hint(error, "it is a library's, and its type is not known here: try @%s:TYPE", name);
}

/* `others` gets the qualified names that it may have been meant for. */
static struct error *find_outside(const struct scope *scope, const char *name, struct span span,
                                  const struct variable **variable, struct strings *others)
{
    /* Whoever names one of the function's own locals does not mean some other file's global. */
    Dwarf_Die prototype = scope->prototype;
    bool anywhere = !local_declared_on(&prototype, name);
    if (!die_is_cxx(&prototype) && !die_is_rust(&prototype) && !strchr(name, ':'))
        return global_find(scope, name, span, anywhere, variable);
    TRY(enclosed_find(scope, name, variable));
    if (*variable && !anywhere && (*variable)->die.cu != prototype.cu)
        *variable = NULL;
    return *variable || !anywhere ? NULL : enclosed_find_by_end(scope, name, variable, others);
}

struct error *scope_find(const struct scope *scope, const char *name, struct span span,
                         const char *where, const struct variable **variable)
{
    if (!scope->is_described)
        return scope_explain_no_dwarf(scope, span, where);
    *variable = scope_find_local(scope, name);
    struct strings qualified = {0};
    Dwarf_Die prototype = scope->prototype;
    bool is_from_btf = !prototype.addr && !scope->tracepoint && scope->frame.image->btf;
    if (!*variable && is_from_btf)
        TRY(btf_scope_find_enumerator(scope, name, variable));
    if (!*variable && prototype.addr)
        TRY(find_outside(scope, name, span, variable, &qualified));
    if (*variable)
        return NULL;

    struct strings names = {0};
    for (size_t i = 0; i < scope->variable_count; i++) {
        if (scope->variables[i].name)
            strings_add(&names, scope->frame.arena, scope->variables[i].name);
    }
    struct error *error = error_at(ERROR_NOT_FOUND, span, "no variable '%s' at %s", name, where);
    if (qualified.count)
        return suggest_among(error, "", "In other scopes", &qualified);
    if (prototype.addr)
        hint_at_other_scope(error, scope, name);
    else if (!scope->tracepoint &&
             image_data_symbol(scope->frame.image, name, &(struct data_symbol){0}, &(size_t){0}))
        error_hint(error, "only DWARF has the types of globals: try @%s:TYPE", name);
    return suggest_among(error, name, "Readable here", &names);
}
