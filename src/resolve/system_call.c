#include "resolve/system_call.h"

#include <dwarf.h>

#include "arch/kernel_abi.h"
#include "base/text.h"
#include "image/btf_type.h"
#include "image/die.h"
#include "image/dwarf_type.h"
#include "image/field_type.h"
#include "image/tracefs_mount.h"

static const struct kernel_abi *abi_of(const struct image *image)
{
    return kernel_abi_for_elf_machine(image->arch->elf_machine);
}

const char *system_call_prefix(const struct image *image)
{
    return abi_of(image)->wrapper_prefix;
}

/* Where wrappers have no prefix, other functions share their names' start, and a kernel that was
 * built without wrappers makes sys_NAME an alias of the function that takes the arguments. */
static bool is_unprefixed_wrapper(const struct image *image, const struct symbol *symbol)
{
    static const char *const others[] = {"sys_copyarea", "sys_fillrect", "sys_imageblit",
                                         "sys_ni_syscall"};
    for (size_t i = 0; i < ARRAY_LENGTH(others); i++) {
        if (strcmp(symbol->name, others[i]) == 0)
            return false;
    }
    uint64_t read;
    const struct symbol *alias = image_symbol_address(image, "sys_read", &read)
                                     ? symbols_containing(&image->symbols, read, "__se_sys_read")
                                     : NULL;
    return symbol->is_global && alias && strcmp(alias->name, "__se_sys_read") != 0;
}

static bool is_wrapper(const struct image *image, struct arena *arena,
                       const struct instance *instance)
{
    if (!image->is_kernel || image->module || !instance->name ||
        !text_starts_with(instance->name, SYSTEM_CALL_START))
        return false;
    const char *prefix = system_call_prefix(image);
    const char *name = arena_printf(arena, "%s%s", prefix, instance->name);
    Dwarf_Die die = instance->die;
    if (instance->kind == INSTANCE_INLINED)
        return *prefix && die_is_named(&die, name);
    const struct symbol *symbol =
        symbols_containing(&image->symbols, instance->entry.address, name);
    return symbol && strcmp(symbol->name, name) == 0 &&
           (*prefix || is_unprefixed_wrapper(image, symbol));
}

static void add_parameter(struct prototype *prototype, const char *name, struct type *type)
{
    if (prototype->count < SYSTEM_CALL_ARGUMENTS)
        prototype->parameters[prototype->count++] = (struct parameter){name, type};
}

/* SYSCALL_DEFINE0 gives this name to the wrapper's parameter, and makes no other function. */
static bool takes_none(const char *first_parameter)
{
    return first_parameter && strcmp(first_parameter, "__unused") == 0;
}

/* `body` is the function that SYSCALL_DEFINE makes of the code under it. */
static bool read_dwarf(const struct scope *scope, const char *body, struct prototype *prototype)
{
    Dwarf_Die wrapper = scope->prototype;
    if (!wrapper.addr)
        return false;
    if (scope->parameter_count && takes_none(scope->variables->name))
        return true;
    Dwarf_Die unit = die_unit(&wrapper);
    FOR_EACH_CHILD (function, &unit) {
        if (dwarf_tag(&function) != DW_TAG_subprogram || !die_is_named(&function, body))
            continue;
        Dwarf_Die declared = die_origin(&function);
        FOR_EACH_CHILD (child, &declared) {
            if (dwarf_tag(&child) == DW_TAG_formal_parameter)
                add_parameter(prototype, dwarf_diename(&child),
                              dwarf_type_of(scope->frame.image, &child));
        }
        return true;
    }
    return false;
}

/* BTF has the body only where the compiler did not inline it. */
static bool read_btf(struct image *image, const char *body, struct prototype *prototype)
{
    const struct btf_function *function = btf_function_named(image, body);
    if (!function)
        return false;
    struct prototype declared = btf_prototype_of(image, function);
    for (size_t i = 0; i < declared.count && !takes_none(declared.parameters->name); i++)
        add_parameter(prototype, declared.parameters[i].name, declared.parameters[i].type);
    return true;
}

