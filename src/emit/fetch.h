/* Emits the code that computes a fetch: forward jumps only, and a call for each load. */
#pragma once

#include "emit/assembler.h"
#include "plan/plan.h"

/* Generated code keeps these across calls. */
enum {
    REGISTER_CONTEXT = BPF_REG_6, /* what the kernel hands to the program; see context.h */
    REGISTER_RECORD = BPF_REG_7,
    REGISTER_SITE_ID = BPF_REG_8,
    REGISTER_IN_SCRATCH = BPF_REG_9,
};

/* On the BPF stack. Temporaries are below these. */
enum {
    SLOT_SIZE = 8,
    SLOT_ARMING = -SLOT_SIZE,
    SLOT_KEPT_RECORD = -2 * SLOT_SIZE,
    SLOT_WRITERS = -3 * SLOT_SIZE,
    SLOT_MARKS = SLOT_WRITERS - SITE_MOST_MARK_USES * SLOT_SIZE,
    SLOT_LOADED = SLOT_MARKS - SLOT_SIZE,
};

struct site_emitter {
    struct assembler *assembler;
    const struct site *site;
    const struct program_context *context;
    const struct fetch *diverted; /* the return address, if a kretprobe has already replaced it */
    struct label *no_mark;        /* NULL once the hit has all of its marks */
};

struct fetch_emitter {
    const struct site_emitter *site;
    struct assembler *assembler;
    struct label failed; /* reached with a status in r0 */
    int temporaries;
};

/* The form of a routine that suits `space`. */
const char *pick_routine(const struct fetch_emitter *emitter, const char *name,
                         enum address_space space);

/* Leaves the number in r0. */
void emit_fetch(struct fetch_emitter *emitter, const struct fetch *fetch);
