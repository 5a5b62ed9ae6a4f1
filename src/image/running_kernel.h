/* Finds the vmlinux of the kernel that is running. Only the build id can tell: the same release
 * string is given to many builds, and sites from another would land inside instructions. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "image/image.h"
#include "image/search_paths.h"

/* Looks in the usual places for a matching file with DWARF, and then asks debuginfod. If there is
 * none, `problems` says why those that were there will not do. */
const char *running_kernel_find(const struct search_paths *paths, struct arena *arena,
                                struct strings *problems);
/* How to get that file, as a clause. */
NEVER_NULL const char *running_kernel_debug_package(struct arena *arena);
/* The same for any kernel or module, running or not. */
NEVER_NULL const char *kernel_dwarf_cure(const struct image *image, struct arena *arena);
MUST_CHECK struct error *running_kernel_check(const struct elf_file *vmlinux, struct arena *arena);

/* The build id in a run of ELF notes; empty if there is none. */
struct bytes notes_build_id(struct bytes notes);
