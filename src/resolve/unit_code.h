/* What one unit says about its code, in a form that is quick to ask many times: the rows of its
 * line table, its functions, and the copies that were inlined into them. */
#pragma once

#include "image/die.h"
#include "resolve/copies.h"

#define UNIT_CODE_NONE SIZE_MAX

struct row {
    uint64_t address;
    const char *file; /* a full path; equal paths are one pointer in a unit */
    unsigned line;
    unsigned column;
    unsigned view;
    bool is_statement;
    bool is_last; /* at its address, so that it describes the instruction there */
};

/* A line in a file of the unit. `file` is comparable with a row's. */
struct unit_line {
    const char *file;
    unsigned line;
};

struct unit_copy {
    struct copy copy;
    size_t parent;  /* an index, or UNIT_CODE_NONE */
    size_t end;     /* of the copies inside this one, which follow it */
    bool is_nested; /* its text is inside another function's */
    struct unit_line declared;
    struct unit_line called;
    /* Of an out-of-line function: its statement rows are where statements begin, and nothing else.
     * An optimising gcc sees to that, except in the clones that LTO makes. */
    bool marks_statements;
};

struct unit_file {
    const char *path;
    const char *path_in_dwarf;
};

struct unit_code {
    const struct image *image;
    Dwarf_Die unit;
    struct unit_file *files;
    size_t file_count;
    struct row *rows; /* by address; only those in a function's code */
    size_t row_count;
    /* Statements in code that has only a symbol, as with clang's -gline-tables-only. */
    struct row *bare_rows;
    size_t bare_row_count;
    struct unit_copy *copies;
    size_t copy_count;
    struct function_range *ranges;
    size_t range_count;
};

/* Reads only `files`, which is enough to tell that most units are of no interest. */
MUST_CHECK struct error *unit_code_open(struct unit_code *code, struct arena *arena,
                                        const struct image *image, Dwarf_Die unit);
void unit_code_load(struct unit_code *code, struct arena *arena);

/* The index of the out-of-line function that holds `address`, or UNIT_CODE_NONE. */
size_t unit_code_function_at(const struct unit_code *code, uint64_t address);
/* The first row at or after `address`. */
size_t unit_code_row_from(const struct unit_code *code, uint64_t address);
/* The unit's own pointer for the file with this full path; NULL if it has none. */
const char *unit_code_file(const struct unit_code *code, const char *path);

/* The lines around `line` up to the next function's: those of the function that has it. */
void unit_code_extent(const struct unit_code *code, struct unit_line line, unsigned *first,
                      unsigned *end);
