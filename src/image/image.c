#include "image/image.h"

#include <bpf/btf.h>
#include <elfutils/libdwelf.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/system.h"
#include "image/debug_file.h"
#include "image/debuginfod.h"
#include "image/module_link.h"
#include "image/running_kernel.h"
#include "image/shared_dwarf.h"

static const struct elf_file *file_with_dwarf(const struct image *image)
{
    return image->debug_file.elf ? &image->debug_file : &image->file;
}

static struct error *link_module(struct image *image, const struct module_source *source)
{
    struct symbol_table symbols;
    if (!symbol_table_open(&symbols, image->file.elf, SHT_SYMTAB) && !image->debug_file.elf)
        return error_hint(error_create(ERROR_FAILED, "%s has no symbol table", image->file.path),
                          "no kernel can load it; strip a module only with --strip-debug");
    struct module_layout layout;
    image->module = arena_strdup(&image->arena, source->name);
    TRY(module_lay_out(&image->file, source->is_live ? source->name : NULL, &image->arena,
                       &layout));
    TRY(module_link(&image->file, &layout, false));
    return image->debug_file.elf ? module_link(&image->debug_file, &layout, true) : NULL;
}

static struct error *open_dwarf(struct image *image)
{
    const struct elf_file *file = file_with_dwarf(image);
    if (!elf_file_has_dwarf(file))
        return NULL;

    TRY(dwarf_handle_open(&image->own_dwarf, file));
    image->dwarf = image->own_dwarf.dwarf;
    TRY(shared_dwarf_find(file, image->paths, &image->arena, &image->shared_file));
    if (image->shared_file.elf) {
        TRY(dwarf_handle_open(&image->shared_dwarf, &image->shared_file));
        dwarf_setalt(image->dwarf, image->shared_dwarf.dwarf);
    }
    return unit_index_init(&image->units, &image->arena,
                           &(struct dwarf_files){.dwarf = image->dwarf,
                                                 .path = file->path,
                                                 .shared = image->shared_dwarf.dwarf,
                                                 .shared_path = image->shared_file.path,
                                                 .symbols = &image->symbols,
                                                 .program_path = image->file.path,
                                                 .search_paths = image->paths});
}

static struct error *add_symbols(struct image *image, Elf *elf, unsigned section_type,
                                 const char *path)
{
    if (symbol_table_is_damaged(elf, section_type))
        return error_hint(error_create(ERROR_FAILED, "the symbol table of %s is damaged", path),
                          "build or install it again");
    if (symbol_table_open(&image->symbol_tables[image->symbol_table_count], elf, section_type)) {
        image->symbol_table_count++;
        symbols_load(&image->symbols, &image->arena, elf, section_type);
    }
    return NULL;
}

static struct error *load_symbols(struct image *image)
{
    const struct elf_file *file = &image->file;
    TRY(add_symbols(image, file->elf, SHT_DYNSYM, file->path));
    size_t dynamic_tables = image->symbol_table_count;
    TRY(add_symbols(image, file->elf, SHT_SYMTAB, file->path));
    TRY(add_symbols(image, image->debug_file.elf, SHT_SYMTAB, image->debug_file.path));
    /* MiniDebugInfo is a part of the full table. */
    if (image->symbol_table_count > dynamic_tables)
        return NULL;
    TRY(mini_debug_open(&image->mini_debug, file));
    return add_symbols(image, image->mini_debug.elf, SHT_SYMTAB, file->path);
}

/* One that has only symbols is taken unless this machine has such a file too. */
static void download_debug_file(struct image *image)
{
    const char *path =
        debuginfod_debug_file(image->paths->debuginfod, image->file.build_id, image->file.path);
    CLEANUP(elf_file_close) struct elf_file file = {0};
    if (path)
        error_destroy(elf_file_open_any(&file, path));
    if (!file.elf || (image->debug_file.elf && !elf_file_has_dwarf(&file)))
        return;
    if (elf_file_has_dwarf(&file))
        image->warnings = (struct strings){0};
    elf_file_close(&image->debug_file);
    image->debug_file = file;
    file = (struct elf_file){0};
}

