#include "resolve/body.h"

#include "resolve/joins.h"

void body_deinit(struct body *body)
{
    flow_deinit(&body->flow);
    *body = (struct body){0};
}

static void guess_flow(struct body *body)
{
    const struct unit_code *code = body->code;
    struct flow *flow = &body->flow;
    flow_deinit(flow);
    body->flow_is_guessed = true;
    for (const struct row *row = code->rows; row < code->rows + code->row_count; row++) {
        if (!row->is_last || unit_code_function_at(code, row->address) != body->function)
            continue;
        if (flow->count)
            flow->steps[flow->count - 1].next = flow->count;
        flow->steps = arena_grow(&flow->arena, flow->steps, flow->count, sizeof *flow->steps);
        flow->steps[flow->count++] = (struct step){.address = row->address,
                                                   .instruction = {.falls_through = true},
                                                   .next = FLOW_NONE,
                                                   .target = FLOW_NONE};
    }
}

/* Data among the instructions puts their decoding out of step. */
static bool fits_rows(const struct body *body)
{
    const struct flow *flow = &body->flow;
    for (const struct step *step = flow->steps; step < flow->steps + flow->count; step++) {
        size_t row = unit_code_row_from(body->code, step->address + 1);
        uint64_t target = step->instruction.jump_target;
        if (step->instruction.is_jump && step->target == FLOW_NONE &&
            unit_code_function_at(body->code, target) == body->function)
            return false;
        if (row < body->code->row_count && body->code->rows[row].is_statement &&
            body->code->rows[row].address < step->address + step->instruction.length)
            return false;
    }
    return true;
}

static void find_rows(struct body *body)
{
    const struct unit_code *code = body->code;
    const struct row *own = NULL;
    for (size_t i = 0; i < body->flow.count; i++) {
        uint64_t address = body->flow.steps[i].address;
        size_t first = unit_code_row_from(code, address);
        size_t end = first;
        while (end < code->row_count && code->rows[end].address == address)
            own = &code->rows[end++];
        body->sources[i] =
            (struct step_source){&code->rows[first], end - first, 0, own, body->function};
    }
}

static void mark_copy(struct body *body, size_t copy)
{
    const struct flow *flow = &body->flow;
    Dwarf_Die die = body->code->copies[copy].copy.die;
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr end;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(&die, next, &base, &start, &end)) > 0;) {
        for (size_t i = flow_find(flow, start); i < flow->count && flow->steps[i].address < end;
             i++)
            body->sources[i].copy = copy;
    }
}

void body_load(struct body *body, const struct unit_code *code, size_t function)
{
    if (body->code == code && body->function == function)
        return;
    body_deinit(body);
    *body = (struct body){.code = code,
                          .function = function,
                          .marks_statements = code->copies[function].marks_statements};
    struct copy whole = code->copies[function].copy;
    flow_load(&body->flow, code->image, &whole.die, whole.function_entry);
    if (body->flow.count == 0 || !fits_rows(body))
        guess_flow(body);
    body->sources = arena_alloc(&body->flow.arena, body->flow.count * sizeof *body->sources);
    find_rows(body);
    /* An inner copy comes later, and so has the last word. */
    for (size_t i = function + 1; i < code->copies[function].end; i++)
        mark_copy(body, i);
    if (body->marks_statements && !body->flow_is_guessed)
        joins_split_rows(body);
}

size_t body_copy_on_line(const struct body *body, size_t step, struct unit_line line)
{
    const struct step_source *source = &body->sources[step];
    if (source->own && source->own->line == line.line && source->own->file == line.file)
        return source->copy;
    for (size_t i = source->copy; i != body->function; i = body->code->copies[i].parent) {
        struct unit_line called = body->code->copies[i].called;
        if (called.line == line.line && called.file == line.file)
            return body->code->copies[i].parent;
    }
    return UNIT_CODE_NONE;
}

bool body_step_is_from(const struct body *body, size_t step, struct unit_line line)
{
    return body->sources[step].row_count && body_copy_on_line(body, step, line) != UNIT_CODE_NONE;
}

/* The line of `copy`'s own source that the step is certainly from, or 0. */
static unsigned line_in_copy(const struct body *body, size_t copy, size_t step, const char *file)
{
    const struct step_source *source = &body->sources[step];
    const struct unit_copy *copies = body->code->copies;
    if (source->copy == copy) {
        const struct instruction *instruction = &body->flow.steps[step].instruction;
        if (!source->own || source->own->file != file)
            return 0;
        /* A statement's mark falls to whatever comes next, but a call or a store would have a row
         * of its own if it were from elsewhere. */
        if (body->marks_statements && source->own->is_statement)
            return instruction->is_call || instruction->writes_memory ? source->own->line : 0;
        return source->row_count ? source->own->line : 0;
    }
    if (source->copy < copy || source->copy >= copies[copy].end)
        return 0;
    size_t callee = source->copy;
    while (copies[callee].parent != copy)
        callee = copies[callee].parent;
    return copies[callee].called.file == file ? copies[callee].called.line : 0;
}

static void add_indents(const struct body *body, struct arena *arena, size_t copy,
                        struct unit_line line, struct position *position)
{
    enum {
        LONGEST_FUNCTION = 100000
    };
    struct unit_line declared = body->code->copies[copy].declared;
    if (declared.file != line.file || line.line - declared.line > LONGEST_FUNCTION)
        return;
    position->indent_count = line.line - declared.line;
    unsigned *indents = arena_alloc(arena, position->indent_count * sizeof *indents);
    for (size_t i = 0; i < body->flow.count; i++) {
        const struct step_source *source = &body->sources[i];
        for (const struct row *row = source->rows; row < source->rows + source->row_count; row++) {
            unsigned back = line.line - row->line;
            if (row->is_statement && row->file == line.file && back < position->indent_count &&
                (!indents[back] || row->column < indents[back]))
                indents[back] = row->column;
        }
    }
    position->indents = indents;
}

/* Whether control can fall from an instruction of the line `before` to `step`. */
static bool falls_from(const struct body *body, size_t copy, size_t step, struct unit_line before)
{
    const struct step *steps = body->flow.steps;
    for (size_t i = step; i-- > 0 && steps[i].next == i + 1;) {
        if (line_in_copy(body, copy, i, before.file) == before.line)
            return true;
    }
    return false;
}

struct position body_position(const struct body *body, struct arena *arena, size_t copy,
                              size_t step, struct unit_line line)
{
    struct position position = {.kind = POSITION_LINE, .file = line.file, .line = line.line};
    for (size_t distance = 0; distance < body->flow.count; distance++) {
        size_t i = (step + distance) % body->flow.count;
        struct neighbour here = {line_in_copy(body, copy, i, line.file),
                                 body->flow.steps[i].address};
        if (here.line >= line.line) {
            if (!position.at_or_after.line || here.line < position.at_or_after.line)
                position.at_or_after = here;
        } else if (here.line > position.before.line) {
            position.before = here;
        }
    }
    if (position.at_or_after.line != line.line && body->marks_statements) {
        add_indents(body, arena, copy, line, &position);
        position.follows_before =
            !position.before.line ||
            falls_from(body, copy, step, (struct unit_line){line.file, position.before.line});
    }
    return position;
}
