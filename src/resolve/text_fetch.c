#include "resolve/text_fetch.h"

#include <string.h>

enum {
    WORD = sizeof(uint64_t)
};

/* Its length, as far as anything but a NUL tells. */
static const struct fetch *length_of(struct arena *arena, const struct value *string)
{
    const struct fetch *bound = fetch_constant(arena, string->string_read_size - 1);
    const struct fetch *length = string->fetch_length;
    return length ? fetch_select(arena, fetch_binary(arena, FETCH_LESS_UNSIGNED, length, bound),
                                 length, bound)
                  : bound;
}

const struct fetch *text_fetch_length(struct arena *arena, const struct value *string)
{
    const struct fetch *length = length_of(arena, string);
    return string->is_kept ? fetch_at_entry(arena, length) : length;
}

static const struct fetch *call_on_text(struct arena *arena, const struct value *string,
                                        enum fetch_routine routine, size_t offset, uint64_t number)
{
    const struct fetch *call = fetch_call(
        arena,
        (struct fetch){
            .routine = routine,
            .number = number,
            .space = string->string_space,
            .left = fetch_with_constant(arena, FETCH_ADD, string->fetch, offset),
            .right = fetch_with_constant(arena, FETCH_SUBTRACT, length_of(arena, string), offset),
        });
    return string->is_kept ? fetch_at_entry(arena, call) : call;
}

/* A byte behind the NUL may be unavailable, or hold anything. */
static const struct fetch *word_of_bytes(struct arena *arena, const struct value *string, size_t at)
{
    const struct fetch *word = fetch_constant(arena, 0);
    for (size_t i = SMALLER(at + WORD, string->child_count); i-- > at;) {
        const struct fetch *byte = fetch_extend(arena, string->children[i].fetch, 8, false);
        word = fetch_binary(arena, FETCH_OR, byte,
                            fetch_with_constant(arena, FETCH_SHIFT_LEFT, word, 8));
        word = fetch_select(arena, byte, word, fetch_constant(arena, 0));
    }
    return word;
}

/* Padded with NULs, if the word before it had none. */
static const struct fetch *word_at(struct arena *arena, const struct value *string, size_t at)
{
    if (!string->child_count)
        return call_on_text(arena, string, ROUTINE_TEXT_WORD, 0, at);
    if (string->children->size != WORD)
        return word_of_bytes(arena, string, at);
    return at / WORD < string->child_count ? string->children[at / WORD].fetch
                                           : fetch_constant(arena, 0);
}

static size_t bytes_in_children(const struct value *string)
{
    return string->child_count * string->children->size;
}

const struct fetch *text_fetch_starts_with(struct arena *arena, const struct value *string,
                                           const char *bytes, size_t length)
{
    const struct fetch *holds = fetch_constant(arena, 1);
    for (size_t at = ROUND_UP(length, WORD); at > 0;) {
        at -= WORD;
        size_t size = SMALLER(length - at, (size_t)WORD);
        uint64_t expected = 0;
        memcpy(&expected, bytes + at, size);
        const struct fetch *word =
            fetch_extend(arena, word_at(arena, string, at), 8 * (unsigned)size, false);
        holds = fetch_select(arena, fetch_with_constant(arena, FETCH_EQUAL, word, expected), holds,
                             fetch_constant(arena, 0));
    }
    return holds;
}

static const struct fetch *feed(struct arena *arena, const struct glob *glob, uint32_t index,
                                const struct fetch *states, const struct fetch *word)
{
    if (states->op != FETCH_CONSTANT || word->op != FETCH_CONSTANT)
        return fetch_call(arena, (struct fetch){.routine = ROUTINE_WORD_GLOB,
                                                .number = index,
                                                .left = states,
                                                .right = word});
    uint64_t known = states->number;
    for (unsigned shift = 0; shift < 64; shift += 8)
        known = glob_step(glob, known, (uint8_t)(word->number >> shift));
    return fetch_constant(arena, known);
}

const struct fetch *text_fetch_matches(struct arena *arena, const struct value *string,
                                       size_t offset, const struct glob *glob, union glob_use use)
{
    const struct fetch *states = fetch_constant(arena, UINT64_C(1) << use.first_state);
    if (!string->child_count)
        states = call_on_text(arena, string, ROUTINE_TEXT_GLOB, offset, use.packed);
    for (size_t at = 0; string->child_count && at <= bytes_in_children(string); at += WORD)
        states = feed(arena, glob, use.index, states, word_at(arena, string, at));
    return fetch_with_constant(arena, FETCH_SHIFT_RIGHT, states, 63);
}

const struct fetch *text_fetch_hash(struct arena *arena, const struct value *string)
{
    if (!string->child_count)
        return call_on_text(arena, string, ROUTINE_TEXT_HASH, 0, 0);
    const struct fetch *hash = fetch_constant(arena, 0);
    const struct fetch *zero = hash;
    const struct fetch *goes_on = fetch_constant(arena, 1);
    for (size_t at = 0; at < bytes_in_children(string); at += WORD) {
        const struct fetch *word = fetch_select(arena, goes_on, word_at(arena, string, at), zero);
        hash = fetch_call(
            arena, (struct fetch){
                       .routine = ROUTINE_WORD_HASH, .number = true, .left = hash, .right = word});
        if (string->children->size != WORD)
            goes_on = fetch_with_constant(arena, FETCH_SHIFT_RIGHT, word, 56);
    }
    return hash;
}
