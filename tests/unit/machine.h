/* A stopped program's registers and memory, and what a fetch means there, worked out in plain C.
 * It shares no arithmetic with src, which is checked against it. */
#pragma once

#include "base/reader.h"
#include "plan/fetch.h"

enum {
    MACHINE_REGISTERS = 16,
    MACHINE_MEMORY_ADDRESS = 0x70000,
};

struct machine {
    uint64_t registers[MACHINE_REGISTERS]; /* by DWARF number */
    uint64_t load_bias;
    struct bytes memory; /* at MACHINE_MEMORY_ADDRESS */
};

/* NULL unless all `size` bytes are in the machine's memory. */
const uint8_t *machine_memory(const struct machine *machine, uint64_t address, size_t size);

/* Fails the test if `fetch` is unavailable, or reads a byte outside the machine's memory. */
uint64_t machine_evaluate(const struct machine *machine, const struct fetch *fetch);

/* Builds a random fetch on the machine's registers and memory, which has at least 8 bytes.
 * `*number` is what it should give, whatever the builders fold. */
const struct fetch *machine_random_fetch(const struct machine *machine, struct arena *arena,
                                         uint64_t *seed, unsigned depth, uint64_t *number);

uint64_t low_bits(uint64_t number, unsigned bits);
