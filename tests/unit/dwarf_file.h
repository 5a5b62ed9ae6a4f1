/* DWARF that a test spells out byte by byte, opened with libdw. It gives forms and operations
 * that do not depend on which compiler built the test, or with which options. */
#pragma once

#include <elfutils/libdw.h>

#include "base/arena.h"
#include "base/reader.h"

#define BYTES(...)                                                                                 \
    ((struct bytes){(const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__})})

/* The first entry of a unit is this far into it. */
enum {
    DWARF_UNIT_HEADER_SIZE = 12
};

struct dwarf_unit {
    struct bytes abbreviations;
    struct bytes entries;
};

struct dwarf_file {
    Elf *elf;
    Dwarf *dwarf;
};

/* The units are DWARF 5 compilation units, and `strings` is .debug_str. */
struct dwarf_file dwarf_file_create(struct arena *arena, const struct dwarf_unit *units,
                                    size_t count, struct bytes strings);
void dwarf_file_destroy(struct dwarf_file *file);
