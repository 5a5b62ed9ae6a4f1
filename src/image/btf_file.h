/* Reads the BTF of a kernel or a module: from sysfs, or from the .BTF section of its file. A
 * module's continues the kernel's, and means nothing beside that of another build. */
#pragma once

#include "image/image.h"

#define BTF_FOLDER "/sys/kernel/btf"

/* `base` is the kernel's for a module's, and else NULL; it must outlive the result. `*btf` is NULL
 * if there is no such file or section, which is no error. */
MUST_CHECK struct error *btf_from_file(const char *path, struct btf *base, struct btf **btf);
MUST_CHECK struct error *btf_from_section(const struct elf_file *file, struct btf *base,
                                          struct btf **btf);

/* The lowest id that is not its base's. */
uint32_t btf_first_own_id(const struct btf *btf);
/* Whether the functions that `btf` itself names are the image's. */
bool btf_fits_image(const struct btf *btf, const struct image *image);
