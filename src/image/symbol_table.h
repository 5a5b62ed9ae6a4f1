/* One ELF symbol table as the file has it, with the versions that .dynsym keeps in sections of
 * their own. */
#pragma once

#include <libelf.h>
#include <stdbool.h>

#include "base/reader.h"

struct symbol_table {
    Elf *elf;
    const Elf64_Sym *entries;
    size_t count;
    struct bytes names;
    Elf_Data *version_indexes;
    Elf_Data *version_definitions;
};

/* `section_type` is SHT_SYMTAB or SHT_DYNSYM. False if there is none, or if `elf` is NULL. */
bool symbol_table_open(struct symbol_table *table, Elf *elf, unsigned section_type);
/* Whether there is such a table, but it or one of its names cannot be read. */
bool symbol_table_is_damaged(Elf *elf, unsigned section_type);

/* As written, so in .symtab it may end in @VERSION. NULL if the entry is damaged. */
const char *symbol_table_name(const struct symbol_table *table, size_t index);
/* The same, but NULL for a symbol that the file only refers to. */
const char *symbol_table_defined(const struct symbol_table *table, size_t index);
/* NULL if the version sections give it none. */
const char *symbol_table_version(const struct symbol_table *table, size_t index, bool *is_default);

/* The name of the variable that holds `address`, or NULL. */
const char *symbol_table_variable_at(const struct symbol_table *table, uint64_t address,
                                     uint64_t *offset);

/* Whether `written`, which may be NULL, is `name` in any version. */
bool symbol_name_is(const char *written, const char *name);
