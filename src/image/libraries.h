/* Finds shared libraries without running anything. It follows the dynamic loader's usual search
 * order, and knows nothing of dlopen. */
#pragma once

#include "arch/arch.h"
#include "base/arena.h"
#include "image/elf_file.h"

struct dynamic_section {
    const char *soname;
    struct strings needed;
    struct strings rpath;
    struct strings runpath;
};

struct dynamic_section library_dynamic_section(const struct elf_file *file, struct arena *arena);
/* False for another architecture's, which the loader's cache lists too. */
bool library_open(struct elf_file *library, const char *path, const struct arch *arch);
struct strings library_system_folders(struct arena *arena, const struct arch *arch);
/* Those of an LD_LIBRARY_PATH; of xprobe's own if `list` is NULL. */
void library_add_environment_folders(struct arena *arena, const char *list,
                                     struct strings *folders);

/* The libraries that `program` names, then those that they name, and so on. */
void libraries_needed_by(const struct elf_file *program, struct arena *arena,
                         struct strings *paths);
/* The same, and what each is asked for as. */
void libraries_needed_by_name(const struct elf_file *program, struct arena *arena,
                              struct strings *names, struct strings *paths);
