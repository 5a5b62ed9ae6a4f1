#include "image/mini_debug.h"

#include <elfutils/libdwelf.h>

#include "base/decompress.h"
#include "image/symbol_table.h"

enum {
    LARGEST_SIZE = 256 * 1024 * 1024,
};

static struct error *refuse(const struct elf_file *program, const char *cause)
{
    return error_hint(error_create(ERROR_FAILED, "the MiniDebugInfo (.gnu_debugdata) in %s is %s",
                                   program->path, cause),
                      "install the file again, or its debug package");
}

struct error *mini_debug_open(struct mini_debug *mini, const struct elf_file *program)
{
    struct bytes packed = elf_section_bytes(program->elf, ".gnu_debugdata");
    if (!packed.size)
        return NULL;
    if (decompress(packed, LARGEST_SIZE, &mini->bytes))
        mini->elf = elf_memory(mini->bytes.data, mini->bytes.length);
    struct symbol_table symbols;
    if (gelf_getclass(mini->elf) != ELFCLASS64 ||
        !symbol_table_open(&symbols, mini->elf, SHT_SYMTAB))
        return refuse(program, "damaged, or larger than 256 MB");

    const void *id;
    ssize_t size = dwelf_elf_gnu_build_id(mini->elf, &id);
    if (size > 0 && program->build_id.size &&
        !elf_file_has_build_id(program, (struct bytes){id, (size_t)size}))
        return refuse(program, "from another build");
    return NULL;
}

void mini_debug_close(struct mini_debug *mini)
{
    elf_end(mini->elf);
    buffer_deinit(&mini->bytes);
    mini->elf = NULL;
}
