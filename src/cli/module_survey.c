#include "cli/module_survey.h"

#include "base/table.h"
#include "cli/module_host.h"
#include "image/debuginfod.h"
#include "image/loaded_modules.h"
#include "image/side_file.h"

enum {
    /* gcc writes a name into .debug_info itself where an offset would be no shorter. */
    LONGEST_INLINE_NAME = 3
};

static const char *objection(const struct elf_file *file, struct arena *arena, const void *build_id)
{
    (void)arena;
    return elf_file_has_build_id(file, *(const struct bytes *)build_id) ? NULL : "another build";
}

static void open_description(struct targets *targets, struct surveyed_module *module)
{
    const struct module_catalog *catalog = targets_catalog(targets);
    struct bytes build_id = loaded_module_build_id(module->name, &targets->arena);
    struct side_search search = {
        .arena = &targets->arena, .objection = objection, .wanted = &build_id};
    module_add_debug_places(catalog, module->name, build_id, &search.candidates);
    const char *download = debuginfod_cached_debug_file(targets->paths->debuginfod, build_id);
    if (download)
        strings_add(&search.candidates, search.arena, download);
    /* Unpacking them all would take longer than reading kallsyms. */
    const char *installed = module_catalog_file(catalog, module->name);
    if (installed && !strstr(basename(installed), ".ko."))
        strings_add(&search.candidates, search.arena, installed);
    module->has_dwarf = side_file_find(&search, &module->file) && elf_file_has_dwarf(&module->file);
}

struct module_survey *targets_survey(struct targets *targets)
{
    if (targets->survey)
        return targets->survey;
    struct module_survey *survey = targets->survey = arena_alloc(&targets->arena, sizeof *survey);
    bool is_running = targets_kernel_is_running(targets);
    const struct kallsyms *saved =
        !is_running && targets->kallsyms ? targets_kallsyms_if_any(targets) : NULL;
    struct strings names = saved ? saved->modules : (struct strings){0};
    if (is_running)
        names = loaded_modules(&targets->arena);
    survey->modules = arena_alloc(&targets->arena, names.count * sizeof *survey->modules);
    survey->count = names.count;
    for (size_t i = 0; i < names.count; i++) {
        survey->modules[i].name = names.items[i];
        if (is_running)
            open_description(targets, &survey->modules[i]);
    }
    return survey;
}

static struct surveyed_module *find_without_dwarf(const struct module_survey *survey,
                                                  const char *name)
{
    for (size_t i = 0; survey && i < survey->count; i++) {
        if (!survey->modules[i].has_dwarf && strcmp(survey->modules[i].name, name) == 0)
            return &survey->modules[i];
    }
    return NULL;
}

void module_survey_look_again(struct targets *targets, const char *name)
{
    struct surveyed_module *module = find_without_dwarf(targets->survey, name);
    if (!module || !targets_kernel_is_running(targets))
        return;
    elf_file_close(&module->file);
    open_description(targets, module);
}

size_t module_survey_count_without_dwarf(const struct module_survey *survey, struct strings names)
{
    size_t count = 0;
    for (size_t i = 0; i < names.count; i++)
        count += find_without_dwarf(survey, names.items[i]) != NULL;
    return count;
}

void module_survey_deinit(struct module_survey *survey)
{
    for (size_t i = 0; survey && i < survey->count; i++)
        elf_file_close(&survey->modules[i].file);
}

struct question {
    struct arena arena;
    const struct point_search *search;
    bool imports_may_be_inlined;
    bool has_read_kallsyms;
    const struct kallsyms *kallsyms;
    struct table listed; /* the modules in which kallsyms has a matching symbol */
};

static void question_deinit(struct question *question)
{
    arena_deinit(&question->arena);
}

/* A clone has a suffix after a dot. */
static bool names_symbol(struct pattern name, struct arena *arena, const char *symbol)
{
    const char *dot = strchr(symbol, '.');
    return pattern_matches(name, symbol) ||
           (dot && pattern_matches(name, arena_strndup(arena, symbol, (size_t)(dot - symbol))));
}

