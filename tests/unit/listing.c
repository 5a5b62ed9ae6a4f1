#include "tests/unit/listing.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/attributes.h"
#include "tests/unit/check.h"

/* "ADDRESS:\tCODE\tMNEMONIC OPERANDS", where the code is bytes or whole words. */
static bool parse(const char *line, struct listed *listed)
{
    char *at;
    *listed = (struct listed){.line = line, .address = strtoull(line, &at, 16)};
    const char *text = strncmp(at, ":\t", 2) == 0 ? strchr(at + 2, '\t') : NULL;
    for (at += 2; text && isxdigit((unsigned char)*at); at++) {
        const char *digit = at;
        uint64_t number = strtoull(digit, &at, 16);
        for (; digit < at && listed->length < sizeof listed->bytes; digit += 2, number >>= 8)
            listed->bytes[listed->length++] = (uint8_t)number;
    }
    if (!text || sscanf(text, "%31s %127[^\n\t<]", listed->mnemonic, listed->operands) < 1)
        return false;
    char *comment = strstr(listed->operands, "//");
    if (comment)
        *comment = '\0';
    return listed->mnemonic[0] != '.';
}

bool listed_is(const struct listed *listed, const char *pattern)
{
    return fnmatch(pattern, listed->mnemonic, FNM_EXTMATCH) == 0;
}

size_t listing_check(const char *command, bool (*check)(const struct listed *), size_t *count)
{
    FILE *listing = popen(command, "r"); /* NOLINT(cert-env33-c): the commands are fixed */
    CHECK(listing, "cannot run %s", command);
    size_t known = 0;
    *count = 0;
    struct listed listed;
    for (char line[512]; fgets(line, sizeof line, listing);) {
        if (parse(line, &listed)) {
            known += check(&listed);
            ++*count;
        }
    }
    CHECK(pclose(listing) == 0, "%s failed", command);
    return known;
}

size_t listing_check_code(const char *command, struct bytes code,
                          bool (*check)(const struct listed *), size_t *count)
{
    CLEANUP(arena_deinit) struct arena arena = {0};
    FILE *file = tmpfile();
    CHECK(file && fwrite(code.data, 1, code.size, file) == code.size && fflush(file) == 0,
          "cannot write the code to a file");
    size_t known =
        listing_check(arena_printf(&arena, "%s /dev/fd/%d", command, fileno(file)), check, count);
    assert_int_equal(fclose(file), 0);
    return known;
}
