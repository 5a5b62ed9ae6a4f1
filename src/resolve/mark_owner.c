#include "resolve/mark_owner.h"

#include <string.h>

#include "resolve/carry.h"

struct candidates {
    const struct body *body;
    struct unit_line declared;
    const char *name; /* tells apart the functions that one macro defines; may be NULL */
};

static bool is_candidate(const struct candidates *candidates, size_t index)
{
    const struct unit_copy *copy = &candidates->body->code->copies[index];
    Dwarf_Die die = copy->copy.die;
    return copy->declared.line == candidates->declared.line &&
           copy->declared.file == candidates->declared.file &&
           (!candidates->name || die_is_named(&die, candidates->name));
}

/* Any instruction of the line shows which function has it. Else the order of the source does. */
static struct candidates find_candidates(const struct body *body, const struct row *mark,
                                         unsigned declared_line)
{
    for (size_t i = 0; i < body->flow.count; i++) {
        const struct row *own = body->sources[i].own;
        const struct unit_copy *copy = &body->code->copies[body->sources[i].copy];
        Dwarf_Die die = copy->copy.die;
        bool fits_the_source =
            copy->declared.file != mark->file || copy->declared.line >= declared_line;
        if (body->sources[i].row_count && !own->is_statement && own->line == mark->line &&
            own->file == mark->file && fits_the_source &&
            (copy->declared.file == mark->file ? copy->declared.line <= mark->line
                                               : declared_line == 0))
            return (struct candidates){body, copy->declared, dwarf_diename(&die)};
    }
    return (struct candidates){body, {mark->file, declared_line}, NULL};
}

/* The innermost candidate around `copy`, or UNIT_CODE_NONE. */
static size_t candidate_around(const struct candidates *candidates, size_t copy)
{
    while (copy != UNIT_CODE_NONE && !is_candidate(candidates, copy))
        copy = candidates->body->code->copies[copy].parent;
    return copy;
}

/* As a label to carry, the candidate that is entered last at `step`, up to `view`. */
static uint32_t entered_at(const struct candidates *candidates, size_t step, unsigned view)
{
    const struct body *body = candidates->body;
    const struct step_source *source = &body->sources[step];
    const struct row *entry = NULL;
    for (const struct row *row = source->rows; row < source->rows + source->row_count; row++) {
        if (row->is_statement && row->view <= view && row->line == candidates->declared.line &&
            row->file == candidates->declared.file)
            entry = row;
    }
    if (!entry)
        return CARRY_NOTHING;
    for (size_t i = body->function; i < body->code->copies[body->function].end; i++) {
        struct copy copy = body->code->copies[i].copy;
        struct code_point point;
        if (is_candidate(candidates, i) && copy_entry(&copy, &point.address, &point.view) &&
            point.address == entry->address && point.view == entry->view)
            return (uint32_t)i + 1;
    }
    /* gcc repeated one of the calls here, and does not say which. */
    return CARRY_MIXED;
}

/* Marks keep their order when instructions are moved, so the last entry passed is the mark's. */
static size_t last_entered(const struct candidates *candidates, size_t step, unsigned view)
{
    const struct flow *flow = &candidates->body->flow;
    uint32_t label = entered_at(candidates, step, view);
    if (label == CARRY_NOTHING) {
        CLEANUP(arena_deinit) struct arena scratch = {0};
        struct carried entered;
        carried_init(&entered, flow, &scratch);
        for (size_t i = 0; i < flow->count; i++)
            entered.changes[i] = entered_at(candidates, i, UINT32_MAX);
        size_t function = candidates->body->function;
        carried_spread(&entered,
                       is_candidate(candidates, function) ? (uint32_t)function + 1 : CARRY_MIXED);
        label = entered.arriving[step];
    }
    return label == CARRY_NOTHING || label == CARRY_MIXED ? UNIT_CODE_NONE : label - 1;
}

/* The copy of the line's next instruction, unless another run or a branch comes first. */
static size_t next_on_line(const struct candidates *candidates, size_t step, const struct row *mark)
{
    const struct body *body = candidates->body;
    for (size_t i = step; i != FLOW_NONE; i = body->flow.steps[i].next) {
        const struct step_source *source = &body->sources[i];
        for (const struct row *row = source->rows; row < source->rows + source->row_count; row++) {
            if (row > mark && row->is_statement && row->file == candidates->declared.file &&
                row->line == candidates->declared.line)
                return UNIT_CODE_NONE;
        }
        size_t copy = body_copy_on_line(body, i, (struct unit_line){mark->file, mark->line});
        if (copy != UNIT_CODE_NONE && is_candidate(candidates, copy))
            return copy;
        if (body->flow.steps[i].instruction.is_jump)
            break;
    }
    return UNIT_CODE_NONE;
}

struct mark_owner mark_owner_find(const struct body *body, size_t step, const struct row *mark,
                                  unsigned declared_line)
{
    const struct unit_copy *copies = body->code->copies;
    struct candidates candidates = find_candidates(body, mark, declared_line);
    size_t count = 0;
    size_t any = UNIT_CODE_NONE;
    bool is_recursive = false;
    for (size_t i = body->function; i < copies[body->function].end; i++) {
        if (is_candidate(&candidates, i)) {
            any = i;
            count++;
            struct copy copy = copies[i].copy;
            is_recursive |= candidate_around(&candidates, copies[i].parent) != UNIT_CODE_NONE &&
                            !copy_is_fragment(body->code->image, &copy);
        }
    }
    /* A file that is included in the middle of a function declares none. */
    if (count == 0)
        return (struct mark_owner){body->sources[step].copy, declared_line == 0};
    if (count == 1)
        return (struct mark_owner){any, true};

    size_t owner = is_recursive ? UNIT_CODE_NONE : last_entered(&candidates, step, mark->view);
    if (owner == UNIT_CODE_NONE)
        owner = next_on_line(&candidates, step, mark);
    if (owner != UNIT_CODE_NONE)
        return (struct mark_owner){owner, true};
    owner = candidate_around(&candidates, body->sources[step].copy);
    return (struct mark_owner){owner == UNIT_CODE_NONE ? any : owner, false};
}
