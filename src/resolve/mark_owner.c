#include "resolve/mark_owner.h"

#include "base/table.h"
#include "resolve/carry.h"

/* The copies of the function that has the line. */
struct candidates {
    const struct body *body;
    struct unit_line declared;
    const char *name; /* tells apart the functions that one macro defines; may be NULL */
    size_t count;
    size_t any;
    bool is_recursive;
    bool is_shared;         /* the line also has code of a function that is nested in it */
    struct table by_entry;  /* from an address and a view to a copy */
    struct carried entered; /* the last that control entered, plus 1; only if there are several */
};

static bool is_candidate(const struct candidates *candidates, size_t index)
{
    const struct unit_copy *copy = &candidates->body->code->copies[index];
    Dwarf_Die die = copy->copy.die;
    return copy->copy.function.addr && copy->declared.line == candidates->declared.line &&
           copy->declared.file == candidates->declared.file &&
           (!candidates->name || die_is_named(&die, candidates->name));
}

/* The line's instructions show which function has it. Else the order of the source does. */
static void identify(struct candidates *candidates, const struct row *mark, unsigned declared_line)
{
    const struct body *body = candidates->body;
    bool is_first = true;
    candidates->declared = (struct unit_line){mark->file, declared_line};
    for (size_t i = 0; i < body->flow.count; i++) {
        const struct row *own = body->sources[i].own;
        const struct unit_copy *copy = &body->code->copies[body->sources[i].copy];
        Dwarf_Die die = copy->copy.die;
        bool fits_the_source =
            copy->declared.file == mark->file
                ? copy->declared.line >= declared_line && copy->declared.line <= mark->line
                : declared_line == 0 || !copy->declared.file; /* as for a lambda from gcc */
        if (!body->sources[i].row_count || own->is_statement || own->line != mark->line ||
            own->file != mark->file || !fits_the_source)
            continue;
        if (is_first) {
            candidates->declared = copy->declared;
            candidates->name = dwarf_diename(&die);
        } else if (copy->declared.line != candidates->declared.line) {
            candidates->is_shared = true;
        } else if (candidates->name && !die_is_named(&die, candidates->name)) {
            /* One text can be compiled as several functions, as when it is included twice. */
            candidates->name = NULL;
        }
        is_first = false;
    }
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
    const struct step_source *source = &candidates->body->sources[step];
    const struct row *entry = NULL;
    for (const struct row *row = source->rows; row < source->rows + source->row_count; row++) {
        if (row->is_statement && row->view <= view && row->line == candidates->declared.line &&
            row->file == candidates->declared.file)
            entry = row;
    }
    if (!entry)
        return CARRY_NOTHING;
    uint64_t key[] = {entry->address, entry->view};
    const struct unit_copy *copy = table_get(&candidates->by_entry, key, sizeof key);
    /* Without one, gcc repeated one of the calls here, and does not say which. */
    return copy ? (uint32_t)(copy - candidates->body->code->copies) + 1 : CARRY_MIXED;
}

static void add_candidate(struct candidates *candidates, struct arena *arena, size_t index)
{
    struct unit_copy *listed = &candidates->body->code->copies[index];
    struct copy copy = listed->copy;
    uint64_t address;
    unsigned view;
    candidates->any = index;
    candidates->count++;
    candidates->is_recursive |= candidate_around(candidates, listed->parent) != UNIT_CODE_NONE &&
                                !copy_is_fragment(candidates->body->code->image, &copy);
    if (copy_entry(&copy, &address, &view))
        *table_at(&candidates->by_entry, arena, (uint64_t[]){address, view}, 2 * sizeof address) =
            listed;
}

static struct candidates *find_candidates(const struct mark_owners *owners, const struct row *mark)
{
    const struct body *body = owners->body;
    struct candidates *candidates = arena_alloc(owners->arena, sizeof *candidates);
    candidates->body = body;
    identify(candidates, mark, owners->declared_line);
    for (size_t i = body->function; i < body->code->copies[body->function].end; i++) {
        if (is_candidate(candidates, i))
            add_candidate(candidates, owners->arena, i);
    }
    if (candidates->count > 1) {
        carried_init(&candidates->entered, &body->flow, owners->arena);
        for (size_t i = 0; i < body->flow.count; i++)
            candidates->entered.changes[i] = entered_at(candidates, i, UINT32_MAX);
        carried_spread(&candidates->entered, is_candidate(candidates, body->function)
                                                 ? (uint32_t)body->function + 1
                                                 : CARRY_MIXED);
    }
    return candidates;
}

/* Marks keep their order when instructions are moved, so the last entry passed is the mark's. */
static size_t last_entered(const struct candidates *candidates, size_t step, unsigned view)
{
    uint32_t label = entered_at(candidates, step, view);
    label = label == CARRY_NOTHING ? candidates->entered.arriving[step] : label;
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

struct mark_owner mark_owner_find(struct mark_owners *owners, size_t step, const struct row *mark)
{
    if (!owners->candidates)
        owners->candidates = find_candidates(owners, mark);
    const struct candidates *candidates = owners->candidates;
    size_t around = owners->body->sources[step].copy;
    if (candidates->is_shared)
        return (struct mark_owner){around, false};
    /* A file that is included in the middle of a function declares none. */
    if (candidates->count == 0)
        return (struct mark_owner){around, owners->declared_line == 0};
    if (candidates->count == 1)
        return (struct mark_owner){candidates->any, true};

    size_t owner =
        candidates->is_recursive ? UNIT_CODE_NONE : last_entered(candidates, step, mark->view);
    size_t next = next_on_line(candidates, step, mark);
    /* A part that gcc inlined back into the head may have no entry of its own. */
    if (owner == UNIT_CODE_NONE ||
        (next != UNIT_CODE_NONE && owners->body->code->copies[next].parent == owner))
        owner = next;
    if (owner != UNIT_CODE_NONE)
        return (struct mark_owner){owner, true};
    owner = candidate_around(candidates, around);
    return (struct mark_owner){owner == UNIT_CODE_NONE ? candidates->any : owner, false};
}
