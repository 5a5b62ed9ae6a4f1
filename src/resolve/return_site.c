#include "resolve/return_site.h"

#include "bpf/calls.h"
#include "image/die.h"
#include "resolve/approach.h"
#include "resolve/exits.h"
#include "resolve/self_contained.h"

static const char crashes_under_seccomp[] =
    "this kernel may crash a program that has a seccomp filter, as in a container; "
    "later kernels exempt uretprobes from seccomp";

static const char moves_stacks[] = "Go moves its stacks, and a uretprobe would crash it";

static size_t count_kind(const struct exits *exits, enum exit_kind kind)
{
    size_t count = 0;
    for (size_t i = 0; i < exits->count; i++)
        count += exits->items[i].kind == kind;
    return count;
}

static bool only_returns(const struct exits *exits)
{
    for (size_t i = 0; i < exits->count; i++) {
        if (exits->items[i].kind != EXIT_RETURNS || exits->items[i].takes_uretprobe)
            return false;
    }
    return true;
}

static struct site exit_site(const struct return_resolver *resolver, const struct site *site,
                             const struct exit *exit)
{
    struct site copy = *site;
    copy.address = exit->address;
    elf_file_code_offset(&resolver->image->file, exit->address, &copy.file_offset);
    copy.starts_function = false;
    copy.at_return = exit->takes_uretprobe;
    copy.exit_kind = exit->kind;
    if (exit->kind != EXIT_ARRIVES) {
        struct site branch = {.object = site->object};
        approach_apply(&(struct approach){.address = exit->address,
                                          .instruction = exit->instruction,
                                          .by_jumping = true},
                       &resolver->plan->arena, &branch);
        copy.guard = branch.guard;
    }
    return copy;
}

/* A frame has one call of a probe at a time, unless there are tail calls. Without a number for the
 * function, a glob's sites can share their programs. */
static void use_exits(const struct return_resolver *resolver, const struct exits *exits,
                      bool by_goroutine, struct site *site)
{
    bool is_plain = only_returns(exits);
    site->needs_entry |= !is_plain;
    site->pairing_key =
        (uint64_t)resolver->plan->probe_count << 32 | (is_plain ? 0 : (uint32_t)site->file_offset);
    site->pairing_key |= by_goroutine ? PAIRED_BY_GOROUTINE : 0;
    struct site *copies = arena_alloc(&resolver->plan->arena, exits->count * sizeof *copies);
    for (size_t i = 0; i < exits->count; i++)
        copies[i] = exit_site(resolver, site, &exits->items[i]);
    site->exits = copies;
    site->exit_count = exits->count;
}

/* Assembly may jump into the middle of a neighbour, as mempcpy does into memcpy. */
static void share_returns(struct exits *exits)
{
    for (size_t i = 0; i < exits->count; i++) {
        if (exits->items[i].kind == EXIT_RETURNS)
            exits->items[i].kind = EXIT_RETURNS_SHARED;
    }
}

static void give_up_uretprobes(struct exits *exits)
{
    for (size_t i = 0; i < exits->count; i++) {
        struct exit *exit = &exits->items[i];
        if (exit->takes_uretprobe)
            exit->kind = EXIT_ESCAPES;
        exit->takes_uretprobe = false;
    }
}

static const char *unseen_hazard(struct return_resolver *resolver)
{
    if (!resolver->has_sought_unseen)
        resolver->unseen_hazard = file_unseen_hazard(resolver->image, resolver->file.is_library);
    resolver->has_sought_unseen = true;
    return resolver->unseen_hazard;
}

static const char *settle_with_exits(struct return_resolver *resolver,
                                     const struct instance *instance, struct site *site,
                                     uint64_t start)
{
    struct plan *plan = resolver->plan;
    CLEANUP(arena_deinit) struct arena arena = {0};
    struct exits exits;
    bool is_known = exits_find(resolver->image, &arena, start, &exits);
    struct go_function go;
    bool is_go = go_function_at(&resolver->image->go, start, &go);
    if (resolver->seccomp_is_hazard || is_go)
        give_up_uretprobes(&exits);
    /* By itself, it stays on its thread and its stack. */
    if (is_go && go.is_assembly && (exits.has_call || exits.has_compiled_go))
        return "it is Go assembly that calls other code, and may not keep track of its goroutine";
    size_t escapes = count_kind(&exits, EXIT_ESCAPES);
    bool has_return = count_kind(&exits, EXIT_RETURNS) || count_kind(&exits, EXIT_RETURNS_SHARED);
    if (is_known && !escapes && !has_return)
        return "it never returns";

    const char *hazard = site->uretprobe_hazard;
    if (!hazard && (escapes || !is_known)) {
        hazard = unseen_hazard(resolver);
        if (!hazard)
            return NULL;
    }
    if (!is_known || !has_return)
        return arena_printf(&plan->arena, "%s, and a uretprobe is not safe: %s",
                            is_known ? "it ends in a tail call that cannot be followed"
                                     : "its return instructions cannot all be found and probed",
                            hazard);
    if (escapes)
        strings_add(&plan->warnings, &plan->arena,
                    arena_printf(&plan->arena,
                                 "%s: a return by way of a tail call that cannot be followed is "
                                 "only counted, as missed. A uretprobe is not safe: %s",
                                 site->event, hazard));
    if (instance->kind == INSTANCE_UNDESCRIBED && !exits.has_call)
        share_returns(&exits);
    use_exits(resolver, &exits, is_go && !go.is_assembly, site);
    return NULL;
}

static bool may_be_unlisted_go(const struct return_resolver *resolver,
                               const struct instance *instance)
{
    Dwarf_Die die = instance->die;
    if (go_function_at(&resolver->image->go, instance->function_entry, &(struct go_function){0}))
        return false;
    if (die.addr && die_is_go(&die))
        return true;
    return resolver->file.has_go && !resolver->image->go.count && !(die.addr && die_is_c(&die));
}

const char *return_site_settle(struct return_resolver *resolver, const struct instance *instance,
                               struct site *site)
{
    if (!site->starts_function)
        return "it is a part of a function, and no call enters there";
    if (site->object->kind == OBJECT_KERNEL)
        return NULL;

    struct image *image = resolver->image;
    if (!resolver->file.is_known)
        resolver->file = file_hazards_of(image);
    if (may_be_unlisted_go(resolver, instance))
        return "Go moves its stacks, and its returns are traced only with the function table of "
               "Go 1.18 or later, which cannot be read here";
    uint64_t start =
        site->symbol[0] ? site->address - site->symbol_offset : instance->function_entry;
    const char *refusal = function_return_refusal(image, start);
    if (refusal)
        return refusal;
    if (go_function_at(&image->go, start, &(struct go_function){0})) {
        site->uretprobe_hazard = moves_stacks;
        return settle_with_exits(resolver, instance, site, start);
    }

    site->uretprobe_hazard = resolver->seccomp_is_hazard
                                 ? crashes_under_seccomp
                                 : function_uretprobe_hazard(image, &resolver->file, start);
    bool is_quiet = !site->uretprobe_hazard && function_is_quiet(image, start);
    if (!site->uretprobe_hazard && !is_quiet)
        site->uretprobe_hazard = resolver->file.hazard;
    /* Even quiet code can be interrupted by a signal handler that throws or switches stacks. */
    if (is_quiet && !resolver->file.hazard)
        return NULL;
    return settle_with_exits(resolver, instance, site, start);
}
