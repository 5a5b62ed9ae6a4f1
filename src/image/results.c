#include "image/results.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "arch/transfer.h"
#include "image/extents.h"
#include "image/relocations.h"

enum {
    REGISTERS = 32,
    SLOTS = 8,
    WORD = 8,
    LONGEST_INSTRUCTION = 16,
    DEEPEST_CALL = 4,
    MOST_STEPS_IN_A_CALL = 5000,
    MOST_STEPS = 50000,
};

enum {
    WORD_UNKNOWN,
    WORD_NUMBER,
    WORD_IN_STACK, /* counted from the stack pointer at the entry */
};

/* These have no padding, so that states compare as bytes. */
struct word {
    uint64_t kind;
    uint64_t number;
};

struct state {
    uint64_t address;
    struct word registers[REGISTERS];
    struct slot {
        uint64_t offset;
        struct word word;
    } slots[SLOTS];
    uint64_t stack_is_exposed; /* a pointer into it may be anywhere */
};

struct walk {
    const struct image *image;
    struct arena *arena;
    unsigned depth;
    size_t *steps_left; /* shared with the walks of the callees */

    struct state **states; /* each is visited once, in this order */
    size_t count;
    void *seen;
    struct result_set results;
    uint64_t written_registers;
};

static int by_bytes(const void *left, const void *right)
{
    return memcmp(left, right, sizeof(struct state));
}

static void go_to(struct walk *walk, struct state state, uint64_t address)
{
    state.address = address;
    if (tfind(&state, &walk->seen, by_bytes))
        return;
    walk->states = arena_grow(walk->arena, walk->states, walk->count, sizeof(struct state *));
    walk->states[walk->count] = arena_copy(walk->arena, &state, sizeof state);
    tsearch(walk->states[walk->count++], &walk->seen, by_bytes);
}

static struct word sum_of(const struct state *state, struct term term)
{
    struct word word =
        term.base == TERM_NO_BASE ? (struct word){WORD_NUMBER, 0} : state->registers[term.base];
    if (term.is_inexact || word.kind == WORD_UNKNOWN)
        return (struct word){0};
    word.number += (uint64_t)term.offset;
    return word;
}

static struct word value_of(const struct walk *walk, const struct state *state, struct term term)
{
    struct word word = sum_of(state, term);
    if (!term.size)
        return word;
    for (size_t i = 0; i < SLOTS && term.size == WORD && word.kind == WORD_IN_STACK; i++) {
        if (state->slots[i].word.kind && state->slots[i].offset == word.number)
            return state->slots[i].word;
    }
    if (term.size == WORD && word.kind == WORD_NUMBER &&
        image_constant_pointer(walk->image, word.number, &word.number))
        return word;
    return (struct word){0};
}

/* Keeping every number would make a state of each turn of a loop. */
static struct word worth_keeping(const struct walk *walk, struct word word)
{
    bool is_noise =
        word.kind == WORD_NUMBER && word.number && !image_code_section(walk->image, word.number);
    return is_noise ? (struct word){0} : word;
}

static bool is_based_on_stack(const struct state *state, struct term term)
{
    return term.base != TERM_NO_BASE && state->registers[term.base].kind == WORD_IN_STACK;
}

static void store(struct state *state, struct term to, struct word word)
{
    struct word place = sum_of(state, to);
    if (place.kind != WORD_IN_STACK) {
        if (state->stack_is_exposed || is_based_on_stack(state, to))
            memset(state->slots, 0, sizeof state->slots);
        return;
    }
    struct slot *vacant = NULL;
    for (struct slot *slot = state->slots + SLOTS; slot-- > state->slots;) {
        if (slot->offset - place.number < to.size || place.number - slot->offset < WORD)
            *slot = (struct slot){0};
        if (!slot->word.kind)
            vacant = slot;
    }
    if (vacant && word.kind && to.size == WORD)
        *vacant = (struct slot){place.number, word};
}

