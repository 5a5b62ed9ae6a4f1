#include "resolve/capture_shapes.h"

#include "resolve/capture_text.h"
#include "resolve/sequence.h"
#include "resolve/variant.h"

/* Each element is a read of its own. A list in a list gets fewer, and a type may hold itself. */
static size_t most_elements(unsigned list_depth)
{
    static const size_t counts[] = {CAPTURE_MOST_LISTED, 4};
    return list_depth < ARRAY_LENGTH(counts) ? counts[list_depth] : 0;
}

/* Returns the children that follow the selector. */
static struct value *add_selector(struct arena *arena, const char *name, const struct fetch *fetch,
                                  size_t count, struct value *value)
{
    value->has_selector = true;
    value->child_count = 1 + count;
    value->children = arena_alloc(arena, value->child_count * sizeof *value);
    value->children[0] = (struct value){.kind = VALUE_UNSIGNED,
                                        .size = sizeof(uint64_t),
                                        .name = name,
                                        .path = value->path,
                                        .fetch = fetch};
    return value->children + 1;
}

static struct error *capture_list(const struct capture *capture, struct operand array,
                                  const struct fetch *length, size_t count, struct value *value)
{
    struct arena *arena = evaluation_arena(capture->evaluation);
    struct capture inner = *capture;
    inner.list_depth++;
    value->kind = VALUE_ARRAY;
    struct value *elements = add_selector(arena, "len", length, count, value);
    for (size_t i = 0; i < count; i++) {
        elements[i].path = arena_printf(arena, "%s[%zu]", value->path, i);
        TRY(capture_part(&inner, operand_within(arena, array, i, operand_element(array, i)),
                         &elements[i]));
    }
    return NULL;
}

struct error *capture_sequence(const struct capture *capture, struct operand sequence,
                               struct value *value)
{
    enum {
        MOST_VALUES = 256
    };
    struct arena *arena = evaluation_arena(capture->evaluation);
    const struct fetch *length = operand_number(arena, sequence_length(arena, sequence));
    struct operand array = sequence;
    TRY(sequence_to_array(capture->evaluation, &array));
    const struct type *element = array.type->target;
    if (length->op == FETCH_UNAVAILABLE) {
        capture_unavailable(arena, length->status, value);
        return NULL;
    }
    if (element->is_plain_char ||
        (element->kind == TYPE_INTEGER && element->size == 1 && !element->is_signed)) {
        capture_declared_text(capture, array, value);
        return NULL;
    }
    /* One element shows how many fit. */
    struct capture trial = *capture;
    struct capture_tally one = {0};
    size_t count = most_elements(capture->list_depth);
    trial.tally = &one;
    if (count)
        TRY(capture_list(&trial, array, length, 1, value));
    count = SMALLER(count, MOST_VALUES / LARGER(one.values, (size_t)1));
    return capture_list(capture, array, length, count, value);
}

struct error *capture_variants(const struct capture *capture, struct operand whole,
                               struct value *value)
{
    struct arena *arena = evaluation_arena(capture->evaluation);
    const struct type *type = whole.type;
    const struct fetch *index = variant_index(arena, whole);
    if (index->op == FETCH_UNAVAILABLE) {
        capture_unavailable(arena, index->status, value);
        return NULL;
    }
    value->kind = VALUE_STRUCT;
    struct value *variants = add_selector(arena, "variant", index, type->member_count, value);
    struct value *selector = value->children;
    selector->enumerator_count = type->member_count;
    selector->enumerators = arena_alloc(arena, type->member_count * sizeof *selector->enumerators);
    for (size_t i = 0; i < type->member_count; i++) {
        struct operand contents;
        variants[i].name = type->members[i].name;
        variants[i].path = arena_printf(arena, "%s.%s", value->path, variants[i].name);
        selector->enumerators[i] = (struct named_number){variants[i].name, i};
        TRY(variant_contents(arena, whole, i, &contents));
        TRY(capture_part(capture, contents, &variants[i]));
    }
    return NULL;
}
