#include "resolve/scope.h"

#include <dwarf.h>
#include <string.h>

#include "base/suggest.h"
#include "image/die.h"
#include "image/dwarf_type.h"
#include "resolve/code.h"
#include "resolve/entry_places.h"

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
    if (instance->kind == INSTANCE_OUT_OF_LINE && frame->at_entry &&
        place_has_status(parameter->location.place, STATUS_OPTIMIZED_OUT))
        look_after_hooks(*frame, &parameter->die, &parameter->location);
    /* An optimiser may store to a parameter's stack slot long after an inlined entry. */
    if (instance->kind == INSTANCE_INLINED && parameter->location.is_fixed &&
        parameter->location.uses_stack && !die_is_unoptimized(&function))
        parameter->location.place = place_unavailable(frame->arena, STATUS_NOT_STORED_YET);
}

static void add_parameter(struct scope *scope, const struct instance *instance, Dwarf_Die *declared)
{
    struct variable parameter = {.name = dwarf_diename(declared),
                                 .type = dwarf_type_of(scope->frame.image, declared)};
    locate(&scope->frame, instance, declared, &parameter);
    scope->variables =
        arena_grow(scope->frame.arena, scope->variables, scope->parameter_count, sizeof parameter);
    scope->variables[scope->parameter_count++] = parameter;
    scope->variable_count++;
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

void scope_init(struct scope *scope, const struct frame *frame, const struct instance *instance)
{
    *scope = (struct scope){.frame = *frame};
    Dwarf_Die die = instance->die;
    Dwarf_Die prototype = die.addr ? die_origin(&die) : die;
    if (!prototype.addr || !lists_parameters(&prototype))
        return;
    scope->prototype = prototype;
    FOR_EACH_CHILD (child, &scope->prototype) {
        if (dwarf_tag(&child) == DW_TAG_formal_parameter) {
            add_parameter(scope, instance, &child);
        } else if (dwarf_tag(&child) == DW_TAG_GNU_formal_parameter_pack) {
            FOR_EACH_CHILD (packed, &child)
                add_parameter(scope, instance, &packed);
        }
    }
    if (instance->kind != INSTANCE_INLINED && frame->at_entry)
        entry_places_correct(scope);
}

static bool has_variable(Dwarf_Die *block, const char *name, unsigned depth)
{
    FOR_EACH_CHILD (child, block) {
        int tag = dwarf_tag(&child);
        if ((tag == DW_TAG_variable && die_is_named(&child, name)) ||
            (tag == DW_TAG_lexical_block && depth < DIE_DEEPEST_NESTING &&
             has_variable(&child, name, depth + 1)))
            return true;
    }
    return false;
}

struct error *scope_explain_no_dwarf(const struct scope *scope, struct span span,
                                     const char *function)
{
    const struct image *image = scope->frame.image;
    if (!image->dwarf)
        return image_hint_no_dwarf(
            image,
            error_at(ERROR_FAILED, span, "%s has no DWARF, so the parameters of '%s' are unknown",
                     image->file.path, function));
    return error_hint(
        error_at(ERROR_FAILED, span, "%s has no DWARF for '%s', so its parameters are unknown",
                 image->file.path, function),
        "it is assembly, or was compiled without -g or with -g1; probe it without values, or probe a caller");
}

struct error *scope_find(const struct scope *scope, const char *name, struct span span,
                         const char *where, const struct variable **variable)
{
    if (!scope->prototype.addr)
        return scope_explain_no_dwarf(scope, span, where);
    struct strings names = {0};
    for (size_t i = 0; i < scope->variable_count; i++) {
        *variable = &scope->variables[i];
        if ((*variable)->name && strcmp((*variable)->name, name) == 0)
            return NULL;
        if ((*variable)->name)
            strings_add(&names, scope->frame.arena, (*variable)->name);
    }
    struct error *error = error_at(ERROR_NOT_FOUND, span, "no variable '%s' at %s", name, where);
    Dwarf_Die prototype = scope->prototype;
    if (has_variable(&prototype, name, 0))
        error_hint(error, "it is a local variable; at a function's entry, xprobe reads parameters");
    return suggest_among(error, name, "Readable here", &names);
}
