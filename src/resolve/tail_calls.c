#include "resolve/tail_calls.h"

#include "base/text.h"
#include "resolve/code_facts.h"
#include "resolve/flow.h"
#include "resolve/unwind.h"

enum {
    MOST_FUNCTIONS = 64
};

/* The jumps that leave one symbol's code, or go back to its start. */
struct exits {
    uint64_t *targets;
    size_t count;
    bool are_unknown;
};

/* A kernel returns by jumping there. Its symbol is not a function's. */
static uint64_t return_thunk(struct image *image)
{
    struct code_facts *facts = code_facts_of(image);
    if (!facts->return_thunk &&
        !elf_symbol_address(image->file.elf, "__x86_return_thunk", &facts->return_thunk))
        facts->return_thunk = UINT64_MAX;
    return facts->return_thunk;
}

static struct exits find_exits(struct image *image, const struct symbol *symbol)
{
    /* These jump to a target that is set at run time. */
    if (text_starts_with(symbol->name, "__x86_indirect_") ||
        text_starts_with(symbol->name, "__SCT__") ||
        text_starts_with(symbol->name, "__llvm_retpoline"))
        return (struct exits){.are_unknown = true};

    CLEANUP(flow_deinit) struct flow flow = {0};
    flow_load_range(&flow, image, symbol->address, symbol->address + symbol->size);
    struct exits exits = {.are_unknown = flow.count == 0};
    for (const struct step *step = flow.steps; step < flow.steps + flow.count; step++) {
        const struct instruction *instruction = &step->instruction;
        if (instruction->is_indirect_jump) {
            /* With a frame on the stack, it can only be a jump table's. */
            exits.are_unknown |= !unwind_has_frame(image, step->address);
        } else if (instruction->jump_target && instruction->jump_target != return_thunk(image) &&
                   (step->target == FLOW_NONE || step->target == flow.entry)) {
            exits.targets = arena_grow(&image->arena, exits.targets, exits.count, sizeof(uint64_t));
            exits.targets[exits.count++] = instruction->jump_target;
        }
    }
    return exits;
}

static const struct exits *exits_of(struct image *image, const struct symbol *symbol)
{
    void **known = table_at(&code_facts_of(image)->function_exits, &image->arena, &symbol->address,
                            sizeof symbol->address);
    if (!*known) {
        struct exits exits = find_exits(image, symbol);
        *known = arena_copy(&image->arena, &exits, sizeof exits);
    }
    return *known;
}

struct reached {
    const struct symbol *functions[MOST_FUNCTIONS];
    size_t count;
};

static bool reach(struct reached *reached, const struct image *image, uint64_t address)
{
    const struct symbol *symbol = symbols_containing(&image->symbols, address, NULL);
    for (size_t i = 0; symbol && i < reached->count; i++) {
        if (reached->functions[i]->address == symbol->address)
            return true;
    }
    if (!symbol || reached->count == MOST_FUNCTIONS)
        return false;
    reached->functions[reached->count++] = symbol;
    return true;
}

size_t tail_calls_into(struct image *image, uint64_t start, uint64_t target)
{
    struct reached reached = {0};
    size_t jumps = 0;
    if (!reach(&reached, image, start))
        return TAIL_CALLS_UNKNOWN;
    for (size_t i = 0; i < reached.count; i++) {
        const struct exits *exits = exits_of(image, reached.functions[i]);
        if (exits->are_unknown)
            return TAIL_CALLS_UNKNOWN;
        for (size_t j = 0; j < exits->count; j++) {
            jumps += exits->targets[j] == target;
            if (!reach(&reached, image, exits->targets[j]))
                return TAIL_CALLS_UNKNOWN;
        }
    }
    return jumps;
}
