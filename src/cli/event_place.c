#include "cli/event_place.h"

#include "cli/module_target.h"
#include "cli/report.h"
#include "resolve/kernel_place.h"
#include "resolve/marker_search.h"

static bool address_of_file_offset(const struct image *image, uint64_t offset, uint64_t *address)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(image->file.elf, i, &segment); i++) {
        *address = offset - segment.p_offset + segment.p_vaddr;
        if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz)
            return true;
    }
    return false;
}

static bool address_in(const struct target *target, const struct definition_line *line,
                       uint64_t *address)
{
    const struct object *object = &target->object;
    if (line->path)
        return address_of_file_offset(target->image, line->offset, address);
    if (!object->module && strcmp(line->symbol, object->anchor) == 0)
        *address = object->anchor_address;
    else if (object->module ? !kernel_place_module_symbol(target->image, line->symbol, address)
                            : !image_symbol_address(target->image, line->symbol, address))
        return false;
    *address += line->offset;
    return true;
}

static struct error *describe_line(struct targets *targets, const struct definition_line *line,
                                   struct description *description)
{
    struct target *target;
    uint64_t address;
    if (line->path)
        TRY(targets_open(targets, line->path, OBJECT_PROGRAM, &target));
    else if (line->module)
        TRY(targets_module(targets, line->module, &target));
    else
        TRY(targets_kernel(targets, &target));
    if (!address_in(target, line, &address))
        return NULL;
    const char *marker =
        line->path ? marker_at(target->image, &targets->arena, address, line->group, line->event)
                   : NULL;
    if (marker) {
        description->point = arena_printf(&targets->arena, "%%%s", marker);
        return NULL;
    }
    /* The kernel moves a bare name to where calls enter, so only an offset is exact. */
    const struct symbol *symbol =
        symbols_containing(&target->image->symbols, address, line->symbol);
    if (symbol && line->symbol && line->offset == 0)
        address += symbol->local_entry;
    return describe_address(target->image, &targets->arena, address, line->event, description);
}

struct description event_place(struct event_placer *placer, const struct definition_line *line)
{
    struct description description = {0};
    const char *file = line->path ? line->path : line->module ? line->module : "the kernel";
    if ((!line->path && !line->symbol) || table_has(&placer->unreadable, file, strlen(file)))
        return description;
    struct error *error = describe_line(placer->targets, line, &description);
    if (!error)
        return description;
    table_add(&placer->unreadable, &placer->targets->arena, file, strlen(file));
    report_warning("the probes in %s are shown as tracefs has them: %s", file, error->message);
    error_destroy(error);
    return (struct description){0};
}
