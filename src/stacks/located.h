/* A stack whose addresses have been tied to files, so that it no longer depends on its process. */
#pragma once

#include "bpf/stacks.h"
#include "stacks/code_file.h"
#include "stacks/perf_map.h"

/* Stacks are compared by their bytes, so this has no padding. */
struct located_frame {
    const struct code_file *file; /* NULL in the kernel and in generated code */
    const char *path;             /* instead, of a file that could not be read */
    struct perf_map *perf_map;
    uint64_t address;  /* at link time in a `file`, an offset in a `path`; else as it ran */
    uint64_t is_exact; /* and no return address */
};

struct located_stack {
    uint32_t kind;
    uint32_t end;
    uint32_t site; /* these two as in struct stack_message */
    uint32_t count;
    uint64_t caller;
    struct located_frame frames[STACK_MOST_FRAMES];
};

static inline size_t located_stack_size(const struct located_stack *stack)
{
    return offsetof(struct located_stack, frames) + stack->count * sizeof *stack->frames;
}
