#include "resolve/scope.h"

#include <dwarf.h>
#include <string.h>

#include "image/die.h"
#include "image/dwarf_type.h"
#include "resolve/btf_scope.h"
#include "resolve/code.h"
#include "resolve/entry_places.h"
#include "resolve/global.h"
#include "resolve/go_scope.h"
#include "resolve/locals.h"
#include "resolve/spills.h"
#include "resolve/system_call.h"

/* An instance lists its parameters in any order, and a clone may move some into a block. */
static bool find_concrete(Dwarf_Die *parent, const Dwarf_Die *declared, unsigned depth,
                          Dwarf_Die *concrete)
{
    FOR_EACH_CHILD (child, parent) {
        int tag = dwarf_tag(&child);
        if ((tag == DW_TAG_formal_parameter || tag == DW_TAG_variable) &&
            die_origin(&child).addr == declared->addr) {
            *concrete = child;
            return true;
        }
        if ((tag == DW_TAG_lexical_block || tag == DW_TAG_GNU_formal_parameter_pack) &&
            depth < DIE_DEEPEST_NESTING && find_concrete(&child, declared, depth + 1, concrete))
            return true;
    }
    return false;
}

static bool uses_only_arguments(const struct arch *arch, const struct fetch *fetch)
{
    if (!fetch)
        return true;
    if (fetch->op == FETCH_REGISTER)
        return arch->registers[fetch->number].carries_arguments;
    return uses_only_arguments(arch, fetch->left) && uses_only_arguments(arch, fetch->right);
}

/* clang starts a location list only after the hooks at an entry, which change no parameter. */
static void look_after_hooks(struct frame frame, Dwarf_Die *variable, struct location *location)
{
    const struct symbol *symbol =
        symbols_containing(&frame.image->symbols, frame.point.address, "");
    if (symbol && symbol->address == frame.point.address)
        frame.point.address = code_after_hooks(frame.image, symbol);
    struct location later = location_of(&frame, variable);
    const struct fetch *first = place_read(frame.arena, later.place, 8);
    if (first->op != FETCH_CONSTANT && uses_only_arguments(frame.image->arch, first))
        *location = later;
}

static bool is_inlined_call(const struct instance *instance)
{
    return instance->kind == INSTANCE_INLINED && instance->position.kind == POSITION_CALL;
}

static void locate(const struct frame *frame, const struct instance *instance, Dwarf_Die *declared,
                   struct variable *parameter)
{
    Dwarf_Die die = instance->die;
    Dwarf_Die function = instance->function;
    if (!find_concrete(&die, declared, 0, &parameter->die) || instance->locations_unknown) {
        parameter->location.place = place_unavailable(frame->arena, STATUS_OPTIMIZED_OUT);
        return;
    }
    parameter->location = location_of(frame, &parameter->die);
    if (instance->kind == INSTANCE_OUT_OF_LINE && frame->at_entry && frame->point.view == 0 &&
        place_has_status(parameter->location.place, STATUS_OPTIMIZED_OUT))
        look_after_hooks(*frame, &parameter->die, &parameter->location);
    /* An optimiser may store to a parameter's stack slot long after an inlined entry. */
    if (is_inlined_call(instance) && parameter->location.is_fixed &&
        parameter->location.uses_stack && !die_is_unoptimized(&function))
        parameter->location.place = place_unavailable(frame->arena, STATUS_NOT_STORED_YET);
}

static void append(const struct scope *scope, struct variable **list, size_t *count,
                   struct variable variable)
{
    *list = arena_grow(scope->frame.arena, *list, *count, sizeof variable);
    (*list)[(*count)++] = variable;
}

static void add_parameter(struct scope *scope, const struct instance *instance, Dwarf_Die *declared)
{
    struct variable parameter = {.name = dwarf_diename(declared),
                                 .type = dwarf_type_of(scope->frame.image, declared)};
    locate(&scope->frame, instance, declared, &parameter);
    append(scope, &scope->variables, &scope->variable_count, parameter);
    scope->parameter_count++;
}

/* -g1 and -gline-tables-only describe functions, but no parameter or type. */
static bool lists_parameters(Dwarf_Die *prototype)
{
    if (die_is_assembly(prototype))
        return false;
    if (dwarf_hasattr(prototype, DW_AT_prototyped) ||
        dwarf_hasattr_integrate(prototype, DW_AT_type))
        return true;
    FOR_EACH_CHILD (child, prototype) {
        if (dwarf_tag(&child) == DW_TAG_formal_parameter)
            return true;
    }
    Dwarf_Die unit = die_unit(prototype);
    FOR_EACH_CHILD (child, &unit) {
        if (dwarf_tag(&child) == DW_TAG_base_type || dwarf_tag(&child) == DW_TAG_imported_unit)
            return true;
    }
    return false;
}

static struct variable *find_in(struct variable *list, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++) {
        if (list[i].name && strcmp(list[i].name, name) == 0)
            return &list[i];
    }
    return NULL;
}

