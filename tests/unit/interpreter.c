#include "tests/unit/interpreter.h"

#include "tests/unit/check.h"

enum {
    STACK_SIZE = 512,
    JUNK = 0xa5
};

static uint64_t compute(unsigned op, uint64_t target, uint64_t source)
{
    switch (op) {
    case BPF_MOV:
        return source;
    case BPF_ADD:
        return target + source;
    case BPF_SUB:
        return target - source;
    case BPF_MUL:
        return target * source;
    case BPF_DIV:
        return source ? target / source : 0;
    case BPF_MOD:
        return source ? target % source : target;
    case BPF_AND:
        return target & source;
    case BPF_OR:
        return target | source;
    case BPF_XOR:
        return target ^ source;
    case BPF_LSH:
        return target << (source & 63);
    case BPF_RSH:
        return target >> (source & 63);
    case BPF_ARSH:
        return (uint64_t)((int64_t)target >> (source & 63));
    default:
        FAIL("unknown operation %#x", op);
    }
}

static bool is_taken(unsigned condition, uint64_t left, uint64_t right)
{
    switch (condition) {
    case BPF_JA:
        return true;
    case BPF_JEQ:
        return left == right;
    case BPF_JNE:
        return left != right;
    case BPF_JLT:
        return left < right;
    case BPF_JLE:
        return left <= right;
    case BPF_JSLT:
        return (int64_t)left < (int64_t)right;
    case BPF_JSLE:
        return (int64_t)left <= (int64_t)right;
    default:
        FAIL("unknown condition %#x", condition);
    }
}

static uint64_t call(const struct interpreter *interpreter, const struct assembler *program,
                     size_t at, const uint64_t *arguments)
{
    for (size_t i = 0; i < program->call_count; i++) {
        if (program->calls[i].instruction == at)
            return interpreter->call(interpreter->world, program->calls[i].routine, arguments);
    }
    CHECK_NUMBER("helper", program->instructions[at].imm, BPF_FUNC_get_attach_cookie);
    return interpreter->attach_cookie;
}

uint64_t interpreter_run(const struct interpreter *interpreter, const struct assembler *program,
                         const void *context)
{
    _Alignas(uint64_t) uint8_t stack[STACK_SIZE];
    uint64_t registers[MAX_BPF_REG];
    memset(stack, JUNK, sizeof stack);
    memset(registers, JUNK, sizeof registers);
    registers[BPF_REG_1] = (uintptr_t)context;
    registers[BPF_REG_10] = (uintptr_t)(stack + sizeof stack);

    for (size_t at = 0; at < program->count; at++) {
        struct bpf_insn next = program->instructions[at];
        uint64_t *target = &registers[next.dst_reg];
        uint64_t source = registers[next.src_reg];
        uint64_t operand = BPF_SRC(next.code) == BPF_X ? source : (uint64_t)next.imm;
        switch (next.code) {
        case BPF_LD | BPF_DW:
            *target = (uint32_t)next.imm | (uint64_t)program->instructions[++at].imm << 32;
            break;
        case BPF_LDX | BPF_MEM | BPF_DW:
            *target = *(const uint64_t *)(source + next.off);
            break;
        case BPF_LDX | BPF_MEM | BPF_B:
            *target = *(const uint8_t *)(source + next.off);
            break;
        case BPF_STX | BPF_MEM | BPF_DW:
            *(uint64_t *)(*target + next.off) = source;
            break;
        case BPF_STX | BPF_MEM | BPF_B:
            *(uint8_t *)(*target + next.off) = (uint8_t)source;
            break;
        case BPF_JMP | BPF_CALL:
            registers[BPF_REG_0] = call(interpreter, program, at, &registers[BPF_REG_1]);
            memset(&registers[BPF_REG_1], JUNK, 5 * sizeof *registers);
            break;
        case BPF_JMP | BPF_EXIT:
            return registers[BPF_REG_0];
        default:
            if (BPF_CLASS(next.code) == BPF_ALU64) {
                /* The verifier refuses these. */
                unsigned op = BPF_OP(next.code);
                bool shifts = op == BPF_LSH || op == BPF_RSH || op == BPF_ARSH;
                CHECK(!shifts || BPF_SRC(next.code) == BPF_X || operand < 64, "invalid shift");
                *target = compute(op, *target, operand);
                break;
            }
            CHECK(BPF_CLASS(next.code) == BPF_JMP && next.off >= 0, "bad instruction %zu", at);
            at += is_taken(BPF_OP(next.code), *target, operand) ? next.off : 0;
        }
    }
    FAIL("the program ran past its end");
}
