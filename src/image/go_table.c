#include "image/go_table.h"

#include <string.h>

#include "base/sorted.h"
#include "image/go_module.h"

/* The layouts are those of pcHeader, functab and _func in Go's runtime. */
#define MAGIC_OF_1_18 0xfffffff0
#define MAGIC_OF_1_20 0xfffffff1

enum {
    HEADER_QUANTUM = 6,
    HEADER_COUNT = 8,
    INDEX_ENTRY_SIZE = 8,
    FUNCTION_NAME = 4,
    FUNCTION_ARGUMENT_SIZE = 8,
    FUNCTION_RECOVERY = 12,
    FUNCTION_FRAME_SIZES = 16,
    FUNCTION_KIND_IN_1_18 = 36,
    FUNCTION_KIND_IN_1_20 = 40,
    FLAG_OUTERMOST = 1,
    FLAG_SWITCHES_STACKS = 2,
    FLAG_ASSEMBLY = 4,
    /* A function has a few for each way out. */
    MOST_FRAME_CHANGES = 4096,
};

static uint64_t number_at(struct bytes bytes, size_t position, size_t size)
{
    return reader_number(&(struct reader){.bytes = bytes, .position = position}, size);
}

static uint64_t start_of(const struct go_table *table, size_t index)
{
    return table->text + number_at(table->functions, index * INDEX_ENTRY_SIZE, 4);
}

static uint32_t field_of(const struct go_table *table, size_t index, size_t offset, size_t size)
{
    uint64_t record = number_at(table->functions, index * INDEX_ENTRY_SIZE + 4, 4);
    return (uint32_t)number_at(table->functions, record + offset, size);
}

bool elf_has_go(Elf *elf)
{
    GElf_Shdr header;
    return elf_find_section(elf, ".go.buildinfo", &header) ||
           elf_find_section(elf, ".note.go.buildid", &header) ||
           elf_find_section(elf, ".gopclntab", &header);
}

struct go_table go_table_of(const struct elf_file *file)
{
    struct go_module module;
    if (!elf_has_go(file->elf) || !go_module_find(file, &module))
        return (struct go_table){0};
    uint64_t magic = number_at(module.header, 0, 4);
    struct go_table table = {
        .text = module.text,
        .count = number_at(module.header, HEADER_COUNT, 8),
        .functions = module.functions,
        .names = module.names,
        .values = module.values,
        .quantum = (uint8_t)number_at(module.header, HEADER_QUANTUM, 1),
        .kind_offset = magic == MAGIC_OF_1_18 ? FUNCTION_KIND_IN_1_18 : FUNCTION_KIND_IN_1_20,
    };
    while (table.names.size && table.names.data[table.names.size - 1] != '\0')
        table.names.size--;
    /* The end is elsewhere if the system's linker has put stubs between sections of Go's code. */
    if ((magic != MAGIC_OF_1_18 && magic != MAGIC_OF_1_20) ||
        table.count >= table.functions.size / INDEX_ENTRY_SIZE ||
        start_of(&table, table.count) != module.end)
        return (struct go_table){0};
    /* Releases number the kinds differently, but wrappers come last. */
    for (size_t i = 0; i < table.count; i++) {
        uint8_t kind = (uint8_t)field_of(&table, i, table.kind_offset, 1);
        table.wrapper_kind = LARGER(table.wrapper_kind, kind);
    }
    return table;
}

/* Gives the size at `address`, or -1, and in `*end` how far that holds or the list goes. */
static int32_t follow_frame_sizes(const struct go_table *table, const struct go_function *function,
                                  uint64_t address, uint64_t *end)
{
    struct reader reader = {.bytes = table->values, .position = function->frame_sizes};
    uint32_t size = UINT32_MAX;
    *end = function->start;
    for (int i = 0; i < MOST_FRAME_CHANGES; i++) {
        uint32_t change = (uint32_t)reader_uleb128(&reader);
        if (change == 0 && i > 0)
            return -1;
        size += (change >> 1) ^ -(change & 1);
        *end += reader_uleb128(&reader) * table->quantum;
        if (address < *end)
            return (int32_t)size;
    }
    *end = UINT64_MAX;
    return -1;
}

int32_t go_frame_size(const struct go_table *table, const struct go_function *function,
                      uint64_t address)
{
    return follow_frame_sizes(table, function, address, &(uint64_t){0});
}

/* Go's linker also lists the C functions that it links itself, but has no frame sizes for them. */
static bool read_function(const struct go_table *table, size_t index, struct go_function *function)
{
    uint32_t name = field_of(table, index, FUNCTION_NAME, 4);
    uint32_t frame_sizes = field_of(table, index, FUNCTION_FRAME_SIZES, 4);
    if (!frame_sizes || name >= table->names.size)
        return false;
    uint32_t flags = field_of(table, index, table->kind_offset + 1, 1);
    *function = (struct go_function){
        .name = (const char *)table->names.data + name,
        .start = start_of(table, index),
        .argument_size = field_of(table, index, FUNCTION_ARGUMENT_SIZE, 4),
        .frame_sizes = frame_sizes,
        .recovers = field_of(table, index, FUNCTION_RECOVERY, 4) != 0,
        .is_assembly = flags & FLAG_ASSEMBLY,
        .is_wrapper = !(flags & FLAG_ASSEMBLY) &&
                      field_of(table, index, table->kind_offset, 1) == table->wrapper_kind,
        .is_outermost = flags & FLAG_OUTERMOST,
        .switches_stacks = flags & FLAG_SWITCHES_STACKS,
    };
    follow_frame_sizes(table, function, UINT64_MAX, &function->end);
    function->end = SMALLER(function->end, start_of(table, index + 1));
    return function->end > function->start;
}

bool go_function_at(const struct go_table *table, uint64_t address, struct go_function *function)
{
    size_t low = 0;
    for (size_t high = table->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (start_of(table, middle) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low && read_function(table, low - 1, function) && address < function->end;
}

bool go_symbol_is_abi0(const struct symbols *symbols, uint64_t start)
{
    for (size_t i = COUNT_UP_TO(symbols->items, symbols->count, address, start);
         i > 0 && symbols->items[i - 1].address == start; i--) {
        const char *suffix = strrchr(symbols->items[i - 1].name, '.');
        if (suffix && strcmp(suffix, ".abi0") == 0)
            return true;
    }
    return false;
}

void go_table_add_symbols(const struct go_table *table, struct arena *arena,
                          struct symbols *symbols)
{
    if (table->count == 0)
        return;
    size_t count = symbols->count;
    struct symbol *items = arena_alloc(arena, (count + table->count) * sizeof *items);
    /* In the names of C functions, a dot still starts a compiler's suffix. */
    for (size_t i = 0; i < count; i++) {
        items[i] = symbols->items[i];
        items[i].is_go = go_function_at(table, items[i].address, &(struct go_function){0});
    }
    for (size_t i = 0; i < table->count; i++) {
        uint64_t start = start_of(table, i);
        struct go_function function;
        if ((!symbols_containing(symbols, start, NULL) || go_symbol_is_abi0(symbols, start)) &&
            read_function(table, i, &function))
            items[count++] = (struct symbol){.name = function.name,
                                             .address = start,
                                             .size = function.end - start,
                                             .is_global = true,
                                             .is_go = true};
    }
    symbols->items = items;
    symbols->count = count;
    symbols_sort(symbols);
}
