/* Comparing strings without copying them anywhere. A text is an address and a length, and ends at
 * that length or at a NUL. It is read in chunks, and only as far as the answer needs. */
#pragma once

#include "bpf/digest.bpf.h"
#include "bpf/memory.bpf.h"
#include "bpf/texts.h"

enum {
    CHUNK_WORDS = TEXT_CHUNK / sizeof(__u64)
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

static __always_inline long text_glob(__u64 *out, __u64 address, __u64 length, __u64 packed_use,
                                      enum access access)
{
    const struct glob *glob = bpf_map_lookup_elem(&globs, &(__u32){packed_use});
    __u64 states = 1ULL << (packed_use >> 32 & 63);
    for (__u64 at = 0; glob && at < packed_use >> 48; at += TEXT_CHUNK) {
        __u64 words[CHUNK_WORDS + 1];
        long status = read_words(words, CHUNK_WORDS, address, length, at, access);
        if (status != STATUS_OK)
            return status;
#pragma unroll
        for (int i = 0; i < CHUNK_WORDS; i++) {
            states = opaque(glob_word(glob, states, words[i]));
            if (!states || states & GLOB_MATCHED) {
                *out = states;
                return STATUS_OK;
            }
        }
    }
    return STATUS_TOO_LARGE;
}

static __always_inline __u64 hash_more(__u64 hash, __u64 word)
{
    struct mixer mixer = secret_mixer();
    mixer.b ^= hash;
    mix_in(&mixer, word);
    return mixer_finish(&mixer).low;
}

/* The padding of a text must change nothing, but any other 0 counts. */
ROUTINE long word_hash(__u64 *out, __u64 hash, __u64 word, __u64 is_text)
{
    *out = is_text && !word ? hash : hash_more(hash, word);
    return STATUS_OK;
}

static __always_inline long text_hash(__u64 *out, __u64 address, __u64 length, enum access access)
{
    __u64 hash = 0;
    for (__u64 at = 0; at < TEXT_LONGEST; at += TEXT_CHUNK) {
        __u64 words[CHUNK_WORDS + 1];
        long status = read_words(words, CHUNK_WORDS, address, length, at, access);
        if (status != STATUS_OK)
            return status;
#pragma unroll
        for (int i = 0; i < CHUNK_WORDS; i++) {
            __u64 word = words[i];
            if (word)
                hash = opaque(hash_more(hash, word));
            if (!(opaque(word) >> 56)) {
                *out = hash;
                return STATUS_OK;
            }
        }
    }
    return STATUS_TOO_LARGE;
}

/* For the name in a struct sockaddr_un. */
static __always_inline long text_length(__u64 *out, __u64 address, __u64 length, enum access access)
{
    char text[2 * TEXT_CHUNK];
    length = opaque(length);
    long size = length < sizeof text ? read_string(text, length + 1, address, access) : -1;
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
    slot->offset = *end;
    for (int i = 0; i <= ARGV_MOST_WORDS; i++) {
        __u64 pointer = 0;
        long status = load(&pointer, sizeof pointer, address + i * sizeof pointer, access);
        if (status != STATUS_OK && i == 0)
            return status;
        if (status == STATUS_OK && !pointer)
            break;
        __u64 at = opaque(*end);
        if (at >= latest_start + size)
            return STATUS_BAD_ADDRESS;
        char *out = (char *)record + at;
        if (status != STATUS_OK || i == ARGV_MOST_WORDS || at > latest_start + size / 2 ||
            at - slot->offset > size / 2) {
            *out = ARGV_MORE;
            *end += 1;
            break;
        }
        __s64 length = opaque(read_string(out + 1, longest + 2, pointer, access));
        /* Branches would multiply the verifier's paths. */
        __u64 failed = length >> 63;
        __u64 is_cut = (__s64)(longest + 1 - length) >> 63;
        out[0] = (failed &
                  (access == ACCESS_USER_SLEEPING ? STATUS_BAD_ADDRESS : STATUS_PAGE_NOT_PRESENT)) |
                 (is_cut & STATUS_TOO_LARGE);
        out[1] &= ~failed;
        *end += 2 + ((length - 1) & ~((length - 1) >> 63));
    }
    slot->length = *end - slot->offset;
    return STATUS_OK;
}

#define TEXT_ROUTINES(suffix, access)                                                              \
    ROUTINE long text_word_##suffix(__u64 *out, __u64 address, __u64 length, __u64 at)             \
    {                                                                                              \
        return text_word(out, address, length, at, access);                                        \
    }                                                                                              \
    ROUTINE long text_glob_##suffix(__u64 *out, __u64 address, __u64 length, __u64 use)            \
    {                                                                                              \
        return text_glob(out, address, length, use, access);                                       \
    }                                                                                              \
    ROUTINE long text_hash_##suffix(__u64 *out, __u64 address, __u64 length)                       \
    {                                                                                              \
        return text_hash(out, address, length, access);                                            \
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
