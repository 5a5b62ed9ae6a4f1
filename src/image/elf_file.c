#include "image/elf_file.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/decompress.h"
#include "base/memory_file.h"
#include "base/system.h"
#include "base/text_file.h"

enum {
    LARGEST_MODULE = 1 << 30
};

static struct error *explain_open_failure(const char *path, int number)
{
    struct error *error = error_from_errno(number, "cannot open %s", path);
    if (number == EACCES)
        return error_hint(error, "run xprobe as a user who may read it");
    if (number == ENOENT || number == ENOTDIR)
        error->kind = ERROR_NOT_FOUND;
    return error_hint(error, "check the path");
}

static struct error *explain_not_elf(const struct elf_file *file)
{
    char start[2] = {0};
    struct error *error = error_create(ERROR_FAILED, "%s is not an ELF file", file->path);
    if (pread(file->fd, start, sizeof start, 0) == sizeof start && memcmp(start, "#!", 2) == 0)
        return error_hint(error, "it is a script: name the compiled program that it runs");
    return error_hint(error,
                      "name a compiled program, a shared library or an uncompressed vmlinux");
}

static struct error *explain_damage(const struct elf_file *file, const char *cause)
{
    return error_hint(
        error_create(ERROR_FAILED, "%s is damaged or cut short: %s", file->path, cause),
        "build or copy it again");
}

static bool lies_within(uint64_t offset, uint64_t size, uint64_t file_size)
{
    return offset <= file_size && size <= file_size - offset;
}

/* libelf would show a section that it cannot read as an empty one. Returns what is wrong. */
static const char *check_layout(const struct elf_file *file, uint64_t file_size)
{
    const GElf_Ehdr *header = &file->header;
    if (!lies_within(header->e_shoff, (uint64_t)header->e_shnum * sizeof(Elf64_Shdr), file_size) ||
        !lies_within(header->e_phoff, (uint64_t)header->e_phnum * sizeof(Elf64_Phdr), file_size))
        return "its headers lie past its end";
    if ((header->e_shnum && header->e_shentsize != sizeof(Elf64_Shdr)) ||
        (header->e_phnum && header->e_phentsize != sizeof(Elf64_Phdr)))
        return "its headers have the wrong size";
    size_t names;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        GElf_Shdr entry;
        if (!gelf_getshdr(section, &entry) || elf_getshdrstrndx(file->elf, &names) != 0 ||
            !elf_strptr(file->elf, names, entry.sh_name))
            return "the names of its sections cannot be read";
        if (entry.sh_type != SHT_NOBITS && !lies_within(entry.sh_offset, entry.sh_size, file_size))
            return "a section lies past its end";
    }
    GElf_Phdr segment;
    for (int i = 0; elf_file_has_code(file) && gelf_getphdr(file->elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) &&
            !lies_within(segment.p_offset, segment.p_filesz, file_size))
            return "its code lies past its end";
    }
    return NULL;
}

static struct error *read_header(struct elf_file *file, uint64_t file_size)
{
    GElf_Ehdr *header = &file->header;
    if (!gelf_getehdr(file->elf, header))
        return explain_damage(file, "its header cannot be read");
    if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_ident[EI_DATA] != ELFDATA2LSB)
        return error_hint(
            error_create(ERROR_FAILED, "%s is %s code", file->path,
                         header->e_ident[EI_CLASS] == ELFCLASS64 ? "big-endian" : "32-bit"),
            "xprobe traces 64-bit little-endian code only");
    const char *damage = check_layout(file, file_size);
    if (damage)
        return explain_damage(file, damage);

    const void *build_id;
    ssize_t size = dwelf_elf_gnu_build_id(file->elf, &build_id);
    if (size > 0)
        file->build_id = (struct bytes){build_id, (size_t)size};
    return NULL;
}

/* The copy keeps the file's age, which tells whether a source file is newer. */
static struct error *move_to_memory(struct elf_file *file, struct bytes contents)
{
    CLEANUP(memory_file_close) struct memory_file copy;
    TRY(memory_file_create(&copy, contents, file->path));
    struct stat status;
    if (fstat(file->fd, &status) == 0)
        futimens(copy.fd, (struct timespec[]){status.st_atim, status.st_mtim});
    int original = file->fd;
    file->fd = copy.fd;
    copy.fd = original;
    return NULL;
}

static struct error *unpack_module(struct elf_file *file)
{
    uint8_t start[8] = {0};
    struct stat status;
    if (!strstr(basename(file->path), ".ko") || fstat(file->fd, &status) != 0 ||
        status.st_size == 0 || pread(file->fd, start, sizeof start, 0) < 0 ||
        !looks_compressed((struct bytes){start, sizeof start}))
        return NULL;
    CLEANUP(arena_deinit) struct arena arena = {0};
    CLEANUP(buffer_deinit) struct buffer plain = {0};
    struct bytes packed;
    if (!text_file_read(file->fd, LARGEST_MODULE, &arena, &packed) ||
        !decompress(packed, LARGEST_MODULE, &plain) || plain.length == 0)
        return explain_damage(file, "it cannot be decompressed");
    return move_to_memory(file, (struct bytes){(const uint8_t *)plain.data, plain.length});
}

static struct error *begin_elf(struct elf_file *file)
{
    if (fstat(file->fd, &file->opened) != 0 || !S_ISREG(file->opened.st_mode))
        return error_hint(error_create(ERROR_FAILED, "%s is not a regular file", file->path),
                          "name a compiled program, a shared library or a vmlinux");
    char magic[SELFMAG];
    if (file->opened.st_size < SELFMAG || pread(file->fd, magic, SELFMAG, 0) != SELFMAG ||
        memcmp(magic, ELFMAG, SELFMAG) != 0)
        return explain_not_elf(file);
    elf_version(EV_CURRENT);
    file->elf = elf_begin(file->fd, ELF_C_READ_MMAP, NULL);
    return file->elf ? read_header(file, (uint64_t)file->opened.st_size)
                     : explain_damage(file, "its header cannot be read");
}

