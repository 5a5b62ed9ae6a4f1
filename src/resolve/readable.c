#include "resolve/readable.h"

#include <dwarf.h>

#include "image/die.h"
#include "resolve/code.h"

/* An aggregate that is in pieces is small, and one in memory is the same all through. */
enum {
    MOST_BYTES_TRIED = 256
};

static enum value_status status_of(struct arena *arena, struct type *type, struct place place)
{
    if (type->kind == TYPE_OTHER || type->kind == TYPE_VOID)
        return STATUS_UNSUPPORTED_TYPE;
    if (type->kind != TYPE_STRUCT && type->kind != TYPE_ARRAY) {
        enum value_status status =
            place_read(arena, place, 8 * (unsigned)SMALLER(type->size, 8))->status;
        return status == STATUS_OK && type->size > 8
                   ? place_read(arena, place_advance(place, 64), 8)->status
                   : status;
    }
    error_destroy(type_complete(type));
    for (uint64_t i = 1; i < SMALLER(type->size, MOST_BYTES_TRIED); i++) {
        if (place_read(arena, place_advance(place, 8 * i), 8)->status == STATUS_OK)
            return STATUS_OK;
    }
    return place_read(arena, place, 8)->status;
}

enum value_status readable_status(struct arena *arena, const struct variable *variable)
{
    return status_of(arena, variable->type, variable->location.place);
}

struct survey {
    const struct scope *scope;
    const struct instance *instance;
    const struct variable *variable;
    struct symbol_range *ranges;
    size_t count;
};

static bool is_readable_at(const struct survey *survey, uint64_t address)
{
    CLEANUP(arena_deinit) struct arena scratch = {0};
    struct frame frame = survey->scope->frame;
    if (address == frame.point.address)
        return readable_status(frame.arena, survey->variable) == STATUS_OK;
    Dwarf_Die die = survey->variable->die;
    if (!die.addr || survey->instance->locations_unknown)
        return false;
    frame.arena = &scratch;
    frame.point = (struct code_point){.address = address};
    frame.at_entry = code_is_entry(frame.image, survey->instance->function_entry, address);
    return status_of(&scratch, survey->variable->type, location_of(&frame, &die).place) ==
           STATUS_OK;
}

static void add_instruction(struct survey *survey, uint64_t address, unsigned length)
{
    const struct frame *frame = &survey->scope->frame;
    const struct symbol *symbol =
        symbols_containing(&frame->image->symbols, address, survey->instance->name);
    uint64_t start = address - (symbol ? symbol->address : 0);
    struct symbol_range *last = survey->count ? &survey->ranges[survey->count - 1] : NULL;
    if (last && last->symbol == symbol && last->end == start) {
        last->end += length;
        return;
    }
    survey->ranges = arena_grow(frame->arena, survey->ranges, survey->count, sizeof *last);
    survey->ranges[survey->count++] = (struct symbol_range){symbol, start, start + length};
}

static void survey_code(struct survey *survey, uint64_t start, uint64_t end)
{
    CLEANUP(arena_deinit) struct arena scratch = {0};
    const struct image *image = survey->scope->frame.image;
    struct bytes code = elf_file_read_code(&image->file, &scratch, start, end - start);
    struct instruction instruction;
    for (size_t at = 0; at < code.size; at += instruction.length) {
        if (!image->arch->decode((struct bytes){code.data + at, code.size - at}, start + at,
                                 &instruction))
            return;
        if (is_readable_at(survey, start + at))
            add_instruction(survey, start + at, instruction.length);
    }
}

/* The innermost block with code that has `variable` in it; addr is NULL if `block` does not. */
static Dwarf_Die block_around(Dwarf_Die *block, const Dwarf_Die *variable, unsigned depth)
{
    FOR_EACH_CHILD (child, block) {
        Dwarf_Die inner = dwarf_tag(&child) == DW_TAG_lexical_block && depth < DIE_DEEPEST_NESTING
                              ? block_around(&child, variable, depth + 1)
                              : (Dwarf_Die){0};
        if (inner.addr &&
            (dwarf_hasattr(&inner, DW_AT_low_pc) || dwarf_hasattr(&inner, DW_AT_ranges)))
            return inner;
        if (inner.addr || child.addr == variable->addr)
            return *block;
    }
    return (Dwarf_Die){0};
}

struct symbol_range *readable_ranges(const struct scope *scope, const struct instance *instance,
                                     const struct variable *variable, size_t *count)
{
    struct survey survey = {.scope = scope, .instance = instance, .variable = variable};
    Dwarf_Die copy = instance->die;
    *count = 0;
    if (!copy.addr)
        return NULL;
    Dwarf_Die block = block_around(&copy, &variable->die, 0);
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr end;
    for (ptrdiff_t next = 0;
         (next = dwarf_ranges(block.addr ? &block : &copy, next, &base, &start, &end)) > 0;) {
        if (start < end)
            survey_code(&survey, start, end);
    }
    *count = survey.count;
    return survey.ranges;
}
