#include "resolve/line_runs.h"

#include <dwarf.h>

#include "resolve/entry_edges.h"

void *runs_for_each_step(struct runs *runs, size_t size)
{
    return arena_alloc(&runs->scratch, runs->body->flow.count * size);
}

bool runs_is_mark(const struct runs *runs, const struct row *row)
{
    return row->is_statement && row->line == runs->query->line.line &&
           row->file == runs->query->line.file;
}

bool runs_is_own_statement(const struct runs *runs, const struct row *row)
{
    return row->is_statement && row->file == runs->query->line.file &&
           row->line >= runs->first_line && row->line < runs->end_line;
}

bool runs_is_fragment(const struct runs *runs, size_t copy)
{
    struct copy described = runs->body->code->copies[copy].copy;
    return copy_is_fragment(runs->body->code->image, &described);
}

static bool is_inside_wanted_function(const struct runs *runs, size_t copy)
{
    const struct unit_copy *copies = runs->body->code->copies;
    for (size_t i = copy; runs->query->function && i != UNIT_CODE_NONE;
         i = copies[i].copy.is_inlined ? copies[i].parent : UNIT_CODE_NONE) {
        Dwarf_Die die = copies[i].copy.die;
        if (die_is_named(&die, runs->query->function))
            return true;
    }
    return !runs->query->function;
}

void runs_add(struct runs *runs, struct run_start start)
{
    const struct body *body = runs->body;
    if (!is_inside_wanted_function(runs, start.owner.copy))
        return;
    struct copy copy = body->code->copies[start.owner.copy].copy;
    struct instance instance = copy_instance(&copy);
    instance.position =
        body_position(body, runs->arena, start.owner.copy, start.step, runs->query->line);
    instance.entry.view = start.view;
    instance.entry.is_strict = true;
    instance.locations_unknown = !start.owner.is_certain;
    instance.may_be_inexact = start.may_be_inexact || body->flow_is_guessed;
    CLEANUP(arena_deinit) struct arena scratch = {0};
    entry_edges_add(&body->flow, start.step,
                    start.is_within ? start.is_within : arena_alloc(&scratch, body->flow.count),
                    instance, runs->instances, runs->arena);
}

void line_runs_add(const struct body *body, const struct line_query *query,
                   struct instances *instances, struct arena *arena)
{
    struct runs runs = {.body = body, .query = query, .instances = instances, .arena = arena};
    Dwarf_Die function = body->code->copies[body->function].copy.die;
    /* Go gives the wrapper that it makes for `defer` or `go` the line of that statement. */
    if (body->flow.count == 0 ||
        (die_is_go(&function) && dwarf_hasattr(&function, DW_AT_trampoline)))
        return;
    unit_code_extent(body->code, query->line, &runs.first_line, &runs.end_line);
    runs.owners = (struct mark_owners){
        .body = body, .declared_line = runs.first_line, .arena = &runs.scratch};
    if (body->marks_statements)
        marked_runs_add(&runs);
    if (runs.marks)
        loop_exits_add(&runs);
    unmarked_runs_add(&runs);
    arena_deinit(&runs.scratch);
}
