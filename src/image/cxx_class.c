#include "image/cxx_class.h"

#include <dwarf.h>
#include <string.h>

#include "image/die.h"

/* Whether its one declared parameter is a reference to the class. */
static bool is_copy_or_move(Dwarf_Die *constructor, Dwarf_Die *class, bool *has_more)
{
    Dwarf_Die type = {0};
    size_t count = 0;
    FOR_EACH_CHILD (child, constructor) {
        if (dwarf_tag(&child) == DW_TAG_formal_parameter &&
            !dwarf_hasattr(&child, DW_AT_artificial) && count++ == 0)
            die_reference(&child, DW_AT_type, &type);
    }
    *has_more = count > 1;
    return type.addr && dwarf_peel_type(&type, &type) == 0 &&
           (dwarf_tag(&type) == DW_TAG_reference_type ||
            dwarf_tag(&type) == DW_TAG_rvalue_reference_type) &&
           die_reference(&type, DW_AT_type, &type) && dwarf_peel_type(&type, &type) == 0 &&
           die_is_named(&type, dwarf_diename(class));
}

struct evidence {
    bool is_nontrivial;
    bool is_unsure;
    bool deletes_copying;
    bool allows_copying;
};

/* gcc describes an implicit constructor or destructor only if it is not trivial. */
static void weigh_method(Dwarf_Die *method, Dwarf_Die *class, struct evidence *evidence)
{
    const char *name = dwarf_diename(method);
    const char *class_name = dwarf_diename(class);
    if (!name || !class_name)
        return;
    bool is_constructor =
        strlen(name) == strcspn(class_name, "<") && strncmp(name, class_name, strlen(name)) == 0;
    bool has_more = false;
    if (*name != '~' && !(is_constructor && is_copy_or_move(method, class, &has_more))) {
        /* A move assignment deletes the implicit copy constructor. */
        evidence->is_unsure |= strcmp(name, "operator=") == 0 && !evidence->allows_copying &&
                               !dwarf_hasattr(method, DW_AT_defaulted);
        return;
    }
    /* DWARF does not say whether the other parameters have defaults. Before version 5, nor does
     * it say what is `= default`. */
    if (has_more || die_is_strict(method))
        evidence->is_unsure = true;
    else if (dwarf_hasattr(method, DW_AT_deleted))
        evidence->deletes_copying = true;
    else if (die_number(method, DW_AT_defaulted, DW_DEFAULTED_no) == DW_DEFAULTED_in_class)
        evidence->allows_copying |= is_constructor;
    else if (!dwarf_hasattr(method, DW_AT_artificial))
        evidence->is_nontrivial = true;
}

static void weigh_member(struct type *type, struct evidence *evidence)
{
    while (type->kind == TYPE_ARRAY)
        type = type->target;
    if (type->kind != TYPE_STRUCT)
        return;
    bool is_complete = type_is_complete(type);
    evidence->is_nontrivial |= is_complete && type->passed_by_address;
    evidence->is_unsure |= !is_complete || !type->copied_as_bytes;
}

/* clang says, and gcc leaves it to the rules of the Itanium ABI. */
void cxx_class_find_passing(Dwarf_Die *die, struct type *type)
{
    uint64_t convention = die_number(die, DW_AT_calling_convention, 0);
    struct evidence evidence = {.is_nontrivial = convention == DW_CC_pass_by_reference};
    if (!convention) {
        FOR_EACH_CHILD (child, die) {
            evidence.is_nontrivial |= die_number(&child, DW_AT_virtuality, 0) != 0;
            if (dwarf_tag(&child) == DW_TAG_subprogram)
                weigh_method(&child, die, &evidence);
        }
        for (size_t i = 0; i < type->member_count && !evidence.is_nontrivial; i++)
            weigh_member(type->members[i].type, &evidence);
    }
    type->passed_by_address = evidence.is_nontrivial;
    type->copied_as_bytes = !evidence.is_nontrivial && !evidence.is_unsure &&
                            (!evidence.deletes_copying || evidence.allows_copying);
}

static bool read_constant(const Dwarf_Op *op, uint64_t *number)
{
    *number = op->atom >= DW_OP_lit0 ? (uint64_t)op->atom - DW_OP_lit0 : op->number;
    return (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31) || op->atom == DW_OP_constu ||
           op->atom == DW_OP_const1u || op->atom == DW_OP_const2u;
}

uint64_t cxx_class_vtable_slot(Dwarf_Die *inheritance)
{
    enum {
        DISTANCE = 0
    };
    static const uint8_t expected[] = {DW_OP_dup,   DW_OP_deref, DISTANCE,
                                       DW_OP_minus, DW_OP_deref, DW_OP_plus};
    Dwarf_Attribute attribute;
    Dwarf_Op *ops;
    size_t count;
    uint64_t slot = 0;
    if (!dwarf_attr(inheritance, DW_AT_data_member_location, &attribute) ||
        dwarf_getlocation(&attribute, &ops, &count) != 0 || count != ARRAY_LENGTH(expected))
        return 0;
    for (size_t i = 0; i < count; i++) {
        if (expected[i] == DISTANCE ? !read_constant(&ops[i], &slot) : ops[i].atom != expected[i])
            return 0;
    }
    return slot;
}
