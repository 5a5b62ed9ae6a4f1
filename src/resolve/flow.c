#include "resolve/flow.h"

#include <dwarf.h>
#include <stdlib.h>

#include "base/sorted.h"
#include "image/die.h"
#include "resolve/code.h"

void flow_deinit(struct flow *flow)
{
    arena_deinit(&flow->arena);
    *flow = (struct flow){0};
}

static bool decode_range(struct flow *flow, const struct image *image, uint64_t start, uint64_t end)
{
    struct bytes code = elf_file_read_code(&image->file, &flow->arena, start, end - start);
    for (size_t offset = 0; offset < code.size;) {
        struct step step = {.address = start + offset};
        if (!image->arch->decode((struct bytes){code.data + offset, code.size - offset},
                                 step.address, &step.instruction))
            return false;
        if (image->is_kernel && step.instruction.loses_result) {
            step.instruction.loses_result = false;
            step.instruction.uprobe_hazard = NULL;
        }
        flow->steps = arena_grow(&flow->arena, flow->steps, flow->count, sizeof step);
        flow->steps[flow->count++] = step;
        offset += step.instruction.length;
    }
    return code.size == end - start;
}

static int by_address(const void *left, const void *right)
{
    return COMPARE(((const struct step *)left)->address, ((const struct step *)right)->address);
}

size_t flow_find(const struct flow *flow, uint64_t address)
{
    struct step key = {.address = address};
    const struct step *found =
        flow->count ? bsearch(&key, flow->steps, flow->count, sizeof key, by_address) : NULL;
    return found ? (size_t)(found - flow->steps) : FLOW_NONE;
}

static void connect(struct flow *flow, uint64_t start)
{
    bool *is_led_to = arena_alloc(&flow->arena, flow->count);
    is_led_to[flow->entry] = true;
    for (struct step *step = flow->steps; step < flow->steps + flow->count; step++) {
        const struct instruction *instruction = &step->instruction;
        step->target = instruction->is_jump ? flow_find(flow, instruction->jump_target) : FLOW_NONE;
        flow->has_indirect_jump |= instruction->is_indirect_jump;
        if (step->target != FLOW_NONE)
            is_led_to[step->target] = flow->steps[step->target].is_target = true;
    }
    for (size_t i = 0; i < flow->count; i++) {
        struct step *step = &flow->steps[i];
        const struct instruction *instruction = &step->instruction;
        bool is_skipped = instruction->is_nop || (step->address >= start && i < flow->entry);
        step->is_padding = !is_led_to[i] && is_skipped;
        step->is_orphan = !is_led_to[i] && !is_skipped;
        step->next = instruction->falls_through && !step->is_padding
                         ? flow_find(flow, step->address + instruction->length)
                         : FLOW_NONE;
        if (step->next != FLOW_NONE)
            is_led_to[step->next] = true;
    }
}

static void finish(struct flow *flow, const struct image *image, bool decoded, uint64_t start)
{
    flow->entry = flow_find(flow, code_local_entry(image, start));
    if (decoded && flow->entry != FLOW_NONE)
        connect(flow, start);
    else
        flow_deinit(flow);
}

/* The code after a call that never returns is another path's. */
static void end_at_noreturn_calls(struct flow *flow, Dwarf_Die *parent, unsigned depth)
{
    FOR_EACH_CHILD (child, parent) {
        int tag = dwarf_tag(&child);
        Dwarf_Attribute attribute;
        Dwarf_Addr next;
        Dwarf_Die callee;
        if (tag != DW_TAG_call_site && tag != DW_TAG_GNU_call_site) {
            if ((tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine) &&
                depth < DIE_DEEPEST_NESTING)
                end_at_noreturn_calls(flow, &child, depth + 1);
        } else if (die_reference(
                       &child, tag == DW_TAG_call_site ? DW_AT_call_origin : DW_AT_abstract_origin,
                       &callee) &&
                   dwarf_hasattr_integrate(&callee, DW_AT_noreturn) &&
                   dwarf_formaddr(
                       dwarf_attr(&child,
                                  tag == DW_TAG_call_site ? DW_AT_call_return_pc : DW_AT_low_pc,
                                  &attribute),
                       &next) == 0) {
            size_t call = COUNT_UP_TO(flow->steps, flow->count, address, next - 1);
            /* The compiler may count a nop after the call as a part of it. */
            call -= call > 1 && flow->steps[call - 1].instruction.is_nop;
            if (call && flow->steps[call - 1].instruction.is_call)
                flow->steps[call - 1].instruction.falls_through = false;
        }
    }
}

void flow_load(struct flow *flow, const struct image *image, Dwarf_Die *function, uint64_t entry)
{
    flow_deinit(flow);
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr end;
    bool decoded = true;
    for (ptrdiff_t next = 0;
         decoded && (next = dwarf_ranges(function, next, &base, &start, &end)) > 0;)
        decoded = decode_range(flow, image, start, end);
    if (flow->count)
        qsort(flow->steps, flow->count, sizeof *flow->steps, by_address);
    end_at_noreturn_calls(flow, function, 0);
    finish(flow, image, decoded, entry);
}

void flow_load_range(struct flow *flow, const struct image *image, uint64_t start, uint64_t end)
{
    flow_deinit(flow);
    finish(flow, image, decode_range(flow, image, start, end), start);
}

void flow_spread(const struct flow *flow, size_t start, const bool *region, bool inside,
                 bool *reached)
{
    if (reached[start])
        return;
    CLEANUP(arena_deinit) struct arena arena = {0};
    size_t *waiting = arena_alloc(&arena, flow->count * sizeof *waiting);
    size_t count = 0;
    reached[start] = true;
    waiting[count++] = start;
    while (count) {
        size_t index = waiting[--count];
        size_t successors[] = {flow->steps[index].next, flow->steps[index].target};
        for (size_t i = 0; region[index] == inside && i < ARRAY_LENGTH(successors); i++) {
            if (successors[i] != FLOW_NONE && !reached[successors[i]]) {
                reached[successors[i]] = true;
                waiting[count++] = successors[i];
            }
        }
    }
}
