#include "base/suggest.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

#include "base/buffer.h"

enum {
    LONGEST_NAME = 127,
    MOST_EDITS = 3,
    MOST_LISTED = 24
};

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Insertions, deletions, replacements and swaps of neighbours; case costs nothing. */
static unsigned edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    unsigned rows[3][LONGEST_NAME + 1];
    for (size_t j = 0; j <= b_length; j++)
        rows[0][j] = (unsigned)j;
    for (size_t i = 1; i <= a_length; i++) {
        unsigned *row = rows[i % 3];
        const unsigned *above = rows[(i - 1) % 3];
        row[0] = (unsigned)i;
        for (size_t j = 1; j <= b_length; j++) {
            unsigned cost = above[j - 1] + !same_letter(a[i - 1], b[j - 1]);
            cost = SMALLER(cost, SMALLER(above[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost = SMALLER(cost, rows[(i - 2) % 3][j - 2] + 1);
            row[j] = cost;
        }
    }
    return rows[a_length % 3][b_length];
}

static unsigned distance_if_close(const char *typed, const char *candidate)
{
    size_t typed_length = strlen(typed);
    size_t length = strlen(candidate);
    size_t longer = LARGER(typed_length, length);
    size_t allowed = SMALLER((longer + 1) / 3, (size_t)MOST_EDITS);
    if (longer > LONGEST_NAME || longer - SMALLER(typed_length, length) > allowed ||
        strcmp(typed, candidate) == 0)
        return UINT_MAX;
    unsigned distance = edit_distance(typed, typed_length, candidate, length);
    return distance <= allowed ? distance : UINT_MAX;
}

struct suggestion suggestion_for(const char *typed)
{
    return (struct suggestion){.typed = typed, .distance = UINT_MAX};
}

bool suggestion_would_take(const struct suggestion *suggestion, const char *candidate)
{
    return distance_if_close(suggestion->typed, candidate) < suggestion->distance;
}

void suggestion_offer(struct suggestion *suggestion, const char *candidate)
{
    unsigned distance = distance_if_close(suggestion->typed, candidate);
    if (distance < suggestion->distance) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}

struct error *suggest_among(struct error *error, const char *typed, const char *label,
                            const struct strings *names)
{
    struct suggestion suggestion = suggestion_for(typed);
    CLEANUP(buffer_deinit) struct buffer list = {0};
    for (size_t i = 0; i < names->count; i++) {
        suggestion_offer(&suggestion, names->items[i]);
        if (i < MOST_LISTED)
            buffer_printf(&list, "%s%s", i ? ", " : "", names->items[i]);
    }
    if (names->count > MOST_LISTED)
        buffer_printf(&list, " and %zu more", names->count - MOST_LISTED);
    if (names->count == 0)
        buffer_add_text(&list, "none");
    if (suggestion.best)
        return error_hint(error, "did you mean '%s'? %s: %s", suggestion.best, label,
                          buffer_text(&list));
    return error_hint(error, "%s: %s", label, buffer_text(&list));
}
