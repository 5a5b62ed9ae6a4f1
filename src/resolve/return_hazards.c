#include "resolve/return_hazards.h"

#include <string.h>

#include "base/sorted.h"
#include "image/extents.h"
#include "image/relocations.h"
#include "resolve/branches.h"
#include "resolve/callers.h"
#include "resolve/code.h"
#include "resolve/self_contained.h"
#include "resolve/unwind.h"

enum {
    MOST_QUIET_FUNCTIONS = 12,
};

/* Names go without their leading underscores. */
struct known_names {
    const char *names;
    const char *reason;
};

static const char not_called[] = "nothing calls it, so it has no return address";
static const char switches[] = "it switches stacks";

static const struct known_names refused_functions[] = {
    {"setjmp sigsetjmp getcontext vfork libc_vfork clone clone3", "it returns twice"},
    {"swapcontext setcontext longjmp siglongjmp longjmp_chk jump_fcontext ontop_fcontext morestack",
     switches},
    {"restore_rt start_context dl_start_user dl_runtime_resolve dl_runtime_resolve_fxsave "
     "dl_runtime_resolve_xsave dl_runtime_resolve_xsavec",
     not_called},
};

static const char uses_return_address[] =
    "it may use its return address, or jump to a function that does";

/* They tell by it which file called them. */
#define CALLER_LOOKUPS "dlopen dlmopen dlsym dlvsym dl_iterate_phdr"

static const struct known_names hazardous_functions[] = {
    {CALLER_LOOKUPS " mcount fentry__", uses_return_address},
    {"backtrace pthread_exit pthread_testcancel cxa_throw cxa_rethrow Unwind_Backtrace "
     "Unwind_RaiseException Unwind_ForcedUnwind Unwind_Resume Unwind_Resume_or_Rethrow",
     "it unwinds the stack"},
};

static const char may_throw[] =
    "an exception that passed through the function would end the program";

static const struct known_names hazardous_files[] = {
    {"gxx_personality_v0 cxa_throw cxa_rethrow Znwm ZSt9terminatev rust_eh_personality rust_panic",
     may_throw},
    {"swapcontext setcontext makecontext jump_fcontext co_switch co_resume aco_resume mco_resume",
     "the program switches stacks, and the kernel would kill it for returning on another"},
    {"pthread_cancel pthread_exit thrd_exit backtrace",
     "the program unwinds its stacks, and would stop short at the function"},
};

static const char quiet_imports[] =
    "memcpy memmove memset memcmp memchr strlen strnlen strcmp strncmp strchr strrchr strcpy "
    "strncpy strdup strtol strtoul malloc calloc realloc free errno_location stack_chk_fail "
    "ZdlPv ZdlPvm ZdaPv ZdaPvm pthread_mutex_lock pthread_mutex_unlock";

static bool is_among(const char *names, const char *name)
{
    name += strspn(name, "_");
    size_t length = strcspn(name, "@");
    for (const char *word = names; *word; word += strspn(word, " ")) {
        size_t word_length = strcspn(word, " ");
        if (word_length == length && memcmp(word, name, length) == 0)
            return true;
        word += word_length;
    }
    return false;
}

static const char *reason_for(const struct known_names *known, size_t count, const char *name)
{
    for (size_t i = 0; name && i < count; i++) {
        if (is_among(known[i].names, name))
            return known[i].reason;
    }
    return NULL;
}

static const char *reason_for_aliases(const struct image *image, uint64_t start,
                                      const struct known_names *known, size_t count)
{
    const struct symbols *symbols = &image->symbols;
    const char *reason = NULL;
    for (size_t i = COUNT_UP_TO(symbols->items, symbols->count, address, start);
         !reason && i > 0 && symbols->items[i - 1].address == start; i--)
        reason = reason_for(known, count, symbols->items[i - 1].name);
    return reason;
}

/* libc can be run as a program too, but has a name to be linked by. */
static bool is_library(const struct elf_file *file)
{
    GElf_Shdr header;
    Elf_Data *data = elf_getdata(elf_find_section(file->elf, ".dynamic", &header), NULL);
    GElf_Dyn entry;
    for (int i = 0; data && gelf_getdyn(data, i, &entry); i++) {
        if (entry.d_tag == DT_FLAGS_1 && (entry.d_un.d_val & DF_1_PIE))
            return false;
    }
    return file->header.e_type == ET_DYN;
}

