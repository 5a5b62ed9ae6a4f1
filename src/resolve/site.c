#include "resolve/site.h"

#include <inttypes.h>

#include "image/die.h"
#include "plan/kept.h"
#include "resolve/approach.h"
#include "resolve/arguments.h"
#include "resolve/capture.h"
#include "resolve/result.h"
#include "resolve/return_values.h"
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

static bool expr_needs_return(const struct expr *expr)
{
    return expr && (expr->kind == EXPR_RESULT || expr->kind == EXPR_DURATION ||
                    expr->kind == EXPR_ENTRY || expr_needs_return(expr->operand) ||
                    expr_needs_return(expr->right) || expr_needs_return(expr->condition));
}

static struct error *capture_at_entry(struct arguments *arguments, size_t position,
                                      struct capture capture, struct value *value)
{
    const struct scope *at_return = capture.evaluation->scope;
    struct argument *argument = &arguments->items[position];
    capture.evaluation = &capture.evaluation->returning->entry;
    /* Both scopes start with the parameters. */
    size_t index = argument->variable ? (size_t)(argument->variable - at_return->variables) : 0;
    if (argument->variable && index < at_return->parameter_count)
        argument->variable = &capture.evaluation->scope->variables[index];
    TRY(arguments_capture(arguments, position, capture, value));
    value_move_to_entry(value, at_return->frame.arena);
    return NULL;
}

static struct error *resolve_values(const struct site_resolver *resolver,
                                    const struct instance *instance, const struct scope *scope,
                                    const struct operand *result, struct site *site)
{
    const struct resolve_request *request = resolver->request;
    const struct probe_spec *spec = request->spec;
    const char *function = instance->name ? instance->name : spec->point.function;
    struct arg_outcome *outcomes = resolver->outcomes;
    struct arena *arena = scope->frame.arena;
    struct evaluation evaluation = {.request = request,
                                    .site = site,
                                    .scope = scope,
                                    .instance = instance,
                                    .space = scope->frame.space,
                                    .where = describe_where(function, arena, site)};
    if (result)
        evaluation = evaluation_at_return(&evaluation, *result);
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
        const struct arg_spec *arg = &arguments.items[i].spec;
        struct error *error = evaluation.returning && site->reads_at_entry &&
                                      !expr_needs_return(arg->expr) &&
                                      !expr_needs_return(arg->cast.length)
                                  ? capture_at_entry(&arguments, i, capture, &site->values[i])
                                  : arguments_capture(&arguments, i, capture, &site->values[i]);
        if (error && capture_tally_is_over(&tally))
            return error;
        record_outcome(&outcomes[arguments.items[i].index], error);
    }
    return NULL;
}

struct error *site_resolve_values(const struct site_resolver *resolver,
                                  const struct instance *instance, const struct scope *scope,
                                  const struct operand *result, struct site *site)
{
    TRY(resolve_values(resolver, instance, scope, result, site));
    site_lay_out(site, resolver->arena);
    if (!site->kept || site->kept->value_count <= CAPTURE_MOST_READS)
        return NULL;
    return error_hint(error_create(ERROR_FAILED,
                                   "this probe would keep more than %d values from the entry",
                                   CAPTURE_MOST_READS),
                      "each member and element counts; name the members that you need");
}

static const struct fetch *return_address_at_entry(const struct frame *frame)
{
    const struct arch *arch = frame->image->arch;
    if (arch->entry_frame_offset == 0)
        return fetch_register(frame->arena, arch->return_address);
    return fetch_load(frame->arena, fetch_register(frame->arena, arch->stack_pointer),
                      sizeof(uint64_t), frame->space);
}

/* It never moves: only at the entry is the return address where the kernel looks for it. */
static struct error *resolve_return(struct site_resolver *resolver, const struct instance *instance,
                                    struct site *site)
{
    struct frame frame = site_frame(resolver, instance);
    struct scope scope = {.frame = frame};
    bool has_args = resolver->request->spec->arg_count;
    if (has_args)
        scope_init(&scope, &frame, instance, &resolver->searched_names);
    describe_source(site, instance);
    place_site(site, instance, &frame);
    site->at_return = true;
    site->return_address = return_address_at_entry(&frame);
    struct operand result = has_args ? result_of(&scope, instance) : (struct operand){0};
    return site_resolve_values(resolver, instance, &scope, &result, site);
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
    if (request->spec->point.at_return)
        return resolve_return(resolver, stated, site);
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
    TRY(resolve_values(resolver, instance, &scope, NULL, site));
    if (!request->spec->names_registers && waits_for_prologue(site) &&
        move_past_prologue(resolver, instance, &scope))
        TRY(resolve_values(resolver, instance, &scope, NULL, site));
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
