#include "run/ftrace_sites.h"

#include "plan/walk.h"

#include "base/system.h"
#include "base/text.h"
#include "run/register_use.h"

void ftrace_facts_deinit(struct ftrace_facts *facts)
{
    kernel_lists_deinit(&facts->lists);
    kernel_names_deinit(&facts->names);
    kernel_btf_deinit(&facts->btf);
}

/* A kernel loads such programs even if ftrace cannot call them. Trying that too would mean
 * attaching to some function that nobody asked for. */
bool ftrace_has_fentry(struct ftrace_facts *facts)
{
    struct prototype prototype;
    if (!kernel_btf_prototype(&facts->btf, NULL, "vfs_read", &prototype))
        return false;
    CLEANUP(assembler_deinit) struct assembler empty = {0};
    asm_return_zero(&empty);
    CLEANUP(fd_close) int program = bpf_load_probe(&empty, prototype.flavour, NULL);
    return program >= 0 && kernel_names_has(&facts->names, "register_ftrace_direct");
}

const char *ftrace_obstacle(const struct point *point)
{
    /* Where a function has two entries, ftrace reports an address that is neither. */
    if (point_object(point)->arch->local_entries)
        return "only kprobes are used on this architecture";
    for (size_t i = 0; i < point->site_count; i++) {
        if (!point->sites[i]->starts_function)
            return "it is not the start of a function";
        if (site_calls(point->sites[i], ROUTINE_KERNEL_STACK))
            return "$kstack needs all the registers";
    }
    return NULL;
}

static const char *function_obstacle(struct ftrace_facts *facts, const struct site *site)
{
    if (!kernel_names_address(&facts->names, site))
        return "the kernel hides its addresses";
    return kernel_lists_blacklisted(&facts->lists, site->symbol)
               ? "the function is on the kernel's blacklist"
               : NULL;
}

const char *kprobe_multi_obstacle(struct ftrace_facts *facts, const struct point *point)
{
    const struct site *site = point->sites[0];
    const struct arch *arch = site->object->arch;
    if (point->return_site)
        return "kprobe_multi would miss returns without a count";
    /* From Linux 6.14 on, no other register is saved. */
    struct register_use available = {0};
    for (unsigned i = 0; i < arch->argument_register_count; i++)
        available.bits[arch->argument_registers[i]] = 64;
    struct register_uses uses = register_uses_of(point);
    if (!register_use_is_within(&uses.at_entry, &available))
        return "it reads a register that holds no argument";
    /* The kernel would refuse the whole link, or hook a discarded weak function instead. */
    if (kernel_lists_notrace(&facts->lists, site->symbol))
        return "the function is built without tracing (notrace)";
    return function_obstacle(facts, site);
}

/* A trampoline calls these before its program can notice that it is nested, or they run under
 * locks that the programs take. The kernel's own list has grown with each crash. */
static bool trampolines_depend_on(const char *function)
{
    static const char *const prefixes[] = {
        "bpf_",          "rcu_",      "migrate_",    "preempt_",   "percpu_ref",
        "raw_spin",      "lock_",     "debug_",      "check_pree", "queued_spin",
        "native_queued", "pv_queued", "sched_clock", "array_map",
    };
    function += strspn(function, "_");
    for (size_t i = 0; i < ARRAY_LENGTH(prefixes); i++) {
        if (text_starts_with(function, prefixes[i]))
            return true;
    }
    return false;
}

static const char *register_obstacle(const struct point *point, const struct prototype *prototype)
{
    const struct arch *arch = point_object(point)->arch;
    struct register_use available = {0};
    struct register_use whole = {0};
    for (unsigned i = 0; i < prototype->argument_count; i++) {
        available.bits[arch->argument_registers[i]] = prototype->argument_bits[i];
        whole.bits[arch->argument_registers[i]] = 64;
    }
    struct register_uses uses = register_uses_of(point);
    if (!register_use_is_within(&uses.at_entry, &whole))
        return "it reads a register that holds no argument";
    if (!register_use_is_within(&uses.at_entry, &available))
        return "it reads more bits of an argument than its type has";

    struct abi_scalar word = {ABI_INTEGER, 0, sizeof(uint64_t)};
    struct abi_type result = {.known = true,
                              .size = word.size,
                              .alignment = word.size,
                              .scalars = &word,
                              .scalar_count = 1};
    available = (struct register_use){0};
    available.bits[arch->place_result(&result).registers[0]] = 64;
    return register_use_is_within(&uses.at_return, &available)
               ? NULL
               : "it reads a register that holds no result";
}

const char *fentry_obstacle(struct ftrace_facts *facts, const struct point *point,
                            struct prototype *prototype)
{
    const struct site *site = point->sites[0];
    if (trampolines_depend_on(site->symbol))
        return "fentry itself may depend on the function";
    if (!kernel_btf_prototype(&facts->btf, site->object->module, site->symbol, prototype) ||
        prototype->argument_count > site->object->arch->argument_register_count)
        return "BTF has no prototype for it that fits in registers";
    const char *obstacle = register_obstacle(point, prototype);
    if (obstacle)
        return obstacle;
    if (!kernel_names_is_unique(&facts->names, site->symbol))
        return "fentry goes by name, and the kernel has several of that name";
    /* Without that function, a call that outlasts the trace returns into freed memory. */
    if (point->return_site && !kernel_names_has(&facts->names, "__bpf_tramp_enter"))
        return "fexit is not safe on this kernel";
    return function_obstacle(facts, site);
}
