#include "resolve/member.h"

#include <ctype.h>
#include <string.h>

#include "base/suggest.h"
#include "resolve/sequence.h"
#include "resolve/variant.h"

static struct place place_of_virtual_base(const struct evaluation *evaluation, struct place object,
                                          const struct virtual_step *step)
{
    struct arena *arena = evaluation_arena(evaluation);
    if (step->before)
        object = place_of_virtual_base(evaluation, object, step->before);
    object = place_advance(object, step->bit_offset);
    enum address_space space = evaluation->space;
    const struct fetch *address = place_address(arena, object, sizeof(uint64_t), &space);
    if (!address || step->vtable_slot == MEMBER_SLOT_UNKNOWN)
        return place_unavailable(arena, STATUS_UNSUPPORTED_LOCATION);
    const struct fetch *slot = fetch_with_constant(
        arena, FETCH_SUBTRACT, place_read(arena, object, 64), step->vtable_slot);
    const struct fetch *distance = fetch_load(arena, slot, sizeof(uint64_t), space);
    return place_in_memory(arena, fetch_binary(arena, FETCH_ADD, address, distance), space);
}

/* A constructor has yet to store the vtable that says where they are. */
static bool is_unborn(const struct evaluation *evaluation, const struct type *type)
{
    Dwarf_Die function = evaluation->scope->prototype;
    const char *name = function.addr ? dwarf_diename(&function) : NULL;
    return evaluation->instance->position.kind == POSITION_CALL && !evaluation->returning && name &&
           type->tag && strcspn(name, "<") == strcspn(type->tag, "<") &&
           strncmp(name, type->tag, strcspn(name, "<")) == 0;
}

struct operand member_operand(const struct evaluation *evaluation, struct operand whole,
                              const struct member *member)
{
    if (member->through)
        whole.place =
            is_unborn(evaluation, whole.type)
                ? place_unavailable(evaluation_arena(evaluation), STATUS_UNSUPPORTED_LOCATION)
                : place_of_virtual_base(evaluation, whole.place, member->through);
    return operand_member(whole, member);
}

static bool has_name(const struct member *member, const char *name)
{
    size_t length = member->base_name ? strlen(member->base_name) : 0;
    if (length && strncmp(name, member->base_name, length) == 0 && name[length] == ':' &&
        strcmp(name + length + 2, member->name) == 0)
        return true;
    /* Rust's tuples have the fields __0, __1 and so on. */
    if (isdigit((unsigned char)*name) && strncmp(member->name, "__", 2) == 0)
        return strcmp(member->name + 2, name) == 0;
    return strcmp(member->name, name) == 0;
}

static bool is_qualified_form(const char *member, const char *name)
{
    const char *colon = strrchr(member, ':');
    return colon && strcmp(colon + 1, name) == 0;
}

struct error *member_find(const struct evaluation *evaluation, const char *name, struct span span,
                          struct operand *operand)
{
    struct arena *arena = evaluation_arena(evaluation);
    struct member *members;
    size_t count;
    struct error *error = type_named_members(operand->type, arena, &members, &count);
    if (error)
        return error_underline(error, span);
    struct strings names = {0};
    struct strings inherited = {0};
    for (size_t i = 0; i < count; i++) {
        if (has_name(&members[i], name) && operand->type->variants)
            return variant_contents(arena, *operand, i, operand);
        if (has_name(&members[i], name)) {
            *operand = member_operand(evaluation, *operand, &members[i]);
            return NULL;
        }
        strings_add(is_qualified_form(members[i].name, name) ? &inherited : &names, arena,
                    members[i].name);
    }
    if (inherited.count)
        return suggest_among(error_at(ERROR_FAILED, span, "several bases of %s have a member '%s'",
                                      operand->type->name, name),
                             "", "Name one", &inherited);
    if (operand_is_sequence(*operand) && strcmp(name, "len") == 0) {
        *operand = sequence_length(arena, *operand);
        return NULL;
    }
    if (operand_is_sequence(*operand))
        strings_add(&names, arena, "len");
    return suggest_among(
        error_at(ERROR_NOT_FOUND, span, "no member '%s' in %s", name, operand->type->name), name,
        "Members", &names);
}
