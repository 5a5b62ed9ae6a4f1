#include "resolve/kernel_place.h"

#include <inttypes.h>

#include "base/sorted.h"
#include "plan/plain_name.h"
#include "resolve/copies.h"

/* The kernel knows only the symbols of the file that it loaded, not those of its debug file. */
static bool open_own_symbols(const struct image *image, struct symbol_table *table)
{
    return symbol_table_open(table, image->file.elf, SHT_SYMTAB);
}

static bool is_own(const Elf64_Sym *entry)
{
    return entry->st_shndx != SHN_ABS && entry->st_shndx != SHN_UNDEF;
}

static bool is_own_function(const Elf64_Sym *entry)
{
    return ELF64_ST_TYPE(entry->st_info) == STT_FUNC && is_own(entry);
}

static const Elf64_Sym *only_symbol_called(const struct symbol_table *table, const char *name)
{
    const Elf64_Sym *found = NULL;
    for (size_t i = 0; i < table->count; i++) {
        if (!is_own(&table->entries[i]) || !symbol_name_is(symbol_table_name(table, i), name))
            continue;
        if (found)
            return NULL;
        found = &table->entries[i];
    }
    return found;
}

bool kernel_place_module_symbol(const struct image *image, const char *name, uint64_t *address)
{
    struct symbol_table table;
    const Elf64_Sym *entry =
        open_own_symbols(image, &table) ? only_symbol_called(&table, name) : NULL;
    if (entry)
        *address = entry->st_value;
    return entry != NULL;
}

/* The last function of `section` at or before the site whose name no other symbol has. Sections
 * are placed one by one, so a distance means nothing across them. */
static const struct symbol *find_anchor(const struct image *image, const struct symbol_table *table,
                                        unsigned section, const struct site *site)
{
    const struct symbols *symbols = &image->symbols;
    const struct symbol *anchor = NULL;
    for (size_t i = COUNT_UP_TO(symbols->items, symbols->count, address, site->address); i-- > 0;) {
        const struct symbol *symbol = &symbols->items[i];
        if (anchor && symbol->address != anchor->address)
            break;
        const Elf64_Sym *entry = only_symbol_called(table, symbol->name);
        if (!entry || entry->st_value != symbol->address || !is_plain_symbol(symbol->name))
            continue;
        if (entry->st_shndx != section)
            break;
        /* Among aliases, the one that was asked for. */
        if (!anchor || strcmp(symbol->name, site->symbol) == 0)
            anchor = symbol;
    }
    return anchor;
}

/* A made-up address is of no use to the kernel. */
static struct kernel_place by_address(const struct image *image, const struct site *site)
{
    return (struct kernel_place){NULL, image->has_real_addresses ? site->address : 0};
}

/* Returns why it cannot be done, or NULL. */
static const char *place_in_module(const struct image *image, struct site *site)
{
    struct symbol_table table = {0};
    open_own_symbols(image, &table);
    bool has_functions = false;
    const Elf64_Sym *holder = NULL;
    for (size_t i = 0; i < table.count; i++) {
        const Elf64_Sym *entry = &table.entries[i];
        if (!is_own_function(entry))
            continue;
        has_functions = true;
        if (site->address - entry->st_value < LARGER(entry->st_size, 1))
            holder = entry;
    }
    if (!holder)
        return has_functions ? "the site's function is not in its symbol map"
                             : "it has no ELF symbols for its functions";
    const struct symbol *anchor = find_anchor(image, &table, holder->st_shndx, site);
    site->kernel_place = anchor
                             ? (struct kernel_place){anchor->name, site->address - anchor->address}
                             : by_address(image, site);
    return NULL;
}

/* Where no symbol holds the site, DWARF still names the function. */
static void name_after_dwarf(struct image *image, struct arena *arena, struct site *site)
{
    struct copy *copies = NULL;
    size_t count = 0;
    error_destroy(copies_at(image, arena, site->address, &copies, &count));
    const char *name = count ? dwarf_diename(&copies->function) : NULL;
    if (!name || site->address < copies->function_entry)
        return;
    site->symbol = name;
    site->symbol_offset = site->address - copies->function_entry;
    site->name = arena_printf(arena, "%s+%" PRIu64, name, site->symbol_offset);
}

static void fall_back(struct image *image, struct plan *plan, struct site *site, const char *cause)
{
    if (!site->symbol[0])
        name_after_dwarf(image, &plan->arena, site);
    site->kernel_place = is_plain_symbol(site->symbol)
                             ? (struct kernel_place){site->symbol, site->symbol_offset}
                             : by_address(image, site);
    strings_add(&plan->warnings, &plan->arena,
                arena_printf(&plan->arena,
                             "NOTE: %s cannot be made relative to module %s: %s; falling back to a "
                             "symbol-based probe",
                             site->name, image->module, cause));
}

void kernel_place_site(struct image *image, struct plan *plan, struct site *site)
{
    const struct object *kernel = site->object;
    if (!image->module) {
        site->kernel_place =
            (struct kernel_place){kernel->anchor, site->address - kernel->anchor_address};
        return;
    }
    const char *cause = place_in_module(image, site);
    if (cause)
        fall_back(image, plan, site, cause);
}
