/* The operands of a USDT note, in the syntax of each architecture. */
#include <elf.h>

#include "resolve/marker_operands.h"
#include "tests/fuzz/harness.h"

static enum value_status find_symbol(const void *context, const char *name, uint64_t *address)
{
    (void)context;
    *address = 0x4000;
    return *name == 'g' ? STATUS_OK : STATUS_UNKNOWN_SYMBOL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const unsigned machines[] = {EM_X86_64, EM_AARCH64, EM_PPC64};
    CLEANUP(input_text_free) char *text = input_text(data, size);
    CLEANUP(arena_deinit) struct arena arena = {0};
    for (size_t i = 0; i < ARRAY_LENGTH(machines); i++) {
        struct marker_operands operands =
            marker_operands_parse(&arena, arch_for_machine(machines[i]),
                                  (struct marker_symbols){find_symbol, NULL}, text);
        for (size_t j = 0; j < operands.count; j++)
            require(operands.items[j].fetch, "an operand has no fetch");
    }
    return 0;
}
