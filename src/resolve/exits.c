#include "resolve/exits.h"

#include <string.h>

#include "base/text.h"
#include "image/extents.h"
#include "image/relocations.h"
#include "resolve/branches.h"
#include "resolve/code.h"
#include "resolve/flow.h"
#include "resolve/go_entry.h"
#include "resolve/return_hazards.h"
#include "resolve/unwind.h"

enum {
    MOST_REGIONS = 16
};

/* A function, or a cold part of one. */
struct region {
    uint64_t start;
    uint64_t end;
    uint64_t entry; /* 0 for a cold part */
    bool is_shared; /* other calls than the traced one come here */
};

struct walk {
    const struct image *image;
    struct arena *arena;
    struct exits *exits;
    struct region regions[MOST_REGIONS];
    size_t region_count;
    bool has_failed;
};

static bool is_conditional(const struct instruction *instruction)
{
    return instruction->is_jump && instruction->falls_through;
}

static void add_exit(struct walk *walk, struct exit exit)
{
    const struct instruction *instruction = &exit.instruction;
    bool is_untestable = exit.kind != EXIT_ARRIVES && is_conditional(instruction) &&
                         !instruction->taken_if.any && !instruction->taken_if.differ;
    bool is_first_nop = exit.kind == EXIT_ARRIVES && instruction->is_nop;
    walk->has_failed |= is_untestable || (instruction_is_poor_site(instruction) && !is_first_nop);
    struct exits *exits = walk->exits;
    exits->items = arena_grow(walk->arena, exits->items, exits->count, sizeof exit);
    exits->items[exits->count++] = exit;
}

static void add_step(struct walk *walk, enum exit_kind kind, const struct step *step)
{
    add_exit(walk, (struct exit){kind, step->address, step->instruction, false});
}

static enum exit_kind return_kind(const struct region *region)
{
    return region->is_shared ? EXIT_RETURNS_SHARED : EXIT_RETURNS;
}

static const struct region *region_at(const struct walk *walk, uint64_t address)
{
    for (const struct region *region = walk->regions; region < walk->regions + walk->region_count;
         region++) {
        if (address >= region->start && address < region->end)
            return region;
    }
    return NULL;
}

/* These go on to an address that is only known at run time. */
static bool is_stub(const struct image *image, uint64_t address, const struct symbol *symbol)
{
    const char *section = image_code_section(image, address);
    return !section || strstr(section, "plt") ||
           (symbol && (text_starts_with(symbol->name, "__x86_indirect_") ||
                       text_starts_with(symbol->name, "__llvm_retpoline")));
}

/* NULL if the jump leads neither to a cold part nor to a function's entry. */
static const struct region *add_region(struct walk *walk, const struct region *from,
                                       const struct step *jump, uint64_t target)
{
    const struct image *image = walk->image;
    const struct symbol *symbol = symbols_containing(&image->symbols, target, NULL);
    struct region region = {.is_shared = from->is_shared};
    if (walk->region_count == MOST_REGIONS || is_stub(image, target, symbol) ||
        !image_function_extent(image, target, &region.start, &region.end))
        return NULL;
    bool is_cold =
        !go_function_at(&image->go, target, &(struct go_function){0}) &&
        (symbol ? strstr(symbol->name, ".cold") != NULL : unwind_has_frame(image, jump->address));
    if (!is_cold) {
        region.entry = code_local_entry(image, region.start);
        region.is_shared = true;
        if (!code_is_entry(image, region.start, target))
            return NULL;
    }
    walk->regions[walk->region_count] = region;
    return &walk->regions[walk->region_count++];
}

/* A library calls its own functions through the PLT, where another file's may take their place. */
static void follow_slot(struct walk *walk, const struct region *from, const struct step *jump)
{
    uint64_t slot = branch_slot(walk->image, jump);
    uint64_t target;
    const struct region *to = NULL;
    if (slot && image_constant_pointer(walk->image, slot, &target)) {
        to = region_at(walk, target);
        to = to ? to : add_region(walk, from, jump, target);
    }
    if (to && to->is_shared && target <= to->entry)
        add_step(walk, EXIT_MAY_JUMP, jump);
    else if (!is_conditional(&jump->instruction) && branch_goes_to_quiet_import(walk->image, jump))
        add_exit(walk, (struct exit){return_kind(from), jump->address, jump->instruction, true});
    else
        add_step(walk, EXIT_ESCAPES, jump);
}

static void follow_jump(struct walk *walk, const struct region *from, const struct step *jump)
{
    uint64_t target = jump->instruction.jump_target;
    const struct region *to = region_at(walk, target);
    to = to ? to : add_region(walk, from, jump, target);
    if (!to)
        follow_slot(walk, from, jump);
    else if (target <= to->entry)
        /* A way back from another function is a new call, which takes over the frame. */
        add_step(walk, from->is_shared && !to->is_shared ? EXIT_ESCAPES : EXIT_JUMPS, jump);
}

static bool is_return(const struct image *image, const struct step *step)
{
    struct transfer transfer;
    return code_transfer_at(image, step, &transfer) && transfer.control == CONTROL_RETURN;
}