static bool kallsyms_may_have(struct question *question, struct targets *targets,
                              const char *module)
{
    const struct patterns *names = &question->search->point->names;
    const struct kallsyms *all =
        question->has_read_kallsyms ? NULL : targets_kallsyms_if_any(targets);
    for (size_t i = all ? all->count : 0; i-- > 0 && all->entries[i].module;) {
        const struct kallsyms_entry *entry = &all->entries[i];
        for (size_t j = 0; kallsyms_is_code(entry) && j < names->count; j++) {
            if (names_symbol(names->items[j], &question->arena, entry->name))
                table_add(&question->listed, &question->arena, entry->module,
                          strlen(entry->module));
        }
    }
    question->kallsyms = all ? all : question->kallsyms;
    question->has_read_kallsyms = true;
    return !question->kallsyms || table_has(&question->listed, module, strlen(module));
}

/* The longest run of a name that every match has. A file's folders are stored apart from it. */
static struct bytes literal_part(struct pattern name)
{
    const char *text = basename(name.text);
    if (!name.is_glob)
        return (struct bytes){(const uint8_t *)text, strlen(text) + 1};
    struct bytes best = {0};
    for (const char *end = text + strcspn(text, "[\\"); text < end; text++) {
        size_t length = strcspn(text, "*?[\\");
        if (length > best.size)
            best = (struct bytes){(const uint8_t *)text, length};
        text += length;
    }
    return best;
}

static bool section_may_hold(const struct elf_file *file, const char *section, struct bytes text)
{
    GElf_Shdr header;
    if (!elf_find_section(file->elf, section, &header))
        return false;
    struct bytes bytes = elf_file_section_contents(file, &header);
    return (header.sh_flags & SHF_COMPRESSED) || text.size == 0 ||
           (bytes.size && memmem(bytes.data, bytes.size, text.data, text.size));
}

static bool dwarf_may_name(const struct elf_file *file, const struct point_spec *point,
                           struct pattern name)
{
    GElf_Shdr header;
    struct bytes text = literal_part(name);
    bool may_be_file =
        point->kind == POINT_LINE || point->kind == POINT_PATTERN || point_looks_like_file(point);
    return text.size <= LONGEST_INLINE_NAME + (name.is_glob ? 0U : 1U) ||
           section_may_hold(file, ".debug_str", text) ||
           (may_be_file && (section_may_hold(file, ".debug_line_str", text) ||
                            section_may_hold(file, ".debug_line", text))) ||
           elf_find_section(file->elf, ".gnu_debugaltlink", &header);
}

static bool file_may_have(struct question *question, const struct surveyed_module *module,
                          struct pattern name)
{
    struct symbol_table table = {0};
    bool is_imported = false;
    symbol_table_open(&table, module->file.elf, SHT_SYMTAB);
    for (size_t i = 0; i < table.count; i++) {
        const Elf64_Sym *entry = &table.entries[i];
        bool is_function = ELF64_ST_TYPE(entry->st_info) == STT_FUNC;
        const char *symbol =
            is_function || entry->st_shndx == SHN_UNDEF ? symbol_table_name(&table, i) : NULL;
        if (!symbol || !names_symbol(name, &question->arena, symbol))
            continue;
        if (entry->st_shndx != SHN_UNDEF)
            return true;
        is_imported = !name.is_glob;
    }
    return module->has_dwarf && (!is_imported || question->imports_may_be_inlined) &&
           dwarf_may_name(&module->file, question->search->point, name);
}

struct strings module_survey_pick(struct targets *targets, const struct point_search *search,
                                  bool imports_may_be_inlined)
{
    const struct module_survey *survey = targets_survey(targets);
    const struct patterns *names = &search->point->names;
    CLEANUP(question_deinit)
    struct question question = {.search = search, .imports_may_be_inlined = imports_may_be_inlined};
    struct strings picked = {0};
    for (size_t i = 0; i < survey->count; i++) {
        const struct surveyed_module *module = &survey->modules[i];
        bool may_have = !module->file.elf && kallsyms_may_have(&question, targets, module->name);
        for (size_t j = 0; module->file.elf && !may_have && j < names->count; j++)
            may_have = file_may_have(&question, module, names->items[j]);
        if (may_have)
            strings_add(&picked, &targets->arena, module->name);
    }
    return picked;
}
