#include "resolve/unwind.h"

#include <dwarf.h>
#include <stdlib.h>

Dwarf_Frame *unwind_row(const struct image *image, uint64_t address)
{
    Dwarf_Frame *row;
    if (image->eh_frame && dwarf_cfi_addrframe(image->eh_frame, address, &row) == 0)
        return row;
    Dwarf_CFI *table = dwarf_getcfi(image->dwarf);
    return table && dwarf_cfi_addrframe(table, address, &row) == 0 ? row : NULL;
}

void unwind_row_destroy(Dwarf_Frame **row)
{
    free(*row);
}

static struct frame_rule rule_of(Dwarf_Frame *row)
{
    Dwarf_Op *ops;
    size_t count;
    if (row && dwarf_frame_cfa(row, &ops, &count) == 0 && count == 1 &&
        ops[0].atom == DW_OP_bregx && ops[0].number < NO_REGISTER)
        return (struct frame_rule){(unsigned)ops[0].number, (int64_t)ops[0].number2};
    return (struct frame_rule){.base = NO_REGISTER};
}

struct frame_rule unwind_rule(const struct image *image, uint64_t address)
{
    CLEANUP(unwind_row_destroy) Dwarf_Frame *row = unwind_row(image, address);
    return rule_of(row);
}

bool unwind_has_frame(const struct image *image, uint64_t address)
{
    struct frame_rule rule = unwind_rule(image, address);
    return rule.base != NO_REGISTER && (rule.base != image->arch->stack_pointer ||
                                        rule.offset > image->arch->entry_frame_offset);
}

static bool saves_registers(const struct arch *arch, Dwarf_Frame *row)
{
    for (unsigned number = 0; number < arch->register_count; number++) {
        Dwarf_Op room[3];
        Dwarf_Op *ops;
        size_t count;
        if ((arch->preserved_registers & register_bit(number)) &&
            dwarf_frame_register(row, (int)number, room, &ops, &count) == 0 && count)
            return true;
    }
    return false;
}

/* LLVM says where it saved the registers at the very end of the prologue. A prologue that saves
 * none moves the stack pointer once. */
static struct frame_rule settled_rule(const struct image *image, uint64_t entry)
{
    const struct arch *arch = image->arch;
    const struct symbol *symbol = symbols_containing(&image->symbols, entry, NULL);
    struct frame_rule first = {arch->stack_pointer, arch->entry_frame_offset};
    if (!symbol)
        return (struct frame_rule){.base = NO_REGISTER};
    for (Dwarf_Addr at = entry, end; at < symbol->address + symbol->size; at = end) {
        CLEANUP(unwind_row_destroy) Dwarf_Frame *row = unwind_row(image, at);
        if (!row || dwarf_frame_info(row, NULL, &end, NULL) < 0 || end <= at)
            return (struct frame_rule){.base = NO_REGISTER};
        /* Unless that was only the frame pointer, which is set up next. */
        if (saves_registers(arch, row)) {
            struct frame_rule next = unwind_rule(image, end);
            return next.base == arch->frame_pointer ? next : rule_of(row);
        }
        if (first.offset == arch->entry_frame_offset)
            first = rule_of(row);
    }
    return first;
}

bool unwind_stack_is_settled(const struct image *image, uint64_t entry, uint64_t address)
{
    struct frame_rule here = unwind_rule(image, address);
    struct frame_rule settled = settled_rule(image, entry);
    return here.base == image->arch->stack_pointer && settled.base == here.base &&
           settled.offset == here.offset;
}
