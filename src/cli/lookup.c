#include "cli/lookup.h"

#include "image/libraries.h"
#include "resolve/function.h"

static struct error *search(struct targets *targets, const struct point_spec *point,
                            struct lookup *lookup)
{
    return function_find(lookup->target->image, &targets->arena, point->function,
                         &lookup->instances);
}

static bool exports(const char *path, const char *function, struct arena *arena)
{
    CLEANUP(elf_file_close) struct elf_file library;
    struct symbols symbols = {0};
    error_destroy(elf_file_open(&library, path));
    if (library.elf && !symbols_load(&symbols, arena, library.elf, SHT_SYMTAB))
        symbols_load(&symbols, arena, library.elf, SHT_DYNSYM);
    for (size_t i = 0; i < symbols.count; i++) {
        if (symbol_is_function(&symbols.items[i], function))
            return true;
    }
    return false;
}

static const char *find_library(struct arena *arena, const struct target *program,
                                const char *function)
{
    struct strings paths = {0};
    libraries_needed_by(&program->image->file, arena, &paths);
    for (size_t i = 0; i < paths.count; i++) {
        if (exports(paths.items[i], function, arena))
            return paths.items[i];
    }
    return NULL;
}

/* Adds the hint that points at what the user probably meant, if there is one. */
static bool hint_at_alternative(struct error *error, struct arena *arena,
                                const struct target *target, const char *function)
{
    const char *library =
        target->object.kind == OBJECT_PROGRAM ? find_library(arena, target, function) : NULL;
    const char *similar = library ? NULL : function_suggest(target->image, arena, function);
    if (library)
        error_hint(error, "a library that it uses has one: add -x %s", library);
    else if (similar)
        error_hint(error, "did you mean '%s'?", similar);
    return library || similar;
}

static struct error *explain_absence(struct arena *arena, const struct target *target,
                                     const struct point_spec *point)
{
    bool kernel = target->object.kind == OBJECT_KERNEL;
    struct error *error =
        error_at(ERROR_NOT_FOUND, point->span, "no function '%s' in %s", point->function,
                 kernel ? "the kernel" : target->image->file.path);
    bool has_alternative = hint_at_alternative(error, arena, target, point->function);
    if (!target->image->dwarf)
        return image_hint_no_dwarf(
            target->image, error_hint(error, "it has no DWARF, so only its symbols were searched"));
    if (has_alternative)
        return error;
    return error_hint(
        error,
        kernel
            ? "modules are not searched; for a program's function, add -x FILE"
            : "check the spelling; a macro has no code, nor has a function that is unused or was merged with an identical one");
}

static struct error *search_only(struct targets *targets, const struct point_spec *point,
                                 struct lookup *lookup)
{
    TRY(search(targets, point, lookup));
    return lookup->instances.count ? NULL : explain_absence(&targets->arena, lookup->target, point);
}

static struct error *search_kernel(struct targets *targets, const struct point_spec *point,
                                   struct lookup *lookup)
{
    TRY(targets_kernel(targets, &lookup->target));
    return search_only(targets, point, lookup);
}

/* Neither the COMMAND nor the kernel gave the function. Leads with the likelier cause.
 * `kernel_error` is NULL if the kernel could be searched. */
static struct error *explain_both(struct targets *targets, const struct target *program,
                                  const struct point_spec *point, struct error *kernel_error)
{
    const char *path = program->image->file.path;
    bool kernel_searched = !kernel_error;
    struct error *error =
        error_at(ERROR_NOT_FOUND, point->span, "no function '%s' in %s%s", point->function, path,
                 kernel_searched ? " or in the kernel" : "");
    bool has_alternative = hint_at_alternative(error, &targets->arena, program, point->function);
    if (!has_alternative && kernel_searched)
        has_alternative =
            hint_at_alternative(error, &targets->arena, targets->kernel, point->function);
    if (!has_alternative && !program->image->dwarf)
        error_hint(error, "%s has no DWARF: if the function is its own, compile it with -g", path);
    else if (!has_alternative && kernel_searched)
        error_hint(error, "check the spelling; for a library's function, add -x FILE");

    if (!has_alternative && !kernel_searched) {
        error_hint(kernel_error, "%s, so xprobe turned to the kernel", error->message);
        for (size_t i = 0; i < error->hints.count; i++)
            error_hint(kernel_error, "%s", error->hints.items[i]);
        error_destroy(error);
        return error_underline(kernel_error, point->span);
    }
    if (!kernel_searched)
        error_hint(error, "the kernel was not searched: %s", kernel_error->message);
    error_destroy(kernel_error);
    return error;
}

static struct error *search_command_then_kernel(struct targets *targets,
                                                const struct point_spec *point,
                                                const char *command_path, struct lookup *lookup)
{
    /* A script has no functions of its own, and neither has a program that xprobe cannot read. */
    struct error *program_error = targets_program(targets, command_path, &lookup->target);
    if (program_error) {
        struct error *error = search_kernel(targets, point, lookup);
        if (error)
            error_hint(error, "the command was not searched: %s", program_error->message);
        error_destroy(program_error);
        return error;
    }
    TRY(search(targets, point, lookup));
    if (lookup->instances.count)
        return NULL;

    const struct target *program = lookup->target;
    struct error *error = targets_kernel(targets, &lookup->target);
    if (!error)
        TRY(search(targets, point, lookup));
    return lookup->instances.count ? NULL : explain_both(targets, program, point, error);
}

struct error *lookup_function(struct targets *targets, const struct point_spec *point,
                              struct target_option option, const char *command_path,
                              struct lookup *lookup)
{
    *lookup = (struct lookup){0};
    if (option.kind == TARGET_PROGRAM) {
        TRY(targets_program(targets, option.program, &lookup->target));
        return search_only(targets, point, lookup);
    }
    if (option.kind == TARGET_DEFAULT && command_path)
        return search_command_then_kernel(targets, point, command_path, lookup);
    return search_kernel(targets, point, lookup);
}
