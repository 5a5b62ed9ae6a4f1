#include "emit/link.h"

#include <bpf/btf.h>

/* In instructions. Loading takes longer for each, and a long program gains little. */
enum {
    LONGEST_INLINED = 3000
};

static void add_call(struct assembler *program, size_t instruction, const char *routine)
{
    program->calls =
        arena_grow(&program->arena, program->calls, program->call_count, sizeof *program->calls);
    program->calls[program->call_count++] = (struct routine_call){instruction, routine};
}

static void add_calls_of(const struct routines *routines, const struct routine *routine,
                         const size_t *places, struct assembler *program)
{
    for (size_t i = 0; i < routines->call_count; i++) {
        size_t index = routines->calls[i].instruction - routine->first;
        if (index < routine->code.count)
            add_call(program, places[index], routines->calls[i].routine);
    }
}

/* A wrapper stays as it is: it has a stack of its own, and finds what it wraps by a distance. */
struct error *link_inline(const struct routines *routines, const struct assembler *program,
                          struct assembler *inlined)
{
    struct code original = {program->instructions, program->count};
    int stack_used = code_stack_used(original);
    size_t *places = arena_alloc(&inlined->arena, program->count * sizeof *places);
    inlined->wrapped_start = program->wrapped_start;
    for (size_t i = 0, next_call = 0; i < program->count; i++) {
        for (unsigned number = BPF_REG_6; i == program->wrapped_start && number <= BPF_REG_9;
             number++)
            asm_constant(inlined, number, 0);
        places[i] = inlined->count;
        const struct routine *routine = NULL;
        if (next_call < program->call_count && program->calls[next_call].instruction == i)
            TRY(routines_find(routines, program->calls[next_call++].routine, &routine));
        if (!routine)
            asm_raw(inlined, program->instructions[i]);
        else if (i < program->wrapped_start)
            asm_call_routine(inlined, routine->name);
        else
            add_calls_of(routines, routine, routine_copy_inline(inlined, routine->code, stack_used),
                         inlined);
        if (inlined->count > LONGEST_INLINED) {
            inlined->count = 0;
            return NULL;
        }
    }
    code_mend_jumps(inlined, original, places);
    return NULL;
}

static void add_function(const struct routines *routines, struct assembler *program, size_t start,
                         const char *name)
{
    int type = routines->btf ? btf__find_by_name_kind(routines->btf, name, BTF_KIND_FUNC) : 0;
    program->functions = arena_grow(&program->arena, program->functions, program->function_count,
                                    sizeof *program->functions);
    program->functions[program->function_count++] =
        (struct bpf_func_info){(uint32_t)start, (uint32_t)type};
}

struct error *link_append(const struct routines *routines, struct assembler *program)
{
    size_t *starts = arena_alloc(&program->arena, routines->count * sizeof *starts);
    add_function(routines, program, 0, "xprobe");
    if (program->wrapped_start)
        add_function(routines, program, program->wrapped_start, "xprobe");
    program->btf_fd = routines->btf ? btf__fd(routines->btf) : -1;
    for (size_t i = 0; i < program->call_count; i++) {
        struct routine_call call = program->calls[i];
        const struct routine *routine;
        TRY(routines_find(routines, call.routine, &routine));
        size_t *start = &starts[routine - routines->items];
        if (!*start) {
            *start = program->count;
            add_function(routines, program, *start, routine->name);
            add_calls_of(routines, routine, routine_copy(program, routine->code), program);
        }
        program->instructions[call.instruction].imm = (int32_t)(*start - call.instruction - 1);
    }
    return NULL;
}
