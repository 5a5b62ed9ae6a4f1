#include "run/programs.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <unistd.h>

#include "emit/program.h"
#include "run/bpf_calls.h"

enum {
    LOG_LINES_SHOWN = 30
};

struct loaded_program {
    const struct bpf_insn *instructions;
    size_t count;
    enum object_kind kind;
    int fd;
};

static struct error *explain_too_large(const struct point *point)
{
    return error_hint(error_create(ERROR_FAILED, "the probe on %s is too large for the kernel",
                                   point->sites[0]->symbol),
                      "read fewer values there");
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
    /* The verifier of Linux 6.1 reports too many branches as EFAULT. */
    if (number == E2BIG || number == EFAULT)
        return explain_too_large(point);
    if (number == EMFILE)
        return error_hint(error_from_errno(number, "cannot load the BPF programs"),
                          "raise the limit on open files (ulimit -n)");
    struct error *error =
        error_create(ERROR_FAILED, "the kernel refused the BPF program that xprobe made for %s",
                     point->sites[0]->probe->event);
    if (!show_log)
        return error_hint(error, "this is a bug in xprobe, unless the kernel is locked down; "
                                 "-v shows the verifier's reason");
    CLEANUP(buffer_deinit) struct buffer log = {0};
    int fd = bpf_load_probe(program, flavour, &log);
    if (fd >= 0)
        close(fd);
    add_log(error, &log);
    return error;
}

static int find_loaded(const struct programs *programs, const struct assembler *program,
                       enum object_kind kind)
{
    for (size_t i = 0; i < programs->count; i++) {
        const struct loaded_program *loaded = &programs->items[i];
        if (loaded->kind == kind && loaded->count == program->count &&
            memcmp(loaded->instructions, program->instructions,
                   program->count * sizeof(struct bpf_insn)) == 0)
            return loaded->fd;
    }
    return -1;
}

static struct error *load_for_point(struct programs *programs, struct point *point,
                                    const struct routines *routines,
                                    const struct features *features, bool show_log)
{
    enum object_kind kind = point_object(point)->kind;
    struct program_flavour flavour = {
        .may_sleep = kind == OBJECT_PROGRAM && features->sleepable_uprobes,
        .for_uprobe_multi = kind == OBJECT_PROGRAM && features->uprobe_multi,
    };
    CLEANUP(assembler_deinit) struct assembler program = {0};
    emit_program(&program, point->sites, point->site_count,
                 &(struct program_context){.may_sleep = flavour.may_sleep});
    if (program.jump_too_far)
        return explain_too_large(point);
    TRY(routines_link(routines, &program));
    point->program_fd = find_loaded(programs, &program, kind);
    if (point->program_fd >= 0)
        return NULL;

    point->program_fd = bpf_load_probe(&program, flavour, NULL);
    if (point->program_fd < 0)
        return explain_refusal(point, &program, flavour, -point->program_fd, show_log);
    struct arena *arena = &programs->arena;
    programs->items = arena_grow(arena, programs->items, programs->count, sizeof *programs->items);
    programs->items[programs->count++] = (struct loaded_program){
        .instructions =
            arena_copy(arena, program.instructions, program.count * sizeof(struct bpf_insn)),
        .count = program.count,
        .kind = kind,
        .fd = point->program_fd,
    };
    return NULL;
}

struct error *programs_load(struct programs *programs, struct points *points,
                            const struct routines *routines, const struct features *features,
                            bool show_verifier_log)
{
    for (size_t i = 0; i < points->count; i++)
        TRY(load_for_point(programs, &points->items[i], routines, features, show_verifier_log));
    return NULL;
}

void programs_deinit(struct programs *programs)
{
    for (size_t i = 0; i < programs->count; i++)
        close(programs->items[i].fd);
    arena_deinit(&programs->arena);
}

uint64_t programs_skipped_hits(const struct programs *programs)
{
    uint64_t skipped = 0;
    for (size_t i = 0; i < programs->count; i++) {
        struct bpf_prog_info info = {0};
        uint32_t size = sizeof info;
        if (bpf_obj_get_info_by_fd(programs->items[i].fd, &info, &size) == 0)
            skipped += info.recursion_misses;
    }
    return skipped;
}
