#include "resolve/approach.h"

#include "image/extents.h"
#include "resolve/code.h"
#include "resolve/go_entry.h"
#include "resolve/patch_area.h"

uint64_t approach_site_address(const struct image *image, const struct instance *instance,
                               uint64_t address)
{
    if (instance->approach.address)
        return instance->approach.address;
    /* A return probe has to be at the symbol, and no loop leads back there. */
    if (instance->position.kind == POSITION_CALL && instance->kind != INSTANCE_INLINED &&
        address == instance->function_entry)
        return code_local_entry(image, patch_area_start(image, address));
    if (instance->position.kind == POSITION_INSTRUCTION)
        return address;
    return code_is_entry(image, instance->function_entry, address)
               ? code_local_entry(image, instance->function_entry)
               : go_past_restartable(image, address);
}

struct approach approach_past_entry(const struct image *image, uint64_t entry)
{
    uint64_t first = code_local_entry(image, patch_area_start(image, entry));
    uint64_t address = first;
    uint64_t written = 0;
    struct instruction next;
    while (code_instruction_at(image, address, &next) && instruction_is_poor_site(&next) &&
           (!next.is_nop || address != first || next.may_be_refused) && next.falls_through &&
           !next.is_jump && !next.writes_memory) {
        address += next.length;
        written |= next.written_registers;
    }
    uint64_t start;
    uint64_t end;
    if (address == first || !image_function_extent(image, entry, &start, &end) || address >= end ||
        !code_runs_once_per_call(image, &(struct symbol){.address = entry, .size = end - entry},
                                 address))
        return (struct approach){0};
    return (struct approach){
        .address = address, .instruction.written_registers = written, .is_past = true};
}

static bool is_changed_by(const struct instruction *instruction, const struct fetch *fetch)
{
    if (!fetch)
        return false;
    if (fetch->op == FETCH_REGISTER)
        return register_bit(fetch->number)
                   ? instruction->written_registers & register_bit(fetch->number)
                   : instruction->length && !instruction->is_nop;
    for (size_t i = 0; i < fetch->case_count; i++) {
        if (is_changed_by(instruction, fetch->cases[i].value))
            return true;
    }
    return (fetch->reads_memory && instruction->writes_memory) ||
           is_changed_by(instruction, fetch->condition) ||
           is_changed_by(instruction, fetch->left) || is_changed_by(instruction, fetch->right);
}

static const struct fetch *changed_fetch(const struct approach *approach, struct arena *arena)
{
    return fetch_unavailable(arena,
                             approach->is_past ? STATUS_OPTIMIZED_OUT : STATUS_NOT_STORED_YET);
}

static void mark_changed(const struct approach *approach, struct arena *arena, struct value *value)
{
    const struct instruction *instruction = &approach->instruction;
    for (size_t i = 0; i < value->child_count; i++)
        mark_changed(approach, arena, &value->children[i]);
    if (!value_is_leaf(value) || value->fetch->op == FETCH_UNAVAILABLE)
        return;
    if (is_changed_by(instruction, value->fetch) || is_changed_by(instruction, value->fetch_high) ||
        is_changed_by(instruction, value->fetch_length) ||
        ((value->kind == VALUE_STRING || value->kind == VALUE_BYTES) && instruction->writes_memory))
        value->fetch = changed_fetch(approach, arena);
}

/* 1 if `test` holds, else 0. */
static const struct fetch *test_flags(struct arena *arena, struct flag_test test)
{
    const struct fetch *flags = fetch_register(arena, test.source);
    if (test.flip)
        flags = fetch_with_constant(arena, FETCH_XOR, flags, test.flip);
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
        mark_changed(approach, arena, &site->values[i]);
    if (is_changed_by(instruction, site->filter))
        site->filter = changed_fetch(approach, arena);
    for (size_t i = 0; i < site->operand_count; i++) {
        if (is_changed_by(instruction, site->operands[i]))
            site->operands[i] = changed_fetch(approach, arena);
    }

    for (size_t i = 0; site->marked && i < site->marked->value_count; i++)
        mark_changed(approach, arena, &site->marked->values[i]);
    if (is_changed_by(instruction, site->mark_key))
        site->mark_key = changed_fetch(approach, arena);
    for (size_t i = 0; i < site->mark_use_count; i++) {
        if (is_changed_by(instruction, site->mark_uses[i]))
            site->mark_uses[i] = fetch_mark(arena, site->mark_uses[i]->number, (unsigned)i,
                                            changed_fetch(approach, arena));
    }

    bool has_two_ways = instruction->is_jump && instruction->falls_through &&
                        instruction->jump_target != approach->address + instruction->length;
    if (has_two_ways) {
        struct flag_test test = instruction->taken_if;
        test.negated ^= !approach->by_jumping;
        site->guard = test_flags(arena, test);
    }
}
