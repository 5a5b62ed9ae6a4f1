#include "resolve/dwarf_machine.h"

#include <dwarf.h>

#include "base/sorted.h"
#include "image/die.h"
#include "resolve/location.h"

enum {
    /* These cut off a loop in one piece. */
    MOST_OPERATIONS = 4096,
    MOST_NESTED_BRANCHES = 65,
    /* Over all the pieces, and the procedures, variables and callers that they refer to. */
    MOST_OPERATIONS_IN_ALL = 65536
};

/* The operations of one piece. */
struct program {
    const Dwarf_Op *ops;
    size_t count;
    uint64_t end; /* the offset after them; UINT64_MAX at the end of the expression */
    unsigned budget;
    bool wants_number;
    size_t int_count; /* the leading operations that are taken to work on ints */
    bool has_assumed_int;
};

static struct piece missing(struct arena *arena, enum value_status status)
{
    return (struct piece){.fetch = fetch_unavailable(arena, status)};
}

/* SIZE_MAX if the branch at `index` leads neither to an operation of the piece nor to its end. */
static size_t branch_target(const struct program *program, size_t index)
{
    enum {
        BRANCH_SIZE = 3
    };
    uint64_t offset =
        program->ops[index].offset + BRANCH_SIZE + (uint64_t)(int16_t)program->ops[index].number;
    /* libdw starts an unwind rule with an operation of its own, which has no offset. */
    size_t first = program->ops->offset == UINT64_MAX;
    size_t after =
        first + COUNT_UP_TO((program->ops + first), program->count - first, offset, offset);
    if (after > first && program->ops[after - 1].offset == offset)
        return after - 1;
    /* libdw does not say where the last operation ends. */
    bool is_end = program->end == UINT64_MAX
                      ? (int64_t)offset > (int64_t)program->ops[program->count - 1].offset
                      : offset == program->end;
    return is_end ? program->count : SIZE_MAX;
}

static bool is_implicit_pointer(const Dwarf_Op *op)
{
    return op->atom == DW_OP_implicit_pointer || op->atom == DW_OP_GNU_implicit_pointer;
}

static bool is_call(const Dwarf_Op *op)
{
    return op->atom == DW_OP_call2 || op->atom == DW_OP_call4 || op->atom == DW_OP_call_ref;
}

static bool referred_entry(struct dwarf_state *state, const Dwarf_Op *op, Dwarf_Die *die)
{
    return state->subject.nesting < LOCATION_DEEPEST_NESTING &&
           dwarf_getlocation_die(dwarf_state_attribute(state), op, die) == 0;
}

static struct piece implicit_pointer(struct dwarf_state *state, const Dwarf_Op *op)
{
    struct arena *arena = state->frame->arena;
    struct piece piece = missing(arena, STATUS_OPTIMIZED_OUT);
    Dwarf_Die die;
    /* libdw 0.188 reads the offset as unsigned, so one that may be negative cannot be used. */
    uint64_t top_group = op->number2;
    while (top_group >> 7)
        top_group >>= 7;
    if (top_group < 0x40 && referred_entry(state, op, &die)) {
        struct place target = place_advance(
            location_nested(state->frame, &die, state->subject.nesting + 1).place, 8 * op->number2);
        piece.target = arena_copy(arena, &target, sizeof target);
    }
    return piece;
}

static const struct fetch *variable_value(struct dwarf_state *state, const Dwarf_Op *op)
{
    Dwarf_Die die;
    if (!referred_entry(state, op, &die))
        return fetch_unavailable(state->frame->arena, STATUS_UNSUPPORTED_LOCATION);
    return location_number(state->frame, &die, state->subject.nesting + 1);
}

static void check_load(struct dwarf_state *state, const Dwarf_Op *op)
{
    if (!dwarf_op_loads(op))
        return;
    enum value_status status =
        dwarf_state_check_memory(state, dwarf_stack_result(&state->stack),
                                 op->atom == DW_OP_deref ? sizeof(uint64_t) : op->number);
    if (status != STATUS_OK)
        dwarf_stack_fail(&state->stack, status);
}

/* False if no operation is left. */
static bool spend_operation(const struct frame *frame)
{
    if (*frame->operations_left == 0)
        return false;
    --*frame->operations_left;
    return true;
}

static size_t step(struct dwarf_state *state, const Dwarf_Op *ops, size_t count);