/* Closes the descriptor unless it succeeds. */
static struct error *finish_opening(struct elf_file *file, struct error *error)
{
    error = error ? error : begin_elf(file);
    if (error) {
        elf_end(file->elf);
        file->elf = NULL;
        fd_close(&file->fd);
    }
    return error;
}

struct error *elf_file_open_any(struct elf_file *file, const char *path)
{
    *file = (struct elf_file){.path = path, .fd = file_open_if_regular(path)};
    if (file->fd < 0)
        return explain_open_failure(path, errno);
    return finish_opening(file, unpack_module(file));
}

struct error *elf_file_replace(struct elf_file *file, struct bytes contents)
{
    elf_end(file->elf);
    *file = (struct elf_file){.path = file->path, .fd = file->fd};
    return finish_opening(file, move_to_memory(file, contents));
}

struct error *elf_file_open(struct elf_file *file, const char *path)
{
    TRY(elf_file_open_any(file, path));
    unsigned type = file->header.e_type;
    if (type == ET_EXEC || type == ET_DYN)
        return NULL;
    bool is_module = elf_section_bytes(file->elf, ".modinfo").size;
    elf_file_close(file);
    if (is_module)
        return error_hint(error_create(ERROR_FAILED, "%s is a kernel module", path),
                          "name it with -m");
    return error_hint(error_create(ERROR_FAILED, "%s is %s", path,
                                   type == ET_CORE ? "a core dump" : "an unlinked object file"),
                      "name the program or shared library that is run");
}

void elf_file_close(struct elf_file *file)
{
    if (!file->elf)
        return;
    elf_end(file->elf);
    close(file->fd);
    *file = (struct elf_file){0};
}

const char *elf_section_name(Elf *elf, const GElf_Shdr *header)
{
    size_t names;
    const char *name =
        elf_getshdrstrndx(elf, &names) == 0 ? elf_strptr(elf, names, header->sh_name) : NULL;
    return name ? name : "";
}

Elf_Scn *elf_find_section(Elf *elf, const char *name, GElf_Shdr *header)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (gelf_getshdr(section, header) && header->sh_type != SHT_NOBITS &&
            strcmp(elf_section_name(elf, header), name) == 0)
            return section;
    }
    return NULL;
}

struct bytes elf_section_bytes(Elf *elf, const char *name)
{
    GElf_Shdr header;
    Elf_Scn *section = elf_find_section(elf, name, &header);
    if (!section || (header.sh_flags & SHF_COMPRESSED))
        return (struct bytes){0};
    Elf_Data *data = elf_getdata(section, NULL);
    return data && data->d_buf ? (struct bytes){data->d_buf, data->d_size} : (struct bytes){0};
}

struct bytes elf_file_section_contents(const struct elf_file *file, const GElf_Shdr *header)
{
    struct reader reader = {.position = header->sh_offset};
    reader.bytes.data = (const uint8_t *)elf_rawfile(file->elf, &reader.bytes.size);
    return reader_bytes(&reader, header->sh_size);
}

bool elf_file_has_dwarf(const struct elf_file *file)
{
    GElf_Shdr header;
    return elf_find_section(file->elf, ".debug_info", &header) ||
           elf_find_section(file->elf, ".zdebug_info", &header);
}

bool elf_file_has_code(const struct elf_file *file)
{
    /* A separate debug file keeps the section's header, without its bytes. */
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        if (gelf_getshdr(section, &header) && (header.sh_flags & SHF_EXECINSTR) && header.sh_size)
            return header.sh_type != SHT_NOBITS;
    }
    return true;
}

bool elf_file_has_build_id(const struct elf_file *file, struct bytes build_id)
{
    return build_id.size && file->build_id.size == build_id.size &&
           memcmp(file->build_id.data, build_id.data, build_id.size) == 0;
}

const char *elf_file_section_at(const struct elf_file *file, uint64_t address, uint64_t flag)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) && (header.sh_flags & flag) && header.sh_addr &&
            address - header.sh_addr < header.sh_size)
            return elf_section_name(file->elf, &header);
    }
    return NULL;
}

bool elf_file_code_offset(const struct elf_file *file, uint64_t address, uint64_t *offset)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) &&
            address - segment.p_vaddr < segment.p_filesz) {
            *offset = address - segment.p_vaddr + segment.p_offset;
            return true;
        }
    }
    return false;
}

struct bytes elf_file_read_code(const struct elf_file *file, struct arena *arena, uint64_t address,
                                size_t size)
{
    uint64_t first;
    uint64_t last;
    size_t file_size = 0;
    elf_rawfile(file->elf, &file_size);
    if (size == 0 || size > file_size || !elf_file_code_offset(file, address, &first) ||
        !elf_file_code_offset(file, address + size - 1, &last) || last - first != size - 1)
        return (struct bytes){0};
    /* Not through libelf's mapping: the kernel writes other tracers' breakpoints into that. */
    uint8_t *code = arena_alloc(arena, size);
    if (pread(file->fd, code, size, (off_t)first) != (ssize_t)size)
        return (struct bytes){0};
    return (struct bytes){code, size};
}

const char *build_id_text(struct arena *arena, struct bytes build_id)
{
    if (build_id.size == 0)
        return "none";
    char *text = arena_alloc(arena, 2 * build_id.size + 1);
    for (size_t i = 0; i < build_id.size; i++)
        snprintf(text + 2 * i, 3, "%02x", build_id.data[i]);
    return text;
}
