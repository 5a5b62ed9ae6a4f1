/* Emits the code that reads what the kernel hands to a program, which depends on how the program is
 * attached. Each leaves its number in r0. */
#pragma once

#include "emit/fetch.h"

enum context_kind {
    CONTEXT_REGISTERS, /* kprobes and uprobes: struct pt_regs */
    CONTEXT_ARGUMENTS, /* fentry and fexit: the argument registers, and then the result */
    CONTEXT_RECORD,    /* tracepoints */
};

struct program_context {
    enum context_kind kind;
    bool at_return;
    bool may_sleep;
    bool guards_nesting;
    bool lacks_cookie;
    size_t first_site_id; /* if it lacks the cookie that would give it */
    bool lacks_compare_and_swap;
    bool has_narrow_scope; /* it tests the cgroup, the PID namespace or the name */
    const struct aggregate_maps *aggregates; /* by index */
    const struct shift *shift;               /* NULL unless the registers have to be worked back */

    /* For CONTEXT_ARGUMENTS. */
    unsigned argument_count;
    uint32_t opaque_slots; /* a bit for each that the verifier lets no program load */
    uint64_t load_bias;
};

void emit_register(const struct site_emitter *emitter, uint64_t number);
/* Not at a return, where the instruction pointer is the caller's. */
void emit_load_bias(const struct site_emitter *emitter);
void emit_record_address(const struct site_emitter *emitter);
void emit_first_site_id(struct assembler *assembler, const struct program_context *context);
