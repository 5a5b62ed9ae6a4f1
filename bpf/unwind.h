/* One step up a user stack. A BPF program and src/stacks take the same steps, by the same rules:
 * the first through the thread's memory, and the second through a copy of it. */
#pragma once

#include "bpf/calls.h"

#define UNWIND_INLINE static inline __attribute__((always_inline))

enum unwind_base {
    BASE_STACK_POINTER,
    BASE_FRAME_POINTER,
    BASE_EXTRA, /* the link register, or rbx on x86-64 */
    BASE_FRAME_ADDRESS,
    BASE_KINDS
};

/* Why a stack ends. */
enum stack_end {
    END_NOT_YET,
    END_COMPLETE,
    END_TOO_DEEP,
    END_UNREADABLE,
    END_NO_RULE,
    END_UNKNOWN_CODE,
    END_NOT_COPIED,
    END_TO_BE_LEARNED,
};

/* A base plus an offset, or what lies there. Masks pick the base, so that it takes no branch. */
struct recipe {
    __s32 offset;
    __s8 masks[BASE_KINDS];
    __u32 loads;
};

/* From the registers at one address to those of the caller. */
struct unwind_rule {
    /* Unless it is 0, where a word that tells the file from others is: one may take its place. */
    __u64 witness_address;
    __u64 witness;
    struct recipe frame_address;
    struct recipe code;
    struct recipe frame_pointer;
    struct recipe extra;
    __u32 end;
    __u32 is_signal; /* the next address is then of an instruction, and not behind a call */
};

enum {
    RULE_OF_SYMBOL = 2
};

struct rule_key {
    __u64 space;
    __u64 code;
    __u64 is_exact; /* or RULE_OF_SYMBOL */
};

struct unwind_state {
    struct rule_key at;
    __u64 bases[BASE_KINDS];
};

/* Returns 0 if it could. */
typedef long word_reader(const void *context, __u64 address, __u64 *word);

UNWIND_INLINE __u64 recipe_follow(const struct recipe *recipe, const __u64 *bases,
                                  word_reader *read, const void *context, long *failed)
{
    __u64 word = (__u64)(__s64)recipe->offset;
    for (int i = 0; i < BASE_KINDS; i++)
        word += bases[i] & (__u64)(__s64)recipe->masks[i];
    if (recipe->loads)
        *failed |= read(context, word, &word);
    return word;
}

/* Returns an enum stack_end. `code_mask` takes a signature off a return address. */
UNWIND_INLINE __u32 unwind_step(struct unwind_state *state, const struct unwind_rule *rule,
                                __u64 code_mask, word_reader *read, const void *context)
{
    __u64 *bases = state->bases;
    long failed = 0;
    long lost_register = 0;
    bases[BASE_FRAME_ADDRESS] = recipe_follow(&rule->frame_address, bases, read, context, &failed);
    state->at.code = recipe_follow(&rule->code, bases, read, context, &failed) & code_mask;
    __u64 frame_pointer = recipe_follow(&rule->frame_pointer, bases, read, context, &lost_register);
    bases[BASE_EXTRA] = recipe_follow(&rule->extra, bases, read, context, &lost_register);
    bases[BASE_FRAME_POINTER] = frame_pointer;
    bases[BASE_STACK_POINTER] = bases[BASE_FRAME_ADDRESS];
    state->at.is_exact = rule->is_signal;
    if (failed)
        return END_UNREADABLE;
    return state->at.code ? END_NOT_YET : END_COMPLETE;
}

/* Where the call with that frame really returns to, or else `code`. The frames fall as the index
 * rises, and a search without branches keeps the verifier to one path. */
UNWIND_INLINE __u64 undivert(const struct pending_uretprobes *pending, __u64 frame, __u64 code)
{
    __u64 index = 0;
    for (__u64 step = MOST_PENDING_URETPROBES / 2; step; step /= 2) {
        __u64 next = (index + step) % MOST_PENDING_URETPROBES;
        __u64 goes_on = (next - pending->count) & ~(pending->frames[next] - frame);
        __asm__ volatile("" : "+r"(goes_on));
        goes_on = (__u64)((__s64)goes_on >> 63);
        __asm__ volatile("" : "+r"(goes_on));
        index += step & goes_on;
        __asm__ volatile("" : "+r"(index));
    }
    index %= MOST_PENDING_URETPROBES;
    return pending->count && pending->frames[index] == frame ? pending->return_addresses[index]
                                                             : code;
}
