#include "run/programs.h"

#include <errno.h>
#include <unistd.h>

#include "emit/link.h"
#include "emit/wrapper.h"

enum {
    LOG_LINES_SHOWN = 30
};

static struct error *explain_too_large(const struct point *point)
{
    return error_hint(error_create(ERROR_FAILED, "the probe on %s is too large for the kernel",
                                   point->sites[0]->symbol),
                      "read fewer values there, or use a shorter filter or fewer actions%s",
                      point->site_count > 1 ? "; all probes on one instruction count together"
                                            : "");
}

static void add_log(struct error *error, struct buffer *log)
{
    const char *text = buffer_text(log);
    size_t start = log->length;
    for (int lines = 0; start > 0 && (text[start - 1] != '\n' || lines++ < LOG_LINES_SHOWN);)
        start--;
    for (const char *line = text + start; *line;) {
        size_t length = strcspn(line, "\n");
        error_hint(error, "%.*s", (int)length, line);
        line += length + (line[length] == '\n');
    }
}

static struct error *explain_refusal(const struct point *point, const struct assembler *program,
                                     struct program_flavour flavour, int number, bool show_log)
{
    if (number == EPERM)
        return error_not_permitted();
    /* It hides the helper that reads the kernel's memory, so the verifier knows no such call. */
    if (number == EINVAL)
        TRY(features_require_unlocked());
    /* The verifier of Linux 6.1 reports too many branches as EFAULT. */
    if (number == E2BIG || number == EFAULT)
        return explain_too_large(point);
    if (number == EMFILE)
        return error_from_errno(number, "cannot load the BPF programs");
    if (number == ENOMEM)
        return error_hint(error_from_errno(number, "cannot load the BPF programs"),
                          "free some memory, raise the cgroup's limit on it, or probe fewer sites");
    struct error *error =
        error_create(ERROR_FAILED, "the kernel refused the BPF program that xprobe made for %s",
                     point->sites[0]->probe->event);
    if (!show_log)
        return error_hint(error, "this is a bug in xprobe; -v shows the verifier's reason");
    CLEANUP(buffer_deinit) struct buffer log = {0};
    int fd = bpf_load_probe(program, flavour, &log);
    if (fd >= 0)
        close(fd);
    add_log(error, &log);
    return error;
}

/* Inlining takes a little more of the stack, and of the verifier's patience. */
static struct error *load(const struct routines *routines, struct assembler *program,
                          struct program_flavour flavour, int *fd)
{
    CLEANUP(assembler_deinit) struct assembler inlined = {0};
    TRY(link_inline(routines, program, &inlined));
    if (inlined.count) {
        TRY(link_append(routines, &inlined));
        *fd = bpf_load_probe(&inlined, flavour, NULL);
        if (*fd >= 0)
            return NULL;
    }
    TRY(link_append(routines, program));
    *fd = bpf_load_probe(program, flavour, NULL);
    return NULL;
}

/* `*fd` is a descriptor, or a negative errno. */
static struct error *load_once(struct programs *programs, struct assembler *program,
                               struct program_flavour flavour, int *fd)
{
    CLEANUP(buffer_deinit) struct buffer key = {0};
    buffer_add(&key, &flavour, sizeof flavour);
    buffer_add(&key, program->instructions, program->count * sizeof(struct bpf_insn));
    for (size_t i = 0; i < program->call_count; i++)
        buffer_add(&key, program->calls[i].routine, strlen(program->calls[i].routine) + 1);
    struct arena *arena = &programs->arena;
    void **known = table_at(&programs->by_code, arena, key.data, key.length);
    if (*known) {
        *fd = *(int *)*known;
        return NULL;
    }
    TRY(load(programs->routines, program, flavour, fd));
    *known = arena_copy(arena, fd, sizeof *fd);
    if (*fd >= 0) {
        programs->fds = arena_grow(arena, programs->fds, programs->count, sizeof *fd);
        programs->fds[programs->count++] = *fd;
    }
    return NULL;
}

struct error *programs_get(struct programs *programs, const struct point *point,
                           struct program_request request, int *fd)
{
    request.context.first_site_id = point->first_site_id;
    request.context.guards_nesting = programs->guards_nesting;
    request.context.lacks_cookie |= !programs->features->attach_cookies || programs->has_one_point;
    request.context.has_narrow_scope = programs->has_narrow_scope;
    request.context.lacks_compare_and_swap = !programs->features->compare_and_swap;
    request.context.aggregates = programs->aggregates;
    request.context.shift = request.context.at_return ? NULL : point->sites[0]->shift;
    request.context.may_sleep =
        point_object(point)->kind == OBJECT_PROGRAM && programs->features->sleepable_uprobes;
    request.flavour.flags = request.context.may_sleep ? BPF_F_SLEEPABLE : 0;

    CLEANUP(assembler_deinit) struct assembler program = {0};
    emit_wrapped_program(&program, point->sites, point->site_count, &request.context);
    if (program.jump_too_far)
        return explain_too_large(point);
    TRY(load_once(programs, &program, request.flavour, fd));
    if (*fd >= 0 || request.may_be_refused)
        return NULL;
    return explain_refusal(point, &program, request.flavour, -*fd, programs->show_verifier_log);
}

void programs_deinit(struct programs *programs)
{
    for (size_t i = 0; i < programs->count; i++)
        close(programs->fds[i]);
    arena_deinit(&programs->arena);
}

uint64_t programs_skipped_hits(const struct programs *programs)
{
    uint64_t skipped = 0;
    for (size_t i = 0; i < programs->count; i++)
        skipped += bpf_skipped_runs(programs->fds[i]);
    return skipped;
}
