#include "resolve/contents.h"

#include "base/attributes.h"

enum {
    WORD = 8
};

bool known_is_stack(const struct arch *arch, struct known known)
{
    return known.kind == KNOWN_STACK ||
           (known.kind == KNOWN_ENTRY && known.origin == arch->stack_pointer);
}

bool known_same_base(struct known a, struct known b)
{
    return a.kind != KNOWN_NOTHING && a.kind == b.kind && a.origin == b.origin;
}

bool known_equal(struct known a, struct known b)
{
    return known_same_base(a, b) && a.offset == b.offset;
}

static struct known narrow(struct known known, unsigned size)
{
    known.size = (uint8_t)SMALLER(known.size, size);
    return known;
}

static struct known plus(struct known known, int64_t offset)
{
    if ((known.kind == KNOWN_LOADED && offset) ||
        __builtin_add_overflow(known.offset, offset, &known.offset))
        return (struct known){0};
    return known;
}

struct known contents_address(const struct contents *contents, unsigned base, int64_t offset)
{
    if (base >= CONTENTS_REGISTERS || contents->registers[base].size != WORD ||
        contents->registers[base].kind == KNOWN_LOADED)
        return (struct known){0};
    return plus(contents->registers[base], offset);
}

struct contents contents_at_entry(void)
{
    struct contents contents = {0};
    for (unsigned number = 0; number < CONTENTS_REGISTERS; number++)
        contents.registers[number] = (struct known){KNOWN_ENTRY, WORD, number, 0};
    return contents;
}

struct contents contents_unknown(void)
{
    return (struct contents){.stack_escaped = true, .memory_changed = true};
}

/* Where a function keeps its caller's register. No pointer leads there, and no callee writes it. */
static bool is_save(const struct arch *arch, const struct slot *slot)
{
    return slot->value.kind == KNOWN_ENTRY && (arch->preserved_registers >> slot->value.origin & 1);
}

static void write_anywhere(struct contents *contents, const struct arch *arch, bool by_call)
{
    contents->memory_changed = true;
    for (struct slot *slot = contents->slots; slot < contents->slots + CONTENTS_SLOTS; slot++) {
        if (is_save(arch, slot))
            continue;
        slot->was_exposed_to_call |= by_call;
        if (contents->stack_escaped)
            *slot = (struct slot){0};
    }
}

static void consume(struct contents *contents, const struct arch *arch, uint64_t registers)
{
    for (unsigned number = 0; number < CONTENTS_REGISTERS; number++) {
        if (registers >> number & 1)
            contents->stack_escaped |=
                number == arch->stack_pointer || known_is_stack(arch, contents->registers[number]);
    }
}

static void store(struct contents *contents, const struct arch *arch, const struct move *move)
{
    struct known address = contents_address(contents, move->base, move->offset);
    struct known value = {0};
    if (move->value != NO_REGISTER) {
        value = narrow(contents->registers[move->value], move->size);
        consume(contents, arch, UINT64_C(1) << move->value);
    }
    if (!known_is_stack(arch, address)) {
        contents->stack_escaped |= move->base == arch->stack_pointer;
        write_anywhere(contents, arch, false);
        return;
    }
    /* The caller's part of the stack is memory like any other. */
    contents->memory_changed |=
        address.kind == KNOWN_ENTRY && address.offset >= (int32_t)arch->stack_arguments_offset;
    struct slot *vacant = NULL;
    for (struct slot *slot = contents->slots; slot < contents->slots + CONTENTS_SLOTS; slot++) {
        int64_t distance = (int64_t)slot->address.offset - address.offset;
        if (known_same_base(slot->address, address)
                ? distance < move->size && -distance < slot->value.size
                : !is_save(arch, slot))
            *slot = (struct slot){0};
        if (!vacant && slot->value.kind == KNOWN_NOTHING)
            vacant = slot;
    }
    if (vacant && value.kind != KNOWN_NOTHING)
        *vacant = (struct slot){.address = address, .value = value};
}

static struct known load(const struct contents *contents, const struct arch *arch,
                         const struct move *move, bool pops)
{
    struct known address = contents_address(contents, move->base, move->offset);
    for (const struct slot *slot = contents->slots; slot < contents->slots + CONTENTS_SLOTS;
         slot++) {
        /* Code reloads only its own spills, but may pop an argument just to be rid of it. */
        if (known_equal(slot->address, address) && !(pops && slot->was_exposed_to_call))
            return narrow(slot->value, move->size);
    }
    if (address.kind != KNOWN_ENTRY || known_is_stack(arch, address) || contents->memory_changed)
        return (struct known){0};
    return (struct known){KNOWN_LOADED, move->size, address.origin, address.offset};
}

