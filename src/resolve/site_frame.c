#include "resolve/site_frame.h"

#include "image/die.h"
#include "resolve/code.h"
#include "resolve/lines.h"
#include "resolve/patch_area.h"

/* Unoptimised code stores every parameter before its first statement. A probe may wait for that,
 * unless the first statement is the top of a loop. rustc does not say whether it optimised. */
bool site_prologue_end(const struct image *image, const struct instance *instance,
                       uint64_t *address)
{
    Dwarf_Die function = instance->function;
    uint64_t entry = instance->entry.address;
    const struct symbol *symbol = symbols_containing(&image->symbols, entry, "");
    return instance->kind == INSTANCE_OUT_OF_LINE && symbol &&
           symbol->address == patch_area_start(image, entry) &&
           (die_is_unoptimized(&function) || die_is_rust(&function)) &&
           lines_prologue_end(&function, entry, address) &&
           code_runs_once_per_call(image, symbol, *address);
}

/* A line can be both a function's first instruction and the top of a loop. */
static bool is_at_entry(const struct image *image, const struct instance *instance)
{
    uint64_t address = instance->entry.address;
    if (!code_is_entry(image, instance->function_entry, address))
        return false;
    const struct symbol *symbol = symbols_containing(&image->symbols, address, NULL);
    return instance->position.kind != POSITION_LINE || !symbol ||
           code_runs_once_per_call(image, symbol, address);
}

struct frame site_frame(const struct site_resolver *resolver, const struct instance *instance)
{
    const struct resolve_request *request = resolver->request;
    return (struct frame){
        .arena = resolver->arena,
        .image = request->image,
        .function = instance->function,
        .point = instance->entry,
        .at_entry = is_at_entry(request->image, instance),
        .space = request->object->kind == OBJECT_KERNEL ? SPACE_BY_ADDRESS : SPACE_USER,
    };
}

bool site_starts_function(const struct image *image, const struct instance *instance,
                          uint64_t address)
{
    const struct symbol *symbol = symbols_containing(&image->symbols, address, NULL);
    return symbol ? code_is_entry(image, symbol->address, address) && !symbol_is_fragment(symbol)
                  : code_is_entry(image, instance->function_entry, address);
}
