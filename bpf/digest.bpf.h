/* The 128-bit digest of a record, by SipHash's rounds. The secret is drawn anew for each trace, so
 * a traced program cannot aim for two keys with one digest. */
#pragma once

#include "bpf/digest.h"
#include "bpf/record.h"
#include "bpf/routine.bpf.h"

struct mixer {
    __u64 a, b, c, d;
};

static __always_inline __u64 rotate(__u64 word, unsigned bits)
{
    return word << bits | word >> (64 - bits);
}

static __always_inline void stir(struct mixer *mixer)
{
    mixer->a += mixer->b;
    mixer->c += mixer->d;
    mixer->b = rotate(mixer->b, 13) ^ mixer->a;
    mixer->d = rotate(mixer->d, 16) ^ mixer->c;
    mixer->a = rotate(mixer->a, 32) + mixer->d;
    mixer->c += mixer->b;
    mixer->b = rotate(mixer->b, 17) ^ mixer->c;
    mixer->d = rotate(mixer->d, 21) ^ mixer->a;
    mixer->c = rotate(mixer->c, 32);
}

static __always_inline void mix_in(struct mixer *mixer, __u64 word)
{
    mixer->d ^= word;
    stir(mixer);
    mixer->a ^= word;
}

static __always_inline struct mixer secret_mixer(void)
{
    return (struct mixer){settings.digest_secret[0], settings.digest_secret[1],
                          settings.digest_secret[2], settings.digest_secret[3]};
}

static __always_inline struct digest mixer_finish(struct mixer *mixer)
{
    mixer->c = ~mixer->c;
    stir(mixer);
    stir(mixer);
    stir(mixer);
    return (struct digest){mixer->a ^ mixer->b, mixer->c ^ mixer->d};
}

/* Of the bytes from `site` on, which must all be set. `largest` bounds them for the verifier, and
 * is a multiple of 8. */
static __always_inline struct digest digest_of(const struct record *record, __u64 largest)
{
    struct mixer mixer = secret_mixer();
    __u64 left = record->size - __builtin_offsetof(struct record, site);
    for (__u64 at = __builtin_offsetof(struct record, site); at < largest; at += sizeof(__u64)) {
        __u64 word = *(const __u64 *)((const char *)record + at);
        left = opaque(left);
        if (left <= sizeof word) {
            mix_in(&mixer, word << (64 - 8 * left) % 64);
            break;
        }
        mix_in(&mixer, word);
        left -= sizeof word;
    }
    return mixer_finish(&mixer);
}
