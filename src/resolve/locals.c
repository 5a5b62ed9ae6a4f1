#include "resolve/locals.h"

#include <dwarf.h>
#include <string.h>

#include "base/table.h"
#include "image/die.h"
#include "resolve/closure.h"

/* The source's blocks are in the function's abstract entry, and the addresses in this copy's. */
struct counterpart {
    Dwarf_Die die;
    Dwarf_Die block; /* around it */
};

struct gathering {
    const struct instance *instance;
    struct arena *arena;
    struct arena scratch;
    struct table counterparts; /* by the address of the abstract entry */
    struct table statics;      /* likewise, those that are described outside this copy */
    bool goes_by_lines;
    struct locals locals;
};

static void index_counterparts(struct gathering *gathering, Dwarf_Die *block, unsigned depth)
{
    FOR_EACH_CHILD (child, block) {
        int tag = dwarf_tag(&child);
        if (tag != DW_TAG_variable && tag != DW_TAG_lexical_block)
            continue;
        const void *origin = die_origin(&child).addr;
        void **known =
            table_at(&gathering->counterparts, &gathering->scratch, &origin, sizeof origin);
        if (!*known || dwarf_hasattr(&child, DW_AT_location))
            *known = arena_copy(&gathering->scratch, &(struct counterpart){child, *block},
                                sizeof(struct counterpart));
        if (tag == DW_TAG_lexical_block && depth < DIE_DEEPEST_NESTING)
            index_counterparts(gathering, &child, depth + 1);
    }
}

static const struct counterpart *counterpart_of(struct gathering *gathering,
                                                const Dwarf_Die *declared)
{
    return table_get(&gathering->counterparts, &declared->addr, sizeof declared->addr);
}

/* clang does not link a copy's block to the source's, so one of its variables must show it. */
static Dwarf_Die block_in_copy(struct gathering *gathering, Dwarf_Die *declared)
{
    const struct counterpart *linked = counterpart_of(gathering, declared);
    if (linked)
        return linked->die;
    FOR_EACH_CHILD (child, declared) {
        linked = dwarf_tag(&child) == DW_TAG_variable ? counterpart_of(gathering, &child) : NULL;
        if (linked)
            return linked->block;
    }
    return (Dwarf_Die){0};
}

static bool holds(Dwarf_Die *block, uint64_t address)
{
    return block->addr && address && dwarf_haspc(block, address) == 1;
}

bool local_is_static(Dwarf_Die *variable)
{
    Dwarf_Attribute attribute;
    Dwarf_Op *ops;
    size_t count;
    return variable->addr && dwarf_attr(variable, DW_AT_location, &attribute) &&
           dwarf_getlocation(&attribute, &ops, &count) == 0 && count == 1 &&
           (ops->atom == DW_OP_addr || ops->atom == DW_OP_addrx ||
            ops->atom == DW_OP_GNU_addr_index);
}

static void index_statics(struct gathering *gathering, Dwarf_Die *block, unsigned depth)
{
    FOR_EACH_CHILD (child, block) {
        const void *origin = die_origin(&child).addr;
        if (dwarf_tag(&child) == DW_TAG_variable && local_is_static(&child))
            *table_at(&gathering->statics, &gathering->scratch, &origin, sizeof origin) =
                arena_copy(&gathering->scratch, &child, sizeof child);
        else if (dwarf_tag(&child) == DW_TAG_lexical_block && depth < DIE_DEEPEST_NESTING)
            index_statics(gathering, &child, depth + 1);
    }
}

/* Decides between two locals of one name. Returns whether `inner` takes the other's place. */
static bool hides(struct local *inner, struct local *outer)
{
    if (inner->is_unborn != outer->is_unborn)
        return outer->is_unborn;
    if (inner->depth < outer->depth) {
        outer->is_ambiguous |= outer->is_doubtful;
        return false;
    }
    inner->is_ambiguous = inner->is_doubtful;
    return true;
}

static void add(struct gathering *gathering, struct local local)
{
    struct locals *locals = &gathering->locals;
    for (size_t i = 0; i < locals->count; i++) {
        if (strcmp(locals->items[i].name, local.name) == 0) {
            if (hides(&local, &locals->items[i]))
                locals->items[i] = local;
            return;
        }
    }
    locals->items = arena_grow(gathering->arena, locals->items, locals->count, sizeof local);
    locals->items[locals->count++] = local;
}

static unsigned indent_of(const struct position *position, unsigned line)
{
    unsigned back = position->line - line;
    return back < position->indent_count ? position->indents[back] : 0;
}

/* DWARF does not say where a block ends, but the first statement after it is further left. */
static bool is_outdented_since(const struct position *position, unsigned declared)
{
    for (unsigned line = declared + 1; line <= position->line; line++) {
        if (indent_of(position, line) && indent_of(position, line) < indent_of(position, declared))
            return true;
    }
    return false;
}

