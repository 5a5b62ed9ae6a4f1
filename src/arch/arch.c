#include "arch/arch.h"

#include "arch/x86_64.h"
#include "base/attributes.h"

const struct arch *arch_for_machine(unsigned elf_machine)
{
    static const struct arch *const tables[] = {&arch_x86_64};
    for (size_t i = 0; i < ARRAY_LENGTH(tables); i++) {
        if (tables[i]->elf_machine == elf_machine)
            return tables[i];
    }
    return NULL;
}
