#include "plan/glob.h"

enum {
    BYTES = 256,
    LONGEST_CHARACTER = 4
};

static bool is_continuation(unsigned byte)
{
    return byte >> 6 == 2;
}

const char *glob_take_prefix(const char *pattern, struct buffer *prefix)
{
    while (*pattern && !strchr("*?[", *pattern)) {
        pattern += pattern[0] == '\\' && pattern[1];
        buffer_add_char(prefix, *pattern++);
    }
    return pattern;
}

static unsigned take_byte(const char **pattern)
{
    *pattern += (*pattern)[0] == '\\' && (*pattern)[1];
    return (unsigned char)*(*pattern)++;
}

/* The bracket is already taken. */
static const char *take_set(const char **pattern, bool *members)
{
    bool is_negated = **pattern == '!' || **pattern == '^';
    *pattern += is_negated;
    if ((*pattern)[0] == '[' && (*pattern)[1] == ':')
        return "it has a class such as [:digit:]; write a range, as in [0-9]";
    do {
        if (!**pattern)
            return "it has a '[' without its ']'; a plain one is written [[]";
        unsigned first = take_byte(pattern);
        unsigned last = first;
        if ((*pattern)[0] == '-' && (*pattern)[1] && (*pattern)[1] != ']') {
            ++*pattern;
            last = take_byte(pattern);
        }
        if (first >= BYTES / 2 || last >= BYTES / 2)
            return "only ASCII characters can stand between '[' and ']'";
        for (unsigned byte = first; byte <= last; byte++)
            members[byte] = true;
    } while (**pattern != ']');
    ++*pattern;
    for (unsigned byte = 1; is_negated && byte < BYTES; byte++)
        members[byte] = !members[byte] && !is_continuation(byte);
    return NULL;
}

/* A step that takes any character stays where it is for the rest of that character's bytes. */
static const char *add_step(const char **pattern, struct glob *glob, unsigned state)
{
    bool members[BYTES] = {0};
    bool is_wild = **pattern == '?' || **pattern == '[';
    bool is_set = **pattern == '[';
    unsigned first = take_byte(pattern);
    const char *problem = is_set ? take_set(pattern, members) : NULL;
    for (unsigned byte = 1; byte < BYTES; byte++) {
        bool enters = is_set ? members[byte] : is_wild ? !is_continuation(byte) : byte == first;
        glob->enter[byte] |= (uint64_t)enters << state;
        glob->keep[byte] |= (uint64_t)(is_wild && is_continuation(byte)) << state;
    }
    return problem;
}

const char *glob_compile(const char *pattern, struct glob *glob, union glob_use *use)
{
    unsigned state = 0;
    bool ends_in_star = false;
    bool has_inner_star = false;
    while (*pattern) {
        has_inner_star |= ends_in_star && *pattern != '*';
        ends_in_star = *pattern == '*';
        for (unsigned byte = 1; ends_in_star && byte < BYTES; byte++)
            glob->keep[byte] |= UINT64_C(1) << state;
        pattern += ends_in_star;
        if (!ends_in_star && state == GLOB_MOST_STEPS)
            return "it has more than 62 characters from its first wildcard on; join two with &&";
        const char *problem = ends_in_star ? NULL : add_step(&pattern, glob, ++state);
        if (problem)
            return problem;
    }
    if (!ends_in_star)
        glob->enter[0] = UINT64_C(1) << ++state;
    use->first_state = (uint16_t)(63 - state);
    use->longest_text = (uint16_t)(has_inner_star ? TEXT_LONGEST : LONGEST_CHARACTER * state + 1);
    for (unsigned byte = 0; byte < BYTES; byte++) {
        glob->enter[byte] <<= use->first_state;
        glob->keep[byte] = glob->keep[byte] << use->first_state | GLOB_MATCHED;
    }
    return NULL;
}
