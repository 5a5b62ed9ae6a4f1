#include "stacks/image_frames.h"

#include <string.h>

#include "base/demangle.h"
#include "image/die_scopes.h"
#include "resolve/copies.h"
#include "resolve/lines.h"

void stack_frames_add(struct stack_frames *frames, struct arena *arena, struct stack_frame frame)
{
    frames->items = arena_grow(arena, frames->items, frames->count, sizeof frame);
    frames->items[frames->count++] = frame;
}

static bool is_plainer(const struct symbol *a, const struct symbol *b)
{
    int order = COMPARE(strspn(b->name, "_"), strspn(a->name, "_"));
    order = order ? order : COMPARE(a->is_global, b->is_global);
    return (order ? order : COMPARE(strlen(b->name), strlen(a->name))) > 0;
}

/* Among aliases, malloc and not __libc_malloc. */
static const struct symbol *plainest(const struct symbols *symbols, const struct symbol *symbol)
{
    const struct symbol *alias = symbol;
    while (alias > symbols->items && alias[-1].address == symbol->address)
        alias--;
    for (; alias < symbols->items + symbols->count && alias->address == symbol->address; alias++)
        symbol = alias->size == symbol->size && is_plainer(alias, symbol) ? alias : symbol;
    return symbol;
}

static struct source_line line_of(Dwarf_Die *die, struct source_position position)
{
    if (!position.file || !position.line)
        return (struct source_line){0};
    return (struct source_line){die_shorten_path(die, position.file), position.line};
}

static struct source_line line_at(struct image *image, uint64_t address)
{
    Dwarf_Die unit = {0};
    if (image->dwarf)
        error_destroy(unit_at_address(&image->units, address, &unit));
    struct lines lines = unit.addr ? lines_of(&unit) : (struct lines){0};
    size_t row = lines_of_instruction(&lines, address);
    return row < lines.count ? line_of(&unit, lines_position(&lines, row))
                             : (struct source_line){0};
}

static void name_variable(const struct image *image, uint64_t address, struct stack_frame *frame)
{
    Elf *files[] = {image->file.elf, image->debug_file.elf};
    for (size_t i = 0; i < ARRAY_LENGTH(files) && !frame->symbol; i++)
        frame->symbol = elf_variable_containing(files[i], address, &frame->offset);
}

struct stack_frames image_frames_at(struct image *image, struct arena *arena, uint64_t address,
                                    bool is_exact, bool demangles)
{
    uint64_t inside = address - !is_exact;
    CLEANUP(arena_deinit) struct arena scratch = {0};
    struct copy *copies = NULL;
    size_t count = 0;
    struct error *damage = copies_at(image, &scratch, inside, &copies, &count);
    count = damage ? 0 : count;
    error_destroy(damage);

    struct stack_frame frame = {.offset = address,
                                .object = image->is_from_kallsyms
                                              ? image->module ? image->module : "vmlinux"
                                              : image->file.path,
                                .source = line_at(image, inside)};
    const struct symbol *symbol = symbols_containing(&image->symbols, inside, NULL);
    /* A signal handler returns to the start of a function that never called it. */
    if (!symbol)
        symbol = symbols_containing(&image->symbols, address, NULL);
    if (symbol) {
        frame.symbol = plainest(&image->symbols, symbol)->name;
        frame.offset = address - symbol->address;
    } else if (is_exact) {
        name_variable(image, address, &frame);
    }
    if (frame.symbol && demangles)
        frame.symbol = demangle_for_display(arena, frame.symbol, false);
    struct stack_frames frames = {0};
    while (count-- && copies[count].is_inlined) {
        Dwarf_Die *die = &copies[count].die;
        struct stack_frame inlined = frame;
        inlined.symbol = die_shown_name(image, arena, die, demangles);
        inlined.is_inlined = true;
        if (inlined.symbol)
            stack_frames_add(&frames, arena, inlined);
        frame.source = line_of(die, die_called_at(die));
    }
    stack_frames_add(&frames, arena, frame);
    return frames;
}
