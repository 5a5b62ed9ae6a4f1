/* A unit's line table, as rows sorted by address. `count` stands for "no such row". */
#pragma once

#include <elfutils/libdw.h>

#include "image/die.h"
#include "resolve/location_list.h"

struct lines {
    Dwarf_Lines *rows;
    size_t count;
};

/* Empty if the unit has no table. */
struct lines lines_of(Dwarf_Die *unit);

size_t lines_find(const struct lines *lines, struct code_point point);
size_t lines_of_instruction(const struct lines *lines, uint64_t address);
/* The next row that starts a statement, in the same run of code. */
size_t lines_next_statement(const struct lines *lines, size_t row);

uint64_t lines_address(const struct lines *lines, size_t row);
/* Whether the row only says where a run of code ends. */
bool lines_ends_code(const struct lines *lines, size_t row);
struct code_point lines_point(const struct lines *lines, size_t row);
struct source_position lines_position(const struct lines *lines, size_t row);
/* 0 if the row does not start a statement. */
unsigned lines_statement_line(const struct lines *lines, size_t row);

/* Whether the instruction at `address` is the first of its own statement. */
bool lines_start_statement_at(const struct lines *lines, uint64_t address);

/* Where an unoptimised function has stored its parameters. */
bool lines_prologue_end(Dwarf_Die *function, uint64_t entry, uint64_t *address);
