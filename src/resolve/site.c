#include "resolve/site.h"

#include <inttypes.h>

#include "image/die.h"
#include "resolve/approach.h"
#include "resolve/arguments.h"
#include "resolve/capture.h"
#include "resolve/code.h"
#include "resolve/lines.h"

static void place_site(struct site *site, struct arena *arena,
                       const struct resolve_request *request, uint64_t address)
{
    const struct image *image = request->image;
    const struct symbol *symbol =
        symbols_containing(&image->symbols, address, request->spec->point.function);
    site->address = address;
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
    if (die.addr)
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

static struct error *resolve_value(const struct resolve_request *request,
                                   struct evaluation evaluation, const struct argument *argument,
                                   size_t *value_count, struct value *value)
{
    const struct arg_spec *arg = &request->spec->args[argument->index];

    if (arg->user_memory)
        evaluation.space = SPACE_USER;
    struct operand operand;
    if (argument->parameter)
        operand = operand_of_variable(&evaluation, argument->parameter);
    else
        TRY(operand_of_expr(&evaluation, arg->expr, &operand));
    struct capture capture = {&evaluation, request->max_string, arg->span, value_count};
    return capture_value(&capture, operand, arg->cast, value);
}

static const char *describe_where(const struct resolve_request *request, struct arena *arena,
                                  const struct site *site)
{
    const char *function = request->spec->point.function;
    if (!site->definition.file)
        return function;
    return arena_printf(arena, "%s (%s:%u)", function, site->definition.file,
                        site->definition.line);
}

static struct error *resolve_values(const struct resolve_request *request,
                                    const struct scope *scope, struct arg_outcome *outcomes,
                                    struct site *site)
{
    const struct probe_spec *spec = request->spec;
    struct arena *arena = scope->frame.arena;
    struct arguments arguments;
    TRY(arguments_expand(spec, scope, &arguments));
    for (size_t i = 0; i < spec->arg_count; i++) {
        if (!spec->args[i].expr && !scope->prototype.addr)
            record_outcome(&outcomes[i], scope_explain_no_dwarf(scope, spec->args[i].span,
                                                                request->spec->point.function));
    }

    struct evaluation evaluation = {scope, scope->frame.space,
                                    describe_where(request, arena, site)};
    size_t value_count = 0;
    site->value_count = arguments.count;
    site->values = arena_alloc(arena, arguments.count * sizeof *site->values);
    for (size_t i = 0; i < arguments.count; i++) {
        const char *name = arguments.items[i].name;
        struct value *value = &site->values[i];
        *value = (struct value){.name = name, .path = name};
        struct error *error =
            resolve_value(request, evaluation, &arguments.items[i], &value_count, value);
        if (error && value_count > CAPTURE_MOST_VALUES)
            return error;
        if (error)
            *value = (struct value){.kind = VALUE_HEX,
                                    .name = name,
                                    .path = name,
                                    .type_name = "?",
                                    .fetch = fetch_unavailable(arena, STATUS_NOT_AT_THIS_SITE)};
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

/* Unoptimised code stores every parameter before its first statement. A probe may wait for that,
 * unless the first statement is the top of a loop. */
static bool find_prologue_end(const struct image *image, const struct instance *instance,
                              uint64_t *address)
{
    Dwarf_Die function = instance->function;
    uint64_t entry = instance->entry.address;
    const struct symbol *symbol = symbols_containing(&image->symbols, entry, "");
    return instance->kind == INSTANCE_OUT_OF_LINE && symbol && symbol->address == entry &&
           die_is_unoptimized(&function) && lines_prologue_end(&function, entry, address) &&
           code_runs_once_per_call(image, symbol, *address);
}

struct error *site_resolve(const struct resolve_request *request, struct arena *arena,
                           const struct instance *instance, struct arg_outcome *outcomes,
                           struct site *site)
{
    struct frame frame = {
        .arena = arena,
        .image = request->image,
        .function = instance->function,
        .point = instance->entry,
        .at_entry = instance->entry.address == instance->function_entry,
        .space = request->object->kind == OBJECT_KERNEL ? SPACE_BY_ADDRESS : SPACE_USER,
    };
    describe_source(site, instance);
    struct scope scope;
    scope_init(&scope, &frame, instance);
    TRY(resolve_values(request, &scope, outcomes, site));

    uint64_t prologue_end;
    if (waits_for_prologue(site) && find_prologue_end(request->image, instance, &prologue_end)) {
        frame.point.address = prologue_end;
        frame.at_entry = false;
        scope_init(&scope, &frame, instance);
        TRY(resolve_values(request, &scope, outcomes, site));
    }
    if (instance->approach.address)
        approach_apply(&instance->approach, arena, site);
    place_site(site, arena, request,
               instance->approach.address ? instance->approach.address : frame.point.address);
    site_lay_out(site, arena);
    return NULL;
}
