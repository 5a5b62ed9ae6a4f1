#include "resolve/instruction_points.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>

#include "base/suggest.h"
#include "image/extents.h"
#include "resolve/boundary.h"
#include "resolve/code.h"
#include "resolve/copies.h"
#include "resolve/kernel_functions.h"
#include "resolve/lines.h"
#include "resolve/patch_area.h"

/* What cannot be decoded is left to the kernel, or for a program to the check of every site. */
static struct error *check_boundary(const struct point_search *search, uint64_t start,
                                    uint64_t address)
{
    const struct point_spec *point = search->point;
    struct neighbours around;
    if (boundary_check(search->image, start, address, &around) != BOUNDARY_NO)
        return NULL;
    struct error *error =
        error_at(ERROR_FAILED, point->span, "%.*s is in the middle of an instruction",
                 SPAN_TEXT(point->span));
    if (point->kind == POINT_OFFSET)
        return error_hint(error, "that one is at +%" PRIu64 ", and the next at +%" PRIu64,
                          around.before - start, around.after - start);
    return error_hint(error, "that one is at 0x%" PRIx64 ", and the next at 0x%" PRIx64,
                      around.before, around.after);
}

static struct position position_at(struct copy *copies, size_t count, size_t chosen,
                                   uint64_t address)
{
    struct source_position source = {0};
    if (chosen + 1 < count) {
        source = die_called_at(&copies[chosen + 1].die);
    } else if (count) {
        Dwarf_Die unit = die_unit(&copies->die);
        struct lines lines = lines_of(&unit);
        size_t row = lines_of_instruction(&lines, address);
        source = row < lines.count ? lines_position(&lines, row) : source;
    }
    return (struct position){
        .kind = POSITION_INSTRUCTION,
        .file = source.line ? die_shorten_path(&copies->die, source.file) : NULL,
        .line = source.line,
        .at_or_after = {source.line, address},
    };
}

/* With `function`, names are looked up in it. Without, in the innermost copy at the address. */
static struct error *add_instruction(struct point_search *search, const struct instance *function,
                                     uint64_t start, uint64_t address)
{
    const struct symbol *symbol = symbols_containing(&search->image->symbols, address, NULL);
    struct copy *copies;
    size_t count;
    struct approach nop = {.address = address, .instruction.is_nop = true};
    TRY(patch_area_skip(search->image, search->arena, &address));
    TRY(copies_at(search->image, search->arena, address, &copies, &count));
    size_t chosen = function || count == 0 || search->no_inlines ? 0 : count - 1;
    struct instance instance = {.kind = INSTANCE_UNDESCRIBED,
                                .name = symbol ? symbol->name : NULL,
                                .function_entry = start};
    if (count)
        instance = copy_instance(&copies[chosen]);
    else if (function && code_is_entry(search->image, function->entry.address, address))
        instance = *function;
    if (address != nop.address)
        instance.approach = nop;
    instance.name = function ? function->name : instance.name;
    instance.position = position_at(copies, count, chosen, address);
    /* The statements that have no code of their own are done by then, except at an entry, where
     * it is the caller's values that matter. */
    bool is_entry = instance.kind != INSTANCE_INLINED &&
                    code_is_entry(search->image, instance.function_entry, address);
    instance.entry = (struct code_point){.address = address, .view = is_entry ? 0 : UINT_MAX};
    instances_add(&search->found, search->arena, instance);
    return NULL;
}

static struct error *find_address(struct point_search *search)
{
    const struct point_spec *point = search->point;
    uint64_t start;
    uint64_t end;
    if (!image_code_section(search->image, point->number)) {
        search->missing = point->function;
        return NULL;
    }
    if (!image_function_extent(search->image, point->number, &start, &end))
        return error_hint(error_at(ERROR_FAILED, point->span, "no function in %s holds %s",
                                   search->image->file.path, point->function),
                          "without one, xprobe cannot tell that an instruction starts there");
    TRY(check_boundary(search, start, point->number));
    return add_instruction(search, NULL, start, point->number);
}

static const struct symbol *symbol_of(const struct image *image, const struct instance *instance)
{
    if (instance->kind == INSTANCE_INLINED)
        return NULL;
    return symbols_containing(&image->symbols, instance->entry.address, instance->name);
}

static struct error *add_offset(struct point_search *search, const struct instance *function)
{
    const struct point_spec *point = search->point;
    uint64_t entry = patch_area_start(search->image, function->entry.address);
    uint64_t start = entry;
    uint64_t end = entry + 1;
    image_function_extent(search->image, entry, &start, &end);
    if (point->number && point->number >= end - entry)
        return error_hint(error_at(ERROR_FAILED, point->span, "offset %" PRIu64 " is outside %s",
                                   point->number, function->name),
                          "it is %" PRIu64 " bytes long", end - entry);
    TRY(check_boundary(search, entry, entry + point->number));
    return add_instruction(search, function, entry, entry + point->number);
}

/* An offset is read off one listing. Clones have other code, and so other offsets. */
static struct error *find_offset(struct point_search *search)
{
    const struct point_spec *point = search->point;
    struct instances stated;
    struct instances own = {0};
    struct instances clones = {0};
    struct strings clone_names = {0};
    TRY(kernel_functions_collect(search, &stated));
    for (size_t i = 0; i < stated.count; i++) {
        const struct symbol *symbol = symbol_of(search->image, &stated.items[i]);
        if (symbol && symbol_is_clone(symbol) && strcmp(symbol->name, stated.items[i].name) != 0) {
            instances_add(&clones, search->arena, stated.items[i]);
            strings_add(&clone_names, search->arena, symbol->name);
        } else if (stated.items[i].kind != INSTANCE_INLINED) {
            instances_add(&own, search->arena, stated.items[i]);
        }
    }
    if (own.count == 0 && clones.count > 1)
        return suggest_among(error_at(ERROR_FAILED, point->span,
                                      "'%s' has only clones, and an offset needs one of them",
                                      point->function),
                             "", "Clones", &clone_names);
    own = own.count ? own : clones;
    if (stated.count && own.count == 0)
        return error_hint(error_at(ERROR_FAILED, point->span,
                                   "'%s' is always inlined, so it has no start to count from",
                                   point->function),
                          "probe one of its lines, or an offset into a function that calls it");
    for (size_t i = 0; i < own.count; i++)
        TRY(add_offset(search, &own.items[i]));
    return NULL;
}

struct error *instruction_points_find(struct point_search *search)
{
    return search->point->kind == POINT_ADDRESS ? find_address(search) : find_offset(search);
}
