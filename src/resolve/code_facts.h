/* What has been worked out about an image's machine code, kept for the next site that asks. Each
 * part belongs to the module that names its type, and lives in the image's arena. */
#pragma once

#include "base/table.h"
#include "image/image.h"

struct code_facts {
    struct data_flow *data_flow; /* of the last function, whose memory the next one reuses */
    struct patch_tables *patch_tables;
    struct branch_index *branches;
    struct far_targets *far_targets;
    struct table callers;        /* by the callee's entry */
    struct table unit_calls;     /* by unit */
    struct table function_exits; /* by entry */
    uint64_t return_thunk;
};

static inline struct code_facts *code_facts_of(struct image *image)
{
    if (!image->code_facts)
        image->code_facts = arena_alloc(&image->arena, sizeof *image->code_facts);
    return image->code_facts;
}