/* `module` is NULL unless the file is one. */
static struct error *load(struct image *image, const struct module_source *module)
{
    const char *path = image->file.path = arena_strdup(&image->arena, image->file.path);
    unsigned machine = image->file.header.e_machine;
    image->arch = arch_for_machine(machine);
    if (!image->arch) {
        const char *name = dwelf_elf_e_machine_string((int)machine);
        return error_hint(error_create(ERROR_FAILED, "%s is for another architecture (%s)", path,
                                       name ? name : "unknown"),
                          "xprobe traces x86-64, arm64 and ppc64le code");
    }
    image->unwound = arena_alloc(&image->arena, sizeof *image->unwound);
    image->unwound->arena = &image->arena;
    if (!elf_file_has_dwarf(&image->file))
        debug_file_find(&image->file, image->paths,
                        module ? module->debug_places : (struct strings){0}, &image->arena,
                        &image->debug_file, &image->warnings);
    if (!elf_file_has_dwarf(file_with_dwarf(image)))
        download_debug_file(image);
    if (module)
        TRY(link_module(image, module));
    TRY(open_dwarf(image));
    image->eh_frame = dwarf_getcfi_elf(image->file.elf);
    TRY(load_symbols(image));
    image->go = go_table_of(&image->file);
    go_table_add_symbols(&image->go, &image->arena, &image->symbols);
    return NULL;
}

static struct error *create(struct elf_file *file, const struct module_source *module,
                            const struct search_paths *paths, struct image **image)
{
    *image = memory_zeroed(sizeof **image);
    (*image)->file = *file;
    *file = (struct elf_file){0};
    static const struct search_paths usual_places;
    (*image)->paths = paths ? paths : &usual_places;
    struct error *error = load(*image, module);
    if (error) {
        image_destroy(*image);
        *image = NULL;
    }
    return error;
}

struct error *image_open(const char *path, const struct search_paths *paths, struct image **image)
{
    struct elf_file file;
    *image = NULL;
    TRY(elf_file_open(&file, path));
    return create(&file, NULL, paths, image);
}

struct error *image_open_again(int fd, const char *path, const struct search_paths *paths,
                               struct image **image)
{
    CLEANUP(arena_deinit) struct arena arena = {0};
    struct elf_file file;
    *image = NULL;
    TRY(elf_file_open(&file, arena_printf(&arena, "/proc/self/fd/%d", fd)));
    file.path = path;
    return create(&file, NULL, paths, image);
}

struct error *image_open_module(struct elf_file *file, const struct module_source *source,
                                const struct search_paths *paths, struct image **image)
{
    return create(file, source, paths, image);
}

void image_destroy(struct image *image)
{
    if (!image)
        return;
    if (image->eh_frame)
        dwarf_cfi_end(image->eh_frame);
    btf__free(image->btf);
    dwarf_handle_close(&image->own_dwarf);
    dwarf_handle_close(&image->shared_dwarf);
    mini_debug_close(&image->mini_debug);
    elf_file_close(&image->shared_file);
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

bool image_symbol_address(const struct image *image, const char *name, uint64_t *address)
{
    return elf_symbol_address(image->file.elf, name, address) ||
           elf_symbol_address(image->debug_file.elf, name, address);
}

struct image *image_kernel_of(const struct image *image)
{
    return image->host.kernel ? image->host.kernel(image->host.context, image, NULL) : NULL;
}

bool image_reads_file(const struct image *image, const char *path)
{
    const struct elf_file *files[] = {&image->file, &image->debug_file, &image->shared_file};
    for (size_t i = 0; i < ARRAY_LENGTH(files); i++) {
        if (files[i]->elf && files_are_same(files[i]->path, path))
            return true;
    }
    for (size_t i = 0; i < image->units.split_paths.count; i++) {
        if (files_are_same(image->units.split_paths.items[i], path))
            return true;
    }
    return false;
}

struct error *image_hint_no_dwarf(const struct image *image, struct error *error)
{
    for (size_t i = 0; i < image->warnings.count; i++)
        error_hint(error, "%s", image->warnings.items[i]);
    if (image->is_kernel)
        return error_hint(error, "%s", kernel_dwarf_cure(image, &error->arena));
    GElf_Word checksum;
    const char *link = dwelf_elf_gnu_debuglink(image->file.elf, &checksum);
    if (link && image->warnings.count == 0)
        error_hint(error, "its debug file %s is missing; --debug-dir names a folder to look in",
                   link);
    error_hint(error, "compile it with -g, or install its debug package "
                      "(on Debian, PACKAGE-dbgsym)");
    return image->file.build_id.size
               ? error_hint(error, "%s", debuginfod_advice(image->paths->debuginfod))
               : error;
}
