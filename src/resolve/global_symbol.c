#include "resolve/global_symbol.h"

#include <string.h>

#include "image/data_symbols.h"
#include "image/relocations.h"
#include "resolve/module_global.h"

/* A library's own copy of a variable is dead if the program has one too. The GOT knows. */
const struct fetch *global_variable_address(const struct frame *frame, const char *name)
{
    uint64_t slot;
    struct data_symbol symbol;
    size_t matches;
    if (image_got_slot(frame->image, name, &slot))
        return fetch_load(frame->arena, fetch_link_address(frame->arena, slot), sizeof slot,
                          frame->space);
    if (!image_data_symbol(frame->image, name, &symbol, &matches))
        return module_outside_address(frame, name);
    if (!symbol.is_global && matches > 1)
        return NULL;
    /* Each thread, or each CPU in the kernel, has its own. */
    if (symbol.is_tls || !image_loads(frame->image, symbol.address))
        return fetch_unavailable(frame->arena, STATUS_UNSUPPORTED_LOCATION);
    return fetch_link_address(frame->arena, symbol.address);
}

static const struct fetch *function_address(const struct frame *frame, const char *name)
{
    const struct symbols *symbols = &frame->image->symbols;
    const struct symbol *found = NULL;
    for (const struct symbol *symbol = symbols->items; symbol < symbols->items + symbols->count;
         symbol++) {
        /* A module has made-up addresses for what it only refers to. */
        if (strcmp(symbol->name, name) != 0 ||
            (frame->image->module && !image_loads(frame->image, symbol->address)))
            continue;
        if (found && found->address != symbol->address)
            return NULL;
        found = symbol;
    }
    return found ? fetch_link_address(frame->arena, found->address) : NULL;
}

struct error *global_symbol_address(const struct frame *frame, const char *name, struct span span,
                                    const struct fetch **address)
{
    /* A module's own function comes before the kernel's symbols. */
    *address = frame->image->module ? function_address(frame, name) : NULL;
    *address = *address ? *address : global_variable_address(frame, name);
    *address = *address ? *address : function_address(frame, name);
    if (*address)
        return NULL;
    struct data_symbol symbol;
    size_t matches;
    const char *path = frame->image->file.path;
    if (image_data_symbol(frame->image, name, &symbol, &matches))
        return error_hint(
            error_at(ERROR_FAILED, span, "%zu statics in %s are called '%s'", matches, path, name),
            "probe a function in the same file as the one you mean, and leave out the '@'");
    if (frame->image->module)
        return module_explain_outside(frame->image, name, span);
    return error_hint(error_at(ERROR_NOT_FOUND, span, "no single symbol '%s' in %s", name, path),
                      "nm lists its symbols");
}
