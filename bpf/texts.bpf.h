/* Comparing strings without copying them anywhere. A text is an address and a length, and ends at
 * that length or at a NUL. It is read in chunks, and only as far as the answer needs. */
#pragma once

#include "bpf/digest.bpf.h"
#include "bpf/memory.bpf.h"
#include "bpf/texts.h"

enum {
    CHUNK_WORDS = TEXT_CHUNK / sizeof(__u64),
    /* A STEP gives only one number, so a hash leaves these bits for a status or HASH_GOES_ON. */
    HASH_OUTCOME = 15,
    HASH_GOES_ON = 15,
};

struct {
    __uint(type, BPF_MAP_TYPE_ARRAY);
    __type(key, __u32);
    __type(value, struct glob);
    __uint(max_entries, 1); /* raised before loading */
} globs SEC(".maps");

/* Reads `count` words of a text from `at` on, padded with NULs. `words` has room for one more. */
static __always_inline long read_words(__u64 *words, __u64 count, __u64 address, __u64 length,
                                       __u64 at, enum access access)
{
    for (__u64 i = 0; i <= count; i++)
        words[i] = 0;
    length = opaque(length);
    if (length <= at)
        return STATUS_OK;
    __u64 size = opaque(length - at);
    if (size > count * sizeof *words)
        size = count * sizeof *words;
    if (read_string((char *)words, size + 1, address + at, access) >= 0)
        return STATUS_OK;
    /* A full array needs no NUL, and its mapping may end where the NUL would be. */
    return load(words, size, address + at, access);
}

static __always_inline long text_word(__u64 *out, __u64 address, __u64 length, __u64 at,
                                      enum access access)
{
    __u64 words[2];
    long status = read_words(words, 1, address, length, at, access);
    *out = words[0];
    return status;
}

static __always_inline __u64 glob_word(const struct glob *glob, __u64 states, __u64 word)
{
#pragma unroll
    for (int i = 0; i < 64; i += 8)
        states = glob_step(glob, states, word >> i);
    return states;
}

ROUTINE long word_glob(__u64 *out, __u64 states, __u64 word, __u64 index)
{
    const struct glob *glob = bpf_map_lookup_elem(&globs, &(__u32){index});
    *out = glob ? glob_word(glob, states, word) : 0;
    return STATUS_OK;
}

/* A failure is given as a match together with its status. */
static __always_inline __u64 glob_chunk(__u64 states, __u64 address, __u64 length, __u64 at,
                                        __u64 index, enum access access)
{
    const struct glob *glob = bpf_map_lookup_elem(&globs, &(__u32){index});
    __u64 words[CHUNK_WORDS + 1];
    long status = read_words(words, CHUNK_WORDS, address, length, at, access);
    if (!glob || status != STATUS_OK)
        return GLOB_MATCHED | status;
    for (int i = 0; i < CHUNK_WORDS && states; i++) {
        states = glob_word(glob, states, words[i]);
        if (states & GLOB_MATCHED)
            return GLOB_MATCHED;
    }
    return states;
}

typedef __u64 glob_chunk_step(__u64 states, __u64 address, __u64 length, __u64 at, __u64 index);

static __always_inline long text_glob(__u64 *out, __u64 address, __u64 length, __u64 packed_use,
                                      glob_chunk_step *step)
{
    __u64 states = 1ULL << (packed_use >> 32 & 63);
    for (__u64 at = 0; at < packed_use >> 48; at += TEXT_CHUNK) {
        states = step(states, address, length, at, packed_use);
        if ((__s64)states <= 0) {
            *out = states & GLOB_MATCHED;
            return states & ~GLOB_MATCHED;
        }
    }
    return STATUS_TOO_LARGE;
}

static __always_inline __u64 hash_more(__u64 hash, __u64 word)
{
    struct mixer mixer = secret_mixer();
    mixer.b ^= hash;
    mix_in(&mixer, word);
    return mixer_finish(&mixer).low & ~(__u64)HASH_OUTCOME;
}

/* The padding of a text must change nothing, but any other 0 counts. */
ROUTINE long word_hash(__u64 *out, __u64 hash, __u64 word, __u64 is_text)
{
    *out = is_text && !word ? hash : hash_more(hash, word);
    return STATUS_OK;
}

static __always_inline __u64 hash_chunk(__u64 hash, __u64 address, __u64 length, __u64 at,
                                        enum access access)
{
    __u64 words[CHUNK_WORDS + 1];
    long status = read_words(words, CHUNK_WORDS, address, length, at, access);
    if (status != STATUS_OK)
        return status;
    for (int i = 0; i < CHUNK_WORDS; i++) {
        if (words[i])
            hash = hash_more(hash, words[i]);
        if (!(words[i] >> 56))
            return hash | STATUS_OK;
    }
    return hash | HASH_GOES_ON;
}

typedef __u64 hash_chunk_step(__u64 hash, __u64 address, __u64 length, __u64 at);