/* A file need not use what it defines, as libc and static programs show. */
static bool is_used(struct image *image, const Elf64_Sym *symbol)
{
    CLEANUP(arena_deinit) struct arena arena = {0};
    return symbol->st_shndx == SHN_UNDEF ||
           (!is_library(&image->file) &&
            branches_to(image, &arena, code_local_entry(image, symbol->st_value)).count);
}

static const char *hazard_in(struct image *image, const struct symbol_table *table)
{
    for (size_t i = 0; i < table->count; i++) {
        const char *hazard =
            reason_for(hazardous_files, ARRAY_LENGTH(hazardous_files), symbol_table_name(table, i));
        if (hazard == may_throw || (hazard && is_used(image, &table->entries[i])))
            return hazard;
    }
    return NULL;
}

static bool imports_caller_lookup(Elf *elf)
{
    struct symbol_table table;
    if (!symbol_table_open(&table, elf, SHT_DYNSYM))
        return false;
    for (size_t i = 0; i < table.count; i++) {
        if (table.entries[i].st_shndx == SHN_UNDEF &&
            is_among(CALLER_LOOKUPS, symbol_table_name(&table, i)))
            return true;
    }
    return false;
}

struct file_hazards file_hazards_of(struct image *image)
{
    Elf *elf = image->file.elf;
    GElf_Shdr header;
    struct file_hazards file = {
        .is_known = true,
        .has_go = elf_has_go(elf),
        .is_library = is_library(&image->file),
        .imports_caller_lookup = imports_caller_lookup(elf),
    };
    if (file.has_go)
        file.hazard = "it may call back into Go, which switches stacks and unwinds them";
    for (size_t i = 0; !file.hazard && i < image->symbol_table_count; i++)
        file.hazard = hazard_in(image, &image->symbol_tables[i]);
    /* A stripped static program names nothing. */
    if (!file.hazard && image->symbol_table_count == 0 &&
        elf_find_section(elf, ".gcc_except_table", &header))
        file.hazard = may_throw;
    return file;
}

const char *function_return_refusal(const struct image *image, uint64_t start)
{
    if (start == image->file.header.e_entry && !is_library(&image->file))
        return not_called;
    struct go_function function;
    if (go_function_at(&image->go, start, &function))
        return function.is_outermost ? not_called : function.switches_stacks ? switches : NULL;
    const struct symbol *symbol = symbols_containing(&image->symbols, start, NULL);
    if (symbol && strcmp(symbol->name, "_start") == 0)
        return not_called;
    return reason_for_aliases(image, start, refused_functions, ARRAY_LENGTH(refused_functions));
}

static bool load_function(struct flow *flow, const struct image *image, uint64_t address)
{
    uint64_t start;
    uint64_t end;
    if (image_function_extent(image, address, &start, &end))
        flow_load_range(flow, image, start, end);
    return flow->count;
}

static bool reads_return_address(const struct image *image, const struct step *step)
{
    const struct arch *arch = image->arch;
    const struct instruction *instruction = &step->instruction;
    if (instruction->exposes_return_address)
        return true;
    bool is_return = !instruction->falls_through && !instruction->is_jump;
    for (size_t i = 0; !is_return && i < ARRAY_LENGTH(instruction->moves); i++) {
        const struct move *move = &instruction->moves[i];
        if (move->kind == MOVE_COPY && move->base == arch->return_address)
            return true;
        if (move->kind != MOVE_LOAD || !arch->return_address_offset ||
            move->value == arch->return_address_carrier ||
            (move->base != arch->stack_pointer && move->base != arch->frame_pointer))
            continue;
        struct frame_rule rule = unwind_rule(image, step->address);
        if (rule.base == move->base && rule.offset + arch->return_address_offset == move->offset)
            return true;
    }
    return false;
}

