#include "resolve/cheaper.h"

#include "image/die.h"
#include "image/extents.h"
#include "resolve/branch_targets.h"
#include "resolve/code.h"
#include "resolve/flow.h"

enum {
    MOST_SKIPPED = 12, /* instructions */
    LARGEST_ADDITION = 1 << 24
};

/* What each register holds now: the entry's value of `holder`, with `added` added. */
struct holdings {
    struct register_source of[SHIFT_REGISTERS];
};

static void run_silently(struct holdings *now, const struct instruction *instruction)
{
    const struct move *move = instruction->moves;
    bool is_copy = move->kind == MOVE_COPY && move->size == sizeof(uint64_t) &&
                   move->offset > -LARGEST_ADDITION && move->offset < LARGEST_ADDITION;
    struct register_source copied = is_copy ? now->of[move->base] : (struct register_source){0};
    for (unsigned i = 0; i < SHIFT_REGISTERS; i++) {
        if (instruction->written_registers & register_bit(i))
            now->of[i].holder = NO_REGISTER;
    }
    if (is_copy)
        now->of[move->value] = (struct register_source){copied.holder, copied.added + move->offset};
}

/* A register that still has its own value is read as it is, so that sites share their programs. */
static void work_back(const struct holdings *now, const struct arch *arch, struct shift *shift)
{
    for (unsigned i = 0; i < SHIFT_REGISTERS; i++)
        shift->sources[i].holder = NO_REGISTER;
    for (unsigned i = 0; i < SHIFT_REGISTERS; i++) {
        unsigned original = now->of[i].holder;
        if (original != NO_REGISTER && shift->sources[original].holder != original)
            shift->sources[original] = (struct register_source){(uint8_t)i, now->of[i].added};
    }
    shift->sources[arch->instruction_pointer] =
        (struct register_source){(uint8_t)arch->instruction_pointer, (int32_t)shift->distance};
}

/* An instruction that can fault is never skipped, or the call that crashes would go unseen. Nor
 * does the run end at a call, whose emulation leaves a shadow stack behind, or at a nop, which may
 * be a USDT marker. */
static bool find_run(const struct image *image, uint64_t entry, struct shift *shift,
                     struct instruction *last)
{
    struct holdings now;
    for (unsigned i = 0; i < SHIFT_REGISTERS; i++)
        now.of[i] = (struct register_source){.holder = (uint8_t)i};
    for (int i = 0; i <= MOST_SKIPPED; i++) {
        if (!code_instruction_at(image, entry + shift->distance, last))
            return false;
        if (last->is_emulated) {
            work_back(&now, image->arch, shift);
            return shift->distance && !last->is_call && !last->is_nop;
        }
        if (!last->is_silent)
            return false;
        run_silently(&now, last);
        shift->distance += last->length;
    }
    return false;
}

/* A compiler saves a register once for each call, so no jump table leads to above that. Any other
 * push may pass an argument in a loop. */
static bool saves_register(const struct arch *arch, const struct shift *shift,
                           const struct instruction *last)
{
    unsigned pushed = last->moves[0].value;
    return last->moves[0].kind == MOVE_STORE &&
           (arch->preserved_registers & register_bit(pushed)) &&
           shift->sources[pushed].holder == pushed && !shift->sources[pushed].added;
}

static bool jumps_into(const struct flow *flow, uint64_t entry, uint64_t target, bool is_prologue)
{
    for (const struct step *step = flow->steps; step < flow->steps + flow->count; step++) {
        uint64_t led_to = step->instruction.jump_target | step->instruction.call_target;
        if (led_to > entry && led_to <= target)
            return true;
    }
    return flow_find(flow, target) == FLOW_NONE || (flow->has_indirect_jump && !is_prologue);
}

/* A compiler jumps only within a function, whose parts DWARF lists. Assembly jumps anywhere. */
static bool is_entered_on_the_way(struct image *image, const struct instance *instance,
                                  uint64_t entry, uint64_t target, bool is_prologue)
{
    Dwarf_Die function = instance->function;
    CLEANUP(flow_deinit) struct flow flow = {0};
    uint64_t start;
    uint64_t end;
    if (!image_function_extent(image, target, &start, &end) || start != entry)
        return true;
    for (uint64_t at = entry + 1; at < target; at++) {
        const struct symbol *other = symbols_containing(&image->symbols, at, NULL);
        if (other && other->address != entry)
            return true;
    }
    if (instance->kind != INSTANCE_UNDESCRIBED && !die_is_assembly(&function)) {
        flow_load(&flow, image, &function, entry);
        return jumps_into(&flow, entry, target, is_prologue);
    }
    flow_load_range(&flow, image, start, end);
    return jumps_into(&flow, entry, target, false) ||
           branch_may_reach(image, entry + 1, target + 1);
}

const struct shift *cheaper_instruction(struct image *image, struct arena *arena,
                                        const struct instance *instance, const struct site *site)
{
    struct shift shift = {0};
    struct instruction last;
    /* Go's runtime starts some runs of instructions again. */
    if (!image->arch->read_branch || site->object->kind != OBJECT_PROGRAM ||
        !site->starts_function || instance->position.kind == POSITION_INSTRUCTION ||
        go_function_at(&image->go, site->address, &(struct go_function){0}) ||
        !find_run(image, site->address, &shift, &last) ||
        is_entered_on_the_way(image, instance, site->address, site->address + shift.distance,
                              saves_register(image->arch, &shift, &last)))
        return NULL;
    return arena_copy(arena, &shift, sizeof shift);
}