static struct error *read_format(struct arena *arena, const char *function,
                                 struct event_format *format)
{
    const char *tracefs;
    TRY(tracefs_find(arena, &tracefs));
    return event_format_read(
        arena, tracefs, "syscalls",
        arena_printf(arena, "sys_enter_%s", function + strlen(SYSTEM_CALL_START)), format);
}

static bool has_format(struct arena *arena, const char *function, struct event_format *format)
{
    struct error *error = read_format(arena, function, format);
    bool found = !error;
    error_destroy(error);
    return found;
}

static struct error *open_kernel(void *context, struct image **image)
{
    *image = context;
    return NULL;
}

static bool read_tracefs(struct image *image, const char *function, struct prototype *prototype)
{
    struct arena *arena = &image->arena;
    struct event_format format;
    if (!image->is_running || !has_format(arena, function, &format))
        return false;
    const struct kernel_opener *kernel =
        arena_copy(arena, &(struct kernel_opener){open_kernel, image}, sizeof *kernel);
    for (size_t i = 1; i < format.field_count; i++)
        add_parameter(prototype, format.fields[i].name,
                      field_type_declared(arena, kernel, format.fields[i].type));
    return true;
}

struct place system_call_argument(const struct scope *scope, uint64_t index)
{
    const struct frame *frame = &scope->frame;
    unsigned number = abi_of(frame->image)->call_registers[index];
    return place_in_memory(frame->arena,
                           fetch_with_constant(frame->arena, FETCH_ADD, scope->saved_registers,
                                               frame->image->arch->registers[number].saved_offset),
                           frame->space);
}

bool system_call_scope(struct scope *scope, const struct instance *instance)
{
    const struct frame *frame = &scope->frame;
    struct image *image = frame->image;
    struct arena *arena = frame->arena;
    bool is_entry = instance->position.kind == POSITION_CALL ||
                    (instance->position.kind == POSITION_INSTRUCTION && frame->at_entry);
    if (!is_entry || !is_wrapper(image, arena, instance))
        return false;
    scope->saved_registers = instance->kind == INSTANCE_INLINED && scope->parameter_count
                                 ? place_read(arena, scope->variables->location.place, 64)
                                 : frame_register(frame, image->arch->argument_registers[0]);
    struct prototype prototype = {
        .result = type_built_in(arena, "long"),
        .parameters = arena_alloc(arena, SYSTEM_CALL_ARGUMENTS * sizeof *prototype.parameters),
    };
    const char *body = arena_printf(arena, "__do_%s", instance->name);
    bool is_known = read_dwarf(scope, body, &prototype) || read_btf(image, body, &prototype) ||
                    read_tracefs(image, instance->name, &prototype);
    /* The wrapper's own parameter can still be named. */
    scope->borrowed = scope->variables;
    scope->borrowed_count = scope->parameter_count;
    scope_declare(scope, &prototype);
    scope->is_described = is_known;
    scope->doubt = (struct doubt){
        is_known ? NULL : "tracefs does not describe that system call here",
        "read $arg1 to $arg6; for their names, mount tracefs on /sys/kernel/tracing and be root"};
    for (size_t i = 0; i < prototype.count; i++)
        scope->variables[i].location.place = system_call_argument(scope, i);
    return true;
}

const char *system_call_warning(const struct image *image, struct arena *arena,
                                const struct instance *instance)
{
    struct event_format format;
    if (!image->is_running || !is_wrapper(image, arena, instance) ||
        has_format(arena, instance->name, &format) || !has_format(arena, "sys_read", &format))
        return NULL;
    return arena_printf(arena,
                        "%s: tracefs does not list it among this kernel's system calls, so 64-bit "
                        "programs may never make it",
                        instance->name);
}
