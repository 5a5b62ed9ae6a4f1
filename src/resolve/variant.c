#include "resolve/variant.h"

#include <string.h>

/* A niche keeps its tag in a field of the one variant that has none, where others fit beside it. */
const struct fetch *variant_index(struct arena *arena, struct operand whole)
{
    const struct type *type = whole.type;
    const struct member *tag = &type->variants->tag;
    if (type->variants->is_unknown || (!tag->type && type->member_count != 1))
        return fetch_unavailable(arena, STATUS_UNSUPPORTED_TYPE);
    if (!tag->type)
        return fetch_constant(arena, 0);
    unsigned bits = 8 * (unsigned)tag->type->size;
    const struct fetch *otherwise = fetch_unavailable(arena, STATUS_OTHER_VARIANT);
    struct fetch_case *cases = arena_alloc(arena, type->member_count * sizeof *cases);
    size_t count = 0;
    for (size_t i = 0; i < type->member_count; i++) {
        if (type->members[i].is_tagged)
            cases[count++] = (struct fetch_case){extend_bits(type->members[i].tag, bits, false),
                                                 fetch_constant(arena, i)};
        else
            otherwise = fetch_constant(arena, i);
    }
    const struct fetch *number =
        fetch_extend(arena, operand_number(arena, operand_member(whole, tag)), bits, false);
    return fetch_switch(arena, number, cases, count, otherwise);
}

struct error *variant_contents(struct arena *arena, struct operand whole, size_t index,
                               struct operand *contents)
{
    const struct fetch *is_held =
        fetch_with_constant(arena, FETCH_EQUAL, variant_index(arena, whole), index);
    *contents = operand_member(whole, &whole.type->members[index]);
    contents->place = place_only_if(arena, contents->place, is_held);
    TRY(type_complete(contents->type));
    const struct member *field = contents->type->members;
    if (contents->type->member_count == 1 && field->name && strcmp(field->name, "__0") == 0)
        *contents = operand_member(*contents, field);
    return NULL;
}
