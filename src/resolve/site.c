#include "resolve/site.h"

#include <inttypes.h>

#include "base/demangle.h"
#include "image/die.h"
#include "plan/walk.h"
#include "resolve/approach.h"
#include "resolve/result.h"
#include "resolve/site_frame.h"
#include "resolve/site_values.h"

static void place_site(const struct site_resolver *resolver, struct site *site,
                       const struct instance *instance, const struct frame *frame)
{
    struct arena *arena = frame->arena;
    const struct image *image = frame->image;
    uint64_t address = approach_site_address(image, instance, frame->point.address);
    const struct symbol *symbol = symbols_containing(&image->symbols, address, instance->name);
    site->address = address;
    site->starts_function = site_starts_function(image, instance, address);
    site->symbol = symbol ? symbol->name : "";
    site->symbol_offset = symbol ? address - symbol->address : address;
    const char *shown = resolver->request->no_demangle
                            ? site->symbol
                            : demangle_for_display(arena, site->symbol, true);
    site->name = symbol ? arena_printf(arena, "%s+%" PRIu64, shown, site->symbol_offset)
                        : arena_printf(arena, "0x%" PRIx64, address);
    elf_file_code_offset(&image->file, address, &site->file_offset);
}

static struct source_line source_line_of(Dwarf_Die *die, struct source_position position)
{
    return (struct source_line){die_shorten_path(die, position.file), position.line};
}

static void describe_source(struct site *site, const struct instance *instance)
{
    Dwarf_Die die = instance->die;
    site->inlined = instance->kind == INSTANCE_INLINED;
    if (instance->position.file)
        site->definition = (struct source_line){instance->position.file, instance->position.line};
    else if (die.addr)
        site->definition = source_line_of(&die, die_declared_at(&die));
    if (site->inlined && !instance->locations_unknown)
        site->call = source_line_of(&die, die_called_at(&die));
}

struct error *site_resolve_values(const struct site_resolver *resolver,
                                  const struct instance *instance, const struct scope *scope,
                                  const struct operand *result, struct site *site)
{
    TRY(site_values_resolve(resolver, instance, scope, result, site));
    return site_values_lay_out(resolver, site);
}

/* It never moves: only at the entry is the return address where the kernel looks for it. */
static struct error *resolve_return(struct site_resolver *resolver, const struct instance *instance,
                                    struct site *site)
{
    struct frame frame = site_frame(resolver, instance);
    struct scope scope = {.frame = frame};
    bool has_args = spec_part_count(resolver->request->spec);
    if (has_args)
        scope_init(&scope, &frame, instance, &resolver->searched_names);
    describe_source(site, instance);
    place_site(resolver, site, instance, &frame);
    site->at_return = true;
    site->return_address = frame_return_address_at_entry(&frame);
    struct operand result = has_args ? result_of(&scope, instance) : (struct operand){0};
    return site_resolve_values(resolver, instance, &scope, &result, site);
}

static bool waits_for_prologue(const struct site *site)
{
    return site_has_status(site, STATUS_NOT_STORED_YET) ||
           site_has_status(site, STATUS_FLOAT_REGISTER);
}

/* Returns false, and leaves `scope` as it is, if the site has to stay at the entry. */
static bool move_past_prologue(struct site_resolver *resolver, const struct instance *instance,
                               struct scope *scope)
{
    struct frame frame = site_frame(resolver, instance);
    frame.at_entry = false;
    if (instance->position.kind != POSITION_CALL || instance->approach.address ||
        !site_prologue_end(frame.image, instance, &frame.point.address))
        return false;
    scope_init(scope, &frame, instance, &resolver->searched_names);
    return true;
}

struct error *site_resolve(struct site_resolver *resolver, const struct instance *stated,
                           struct site *site)
{
    const struct resolve_request *request = resolver->request;
    if (request->spec->point.at_return)
        return resolve_return(resolver, stated, site);
    struct instance moved = *stated;
    const struct instance *instance = &moved;
    if (request->object->kind == OBJECT_PROGRAM && stated->kind != INSTANCE_INLINED &&
        stated->position.kind == POSITION_CALL)
        moved.approach = approach_past_entry(request->image, stated->entry.address);
    struct scope scope = {.frame = site_frame(resolver, instance)};
    describe_source(site, instance);
    if (spec_part_count(request->spec)) {
        struct frame frame = scope.frame;
        scope_init(&scope, &frame, instance, &resolver->searched_names);
    }
    TRY(site_values_resolve(resolver, instance, &scope, NULL, site));
    if (!request->spec->names_registers && waits_for_prologue(site) &&
        move_past_prologue(resolver, instance, &scope))
        TRY(site_values_resolve(resolver, instance, &scope, NULL, site));
    if (instance->approach.address)
        approach_apply(&instance->approach, resolver->arena, site);
    place_site(resolver, site, instance, &scope.frame);
    return site_values_lay_out(resolver, site);
}

void site_scope(struct site_resolver *resolver, const struct instance *instance, struct site *site,
                struct scope *scope)
{
    struct frame frame = site_frame(resolver, instance);
    scope_init(scope, &frame, instance, &resolver->searched_names);
    bool waits = false;
    for (size_t i = 0; i < scope->parameter_count; i++)
        waits |= place_has_status(scope->variables[i].location.place, STATUS_NOT_STORED_YET) ||
                 place_has_status(scope->variables[i].location.place, STATUS_FLOAT_REGISTER);
    if (waits)
        move_past_prologue(resolver, instance, scope);
    describe_source(site, instance);
    place_site(resolver, site, instance, &scope->frame);
}
