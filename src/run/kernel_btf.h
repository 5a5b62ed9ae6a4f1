/* The BTF of the running kernel and its modules, as fentry programs refer to it. */
#pragma once

#include "run/bpf_calls.h"

/* A zeroed struct is ready. */
struct kernel_btf {
    struct arena arena;
    struct btf_object *objects;
};

enum {
    PROTOTYPE_MOST_ARGUMENTS = 8
};

/* A function whose arguments and result each fit one register. */
struct prototype {
    struct program_flavour flavour; /* of a program for its entry */
    unsigned argument_count;
    uint8_t argument_bits[PROTOTYPE_MOST_ARGUMENTS];
    /* A bit for each argument, and then the result, that the verifier lets no program load. */
    uint32_t opaque_slots;
};

void kernel_btf_deinit(struct kernel_btf *btf);

/* `module` may be NULL. False if there is no BTF, no such function, or it is not that plain. */
bool kernel_btf_prototype(struct kernel_btf *btf, const char *module, const char *function,
                          struct prototype *prototype);
