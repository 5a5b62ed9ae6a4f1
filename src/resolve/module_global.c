#include "resolve/module_global.h"

#include "image/data_symbols.h"
#include "image/dwarf_type.h"

static bool function_address(const struct image *kernel, const char *name, uint64_t *address)
{
    const struct symbols *symbols = &kernel->symbols;
    for (const struct symbol *symbol = symbols->items; symbol < symbols->items + symbols->count;
         symbol++) {
        if (symbol->is_global && strcmp(symbol->name, name) == 0) {
            *address = symbol->address;
            return true;
        }
    }
    return false;
}

/* A static of the kernel's is out of a module's reach, whatever it is called. */
const struct fetch *module_outside_address(const struct frame *frame, const char *name)
{
    const struct image *module = frame->image;
    const struct module_host *host = &module->host;
    if (!module->module)
        return NULL;
    uint64_t shift;
    struct data_symbol symbol = {0};
    size_t matches;
    const struct image *kernel = host->kernel(host->context, module, &shift);
    if (kernel && ((image_data_symbol(kernel, name, &symbol, &matches) && symbol.is_global) ||
                   function_address(kernel, name, &symbol.address)))
        return image_loads(kernel, symbol.address)
                   ? fetch_link_address(frame->arena, symbol.address + shift)
                   : fetch_unavailable(frame->arena, STATUS_UNSUPPORTED_LOCATION);
    return host->exported(host->context, module, name, &symbol.address)
               ? fetch_link_address(frame->arena, symbol.address)
               : NULL;
}

struct error *module_explain_outside(const struct image *module, const char *name, struct span span)
{
    struct error *error =
        error_at(ERROR_FAILED, span, "'%s' is not in module %s, and its address is unknown", name,
                 module->module);
    if (!image_kernel_of(module))
        return error_hint(error, "name the vmlinux that the module was built for with -k FILE");
    return error_hint(
        error,
        module->has_real_addresses
            ? "/proc/kallsyms must show it as a global, or show where the kernel is; --kallsyms cannot stand in"
            : "it is not the kernel's; another module's is found only while tracing");
}

struct error *module_outside_variable(const struct frame *frame, struct image *owner, Dwarf_Die die,
                                      struct span span, struct variable *variable)
{
    const char *name = dwarf_diename(&die);
    const struct fetch *address = module_outside_address(frame, name);
    if (!address)
        return module_explain_outside(frame->image, name, span);
    *variable = (struct variable){
        .kind = VARIABLE_GLOBAL,
        .name = name,
        .die = die,
        .type = dwarf_type_of(owner, &die),
        .location.place = place_in_memory(frame->arena, address, frame->space),
    };
    return NULL;
}