static __always_inline long text_hash(__u64 *out, __u64 address, __u64 length,
                                      hash_chunk_step *step)
{
    __u64 hash = 0;
    for (__u64 at = 0; at < TEXT_LONGEST; at += TEXT_CHUNK) {
        __u64 result = step(hash, address, length, at);
        hash = result & ~(__u64)HASH_OUTCOME;
        if ((result & HASH_OUTCOME) != HASH_GOES_ON) {
            *out = hash;
            return result & HASH_OUTCOME;
        }
    }
    return STATUS_TOO_LARGE;
}

/* For the name in a struct sockaddr_un. */
static __always_inline long text_length(__u64 *out, __u64 address, __u64 length, enum access access)
{
    /* Linux 5.10 lets a read of a variable size go only to a stack that has been written. */
    __u64 text[2 * CHUNK_WORDS] = {0};
    length = opaque(length);
    long size = length < sizeof text ? read_string((char *)text, length + 1, address, access) : -1;
    *out = size > 0 ? size - 1 : 0;
    return size < 0 ? why_unreadable(access, address) : STATUS_OK;
}

/* Appends an argv to `record`. Its bounds are as in memory.bpf.h. Half of `size` is for words to
 * start in, so that the verifier can see that one of the other half's length fits. */
static __always_inline long append_words(struct record *record, struct record_string *slot,
                                         __u64 address, __u64 size, __u64 latest_start,
                                         enum access access)
{
    volatile __u32 *end = &record->size;
    __u64 longest = size / 2 - 4;
    bool is_cut = false;
    slot->offset = *end;
    for (int i = 0; i <= ARGV_MOST_WORDS; i++) {
        __u64 pointer = 0;
        long status = load(&pointer, sizeof pointer, address + i * sizeof pointer, access);
        if (status != STATUS_OK && i == 0)
            return status;
        if (status == STATUS_OK && !pointer)
            break;
        __u64 at = opaque(*end);
        if (status != STATUS_OK || i == ARGV_MOST_WORDS || at > latest_start + size / 2 ||
            *end - slot->offset > size / 2) {
            is_cut = true;
            break;
        }
        char *out = (char *)record + at;
        __s64 length = opaque(read_string(out + 1, longest + 2, pointer, access));
        /* Branches would multiply the verifier's paths. */
        __u64 failed = length >> 63;
        __u64 too_long = (__s64)(longest + 1 - length) >> 63;
        out[0] = (failed &
                  (access == ACCESS_USER_SLEEPING ? STATUS_BAD_ADDRESS : STATUS_PAGE_NOT_PRESENT)) |
                 (too_long & STATUS_TOO_LARGE);
        out[1] &= ~failed;
        *end += 2 + ((length - 1) & ~((length - 1) >> 63));
    }
    __u64 last = opaque(*end);
    if (is_cut && last < latest_start + size) {
        *((char *)record + last) = ARGV_MORE;
        *end += 1;
    }
    slot->length = *end - slot->offset;
    return STATUS_OK;
}

#define TEXT_ROUTINES(suffix, access)                                                              \
    ROUTINE long text_word_##suffix(__u64 *out, __u64 address, __u64 length, __u64 at)             \
    {                                                                                              \
        return text_word(out, address, length, at, access);                                        \
    }                                                                                              \
    STEP __u64 glob_chunk_##suffix(__u64 states, __u64 address, __u64 length, __u64 at,            \
                                   __u64 index)                                                    \
    {                                                                                              \
        return glob_chunk(states, address, length, at, index, access);                             \
    }                                                                                              \
    ROUTINE long text_glob_##suffix(__u64 *out, __u64 address, __u64 length, __u64 use)            \
    {                                                                                              \
        return text_glob(out, address, length, use, glob_chunk_##suffix);                          \
    }                                                                                              \
    STEP __u64 hash_chunk_##suffix(__u64 hash, __u64 address, __u64 length, __u64 at)              \
    {                                                                                              \
        return hash_chunk(hash, address, length, at, access);                                      \
    }                                                                                              \
    ROUTINE long text_hash_##suffix(__u64 *out, __u64 address, __u64 length)                       \
    {                                                                                              \
        return text_hash(out, address, length, hash_chunk_##suffix);                               \
    }                                                                                              \
    ROUTINE long text_length_##suffix(__u64 *out, __u64 address, __u64 length)                     \
    {                                                                                              \
        return text_length(out, address, length, access);                                          \
    }                                                                                              \
    ROUTINE long argv_##suffix(struct record *record, struct record_string *slot, __u64 address,   \
                               __u64 size, __u64 latest_start)                                     \
    {                                                                                              \
        return append_words(record, slot, address, size, latest_start, access);                    \
    }

TEXT_ROUTINES(user, ACCESS_USER)
TEXT_ROUTINES(user_sleeping, ACCESS_USER_SLEEPING)
TEXT_ROUTINES(by_address, ACCESS_BY_ADDRESS)
