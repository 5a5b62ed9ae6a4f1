#include "resolve/lines.h"

struct lines lines_of(Dwarf_Die *unit)
{
    struct lines lines;
    return dwarf_getsrclines(unit, &lines.rows, &lines.count) == 0 ? lines : (struct lines){0};
}

uint64_t lines_address(const struct lines *lines, size_t row)
{
    Dwarf_Addr address = 0;
    dwarf_lineaddr(dwarf_onesrcline(lines->rows, row), &address);
    return address;
}

static bool has_flag(const struct lines *lines, size_t row, int (*get)(Dwarf_Line *, bool *))
{
    bool flag = false;
    get(dwarf_onesrcline(lines->rows, row), &flag);
    return flag;
}

bool lines_ends_code(const struct lines *lines, size_t row)
{
    return has_flag(lines, row, dwarf_lineendsequence);
}

/* The row that ends the previous function may share the address; it has no view. */
static size_t first_row_from(const struct lines *lines, uint64_t address)
{
    size_t row = 0;
    for (size_t high = lines->count; row < high;) {
        size_t middle = row + (high - row) / 2;
        if (lines_address(lines, middle) < address)
            row = middle + 1;
        else
            high = middle;
    }
    while (row < lines->count && lines_ends_code(lines, row))
        row++;
    return row;
}

size_t lines_find(const struct lines *lines, struct code_point point)
{
    size_t row = first_row_from(lines, point.address) + point.view;
    return row < lines->count && lines_address(lines, row) == point.address ? row : lines->count;
}

struct code_point lines_point(const struct lines *lines, size_t row)
{
    uint64_t address = lines_address(lines, row);
    return (struct code_point){.address = address,
                               .view = (unsigned)(row - first_row_from(lines, address))};
}

size_t lines_next_statement(const struct lines *lines, size_t row)
{
    while (++row < lines->count && !lines_ends_code(lines, row)) {
        if (has_flag(lines, row, dwarf_linebeginstatement))
            return row;
    }
    return lines->count;
}

struct source_position lines_position(const struct lines *lines, size_t row)
{
    Dwarf_Line *entry = dwarf_onesrcline(lines->rows, row);
    int line = 0;
    int column = 0;
    dwarf_lineno(entry, &line);
    dwarf_linecol(entry, &column);
    return (struct source_position){dwarf_linesrc(entry, NULL, NULL), (unsigned)line,
                                    (unsigned)column};
}

unsigned lines_statement_line(const struct lines *lines, size_t row)
{
    if (lines_ends_code(lines, row) || !has_flag(lines, row, dwarf_linebeginstatement))
        return 0;
    return lines_position(lines, row).line;
}

bool lines_start_statement_at(const struct lines *lines, uint64_t address)
{
    size_t first = first_row_from(lines, address);
    size_t end = first_row_from(lines, address + 1);
    while (end > first && lines_address(lines, end - 1) != address)
        end--;
    /* The last row at an address is the instruction's. The others are statements without code. */
    for (size_t row = first; row < end; row++) {
        if (lines_statement_line(lines, row) == lines_position(lines, end - 1).line)
            return true;
    }
    return false;
}

bool lines_prologue_end(Dwarf_Die *function, uint64_t entry, uint64_t *address)
{
    Dwarf_Die unit = die_unit(function);
    struct lines lines = lines_of(&unit);
    /* clang marks the row. gcc does not, but starts a new one there. */
    bool marked = !die_is_from_gcc(function);
    for (size_t row = first_row_from(&lines, entry + 1); row < lines.count; row++) {
        *address = lines_address(&lines, row);
        if (dwarf_haspc(function, *address) != 1)
            return false;
        if (!marked || has_flag(&lines, row, dwarf_lineprologueend))
            return true;
    }
    return false;
}

size_t lines_of_instruction(const struct lines *lines, uint64_t address)
{
    size_t end = first_row_from(lines, address + 1);
    while (end > 0 && lines_address(lines, end - 1) > address)
        end--;
    return end && !lines_ends_code(lines, end - 1) ? end - 1 : lines->count;
}