/* A procedure with branches is not followed. */
static void call(struct dwarf_state *state, const Dwarf_Op *op)
{
    Dwarf_Die die;
    struct dwarf_expression procedure;
    struct dwarf_expression *caller = state->expression;
    if (!referred_entry(state, op, &die) ||
        location_list_select(&die, DW_AT_location, state->frame->point, &procedure) != STATUS_OK) {
        dwarf_stack_fail(&state->stack, STATUS_UNSUPPORTED_LOCATION);
        return;
    }
    struct subject subject = state->subject;
    state->expression = &procedure;
    state->subject = (struct subject){.nesting = subject.nesting + 1};
    for (size_t i = 0; i < procedure.count && state->stack.failure == STATUS_OK;) {
        if (spend_operation(state->frame))
            i += step(state, procedure.ops + i, procedure.count - i);
        else
            dwarf_stack_fail(&state->stack, STATUS_UNSUPPORTED_LOCATION);
    }
    state->expression = caller;
    state->subject = subject;
}

/* Returns how many operations it ran. */
static size_t step(struct dwarf_state *state, const Dwarf_Op *ops, size_t count)
{
    size_t used = dwarf_state_apply(state, ops, count);
    if (used)
        return used;
    check_load(state, ops);
    if (ops->atom == DW_OP_stack_value)
        state->is_value = true;
    else if (ops->atom == DW_OP_GNU_uninit)
        dwarf_stack_fail(&state->stack, STATUS_NOT_STORED_YET);
    else if (ops->atom == DW_OP_GNU_variable_value)
        dwarf_stack_push(&state->stack, variable_value(state, ops));
    else if (is_call(ops))
        call(state, ops);
    else
        dwarf_stack_apply(&state->stack, dwarf_state_attribute(state), ops);
    return 1;
}

static struct piece finish(const struct dwarf_state *state, bool wants_number)
{
    struct piece piece = {.in_memory = !state->is_value && !wants_number,
                          .fetch = dwarf_stack_result(&state->stack),
                          .space = state->frame->space};
    enum value_status status =
        piece.in_memory ? dwarf_state_check_memory(state, piece.fetch, state->subject.size)
                        : STATUS_OK;
    piece.is_unwritten = status == STATUS_NOT_STORED_YET;
    return status == STATUS_OK || piece.is_unwritten ? piece : missing(state->frame->arena, status);
}

static struct piece choose(struct arena *arena, const struct fetch *condition, struct piece taken,
                           struct piece other)
{
    struct piece piece = taken.fetch->op == FETCH_UNAVAILABLE ? other : taken;
    if (other.fetch->op != FETCH_UNAVAILABLE && other.in_memory != piece.in_memory)
        return missing(arena, STATUS_UNSUPPORTED_LOCATION);
    piece.is_unwritten = taken.is_unwritten || other.is_unwritten;
    piece.fetch = fetch_select(arena, condition, taken.fetch, other.fetch);
    return piece;
}

static struct piece run_from(struct dwarf_state state, struct program *program, size_t index,
                             unsigned branches)
{
    struct arena *arena = state.frame->arena;
    while (index != program->count && state.stack.failure == STATUS_OK) {
        if (index == SIZE_MAX || program->budget == 0 || branches > MOST_NESTED_BRANCHES ||
            !spend_operation(state.frame))
            return missing(arena, STATUS_UNSUPPORTED_LOCATION);
        program->budget--;
        const Dwarf_Op *op = &program->ops[index];
        if (op->atom != DW_OP_bra && op->atom != DW_OP_skip) {
            state.stack.assumes_int = index < program->int_count;
            index += step(&state, op, program->count - index);
            program->has_assumed_int |= state.stack.has_assumed_int;
            continue;
        }
        const struct fetch *condition =
            op->atom == DW_OP_bra ? dwarf_stack_pop(&state.stack) : fetch_constant(arena, 1);
        size_t target = branch_target(program, index);
        if (condition->op != FETCH_CONSTANT) {
            struct piece other = run_from(state, program, index + 1, branches + 1);
            return choose(arena, condition, run_from(state, program, target, branches + 1), other);
        }
        index = condition->number ? target : index + 1;
    }
    return finish(&state, program->wants_number);
}

static bool cuts_to_int(const Dwarf_Op *op)
{
    return op->atom == DW_OP_convert || op->atom == DW_OP_GNU_convert ||
           (op->atom == DW_OP_shl && op[-1].atom == DW_OP_const1u && op[-1].number >= 32) ||
           (op->atom == DW_OP_and && op[-1].number == UINT32_MAX);
}

/* gcc and LLVM write an int's division or right shift as one on 64 bits, which goes wrong for a
 * negative int. Nothing tells it from a long's that is then cut to an int, so a number is given
 * only at the hits where both meanings agree. */