/* `block` is the copy's for the one that declares the variable. */
static void consider(struct gathering *gathering, struct local local, Dwarf_Die block)
{
    Dwarf_Die *declared = &local.declared;
    unsigned depth = local.depth;
    const struct position *position = &gathering->instance->position;
    const struct counterpart *counterpart = counterpart_of(gathering, declared);
    local.name = dwarf_diename(declared);
    /* A static has one location for all the copies. */
    const Dwarf_Die *detached =
        table_get(&gathering->statics, &declared->addr, sizeof declared->addr);
    local.concrete = local_is_static(declared) ? *declared
                     : detached                ? *detached
                     : counterpart             ? counterpart->die
                                               : (Dwarf_Die){0};
    bool always_exists = local_is_static(&local.concrete) || local.enumeration.addr ||
                         dwarf_hasattr(declared, DW_AT_declaration);
    unsigned line = (unsigned)die_number(local.enumeration.addr ? &local.enumeration : declared,
                                         DW_AT_decl_line, 0);
    Dwarf_Die function = gathering->instance->die;
    if (!local.name ||
        (dwarf_hasattr(declared, DW_AT_artificial) && !closure_stands_in(&function, local.name)) ||
        (position->kind == POSITION_CALL && !(always_exists && depth == 0)) ||
        (gathering->goes_by_lines && line > position->line))
        return;

    local.is_unborn = position->kind == POSITION_LINE && line == position->line && !always_exists;
    if (depth && !holds(&block, position->at_or_after.address)) {
        bool has_code = position->at_or_after.line == position->line;
        if (position->kind != POSITION_LINE || has_code || local.is_unborn ||
            !(holds(&block, position->before.address) || line > position->before.line))
            return;
        unsigned indent = indent_of(position, line);
        if (indent && is_outdented_since(position, line))
            return;
        local.is_doubtful = !indent || !position->follows_before;
    }
    add(gathering, local);
}

static void consider_enumerators(struct gathering *gathering, Dwarf_Die *enumeration,
                                 Dwarf_Die block, unsigned depth)
{
    FOR_EACH_CHILD (child, enumeration)
        consider(gathering,
                 (struct local){.declared = child, .enumeration = *enumeration, .depth = depth},
                 block);
}

static void gather(struct gathering *gathering, Dwarf_Die *declared, unsigned depth)
{
    Dwarf_Die block = depth ? block_in_copy(gathering, declared) : (Dwarf_Die){0};
    bool goes_deeper =
        gathering->instance->position.kind != POSITION_CALL && depth < DIE_DEEPEST_NESTING;
    FOR_EACH_CHILD (child, declared) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_variable)
            consider(gathering, (struct local){.declared = child, .depth = depth}, block);
        else if (tag == DW_TAG_enumeration_type)
            consider_enumerators(gathering, &child, block, depth);
        else if (tag == DW_TAG_lexical_block && goes_deeper)
            gather(gathering, &child, depth + 1);
    }
}

/* The last function that its unit declares above `position`, in the same file. */
static bool is_last_function_above(Dwarf_Die *function, struct source_position position)
{
    Dwarf_Die unit = die_unit(function);
    struct source_position own = die_declared_at(function);
    if (!own.file || !position.file || strcmp(own.file, position.file) != 0 ||
        own.line > position.line)
        return false;
    FOR_EACH_CHILD (child, &unit) {
        unsigned line = dwarf_tag(&child) == DW_TAG_subprogram
                            ? (unsigned)die_number(&child, DW_AT_decl_line, 0)
                            : 0;
        const char *file =
            line > own.line && line <= position.line ? die_declared_at(&child).file : NULL;
        if (file && strcmp(file, own.file) == 0)
            return false;
    }
    return true;
}

/* When a function is always inlined, its statics are in an entry of their own: under gcc's LTO one
 * that names the function, and from clang one that says nothing at all. */
static void find_detached_statics(struct gathering *gathering, Dwarf_Die *origin)
{
    Dwarf_Die function = gathering->instance->function;
    if (gathering->instance->kind != INSTANCE_INLINED ||
        (die_is_from_gcc(&function) && origin->cu == function.cu))
        return;
    Dwarf_Die unit = die_is_from_gcc(&function) ? die_unit(&function) : die_unit(origin);
    FOR_EACH_CHILD (holder, &unit) {
        if (dwarf_tag(&holder) != DW_TAG_subprogram)
            continue;
        if (die_origin(&holder).addr == origin->addr && holder.addr != origin->addr) {
            index_statics(gathering, &holder, 0);
        } else if (!dwarf_diename(&holder)) {
            FOR_EACH_CHILD (child, &holder) {
                if (local_is_static(&child) &&
                    is_last_function_above(origin, die_declared_at(&child)))
                    consider(gathering, (struct local){.declared = child}, (Dwarf_Die){0});
            }
        }
    }
}

/* An optimiser mixes the instructions of many lines, so one instruction's line says little. */
static bool goes_by_lines(const struct instance *instance)
{
    Dwarf_Die die = instance->die;
    Dwarf_Die function = instance->function;
    const char *file = instance->position.file ? die_declared_at(&die).file : NULL;
    return file && strcmp(basename(file), basename(instance->position.file)) == 0 &&
           (instance->position.kind == POSITION_LINE || die_is_unoptimized(&function));
}

struct locals locals_in_scope(const struct instance *instance, struct arena *arena)
{
    struct gathering gathering = {
        .instance = instance, .arena = arena, .goes_by_lines = goes_by_lines(instance)};
    Dwarf_Die die = instance->die;
    Dwarf_Die origin = die_origin(&die);
    index_counterparts(&gathering, &die, 0);
    find_detached_statics(&gathering, &origin);
    gather(&gathering, &origin, 0);
    arena_deinit(&gathering.scratch);
    return gathering.locals;
}

static unsigned find_declaration(Dwarf_Die *block, const char *name, unsigned depth)
{
    FOR_EACH_CHILD (child, block) {
        int tag = dwarf_tag(&child);
        unsigned line = 0;
        if (tag == DW_TAG_variable && die_is_named(&child, name) &&
            !dwarf_hasattr(&child, DW_AT_declaration))
            line = (unsigned)die_number(&child, DW_AT_decl_line, 0);
        else if (tag == DW_TAG_lexical_block && depth < DIE_DEEPEST_NESTING)
            line = find_declaration(&child, name, depth + 1);
        if (line)
            return line;
    }
    return 0;
}

unsigned local_declared_on(Dwarf_Die *function, const char *name)
{
    return find_declaration(function, name, 0);
}