/* The parameters of a pack share a name. */
static void number_pack(struct scope *scope)
{
    struct variable *list = scope->variables;
    for (size_t first = 0; first + 1 < scope->parameter_count; first++) {
        const char *name = list[first].name;
        if (!name || !find_in(&list[first + 1], 1, name))
            continue;
        for (size_t i = first; i < scope->parameter_count && find_in(&list[i], 1, name); i++)
            list[i].name = arena_printf(scope->frame.arena, "%s_%zu", name, i - first);
    }
}

static void add_local(struct scope *scope, const struct instance *instance, struct local *local)
{
    struct arena *arena = scope->frame.arena;
    struct variable variable = {.kind = VARIABLE_LOCAL,
                                .name = local->name,
                                .type = dwarf_type_of(scope->frame.image, &local->declared),
                                .die = local->concrete};
    if (local->is_unborn) {
        variable.location.place = place_unavailable(arena, STATUS_NOT_STORED_YET);
        append(scope, &scope->unborn, &scope->unborn_count, variable);
        return;
    }
    struct variable *hidden = find_in(scope->variables, scope->parameter_count, local->name);
    if (hidden)
        hidden->name = NULL;
    if (local->enumeration.addr || dwarf_hasattr(&local->declared, DW_AT_declaration)) {
        append(scope, &scope->borrowed, &scope->borrowed_count,
               global_variable(&scope->frame, local->declared, local->enumeration));
        return;
    }
    /* A constant is the same in every copy, and compilers may then describe it only once. */
    Dwarf_Die *described = local->concrete.addr ? &local->concrete : &local->declared;
    if (local->is_ambiguous || (hidden && local->is_doubtful) ||
        (instance->locations_unknown && described->addr != local->declared.addr))
        variable.location.place = place_unavailable(arena, STATUS_OPTIMIZED_OUT);
    else
        variable.location = location_of(&scope->frame, described);
    append(scope, &scope->variables, &scope->variable_count, variable);
}

static void read_dwarf(struct scope *scope, const struct instance *instance)
{
    const struct frame *frame = &scope->frame;
    Dwarf_Die die = instance->die;
    Dwarf_Die prototype = die.addr ? die_origin(&die) : die;
    bool is_go = go_is_compiled(frame->image, instance);
    if (!prototype.addr || !(is_go || lists_parameters(&prototype)))
        return;
    scope->prototype = prototype;
    scope->is_described = true;
    scope->result_type = dwarf_type_of(frame->image, &prototype);
    FOR_EACH_CHILD (child, &scope->prototype) {
        scope->is_variadic |= dwarf_tag(&child) == DW_TAG_unspecified_parameters;
        if (dwarf_tag(&child) == DW_TAG_formal_parameter) {
            add_parameter(scope, instance, &child);
        } else if (dwarf_tag(&child) == DW_TAG_GNU_formal_parameter_pack) {
            FOR_EACH_CHILD (packed, &child) {
                add_parameter(scope, instance, &packed);
                scope->variables[scope->parameter_count - 1].name =
                    dwarf_diename(&child) ? dwarf_diename(&child) : "pack";
            }
        }
    }
    if (die_is_cxx(&prototype))
        number_pack(scope);
    if (instance->kind != INSTANCE_INLINED && frame->at_entry)
        entry_places_correct(scope);
    if (frame->at_entry && die_is_rust(&prototype))
        spills_trace_back(scope, instance);
    struct locals locals = locals_in_scope(instance, frame->arena);
    for (size_t i = 0; i < locals.count; i++)
        add_local(scope, instance, &locals.items[i]);
    if (is_go)
        go_scope_correct(scope, instance);
}

void scope_init(struct scope *scope, const struct frame *frame, const struct instance *instance,
                struct table *searched_names)
{
    *scope = (struct scope){.frame = *frame,
                            .at_inlined_entry = is_inlined_call(instance),
                            .searched_names = searched_names};
    read_dwarf(scope, instance);
    if (!system_call_scope(scope, instance) && frame->image->is_kernel && !frame->image->dwarf)
        btf_scope_init(scope, instance);
}

void scope_declare(struct scope *scope, const struct prototype *prototype)
{
    scope->is_described = true;
    scope->result_type = prototype->result;
    scope->is_variadic = prototype->is_variadic;
    scope->variable_count = scope->parameter_count = prototype->count;
    scope->variables = arena_alloc(scope->frame.arena, prototype->count * sizeof *scope->variables);
    for (size_t i = 0; i < prototype->count; i++)
        scope->variables[i] = (struct variable){.name = prototype->parameters[i].name,
                                                .type = prototype->parameters[i].type};
}

const struct variable *scope_find_local(const struct scope *scope, const char *name)
{
    const struct variable *variable = find_in(scope->variables, scope->variable_count, name);
    variable = variable ? variable : find_in(scope->borrowed, scope->borrowed_count, name);
    return variable ? variable : find_in(scope->unborn, scope->unborn_count, name);
}
