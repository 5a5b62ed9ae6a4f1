#include "resolve/closure.h"

#include <dwarf.h>
#include <string.h>

#include "base/text.h"
#include "image/die.h"
#include "image/die_scopes.h"

static Dwarf_Die child_named(Dwarf_Die *parent, int tag, const char *name)
{
    FOR_EACH_CHILD (child, parent) {
        if (dwarf_tag(&child) == tag && die_is_named(&child, name))
            return child;
    }
    return (Dwarf_Die){0};
}

/* The struct in which g++ keeps a coroutine's variables, if `function` is one that resumes it. */
static Dwarf_Die coroutine_frame(Dwarf_Die *function)
{
    if (!dwarf_hasattr_integrate(function, DW_AT_artificial))
        return (Dwarf_Die){0};
    Dwarf_Die origin = die_origin(function);
    Dwarf_Die frame = child_named(&origin, DW_TAG_formal_parameter, "frame_ptr");
    bool is_found = frame.addr && die_reference(&frame, DW_AT_type, &frame) &&
                    die_reference(&frame, DW_AT_type, &frame);
    return is_found ? frame : (Dwarf_Die){0};
}

bool closure_stands_in(Dwarf_Die *function, const char *name)
{
    if (*name == '_' && strcmp(name, "__closure") != 0)
        return false;
    Dwarf_Die origin = die_origin(function);
    Dwarf_Die frame = coroutine_frame(function);
    return frame.addr ? child_named(&frame, DW_TAG_member, name).addr != NULL
                      : child_named(&origin, DW_TAG_formal_parameter, "__closure").addr != NULL;
}

static bool is_of_handle(Dwarf_Die *function)
{
    const char *symbol = function->addr ? die_mangled_name(function) : NULL;
    return symbol && text_starts_with(symbol, "_ZNKSt") && strstr(symbol, "16coroutine_handle");
}

bool coroutine_is_resumed_by(Dwarf_Die *inlined, Dwarf_Die *outer)
{
    /* clang's parts look like the coroutine itself, but only a handle leads to them. */
    return coroutine_frame(inlined).addr ||
           (outer->addr && (die_is_named(outer, "resume") || die_is_named(outer, "destroy")) &&
            is_of_handle(outer));
}

static Dwarf_Die variable_in(Dwarf_Die *block, const char *name, unsigned depth)
{
    FOR_EACH_CHILD (child, block) {
        int tag = dwarf_tag(&child);
        bool is_variable = tag == DW_TAG_variable || tag == DW_TAG_formal_parameter;
        const char *own = is_variable ? dwarf_diename(&child) : NULL;
        /* Go has &x for an x that is on the heap. */
        if (own && strcmp(own + (*own == '&'), name) == 0)
            return child;
        Dwarf_Die inner = tag == DW_TAG_lexical_block && depth < DIE_DEEPEST_NESTING
                              ? variable_in(&child, name, depth + 1)
                              : (Dwarf_Die){0};
        if (inner.addr)
            return inner;
    }
    return (Dwarf_Die){0};
}

Dwarf_Die closure_variable_in(Dwarf_Die *function, const char *name)
{
    return variable_in(function, name, 0);
}

/* A closure is named after the function around it, as in main.serve.func1. */
bool closure_hides_go_name(Dwarf_Die *function, const char *name)
{
    const char *own = dwarf_diename(function);
    Dwarf_Die unit = die_unit(function);
    FOR_EACH_CHILD (other, &unit) {
        const char *outer = dwarf_tag(&other) == DW_TAG_subprogram ? dwarf_diename(&other) : NULL;
        if (own && outer && text_starts_with(own, outer) && strchr(".-", own[strlen(outer)]) &&
            closure_variable_in(&other, name).addr)
            return true;
    }
    return false;
}
