/* Emits the code for a site's fetches: its guard, and the capture of each value into a record. */
#pragma once

#include "emit/assembler.h"
#include "plan/plan.h"

/* Generated code keeps these across calls. */
enum {
    REGISTER_CONTEXT = BPF_REG_6, /* the traced code's struct pt_regs */
    REGISTER_RECORD = BPF_REG_7,
    REGISTER_SITE_ID = BPF_REG_8,
    REGISTER_IN_SCRATCH = BPF_REG_9,
};

struct site_emitter {
    struct assembler *assembler;
    const struct site *site;
    bool may_sleep;
};

/* Jumps to `skip` if the site's guard does not hold. */
void emit_guard(const struct site_emitter *emitter, struct label *skip);

/* Always sets the value's status, and always falls through to what comes next. */
void emit_value(const struct site_emitter *emitter, const struct value *value);
/* The same for a block. */
void emit_block(const struct site_emitter *emitter, const struct block *block);
