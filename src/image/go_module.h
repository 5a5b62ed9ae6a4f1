/* Finds the record in which a Go program's runtime keeps the places of its tables. Only that is
 * always there: the tables may have neither a symbol nor a section of their own. */
#pragma once

#include "image/elf_file.h"

struct go_module {
    struct bytes header;
    struct bytes names;
    struct bytes values;
    struct bytes functions;
    uint64_t text;
    uint64_t end; /* of the last function */
};

bool go_module_find(const struct elf_file *file, struct go_module *module);
