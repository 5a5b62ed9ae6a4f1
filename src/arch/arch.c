#include "arch/arch.h"

#include "arch/arm64.h"
#include "arch/ppc64le.h"
#include "arch/tables.h"
#include "arch/x86_64.h"
#include "base/attributes.h"

const struct arch *arch_at(size_t index)
{
    static const struct arch *const tables[] = {&arch_x86_64, &arch_arm64, &arch_ppc64le};
    return index < ARRAY_LENGTH(tables) ? tables[index] : NULL;
}

const struct arch *arch_for_machine(unsigned elf_machine)
{
    size_t index = 0;
    while (arch_at(index) && arch_at(index)->elf_machine != elf_machine)
        index++;
    return arch_at(index);
}
