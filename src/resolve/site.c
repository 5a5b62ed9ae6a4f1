#include "resolve/site.h"

#include <inttypes.h>

#include "image/die.h"
#include "resolve/approach.h"
#include "resolve/arguments.h"
#include "resolve/capture.h"
#include "resolve/site_frame.h"

static void place_site(struct site *site, const struct instance *instance,
                       const struct frame *frame)
{
    struct arena *arena = frame->arena;
    const struct image *image = frame->image;
    uint64_t address = approach_site_address(image, instance, frame->point.address);
    const struct symbol *symbol = symbols_containing(&image->symbols, address, instance->name);
    site->address = address;
    site->starts_function = site_starts_function(image, instance, address);
    site->symbol = symbol ? symbol->name : "";
    site->symbol_offset = symbol ? address - symbol->address : address;
    site->name = symbol ? arena_printf(arena, "%s+%" PRIu64, site->symbol, site->symbol_offset)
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

static void record_outcome(struct arg_outcome *outcome, struct error *error)
{
    if (!error) {
        outcome->successes++;
    } else if (outcome->failures++ == 0) {
        outcome->first_error = error;
    } else {
        error_destroy(error);
    }
}

static const char *describe_where(const char *function, struct arena *arena,
                                  const struct site *site)
{
    if (!site->definition.file)
        return function;
    return arena_printf(arena, "%s (%s:%u)", function, site->definition.file,
                        site->definition.line);
}

static struct error *resolve_values(const struct site_resolver *resolver,
                                    const struct instance *instance, const struct scope *scope,
                                    struct site *site)
{
    const struct resolve_request *request = resolver->request;
    const struct probe_spec *spec = request->spec;
    const char *function = instance->name ? instance->name : spec->point.function;
    struct arg_outcome *outcomes = resolver->outcomes;
    struct arena *arena = scope->frame.arena;
    struct evaluation evaluation = {scope, instance, scope->frame.space,
                                    describe_where(function, arena, site)};
    struct arguments arguments;
    TRY(arguments_expand(spec, &evaluation, &arguments));
    for (size_t i = 0; i < spec->arg_count; i++) {
        if (!spec->args[i].expr && !scope->is_described)
            record_outcome(&outcomes[i],
                           scope_explain_no_dwarf(scope, spec->args[i].span, function));
    }

    struct capture_tally tally = {0};
    struct capture capture = {&evaluation, request->max_string, &tally};
    site->value_count = arguments.count;
    site->values = arena_alloc(arena, arguments.count * sizeof *site->values);
    for (size_t i = 0; i < arguments.count; i++) {
        struct error *error = arguments_capture(&arguments, i, capture, &site->values[i]);
        if (error && capture_tally_is_over(&tally))
            return error;
        record_outcome(&outcomes[arguments.items[i].index], error);
    }
    return NULL;
}

static bool waits_for_prologue(const struct site *site)
{
    for (size_t i = 0; i < site->value_count; i++) {
        if (value_has_status(&site->values[i], STATUS_NOT_STORED_YET) ||
            value_has_status(&site->values[i], STATUS_FLOAT_REGISTER))
            return true;
    }
    return false;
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
    struct instance moved = *stated;
    const struct instance *instance = &moved;
    if (request->object->kind == OBJECT_PROGRAM && stated->kind != INSTANCE_INLINED &&
        stated->position.kind == POSITION_CALL)
        moved.approach = approach_past_entry(request->image, stated->entry.address);
    struct scope scope = {.frame = site_frame(resolver, instance)};
    describe_source(site, instance);
    if (request->spec->arg_count) {
        struct frame frame = scope.frame;
        scope_init(&scope, &frame, instance, &resolver->searched_names);
    }
    TRY(resolve_values(resolver, instance, &scope, site));
    if (!request->spec->names_registers && waits_for_prologue(site) &&
        move_past_prologue(resolver, instance, &scope))
        TRY(resolve_values(resolver, instance, &scope, site));
    if (instance->approach.address)
        approach_apply(&instance->approach, resolver->arena, site);
    place_site(site, instance, &scope.frame);
    site_lay_out(site, resolver->arena);
    return NULL;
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
    place_site(site, instance, &scope->frame);
}
