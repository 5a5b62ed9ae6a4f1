/* Finds x86-64 branches by their bytes, which is far quicker than decoding. */
#include "arch/x86_64.h"

#include <endian.h>
#include <string.h>

enum {
    CALL = 0xe8,
    JUMP = 0xe9,
    SHORT_JUMP = 0xeb
};

/* Passes over words that have no byte from e8 to eb. */
static size_t skip_plain_words(struct bytes code, size_t at)
{
    const uint64_t ones = UINT64_MAX / 0xff;
    for (uint64_t word; at + sizeof word < code.size; at += sizeof word) {
        memcpy(&word, code.data + at, sizeof word);
        word = (le64toh(word) & 0xfc * ones) ^ 0xe8 * ones;
        uint64_t zeros = (word - ones) & ~word & 0x80 * ones;
        if (zeros)
            return at + (size_t)__builtin_ctzll(zeros) / 8;
    }
    return at;
}

size_t x86_64_find_branch(struct bytes code, size_t start, int64_t *distance)
{
    for (size_t at = start; (at = skip_plain_words(code, at)) + 1 < code.size; at++) {
        uint8_t opcode = code.data[at];
        uint32_t operand;
        if (opcode == SHORT_JUMP) {
            *distance = 2 + (int8_t)code.data[at + 1];
            return at;
        }
        if ((opcode == CALL || opcode == JUMP) && at + sizeof operand < code.size) {
            memcpy(&operand, code.data + at + 1, sizeof operand);
            *distance = 5 + (int64_t)(int32_t)le32toh(operand);
            return at;
        }
    }
    return code.size;
}

unsigned x86_64_read_branch(struct bytes code, int64_t *distance)
{
    if (code.size < 2)
        return 0;
    uint8_t opcode = code.data[0];
    /* The conditional ones, and the loops. */
    if (opcode == SHORT_JUMP || (opcode & 0xf0) == 0x70 || (opcode & 0xfc) == 0xe0) {
        *distance = 2 + (int8_t)code.data[1];
        return 2;
    }
    bool is_conditional = opcode == 0x0f && (code.data[1] & 0xf0) == 0x80;
    uint32_t operand;
    unsigned length = 1 + is_conditional + sizeof operand;
    if (!(is_conditional || opcode == CALL || opcode == JUMP) || code.size < length)
        return 0;
    memcpy(&operand, code.data + length - sizeof operand, sizeof operand);
    *distance = length + (int64_t)(int32_t)le32toh(operand);
    return length;
}