static struct piece run(struct dwarf_state state, struct program program)
{
    struct arena *arena = state.frame->arena;
    bool is_value = program.wants_number ||
                    (program.count && program.ops[program.count - 1].atom == DW_OP_stack_value);
    bool is_int = is_value && state.subject.size > 0 && state.subject.size <= sizeof(int32_t);
    struct program on_ints = program;
    for (size_t i = 1; i < program.count; i++) {
        if (is_int || cuts_to_int(&program.ops[i]))
            on_ints.int_count = i + is_int;
    }
    struct piece narrow = run_from(state, &on_ints, 0, 0);
    if (!on_ints.has_assumed_int)
        return narrow;
    struct piece wide = run_from(state, &program, 0, 0);
    if (fetch_equal(narrow.fetch, wide.fetch))
        return wide;
    const struct fetch *difference =
        fetch_extend(arena, fetch_binary(arena, FETCH_XOR, narrow.fetch, wide.fetch),
                     is_int ? 8 * (unsigned)state.subject.size : 64, false);
    wide.fetch = fetch_select(arena, difference,
                              fetch_unavailable(arena, STATUS_UNSUPPORTED_LOCATION), wide.fetch);
    return wide;
}

/* The count is in the arena, because an implicit pointer's target is worked out later. */
static struct frame with_budget(const struct frame *frame)
{
    struct frame counted = *frame;
    if (!counted.operations_left)
        counted.operations_left =
            arena_copy(frame->arena, &(unsigned){MOST_OPERATIONS_IN_ALL}, sizeof(unsigned));
    return counted;
}

static struct dwarf_state start(const struct frame *frame, struct dwarf_expression *expression,
                                struct subject subject)
{
    struct dwarf_state state = {.frame = frame, .expression = expression, .subject = subject};
    dwarf_stack_init(&state.stack, frame->arena, frame->space);
    Dwarf_Die unit;
    state.stack.from_llvm =
        !expression->from_unwind_table &&
        dwarf_cu_die(expression->attribute.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) &&
        !die_is_from_gcc(&unit);
    return state;
}

/* `skipped` bits of what the operations give come before the piece. */
static void add_piece(struct place *place, struct dwarf_state state, struct program program,
                      uint64_t bits, uint64_t skipped)
{
    struct arena *arena = state.frame->arena;
    const Dwarf_Op *first = program.count ? program.ops : &(const Dwarf_Op){0};
    struct place source = {0};
    Dwarf_Block block;
    if (bits != PIECE_ALL_BITS)
        state.subject.size = (skipped + bits + 7) / 8;
    if (first->atom == DW_OP_implicit_value &&
        dwarf_getlocation_implicit_value(&state.expression->attribute, first, &block) == 0) {
        source = place_of_bytes(arena, (struct bytes){block.data, block.length});
    } else {
        struct piece piece =
            is_implicit_pointer(first) ? implicit_pointer(&state, first) : run(state, program);
        piece.bit_size = PIECE_ALL_BITS;
        place_append(&source, arena, piece);
    }
    place_append_window(place, arena, place_advance(source, skipped), bits);
}

struct place dwarf_machine_run(const struct frame *frame, struct dwarf_expression *expression,
                               struct subject subject)
{
    struct frame counted = with_budget(frame);
    struct dwarf_state state = start(&counted, expression, subject);
    struct place place = {0};
    struct program program = {.ops = expression->ops, .budget = MOST_OPERATIONS};
    for (const Dwarf_Op *op = expression->ops; op < expression->ops + expression->count; op++) {
        if (op->atom != DW_OP_piece && op->atom != DW_OP_bit_piece)
            continue;
        program.count = (size_t)(op - program.ops);
        program.end = op->offset;
        if (op->atom == DW_OP_piece)
            add_piece(&place, state, program, 8 * op->number, 0);
        else
            add_piece(&place, state, program, op->number, op->number2);
        program.ops = op + 1;
    }
    if (program.ops == expression->ops) {
        program.count = expression->count;
        program.end = UINT64_MAX;
        add_piece(&place, state, program, PIECE_ALL_BITS, 0);
    }
    return place;
}

const struct fetch *dwarf_machine_value(const struct frame *frame,
                                        struct dwarf_expression *expression)
{
    struct program program = {.ops = expression->ops,
                              .count = expression->count,
                              .end = UINT64_MAX,
                              .budget = MOST_OPERATIONS,
                              .wants_number = true};
    /* A call's argument has no type, so it may be an int. */
    struct subject subject = {.size = sizeof(int32_t), .nesting = LOCATION_DEEPEST_NESTING};
    struct frame counted = with_budget(frame);
    return run(start(&counted, expression, subject), program).fetch;
}
