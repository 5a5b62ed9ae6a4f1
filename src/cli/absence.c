#include "cli/absence.h"

#include "cli/kernel_lookup.h"
#include "image/data_symbols.h"
#include "resolve/function.h"
#include "resolve/function_query.h"

struct absence absence_in(const struct lookup *lookup)
{
    const struct point_spec *point = lookup->search.point;
    struct absence absence = {SUBJECT_FUNCTION, lookup->search.missing, point->name_span};
    bool has_lines =
        lookup->wants_source || point->kind == POINT_LINE || point->kind == POINT_PATTERN;
    for (size_t i = 0; i < point->names.count; i++) {
        if (point->names.items[i].text == absence.name && point->names.items[i].is_glob)
            absence.subject = SUBJECT_GLOB;
    }
    if (point->kind == POINT_ADDRESS)
        absence.subject = SUBJECT_ADDRESS;
    else if (has_lines && point_looks_like_file(point))
        absence.subject = SUBJECT_FILE;
    return absence;
}

static struct error *state_absence(struct absence absence, const char *where, const char *or_where)
{
    static const char *const subjects[] = {[SUBJECT_FUNCTION] = "function",
                                           [SUBJECT_GLOB] = "function matches",
                                           [SUBJECT_FILE] = "source file",
                                           [SUBJECT_ADDRESS] = "code at"};
    return error_at(ERROR_NOT_FOUND, absence.span, "no %s '%s' in %s%s", subjects[absence.subject],
                    absence.name, where, or_where);
}

static bool exports(const char *path, struct pattern function, struct arena *arena)
{
    CLEANUP(elf_file_close) struct elf_file library;
    struct symbols symbols = {0};
    error_destroy(elf_file_open(&library, path));
    if (library.elf && !symbols_load(&symbols, arena, library.elf, SHT_SYMTAB))
        symbols_load(&symbols, arena, library.elf, SHT_DYNSYM);
    struct function_query query = function_query_for(NULL, arena, function);
    for (size_t i = 0; i < symbols.count; i++) {
        if (function_query_symbol(&query, &symbols.items[i]).name)
            return true;
    }
    return false;
}

static const char *find_library(struct targets *targets, const struct target *program,
                                struct pattern function)
{
    struct strings paths = {0};
    struct strings names = {0};
    targets_libraries(targets, program, &paths, &names);
    for (size_t i = 0; i < paths.count; i++) {
        if (exports(paths.items[i], function, &targets->arena))
            return names.items[i];
    }
    return NULL;
}

/* Adds the hint that points at what the user probably meant, if there is one. */
static bool hint_at_alternative(struct error *error, struct targets *targets,
                                const struct target *target, struct absence absence)
{
    struct pattern name = {absence.name, absence.subject == SUBJECT_GLOB};
    if (absence.subject != SUBJECT_FUNCTION && !name.is_glob)
        return false;
    if (!name.is_glob && target->image->module &&
        image_symbol_address(target->image, name.text, &(uint64_t){0}) &&
        !image_data_symbol(target->image, name.text, &(struct data_symbol){0}, &(size_t){0})) {
        error_hint(error, "the module only refers to it: leave out -m");
        return true;
    }
    const char *library =
        target->object.kind == OBJECT_PROGRAM ? find_library(targets, target, name) : NULL;
    const char *similar = library || name.is_glob
                              ? NULL
                              : function_suggest(target->image, &targets->arena, name.text);
    if (library)
        error_hint(error, "a library that it uses has one: add -x %s", library);
    else if (similar)
        error_hint(error, "did you mean '%s'?", similar);
    return library || similar;
}

static const char *usual_cure(enum subject subject, bool kernel)
{
    if (subject == SUBJECT_ADDRESS)
        return "give the address as objdump -d shows it, not as it is in running code";
    if (kernel)
        return "for a program's code, add -x FILE";
    if (subject == SUBJECT_FILE)
        return "check the spelling; only a file that was compiled with -g is known";
    if (subject == SUBJECT_GLOB)
        return "a glob must match the whole name; -F lists the functions";
    return "check the spelling; a macro has no code, nor has a function that is unused or was merged with an identical one";
}

struct error *absence_explain(struct targets *targets, const struct target *target,
                              struct absence absence)
{
    const char *module = target->image->module;
    bool kernel = target->object.kind == OBJECT_KERNEL && !module;
    struct error *error =
        module ? state_absence(absence, "module ", module)
               : state_absence(absence, kernel ? "the kernel" : target->image->file.path, "");
    bool has_alternative = hint_at_alternative(error, targets, target, absence);
    if (!target->image->dwarf && absence.subject != SUBJECT_ADDRESS)
        return image_hint_no_dwarf(
            target->image, error_hint(error, "it has no DWARF, so only its symbols were searched"));
    return has_alternative ? error : error_hint(error, "%s", usual_cure(absence.subject, kernel));
}

struct error *absence_explain_both(struct targets *targets, const struct target *program,
                                   struct absence absence, struct error *kernel_error)
{
    const char *path = program->image->file.path;
    bool kernel_searched = !kernel_error;
    struct error *error = state_absence(absence, path, kernel_searched ? " or in the kernel" : "");
    bool program_has_alternative = hint_at_alternative(error, targets, program, absence);
    bool has_alternative = program_has_alternative;
    if (!has_alternative && kernel_searched)
        has_alternative = hint_at_alternative(error, targets, targets->kernel, absence);
    if (!has_alternative && !program->image->dwarf)
        image_hint_no_dwarf(
            program->image,
            error_hint(error, "%s has no DWARF, so only its symbols were searched", path));
    else if (!has_alternative && kernel_searched)
        error_hint(error, "%s",
                   absence.subject == SUBJECT_ADDRESS
                       ? usual_cure(absence.subject, false)
                       : "check the spelling; for a library's code, add -x FILE");

    /* Among so many functions, one with a like name says little. */
    if (kernel_searched && !program_has_alternative && absence.subject != SUBJECT_ADDRESS)
        kernel_lookup_hint(targets, error);

    bool is_for_lack_of_dwarf = absence.subject == SUBJECT_FILE && !program->image->dwarf;
    if (!has_alternative && !kernel_searched && !is_for_lack_of_dwarf) {
        error_hint(kernel_error, "%s, so xprobe turned to the kernel", error->message);
        for (size_t i = 0; i < error->hints.count; i++)
            error_hint(kernel_error, "%s", error->hints.items[i]);
        error_destroy(error);
        return error_underline(kernel_error, absence.span);
    }
    if (!kernel_searched)
        error_hint(error, "the kernel was not searched: %s", kernel_error->message);
    error_destroy(kernel_error);
    return error;
}
