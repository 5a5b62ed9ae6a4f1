/* Disassembly by objdump, which the decoders are checked against. */
#pragma once

#include <stdbool.h>

#include "base/reader.h"

struct listed {
    const char *line;
    uint64_t address;
    uint8_t bytes[8];
    size_t length;
    char mnemonic[32];
    char operands[128]; /* without a comment or a symbol */
};

/* `pattern` is one of bash's extended patterns. */
bool listed_is(const struct listed *listed, const char *pattern);

/* Runs `check` on each instruction that `command` lists, and sets `*count` to their number. Returns
 * for how many it was true. */
size_t listing_check(const char *command, bool (*check)(const struct listed *), size_t *count);
/* The same for `code`, whose path is put after `command`. */
size_t listing_check_code(const char *command, struct bytes code,
                          bool (*check)(const struct listed *), size_t *count);
