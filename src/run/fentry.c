#include "run/fentry.h"

#include <bpf/bpf.h>
#include <errno.h>

#include "run/refusal.h"

static struct error *attach_half(struct attacher *attacher, const struct point *point,
                                 bool at_return, const void *details, int *link)
{
    struct program_request request = *(const struct program_request *)details;
    request.context.at_return = at_return;
    request.flavour.attach_type = at_return ? BPF_TRACE_FEXIT : BPF_TRACE_FENTRY;
    int program;
    TRY(programs_get(attacher->programs, point, request, &program));
    *link = program < 0 ? program : bpf_raw_tracepoint_open(NULL, program);
    return NULL;
}

struct error *fentry_attach(struct attacher *attacher, struct point *point,
                            const struct prototype *prototype, uint64_t load_bias,
                            struct kernel_lists *lists)
{
    /* The kernel ties each program to one function, so a cookie would save nothing. */
    struct program_request request = {
        .flavour = prototype->flavour,
        .context = {.kind = CONTEXT_ARGUMENTS,
                    .lacks_cookie = true,
                    .argument_count = prototype->argument_count,
                    .opaque_slots = prototype->opaque_slots,
                    .load_bias = load_bias},
        .may_be_refused = true,
    };
    size_t earlier = attacher->links->count;
    int refusal;
    TRY(attacher_attach(attacher, point, attach_half, &request, LINK_PLAIN, &refusal));
    if (refusal == EMFILE)
        return refusal_error(point->sites[0], refusal);
    /* For a notrace function, ftrace may take a discarded weak one behind it, which never runs. */
    if (!refusal && kernel_lists_lacks_hook(lists, point->sites[0]->symbol))
        links_truncate(attacher->links, earlier);
    if (attacher->links->count == earlier)
        point->obstacle = "the kernel refuses fentry there";
    else
        attacher_set_way(attacher, point, WAY_FENTRY);
    return NULL;
}
