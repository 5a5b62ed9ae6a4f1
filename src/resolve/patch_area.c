#include "resolve/patch_area.h"

#include "resolve/code.h"
#include "resolve/copies.h"

enum {
    LONGEST_AREA = 256
};

static uint64_t end_of_nops(const struct image *image, uint64_t address)
{
    uint64_t end = address;
    struct instruction instruction;
    while (end - address < LONGEST_AREA && code_instruction_at(image, end, &instruction) &&
           instruction.is_nop)
        end += instruction.length;
    return end;
}

uint64_t patch_area_start(const struct image *image, uint64_t entry)
{
    const struct symbol *symbol = symbols_containing(&image->symbols, entry, NULL);
    return symbol && symbol->address < entry && entry <= end_of_nops(image, symbol->address)
               ? symbol->address
               : entry;
}

struct error *patch_area_skip(struct image *image, struct arena *arena, uint64_t *address)
{
    uint64_t end = end_of_nops(image, *address);
    struct copy *copies = NULL;
    size_t count = 0;
    if (end != *address)
        TRY(copies_at(image, arena, end, &copies, &count));
    if (count && *address < copies->function_entry &&
        patch_area_start(image, copies->function_entry) <= *address)
        *address = copies->function_entry;
    return NULL;
}