static bool is_libc(const struct image *image)
{
    for (size_t i = 0; i < image->symbols.count; i++) {
        if (strcmp(image->symbols.items[i].name, "__libc_start_main") == 0)
            return true;
    }
    return false;
}

bool branch_goes_to_quiet_import(const struct image *image, const struct step *branch)
{
    uint64_t slot = branch_slot(image, branch);
    const char *name = slot ? image_slot_name(image, slot) : NULL;
    /* libc reaches its own string functions through slots without a name. */
    return name && (*name ? is_among(quiet_imports, name) : is_libc(image));
}

/* The functions that one call can reach by jumps, and that so share its return address. */
struct tail_search {
    const struct image *image;
    const struct file_hazards *file;
    struct arena *arena;
    uint64_t *starts;
    size_t count;
};

static bool add_function(struct tail_search *search, uint64_t address)
{
    uint64_t start;
    uint64_t end;
    if (!address || !image_function_extent(search->image, address, &start, &end))
        return false;
    for (size_t i = 0; i < search->count; i++) {
        if (search->starts[i] == start)
            return true;
    }
    search->starts = arena_grow(search->arena, search->starts, search->count, sizeof start);
    search->starts[search->count++] = start;
    return true;
}

static const char *follow_tail_call(struct tail_search *search, const struct step *jump)
{
    uint64_t target = jump->instruction.jump_target;
    uint64_t slot = branch_slot(search->image, jump);
    const char *name = slot ? image_slot_name(search->image, slot) : NULL;
    if (name && !image_constant_pointer(search->image, slot, &target))
        return reason_for(hazardous_functions, ARRAY_LENGTH(hazardous_functions), name);
    return !add_function(search, target) && search->file->imports_caller_lookup
               ? uses_return_address
               : NULL;
}

static const char *hazard_of_part(struct tail_search *search, uint64_t start)
{
    const struct image *image = search->image;
    const char *hazard =
        reason_for_aliases(image, start, hazardous_functions, ARRAY_LENGTH(hazardous_functions));
    CLEANUP(flow_deinit) struct flow flow = {0};
    load_function(&flow, image, start);
    for (size_t i = 0; !hazard && i < flow.count; i++) {
        if (reads_return_address(image, &flow.steps[i]))
            hazard = uses_return_address;
        else if (branch_is_tail_call(image, &flow.steps[i]))
            hazard = follow_tail_call(search, &flow.steps[i]);
    }
    return hazard;
}

const char *function_uretprobe_hazard(const struct image *image, const struct file_hazards *file,
                                      uint64_t start)
{
    CLEANUP(arena_deinit) struct arena arena = {0};
    struct tail_search search = {.image = image, .file = file, .arena = &arena};
    bool is_listed = add_function(&search, start);
    const char *hazard = hazard_of_part(&search, start);
    for (size_t i = is_listed; !hazard && i < search.count; i++)
        hazard = hazard_of_part(&search, search.starts[i]);
    return hazard;
}

/* Recursion uses up `*budget`. So a quiet function cannot reach the kernel's limit by itself. */
static bool is_quiet(const struct image *image, uint64_t address, unsigned *budget)
{
    CLEANUP(flow_deinit) struct flow flow = {0};
    if (*budget == 0 || !load_function(&flow, image, address))
        return false;
    --*budget;
    for (const struct step *step = flow.steps; step < flow.steps + flow.count; step++) {
        const struct instruction *instruction = &step->instruction;
        uint64_t target = instruction->jump_target | instruction->call_target;
        bool enters_kernel = !instruction->is_call && instruction->written_registers == UINT64_MAX;
        if (enters_kernel || instruction_switches_stack(image->arch, instruction) ||
            reads_return_address(image, step) ||
            (step->target != FLOW_NONE && step->target <= flow.entry))
            return false;
        bool leaves = instruction->is_call || branch_is_tail_call(image, step);
        if (leaves && !branch_goes_to_quiet_import(image, step) &&
            !(target && is_quiet(image, target, budget)))
            return false;
    }
    return true;
}

bool function_is_quiet(const struct image *image, uint64_t start)
{
    return is_quiet(image, start, &(unsigned){MOST_QUIET_FUNCTIONS});
}
