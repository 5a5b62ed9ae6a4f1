#include "stacks/code_file.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/auxv.h>
#include <sys/stat.h>

#include "base/memory_file.h"
#include "base/system.h"

void code_files_deinit(struct code_files *files)
{
    for (struct code_file *file = files->first; file; file = file->next) {
        if (file->eh_frame)
            dwarf_cfi_end(file->eh_frame);
        dwarf_end(file->dwarf);
        elf_file_close(&file->file);
    }
    arena_deinit(&files->arena);
}

static void open_descriptor(struct code_file *file, int fd, struct arena *arena)
{
    error_destroy(elf_file_open(&file->file, arena_printf(arena, "/proc/self/fd/%d", fd)));
    file->file.path = file->path;
}

/* Every 64-bit process has the same. */
static void open_vdso(struct code_file *file, const struct code_mapping *mapping,
                      struct arena *arena)
{
    const Elf64_Ehdr *header =
        (const void *)getauxval(AT_SYSINFO_EHDR); // NOLINT(performance-no-int-to-ptr)
    if (!header || mapping->start <= UINT32_MAX)
        return;
    struct bytes bytes = {(const uint8_t *)header,
                          header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr)};
    CLEANUP(memory_file_close) struct memory_file copy;
    struct error *error = memory_file_create(&copy, bytes, file->path);
    if (!error)
        open_descriptor(file, copy.fd, arena);
    error_destroy(error);
}

/* Devices are not compared: overlayfs and btrfs give stat another one than the mapping. */
static void open_mapped(struct code_file *file, uint32_t pid, const struct code_mapping *mapping,
                        struct arena *arena)
{
    const char *places[] = {
        arena_printf(arena, "/proc/%u/map_files/%" PRIx64 "-%" PRIx64, pid, mapping->start,
                     mapping->end),
        arena_printf(arena, "/proc/%u/root%s", pid, mapping->path),
        mapping->path,
    };
    for (size_t i = 0; i < ARRAY_LENGTH(places) && !file->file.elf; i++) {
        struct stat status;
        CLEANUP(fd_close) int fd = open(places[i], O_PATH | O_CLOEXEC);
        if (fd >= 0 && fstat(fd, &status) == 0 && S_ISREG(status.st_mode) &&
            status.st_ino == mapping->inode)
            open_descriptor(file, fd, arena);
    }
}

static void find_witness(struct code_file *file)
{
    const size_t before_id = sizeof(Elf64_Nhdr) + sizeof "GNU";
    GElf_Shdr header;
    if (file->file.build_id.size < sizeof file->witness ||
        !elf_find_section(file->file.elf, ".note.gnu.build-id", &header) ||
        !(header.sh_flags & SHF_ALLOC))
        return;
    file->witness_address = header.sh_addr + before_id;
    memcpy(&file->witness, file->file.build_id.data, sizeof file->witness);
}

/* A program that is copied over another keeps the inode. */
static bool is_current(const struct code_file *file)
{
    struct stat status;
    return fstat(file->file.fd, &status) == 0 && status.st_size == file->opened.st_size &&
           status.st_mtim.tv_sec == file->opened.st_mtim.tv_sec &&
           status.st_mtim.tv_nsec == file->opened.st_mtim.tv_nsec;
}

struct code_file *code_files_open(struct code_files *files, uint32_t pid,
                                  const struct code_mapping *mapping)
{
    if (!*mapping->path)
        return NULL;
    uint64_t identity[] = {mapping->device, mapping->inode, (uintptr_t)mapping->path};
    void **known = table_at(&files->by_identity, &files->arena, identity, sizeof identity);
    struct code_file *file = *known;
    if (file && (file->file.elf ? is_current(file) : file->sought_in == pid))
        return file;
    if (!file || file->file.elf) {
        file = *known = arena_alloc(&files->arena, sizeof *file);
        *file = (struct code_file){.path = mapping->path, .next = files->first};
        files->first = file;
    }
    CLEANUP(arena_deinit) struct arena arena = {0};
    file->sought_in = pid;
    if (mapping->inode)
        open_mapped(file, pid, mapping, &arena);
    else
        open_vdso(file, mapping, &arena);
    if (file->file.elf) {
        fstat(file->file.fd, &file->opened);
        find_witness(file);
        file->eh_frame = dwarf_getcfi_elf(file->file.elf);
    }
    return file;
}

bool code_file_load_bias(const struct code_file *file, const struct code_mapping *mapping,
                         uint64_t *bias)
{
    GElf_Phdr segment;
    for (int i = 0; file->file.elf && gelf_getphdr(file->file.elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) &&
            mapping->offset < segment.p_offset + segment.p_filesz &&
            segment.p_offset < mapping->offset + (mapping->end - mapping->start)) {
            *bias = mapping->start - mapping->offset + segment.p_offset - segment.p_vaddr;
            return true;
        }
    }
    return false;
}

bool code_file_loads(const struct code_file *file, uint64_t address)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(file->file.elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_memsz)
            return true;
    }
    return false;
}

Dwarf_Frame *code_file_frame(struct code_files *files, struct code_file *file, uint64_t address)
{
    Dwarf_Frame *frame;
    if (file->eh_frame && dwarf_cfi_addrframe(file->eh_frame, address, &frame) == 0)
        return frame;
    if (!file->has_fallbacks) {
        GElf_Shdr header;
        if (elf_find_section(file->file.elf, ".debug_frame", &header))
            file->dwarf = dwarf_begin_elf(file->file.elf, DWARF_C_READ, NULL);
        symbols_load(&file->symbols, &files->arena, file->file.elf, SHT_DYNSYM);
        symbols_load(&file->symbols, &files->arena, file->file.elf, SHT_SYMTAB);
        file->has_fallbacks = true;
    }
    Dwarf_CFI *table = file->dwarf ? dwarf_getcfi(file->dwarf) : NULL;
    return table && dwarf_cfi_addrframe(table, address, &frame) == 0 ? frame : NULL;
}

bool code_file_starts_function(const struct code_file *file, uint64_t address)
{
    const struct symbol *symbol = symbols_containing(&file->symbols, address, NULL);
    return symbol && address <= symbol->address + symbol->local_entry;
}