static void assign(struct walk *walk, struct state *state, struct assignment assignment,
                   bool builds_address)
{
    const struct arch *arch = walk->image->arch;
    struct term to = assignment.to;
    struct word word = value_of(walk, state, assignment.from);
    if (!builds_address)
        word = worth_keeping(walk, word);
    if (!assignment.from.size && is_based_on_stack(state, assignment.from) &&
        (to.size || !word.kind ||
         (to.base != arch->stack_pointer && to.base != arch->frame_pointer)))
        state->stack_is_exposed = true;
    if (to.size) {
        store(state, to, word);
    } else {
        state->registers[to.base] = word;
        walk->written_registers |= UINT64_C(1) << to.base;
    }
}

static void spoil(struct walk *walk, struct state *state, uint64_t registers)
{
    walk->written_registers |= registers;
    for (unsigned i = 0; i < REGISTERS; i++) {
        if (registers >> i & 1)
            state->registers[i] = (struct word){0};
    }
}

static void add_result(struct walk *walk, struct word word)
{
    struct addresses *known = &walk->results.known;
    if (word.kind != WORD_NUMBER) {
        walk->results.has_unknown = true;
        return;
    }
    size_t at = 0;
    while (at < known->count && known->items[at] < word.number)
        at++;
    if (at < known->count && known->items[at] == word.number)
        return;
    known->items = arena_grow(walk->arena, known->items, known->count, sizeof *known->items);
    memmove(known->items + at + 1, known->items + at, (known->count++ - at) * sizeof *known->items);
    known->items[at] = word.number;
}

static void lose_track(struct walk *walk)
{
    walk->results.has_unknown = true;
    walk->written_registers = UINT64_MAX;
}

/* The code after such a call belongs to another path, where the registers hold other things. */
static bool leads_to_abort(const struct walk *walk, const struct state *state, struct term target)
{
    static const char *const names[] = {"__stack_chk_fail", "__assert_fail", "abort"};
    struct word place = sum_of(state, target);
    if (place.kind != WORD_NUMBER)
        return false;
    const struct symbol *symbol = symbols_containing(&walk->image->symbols, place.number, NULL);
    const char *name = target.size ? image_slot_name(walk->image, place.number)
                       : symbol    ? symbol->name
                                   : NULL;
    for (size_t i = 0; i < ARRAY_LENGTH(names); i++) {
        if (symbol_name_is(name, names[i]))
            return true;
    }
    return false;
}

static void follow(struct walk *walk, const struct state *caller, uint64_t entry);

static void call(struct walk *walk, struct state state, const struct transfer *transfer)
{
    uint64_t next = state.address + transfer->length;
    uint64_t start;
    uint64_t end;
    /* A call that ends its function does not return. */
    if (image_function_extent(walk->image, state.address, &start, &end) && next >= end)
        return;

    struct word target = value_of(walk, &state, transfer->target);
    struct walk callee = {.image = walk->image,
                          .arena = walk->arena,
                          .depth = walk->depth + 1,
                          .steps_left = walk->steps_left};
    if (target.kind == WORD_NUMBER && callee.depth <= DEEPEST_CALL)
        follow(&callee, &state, target.number);
    else
        lose_track(&callee);

    /* gcc keeps values in any register that it knows the callee to leave alone. */
    spoil(walk, &state, transfer->spoiled_registers & callee.written_registers);
    if (state.stack_is_exposed)
        memset(state.slots, 0, sizeof state.slots);
    if (callee.results.has_unknown) {
        go_to(walk, state, next);
        return;
    }
    for (size_t i = 0; i < callee.results.known.count; i++) {
        state.registers[transfer->result_register] =
            (struct word){WORD_NUMBER, callee.results.known.items[i]};
        go_to(walk, state, next);
    }
}

static bool decode(struct walk *walk, uint64_t address, struct transfer *transfer)
{
    struct bytes code = {0};
    /* The last instruction may be the end of its segment. */
    for (size_t size = LONGEST_INSTRUCTION; size > 0 && !code.size; size--)
        code = elf_file_read_code(&walk->image->file, walk->arena, address, size);
    return code.size && walk->image->arch->decode_transfer(code, address, transfer);
}

