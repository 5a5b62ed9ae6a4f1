#include "arch/relocation.h"

#include <elf.h>
#include <string.h>

#include "base/attributes.h"

enum origin {
    FROM_ZERO,
    FROM_PLACE,
    FROM_PAGE, /* between the 4K pages of both */
    FROM_TOC,
};

/* `width` bits of the distance, from bit `shift` up, go to bit `position` of a number of `size`
 * bytes. A type that fills two fields has two rules. */
struct rule {
    unsigned type;
    enum origin origin;
    uint8_t size, shift, width, position;
    uint16_t rounding; /* makes up for a lower half that is added with its sign */
};

#define WHOLE(bytes) bytes, 0, 8 * (bytes), 0, 0

static const struct rule x86_64_rules[] = {
    {R_X86_64_32, FROM_ZERO, WHOLE(4)},     {R_X86_64_64, FROM_ZERO, WHOLE(8)},
    {R_X86_64_32S, FROM_ZERO, WHOLE(4)},    {R_X86_64_PC32, FROM_PLACE, WHOLE(4)},
    {R_X86_64_PLT32, FROM_PLACE, WHOLE(4)}, {R_X86_64_PC64, FROM_PLACE, WHOLE(8)},
};

static const struct rule ppc64_rules[] = {
    {R_PPC64_ADDR32, FROM_ZERO, WHOLE(4)},
    {R_PPC64_ADDR64, FROM_ZERO, WHOLE(8)},
    {R_PPC64_UADDR32, FROM_ZERO, WHOLE(4)},
    {R_PPC64_UADDR64, FROM_ZERO, WHOLE(8)},
    {R_PPC64_REL32, FROM_PLACE, WHOLE(4)},
    {R_PPC64_REL64, FROM_PLACE, WHOLE(8)},
    {R_PPC64_REL24, FROM_PLACE, 4, 2, 24, 2, 0},
    {116 /* R_PPC64_REL24_NOTOC, newer than glibc 2.36's elf.h */, FROM_PLACE, 4, 2, 24, 2, 0},
    {R_PPC64_REL14, FROM_PLACE, 4, 2, 14, 2, 0},
    {R_PPC64_REL16_LO, FROM_PLACE, WHOLE(2)},
    {R_PPC64_REL16_HA, FROM_PLACE, 2, 16, 16, 0, 0x8000},
    {R_PPC64_TOC16, FROM_TOC, WHOLE(2)},
    {R_PPC64_TOC16_LO, FROM_TOC, WHOLE(2)},
    {R_PPC64_TOC16_HA, FROM_TOC, 2, 16, 16, 0, 0x8000},
    {R_PPC64_TOC16_DS, FROM_TOC, 2, 2, 14, 2, 0},
    {R_PPC64_TOC16_LO_DS, FROM_TOC, 2, 2, 14, 2, 0},
};

static const struct rule arm64_rules[] = {
    {R_AARCH64_ABS32, FROM_ZERO, WHOLE(4)},
    {R_AARCH64_ABS64, FROM_ZERO, WHOLE(8)},
    {R_AARCH64_PREL32, FROM_PLACE, WHOLE(4)},
    {R_AARCH64_PREL64, FROM_PLACE, WHOLE(8)},
    {R_AARCH64_CALL26, FROM_PLACE, 4, 2, 26, 0, 0},
    {R_AARCH64_JUMP26, FROM_PLACE, 4, 2, 26, 0, 0},
    {R_AARCH64_CONDBR19, FROM_PLACE, 4, 2, 19, 5, 0},
    {R_AARCH64_TSTBR14, FROM_PLACE, 4, 2, 14, 5, 0},
    {R_AARCH64_ADR_PREL_PG_HI21, FROM_PAGE, 4, 12, 2, 29, 0},
    {R_AARCH64_ADR_PREL_PG_HI21, FROM_PAGE, 4, 14, 19, 5, 0},
    {R_AARCH64_ADD_ABS_LO12_NC, FROM_ZERO, 4, 0, 12, 10, 0},
    {R_AARCH64_LDST8_ABS_LO12_NC, FROM_ZERO, 4, 0, 12, 10, 0},
    {R_AARCH64_LDST16_ABS_LO12_NC, FROM_ZERO, 4, 1, 11, 10, 0},
    {R_AARCH64_LDST32_ABS_LO12_NC, FROM_ZERO, 4, 2, 10, 10, 0},
    {R_AARCH64_LDST64_ABS_LO12_NC, FROM_ZERO, 4, 3, 9, 10, 0},
    {R_AARCH64_LDST128_ABS_LO12_NC, FROM_ZERO, 4, 4, 8, 10, 0},
};

static const struct rule *rules_for(unsigned machine, size_t *count)
{
    switch (machine) {
    case EM_X86_64:
        *count = ARRAY_LENGTH(x86_64_rules);
        return x86_64_rules;
    case EM_PPC64:
        *count = ARRAY_LENGTH(ppc64_rules);
        return ppc64_rules;
    default:
        *count = machine == EM_AARCH64 ? ARRAY_LENGTH(arm64_rules) : 0;
        return arm64_rules;
    }
}

static uint64_t distance(const struct relocation *relocation, enum origin origin)
{
    const uint64_t page = ~UINT64_C(0xfff);
    switch (origin) {
    case FROM_PLACE:
        return relocation->target - relocation->place;
    case FROM_PAGE:
        return (relocation->target & page) - (relocation->place & page);
    case FROM_TOC:
        return relocation->target - relocation->toc;
    default:
        return relocation->target;
    }
}

bool relocation_apply(const struct relocation *relocation, uint8_t *bytes, size_t room)
{
    size_t count;
    const struct rule *rules = rules_for(relocation->machine, &count);
    /* Type 0 does nothing, on every architecture. */
    bool is_applied = relocation->type == 0;
    for (const struct rule *rule = rules; rule < rules + count; rule++) {
        if (rule->type != relocation->type || rule->size > room)
            continue;
        uint64_t field = (distance(relocation, rule->origin) + rule->rounding) >> rule->shift;
        uint64_t mask = UINT64_MAX >> (64 - rule->width) << rule->position;
        uint64_t number = 0;
        memcpy(&number, bytes, rule->size);
        number = (number & ~mask) | (field << rule->position & mask);
        memcpy(bytes, &number, rule->size);
        is_applied = true;
    }
    return is_applied;
}

bool relocation_enters_locally(const struct relocation *relocation)
{
    return relocation->machine == EM_PPC64 && relocation->type == R_PPC64_REL24;
}
