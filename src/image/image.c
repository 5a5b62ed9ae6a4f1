#include "image/image.h"

#include <elfutils/libdwelf.h>
#include <stdlib.h>

#include "base/memory.h"
#include "image/debug_file.h"

static const struct elf_file *file_with_dwarf(const struct image *image)
{
    return image->debug_file.elf ? &image->debug_file : &image->file;
}

static struct error *open_dwarf(struct image *image)
{
    if (!elf_file_has_dwarf(&image->file))
        debug_file_find(&image->file, &image->arena, &image->debug_file,
                        &image->rejected_debug_file);
    const struct elf_file *file = file_with_dwarf(image);
    if (!elf_file_has_dwarf(file))
        return NULL;

    image->dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
    if (!image->dwarf)
        return error_hint(error_create(ERROR_FAILED, "cannot read the DWARF in %s: %s", file->path,
                                       dwarf_errmsg(-1)),
                          "if it is compressed with zstd, run objcopy "
                          "--decompress-debug-sections on it; otherwise build it again");

    /* Without dwz's shared file, libdw would only give names as NULL. */
    const char *shared_path;
    const void *shared_id;
    if (dwelf_dwarf_gnu_debugaltlink(image->dwarf, &shared_path, &shared_id) > 0 &&
        !dwarf_getalt(image->dwarf))
        return error_hint(error_create(ERROR_FAILED, "the DWARF in %s needs %s, which is missing",
                                       file->path, shared_path),
                          "install the debug package again");
    image->eh_frame = dwarf_getcfi_elf(image->file.elf);
    return unit_index_init(&image->units, &image->arena, image->dwarf, file->path);
}

static void add_symbols(struct image *image, Elf *elf, unsigned section_type)
{
    if (symbol_table_open(&image->symbol_tables[image->symbol_table_count], elf, section_type)) {
        image->symbol_table_count++;
        symbols_load(&image->symbols, &image->arena, elf, section_type);
    }
}

static struct error *load(struct image *image, const char *path)
{
    TRY(elf_file_open(&image->file, arena_strdup(&image->arena, path)));
    unsigned machine = image->file.header.e_machine;
    image->arch = arch_for_machine(machine);
    if (!image->arch) {
        const char *name = dwelf_elf_e_machine_string((int)machine);
        return error_hint(error_create(ERROR_FAILED, "%s is for another architecture (%s)", path,
                                       name ? name : "unknown"),
                          "this version traces x86-64 code only");
    }
    image->unwound = arena_alloc(&image->arena, sizeof *image->unwound);
    image->unwound->arena = &image->arena;
    TRY(open_dwarf(image));
    add_symbols(image, image->file.elf, SHT_DYNSYM);
    add_symbols(image, image->file.elf, SHT_SYMTAB);
    add_symbols(image, image->debug_file.elf, SHT_SYMTAB);
    return NULL;
}

struct error *image_open(const char *path, const struct search_paths *paths, struct image **image)
{
    *image = memory_zeroed(sizeof **image);
    (*image)->paths = paths;
    struct error *error = load(*image, path);
    if (error) {
        image_destroy(*image);
        *image = NULL;
    }
    return error;
}

void image_destroy(struct image *image)
{
    if (!image)
        return;
    if (image->eh_frame)
        dwarf_cfi_end(image->eh_frame);
    dwarf_end(image->dwarf);
    elf_file_close(&image->debug_file);
    elf_file_close(&image->file);
    arena_deinit(&image->arena);
    free(image);
}

const char *image_code_section(const struct image *image, uint64_t address)
{
    return elf_file_section_at(file_with_dwarf(image), address, SHF_EXECINSTR);
}

bool image_loads(const struct image *image, uint64_t address)
{
    return elf_file_section_at(file_with_dwarf(image), address, SHF_ALLOC) != NULL;
}

struct error *image_hint_no_dwarf(const struct image *image, struct error *error)
{
    if (image->rejected_debug_file)
        error_hint(error, "%s was not used: it is from another build", image->rejected_debug_file);
    return error_hint(error, "compile it with -g, or install its debug package "
                             "(on Debian, PACKAGE-dbgsym)");
}