static void go_onward(struct walk *walk, struct state state, const struct transfer *transfer)
{
    uint64_t next = state.address + transfer->length;
    for (size_t i = 0; i < transfer->assignment_count; i++) {
        struct state before = state;
        assign(walk, &state, transfer->assignments[i], transfer->builds_address);
        if (transfer->is_choice && i + 1 < transfer->assignment_count) {
            go_to(walk, state, next);
            state = before;
        }
    }
    spoil(walk, &state, transfer->spoiled_registers);
    go_to(walk, state, next);
}

/* Where no jump can take its target from memory, a stub loads it first. */
static bool is_stub_for_abort(const struct walk *walk, const struct state *state,
                              const struct transfer *transfer)
{
    const char *section = image_code_section(walk->image, state->address);
    return transfer->assignment_count && transfer->assignments[0].from.size && section &&
           strcmp(section, ".plt") == 0 &&
           leads_to_abort(walk, state, transfer->assignments[0].from);
}

static void step(struct walk *walk, struct state state)
{
    struct transfer transfer;
    if (!decode(walk, state.address, &transfer)) {
        lose_track(walk);
        return;
    }
    uint64_t next = state.address + transfer.length;
    if (transfer.is_conditional)
        go_to(walk, state, next);
    if ((transfer.control == CONTROL_JUMP || transfer.control == CONTROL_CALL) &&
        leads_to_abort(walk, &state, transfer.target))
        return;
    struct word target;
    switch (transfer.control) {
    case CONTROL_ONWARD:
        if (!is_stub_for_abort(walk, &state, &transfer))
            go_onward(walk, state, &transfer);
        break;
    case CONTROL_JUMP:
        target = value_of(walk, &state, transfer.target);
        if (target.kind == WORD_NUMBER)
            go_to(walk, state, target.number);
        else
            lose_track(walk);
        break;
    case CONTROL_CALL:
        call(walk, state, &transfer);
        break;
    case CONTROL_RETURN:
        add_result(walk, state.registers[transfer.result_register]);
        break;
    case CONTROL_TRAP:
        break;
    }
}

static void leave_in_arena(void *state)
{
    (void)state;
}

static void follow(struct walk *walk, const struct state *caller, uint64_t entry)
{
    struct state state = {0};
    for (size_t i = 0; i < REGISTERS; i++) {
        if (caller->registers[i].kind == WORD_NUMBER)
            state.registers[i] = caller->registers[i];
    }
    const struct arch *arch = walk->image->arch;
    state.registers[arch->stack_pointer].kind = WORD_IN_STACK;
    if (arch->local_entries && walk->depth == 0)
        state.registers[arch->local_entries->address_register] = (struct word){WORD_NUMBER, entry};
    go_to(walk, state, entry);
    /* Once a callee may return or write anything, there is no more to learn from it. */
    for (size_t i = 0; i < walk->count && !(walk->depth && walk->written_registers == UINT64_MAX);
         i++) {
        if (*walk->steps_left == 0 || (walk->depth && i == MOST_STEPS_IN_A_CALL)) {
            lose_track(walk);
            break;
        }
        --*walk->steps_left;
        step(walk, *walk->states[i]);
    }
    tdestroy(walk->seen, leave_in_arena);
}

struct result_set results_of_function(const struct image *image, struct arena *arena,
                                      uint64_t entry)
{
    CLEANUP(arena_deinit) struct arena scratch = {0};
    size_t steps_left = MOST_STEPS;
    struct walk walk = {.image = image, .arena = &scratch, .steps_left = &steps_left};
    follow(&walk, &(struct state){0}, entry);
    struct addresses *known = &walk.results.known;
    known->items = arena_copy(arena, known->items, known->count * sizeof *known->items);
    return walk.results;
}