/* Returns the register that it wrote, as a bit. */
static uint64_t apply_move(struct contents *contents, const struct arch *arch,
                           const struct move *move, bool pops)
{
    struct known *registers = contents->registers;
    if (move->kind == MOVE_STORE)
        store(contents, arch, move);
    else if (move->kind == MOVE_LOAD)
        registers[move->value] = load(contents, arch, move, pops);
    else if (move->kind == MOVE_COPY)
        registers[move->value] = narrow(plus(registers[move->base], move->offset), move->size);
    return move->kind == MOVE_LOAD || move->kind == MOVE_COPY ? UINT64_C(1) << move->value : 0;
}

/* Signals and interrupts write below the stack pointer, and so does a call. */
static void free_slots_below_stack(struct contents *contents, const struct arch *arch, bool by_call)
{
    struct known top = contents->registers[arch->stack_pointer];
    int64_t lowest = (int64_t)top.offset - (by_call ? 0 : arch->kernel_red_zone);
    for (struct slot *slot = contents->slots; slot < contents->slots + CONTENTS_SLOTS; slot++) {
        if (known_same_base(slot->address, top) ? slot->address.offset < lowest
                                                : !is_save(arch, slot))
            *slot = (struct slot){0};
    }
}

static void forget_registers(struct contents *contents, uint64_t registers)
{
    for (unsigned number = 0; number < CONTENTS_REGISTERS; number++) {
        if (registers >> number & 1)
            contents->registers[number] = (struct known){0};
    }
}

void contents_apply(struct contents *contents, const struct arch *arch,
                    const struct instruction *instruction, uint32_t step)
{
    uint64_t stack_bit = UINT64_C(1) << arch->stack_pointer;
    uint64_t written = instruction->written_registers;
    consume(contents, arch, instruction->consumed_registers);
    if (written == UINT64_MAX) {
        written = ~(arch->preserved_registers | stack_bit);
        consume(contents, arch, written);
        write_anywhere(contents, arch, true);
    }
    uint64_t moved = 0;
    for (size_t i = 0; i < ARRAY_LENGTH(instruction->moves); i++)
        moved |= apply_move(contents, arch, &instruction->moves[i], instruction->pops);
    forget_registers(contents, written & ~moved);

    contents->popped_registers &= ~written;
    if (instruction->pops)
        contents->popped_registers |= written & arch->preserved_registers;
    for (size_t i = 0; i < ARRAY_LENGTH(instruction->moves); i++) {
        const struct move *move = &instruction->moves[i];
        if (move->kind == MOVE_LOAD &&
            known_equal(contents->registers[move->value],
                        (struct known){KNOWN_ENTRY, WORD, move->value, 0}))
            contents->popped_registers |= register_bit(move->value) & arch->preserved_registers;
    }
    if (written & stack_bit & ~moved)
        contents->registers[arch->stack_pointer] = (struct known){KNOWN_STACK, WORD, step, 0};
    free_slots_below_stack(contents, arch, instruction->is_call);
}

void contents_forget(struct contents *contents, const struct arch *arch)
{
    uint64_t others = ~(UINT64_C(1) << arch->stack_pointer);
    consume(contents, arch, others);
    write_anywhere(contents, arch, true);
    forget_registers(contents, others);
}

static bool join_known(struct known *known, struct known other)
{
    if (known->kind == KNOWN_NOTHING || (known_equal(*known, other) && known->size <= other.size))
        return false;
    *known = known_equal(*known, other) ? other : (struct known){0};
    return true;
}

static bool join_flag(bool *flag, bool other)
{
    bool changes = other && !*flag;
    *flag |= other;
    return changes;
}

static bool join_slot(struct slot *slot, const struct contents *other)
{
    struct slot match = {0};
    for (size_t i = 0; i < CONTENTS_SLOTS; i++) {
        if (known_equal(other->slots[i].address, slot->address))
            match = other->slots[i];
    }
    bool changed = join_known(&slot->value, match.value);
    if (slot->value.kind == KNOWN_NOTHING)
        *slot = (struct slot){0};
    else
        changed |= join_flag(&slot->was_exposed_to_call, match.was_exposed_to_call);
    return changed;
}

bool contents_join(struct contents *contents, const struct arch *arch, const struct contents *other)
{
    bool changed = other->popped_registers & ~contents->popped_registers;
    bool escapes = other->stack_escaped;
    contents->popped_registers |= other->popped_registers;
    for (size_t i = 0; i < CONTENTS_REGISTERS; i++) {
        struct known *known = &contents->registers[i];
        escapes |= !known_equal(*known, other->registers[i]) &&
                   (known_is_stack(arch, *known) || known_is_stack(arch, other->registers[i]));
        changed |= join_known(known, other->registers[i]);
    }
    for (size_t i = 0; i < CONTENTS_SLOTS; i++)
        changed |= join_slot(&contents->slots[i], other);
    changed |= join_flag(&contents->stack_escaped, escapes);
    changed |= join_flag(&contents->memory_changed, other->memory_changed);
    return changed;
}