static void visit(struct walk *walk, const struct region *region, const struct step *step)
{
    const struct instruction *instruction = &step->instruction;
    walk->exits->has_call |= instruction->is_call;
    if (step->address == region->entry && region->is_shared)
        add_step(walk, EXIT_ARRIVES, step);
    if (instruction->is_jump && instruction->jump_target) {
        follow_jump(walk, region, step);
    } else if (instruction->is_indirect_jump) {
        /* With a frame on the stack, it can only be a jump table's. */
        if (!unwind_has_frame(walk->image, step->address))
            follow_slot(walk, region, step);
    } else if ((instruction->is_jump || !instruction->falls_through) &&
               is_return(walk->image, step)) {
        add_step(walk, return_kind(region), step);
    }
}

/* Only a jump table or an exception leads to code that no step is seen to. Without either, that
 * may be data, which a probe would change. */
static bool *find_code(const struct flow *flow, const struct region *region, struct arena *arena)
{
    bool *is_code = arena_alloc(arena, flow->count);
    flow_spread(flow, flow->entry, arena_alloc(arena, flow->count), false, is_code);
    bool has_hidden_edges = !region->entry;
    for (size_t i = 0; i < flow->count; i++) {
        const struct step *step = &flow->steps[i];
        bool leaves =
            step->instruction.is_jump && step->instruction.jump_target && step->target == FLOW_NONE;
        has_hidden_edges |= is_code[i] && (step->instruction.is_call || leaves ||
                                           step->instruction.is_indirect_jump);
    }
    for (size_t i = 0; has_hidden_edges && i < flow->count; i++)
        is_code[i] = !flow->steps[i].is_padding;
    return is_code;
}

/* Assembly may run on into the next function. Compiled code ends in a call that never returns. */
static bool runs_off_end(const struct image *image, const struct flow *flow, const bool *is_code)
{
    size_t last = flow->count - 1;
    while (last && (flow->steps[last].instruction.is_nop || !is_code[last]))
        last--;
    const struct step *step = &flow->steps[last];
    struct transfer transfer;
    return step->instruction.falls_through && !step->instruction.is_call &&
           !unwind_has_frame(image, step->address) &&
           !(code_transfer_at(image, step, &transfer) && transfer.control == CONTROL_TRAP);
}

/* The constants behind a function may look like any instruction. So only a return is taken for
 * code without a way to it: from a jump table, or from the runtime after a panic. */
static void walk_go_function(struct walk *walk, const struct region *region,
                             const struct flow *flow, const struct go_function *function)
{
    const struct image *image = walk->image;
    bool *is_reached = arena_alloc(walk->arena, flow->count);
    flow_spread(flow, flow->entry, arena_alloc(walk->arena, flow->count), false, is_reached);
    bool has_hidden_edges = function->recovers || flow->has_indirect_jump;
    uint64_t checked = go_after_stack_check(image, region->start);
    walk->exits->has_compiled_go |= !function->is_assembly;
    for (size_t i = 0; i < flow->count; i++) {
        const struct step *step = &flow->steps[i];
        const struct instruction *instruction = &step->instruction;
        walk->exits->has_call |= is_reached[i] && instruction->is_call;
        if (i == flow->entry && region->is_shared)
            add_step(walk, EXIT_ARRIVES, step);
        bool restarts =
            instruction->jump_target >= region->start && instruction->jump_target < checked;
        if ((instruction->falls_through && !instruction->is_jump) || restarts ||
            go_frame_size(&image->go, function, step->address) > 0)
            continue;
        if ((is_reached[i] || has_hidden_edges) && is_return(image, step))
            add_step(walk, return_kind(region), step);
        else if (is_reached[i] && instruction->jump_target)
            follow_jump(walk, region, step);
        /* In what the programmer wrote in Go, it is a switch. */
        else if (is_reached[i] && instruction->is_indirect_jump &&
                 (function->is_assembly || function->is_wrapper))
            add_step(walk, EXIT_ESCAPES, step);
    }
}

static void walk_region(struct walk *walk, const struct region *region)
{
    CLEANUP(flow_deinit) struct flow flow = {0};
    flow_load_range(&flow, walk->image, region->start, region->end);
    if (flow.count == 0) {
        walk->has_failed = true;
        return;
    }
    struct go_function function;
    if (go_function_at(&walk->image->go, region->start, &function)) {
        walk_go_function(walk, region, &flow, &function);
        return;
    }
    const bool *is_code = find_code(&flow, region, walk->arena);
    walk->has_failed |= region->entry && runs_off_end(walk->image, &flow, is_code);
    for (size_t i = 0; i < flow.count; i++) {
        if (is_code[i])
            visit(walk, region, &flow.steps[i]);
    }
}

bool exits_find(const struct image *image, struct arena *arena, uint64_t start, struct exits *exits)
{
    *exits = (struct exits){0};
    struct walk walk = {.image = image, .arena = arena, .exits = exits, .region_count = 1};
    struct region *own = walk.regions;
    if (!image_function_extent(image, start, &own->start, &own->end) || own->start != start)
        return false;
    own->entry = code_local_entry(image, start);
    for (size_t i = 0; i < walk.region_count && !walk.has_failed; i++)
        walk_region(&walk, &walk.regions[i]);
    return !walk.has_failed;
}
