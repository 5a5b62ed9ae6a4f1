#include "tests/unit/machine.h"

#include "tests/unit/check.h"
#include "tests/unit/random.h"

uint64_t low_bits(uint64_t number, unsigned bits)
{
    return bits < 64 ? number & ~(UINT64_MAX << bits) : number;
}

static uint64_t extend(uint64_t number, unsigned bits, bool is_signed)
{
    bool negative = is_signed && (number >> (bits - 1) & 1);
    return negative ? ~low_bits(~number, bits) : low_bits(number, bits);
}

static uint64_t combine(enum fetch_op op, uint64_t left, uint64_t right)
{
    __extension__ __int128 wide = (int64_t)left;
    CHECK(right || !fetch_op_divides(op), "division by zero");
    switch (op) {
    case FETCH_DIVIDE:
        return left / right;
    case FETCH_DIVIDE_SIGNED:
        return (uint64_t)(wide / (int64_t)right);
    case FETCH_REMAINDER:
        return left % right;
    case FETCH_REMAINDER_SIGNED:
        return (uint64_t)(wide % (int64_t)right);
    case FETCH_LESS_UNSIGNED:
        return left < right;
    case FETCH_LESS_OR_EQUAL_UNSIGNED:
        return left <= right;
    case FETCH_ADD:
        return left + right;
    case FETCH_SUBTRACT:
        return left - right;
    case FETCH_MULTIPLY:
        return left * right;
    case FETCH_AND:
        return left & right;
    case FETCH_OR:
        return left | right;
    case FETCH_XOR:
        return left ^ right;
    case FETCH_SHIFT_LEFT:
        return left << (right & 63);
    case FETCH_SHIFT_RIGHT:
        return left >> (right & 63);
    case FETCH_SHIFT_RIGHT_SIGNED:
        return (uint64_t)((int64_t)left >> (right & 63));
    case FETCH_EQUAL:
        return left == right;
    case FETCH_NOT_EQUAL:
        return left != right;
    case FETCH_LESS:
        return (int64_t)left < (int64_t)right;
    case FETCH_LESS_OR_EQUAL:
        return (int64_t)left <= (int64_t)right;
    default:
        FAIL("%d is not a binary operation", op);
    }
}

const uint8_t *machine_memory(const struct machine *machine, uint64_t address, size_t size)
{
    uint64_t offset = address - MACHINE_MEMORY_ADDRESS;
    bool inside = offset < machine->memory.size && size <= machine->memory.size - offset;
    return inside ? machine->memory.data + offset : NULL;
}

static uint64_t load(const struct machine *machine, uint64_t address, unsigned size)
{
    uint64_t number = 0;
    const uint8_t *bytes = machine_memory(machine, address, size);
    CHECK(bytes && size <= sizeof number, "cannot load %u bytes at %#" PRIx64, size, address);
    memcpy(&number, bytes, size);
    return number;
}

uint64_t machine_evaluate(const struct machine *machine, const struct fetch *fetch)
{
    switch (fetch->op) {
    case FETCH_UNAVAILABLE:
        FAIL("the fetch is unavailable: %s", status_text(fetch->status));
    case FETCH_CONSTANT:
        return fetch->number;
    case FETCH_REGISTER:
        return machine->registers[fetch->number];
    case FETCH_SELECT:
        return machine_evaluate(
            machine, machine_evaluate(machine, fetch->condition) ? fetch->left : fetch->right);
    case FETCH_SWITCH:
        for (size_t i = 0; i < fetch->case_count; i++) {
            if (machine_evaluate(machine, fetch->condition) == fetch->cases[i].number)
                return machine_evaluate(machine, fetch->cases[i].value);
        }
        return machine_evaluate(machine, fetch->right);
    case FETCH_LOAD_BIAS:
        return machine->load_bias;
    case FETCH_LOAD:
        return load(machine, machine_evaluate(machine, fetch->left), fetch->bits / 8);
    case FETCH_ZERO_EXTEND:
    case FETCH_SIGN_EXTEND:
        return extend(machine_evaluate(machine, fetch->left), fetch->bits,
                      fetch->op == FETCH_SIGN_EXTEND);
    default:
        return combine(fetch->op, machine_evaluate(machine, fetch->left),
                       machine_evaluate(machine, fetch->right));
    }
}

static const struct fetch *random_leaf(const struct machine *machine, struct arena *arena,
                                       uint64_t *seed, uint64_t *number)
{
    static const uint64_t edges[] = {
        0, 1, 2, 63, 64, INT32_MAX, UINT32_MAX, INT64_MAX, (uint64_t)INT64_MIN, UINT64_MAX};
    uint64_t pick = random_next(seed);
    switch (random_below(seed, 6)) {
    case 0:
    case 1:
        *number = machine->registers[pick % MACHINE_REGISTERS];
        return fetch_register(arena, pick % MACHINE_REGISTERS);
    case 2:
        *number = machine->load_bias + pick;
        return fetch_link_address(arena, pick);
    case 3: {
        unsigned size = 1 + pick % 8;
        uint64_t address = MACHINE_MEMORY_ADDRESS + random_below(seed, machine->memory.size - 7);
        *number = load(machine, address, size);
        return fetch_load(arena, fetch_constant(arena, address), size, SPACE_USER);
    }
    default:
        *number = edges[pick % ARRAY_LENGTH(edges)];
        return fetch_constant(arena, *number);
    }
}

const struct fetch *machine_random_fetch(const struct machine *machine, struct arena *arena,
                                         uint64_t *seed, unsigned depth, uint64_t *number)
{
    if (depth == 0 || random_below(seed, 4) == 0)
        return random_leaf(machine, arena, seed, number);
    const struct fetch *left = machine_random_fetch(machine, arena, seed, depth - 1, number);
    if (random_below(seed, 4) == 0) {
        /* Whole bytes often, since those meet the widths of loads. */
        unsigned bits =
            random_below(seed, 2) ? 8 + 8 * random_below(seed, 8) : 1 + random_below(seed, 64);
        bool is_signed = random_below(seed, 2);
        *number = extend(*number, bits, is_signed);
        return fetch_extend(arena, left, bits, is_signed);
    }
    uint64_t right_number;
    const struct fetch *right =
        machine_random_fetch(machine, arena, seed, depth - 1, &right_number);
    enum fetch_op op = FETCH_ADD + random_below(seed, FETCH_LESS_OR_EQUAL_UNSIGNED - FETCH_ADD + 1);
    if (random_below(seed, 8) == 0 || (fetch_op_divides(op) && !right_number)) {
        const struct fetch *other =
            random_below(seed, 2) ? left : fetch_unavailable(arena, STATUS_OPTIMIZED_OUT);
        uint64_t key = *number;
        bool holds = key;
        *number = right_number;
        if (random_below(seed, 2)) {
            const struct fetch_case cases[] = {{key + 1, other}, {key, right}, {key, other}};
            size_t count = random_below(seed, ARRAY_LENGTH(cases) + 1);
            return fetch_switch(arena, left, cases, count, count > 1 ? other : right);
        }
        return fetch_select(arena, left, holds ? right : other, holds ? other : right);
    }
    *number = combine(op, *number, right_number);
    return fetch_binary(arena, op, left, right);
}
