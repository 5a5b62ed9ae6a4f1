#include "resolve/approach.h"

#include "image/extents.h"
#include "resolve/code.h"

struct approach approach_past_entry(const struct image *image, uint64_t entry)
{
    uint64_t address = entry;
    struct instruction first;
    while (code_instruction_at(image, address, &first) && first.uprobe_hazard && !first.is_nop &&
           first.falls_through && !first.is_jump && !first.written_registers &&
           !first.writes_memory)
        address += first.length;
    uint64_t start;
    uint64_t end;
    if (address == entry || !image_function_extent(image, entry, &start, &end) || address >= end ||
        !code_runs_once_per_call(image, &(struct symbol){.address = entry, .size = end - entry},
                                 address))
        return (struct approach){0};
    return (struct approach){.address = address};
}

static bool is_changed_by(const struct instruction *instruction, const struct fetch *fetch)
{
    if (!fetch)
        return false;
    if (fetch->op == FETCH_REGISTER)
        return instruction->written_registers >> fetch->number & 1;
    for (size_t i = 0; i < fetch->case_count; i++) {
        if (is_changed_by(instruction, fetch->cases[i].value))
            return true;
    }
    return (fetch->op == FETCH_LOAD && instruction->writes_memory) ||
           is_changed_by(instruction, fetch->condition) ||
           is_changed_by(instruction, fetch->left) || is_changed_by(instruction, fetch->right);
}

static void mark_unwritten(const struct instruction *instruction, struct arena *arena,
                           struct value *value)
{
    for (size_t i = 0; i < value->child_count; i++)
        mark_unwritten(instruction, arena, &value->children[i]);
    if (!value_is_leaf(value) || value->fetch->op == FETCH_UNAVAILABLE)
        return;
    if (is_changed_by(instruction, value->fetch) || is_changed_by(instruction, value->fetch_high) ||
        (value->kind == VALUE_STRING && instruction->writes_memory))
        value->fetch = fetch_unavailable(arena, STATUS_NOT_STORED_YET);
}

/* 1 if `test` holds, else 0. */
static const struct fetch *test_flags(struct arena *arena, const struct fetch *flags,
                                      struct flag_test test)
{
    const struct fetch *any = fetch_with_constant(arena, FETCH_AND, flags, test.any);
    const struct fetch *pair = fetch_with_constant(arena, FETCH_AND, flags, test.differ);
    const struct fetch *differ =
        fetch_binary(arena, FETCH_AND, fetch_with_constant(arena, FETCH_NOT_EQUAL, pair, 0),
                     fetch_with_constant(arena, FETCH_NOT_EQUAL, pair, test.differ));
    return fetch_with_constant(arena, test.negated ? FETCH_EQUAL : FETCH_NOT_EQUAL,
                               fetch_binary(arena, FETCH_OR, any, differ), 0);
}

void approach_apply(const struct approach *approach, struct arena *arena, struct site *site)
{
    const struct instruction *instruction = &approach->instruction;
    for (size_t i = 0; i < site->value_count; i++)
        mark_unwritten(instruction, arena, &site->values[i]);

    bool has_two_ways = instruction->is_jump && instruction->falls_through &&
                        instruction->jump_target != approach->address + instruction->length;
    if (has_two_ways) {
        struct flag_test test = instruction->taken_if;
        test.negated ^= !approach->by_jumping;
        unsigned flags = site->probe->object->arch->flags_register;
        site->guard = test_flags(arena, fetch_register(arena, flags), test);
    }
}
