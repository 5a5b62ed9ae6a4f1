/* One open ELF file: its identity, its sections, and the way from an address to its bytes. */
#pragma once

#include <gelf.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

#include "base/arena.h"
#include "base/error.h"
#include "base/reader.h"

struct elf_file {
    const char *path;
    int fd;
    Elf *elf;           /* NULL when closed; a zeroed struct is closed */
    struct stat opened; /* from before anything was read */
    GElf_Ehdr header;
    struct bytes build_id; /* empty if it has none */
};

/* Keeps `path`. Opens executables and shared objects only; a missing file is ERROR_NOT_FOUND. */
MUST_CHECK struct error *elf_file_open(struct elf_file *file, const char *path);
/* Object files too, which is what .dwo files, dwz's shared files and kernel modules are. One with
 * ".ko" in its name may be compressed. */
MUST_CHECK struct error *elf_file_open_any(struct elf_file *file, const char *path);
/* From now on it reads as `contents`, under the same path. On failure it is closed. */
MUST_CHECK struct error *elf_file_replace(struct elf_file *file, struct bytes contents);
void elf_file_close(struct elf_file *file);

bool elf_file_has_dwarf(const struct elf_file *file);
bool elf_file_has_code(const struct elf_file *file);
bool elf_file_has_build_id(const struct elf_file *file, struct bytes build_id);
/* The name of the loaded section with `flag` that holds `address`; NULL if none does. */
const char *elf_file_section_at(const struct elf_file *file, uint64_t address, uint64_t flag);
/* False if no executable segment holds `address`, as in a file with only debug information. */
bool elf_file_code_offset(const struct elf_file *file, uint64_t address, uint64_t *offset);
/* Empty if the file does not hold all of it. */
struct bytes elf_file_read_code(const struct elf_file *file, struct arena *arena, uint64_t address,
                                size_t size);
/* As they are in the file, compressed or not. */
struct bytes elf_file_section_contents(const struct elf_file *file, const GElf_Shdr *header);

NEVER_NULL const char *elf_section_name(Elf *elf, const GElf_Shdr *header);
/* NULL if there is none, or only its header. */
Elf_Scn *elf_find_section(Elf *elf, const char *name, GElf_Shdr *header);
/* Empty if there is no such section, or if it is still compressed. */
struct bytes elf_section_bytes(Elf *elf, const char *name);

const char *build_id_text(struct arena *arena, struct bytes build_id);
