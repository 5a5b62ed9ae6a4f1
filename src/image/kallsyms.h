/* The kernel's own list of symbols: /proc/kallsyms, a copy of it, or a System.map. It gives names
 * and addresses, but no sizes and no types. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "arch/kernel_abi.h"
#include "base/arena.h"
#include "base/error.h"

#define KALLSYMS_PATH "/proc/kallsyms"

struct kallsyms_entry {
    const char *name;
    const char *module; /* NULL for the kernel's own; one module's entries share the pointer */
    uint64_t address;
    char type; /* as nm prints it */
};

struct kallsyms {
    const char *path;
    struct kallsyms_entry *entries; /* the kernel's first; each file's are sorted by address */
    size_t count;
    struct strings modules;
    const struct kernel_abi *abi; /* NULL if the names do not tell */
    bool is_hidden;               /* the kernel showed every address as 0 */
};

/* Keeps `path`. Code that the kernel generates, such as BPF programs, is left out. */
MUST_CHECK struct error *kallsyms_read(const char *path, struct arena *arena,
                                       struct kallsyms *kallsyms);
/* Fails if they are hidden, and says why and how to see them. */
MUST_CHECK struct error *kallsyms_require_addresses(const struct kallsyms *kallsyms);
/* Replaces hidden addresses with made-up ones, in the same order, for listing names alone. */
void kallsyms_number_entries(struct kallsyms *kallsyms);

/* The entries of one module, or with NULL of the kernel itself. */
struct kallsyms kallsyms_of(const struct kallsyms *kallsyms, const char *module);
/* The first with this name, or NULL. */
const struct kallsyms_entry *kallsyms_find(const struct kallsyms *kallsyms, const char *name);
bool kallsyms_is_code(const struct kallsyms_entry *entry);

/* A function of the `running` kernel that `saved` lacks or has elsewhere; NULL if both are of one
 * build. Where addresses are hidden, only the order of the names can be compared. */
const char *kallsyms_difference(const struct kallsyms *saved, const struct kallsyms *running);
