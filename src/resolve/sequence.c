#include "resolve/sequence.h"

bool operand_is_sequence(struct operand operand)
{
    return operand.type->kind == TYPE_STRUCT && type_is_complete(operand.type) &&
           operand.type->sequence.kind != SEQUENCE_NONE;
}

static const struct fetch *word_at(struct arena *arena, struct operand whole, uint64_t bit_offset)
{
    return place_read(arena, place_advance(whole.place, bit_offset), 64);
}

struct operand sequence_length(struct arena *arena, struct operand sequence)
{
    const struct sequence *layout = &sequence.type->sequence;
    const struct fetch *length = word_at(arena, sequence, layout->length_offset);
    if (layout->has_end && !type_is_complete(layout->element))
        length = fetch_unavailable(arena, STATUS_INCOMPLETE_TYPE);
    else if (layout->has_end)
        length = fetch_with_constant(arena, FETCH_DIVIDE,
                                     fetch_binary(arena, FETCH_SUBTRACT, length,
                                                  word_at(arena, sequence, layout->data_offset)),
                                     layout->element->size);
    return operand_of_number(arena, type_built_in(arena, "size_t"), length);
}

struct error *sequence_to_array(const struct evaluation *evaluation, struct operand *operand)
{
    if (!operand_is_sequence(*operand))
        return NULL;
    struct arena *arena = evaluation_arena(evaluation);
    const struct sequence *layout = &operand->type->sequence;
    struct type *array = type_array_of(arena, layout->element, 0, true);
    TRY(type_complete(array));
    array->name = operand->type->name;
    array->sequence.kind = layout->kind;
    const struct fetch *bytes = fetch_with_constant(
        arena, FETCH_MULTIPLY, operand_number(arena, sequence_length(arena, *operand)),
        layout->element->size);
    *operand = (struct operand){
        .type = array,
        .place = place_of_sized_array(arena, word_at(arena, *operand, layout->data_offset), bytes,
                                      evaluation->space)};
    return NULL;
}
