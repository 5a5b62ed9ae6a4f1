#include "image/marker_notes.h"

#include <stdlib.h>

#include "base/text.h"

#define OWNER "stapsdt"

enum {
    NOTE_TYPE = 3,
    NOTE_ALIGNMENT = 4,
};

/* NULL if it has no end. */
static const char *read_text(struct reader *reader)
{
    size_t start = reader->position;
    while (reader_byte(reader))
        continue;
    return reader->overrun ? NULL : (const char *)reader->bytes.data + start;
}

static bool is_name(const char *text)
{
    return text && *text && !text[strspn(text, TEXT_LETTERS TEXT_DIGITS "-.$")];
}

/* A linker counts the addresses in a discarded section from 0, so they come before all sections
 * of that kind. */
static bool is_discarded(const struct elf_file *file, uint64_t address, uint64_t shift,
                         uint64_t flag)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; address && (section = elf_nextscn(file->elf, section));) {
        if (gelf_getshdr(section, &header) && header.sh_flags & flag &&
            header.sh_addr <= address + shift)
            return false;
    }
    return true;
}

static void add_note(const struct elf_file *file, struct bytes contents, uint64_t base,
                     struct arena *arena, struct marker_notes *notes)
{
    struct reader reader = {.bytes = contents};
    uint64_t address = reader_number(&reader, sizeof address);
    uint64_t noted_base = reader_number(&reader, sizeof noted_base);
    uint64_t semaphore = reader_number(&reader, sizeof semaphore);
    const char *provider = read_text(&reader);
    const char *name = read_text(&reader);
    const char *operands = read_text(&reader);
    if (!is_name(provider) || !is_name(name) || !operands) {
        notes->is_damaged = true;
        return;
    }
    /* A tool such as prelink moves the sections, and leaves the notes as they were. */
    uint64_t shift = base && noted_base ? base - noted_base : 0;
    if (is_discarded(file, address, shift, SHF_EXECINSTR))
        return;
    /* No code that is left tests it. */
    bool has_semaphore = !is_discarded(file, semaphore, shift, SHF_ALLOC);
    notes->items = arena_grow(arena, notes->items, notes->count, sizeof *notes->items);
    notes->items[notes->count++] =
        (struct marker_note){.name = arena_printf(arena, "%s:%s", provider, name),
                             .address = address + shift,
                             .semaphore = has_semaphore ? semaphore + shift : 0,
                             .operands = arena_strdup(arena, operands)};
}

static struct bytes read_padded(struct reader *reader, uint64_t size)
{
    struct bytes bytes = reader_bytes(reader, size);
    reader->position = ROUND_UP(reader->position, NOTE_ALIGNMENT);
    return bytes;
}

static void add_section(const struct elf_file *file, const GElf_Shdr *header, uint64_t base,
                        struct arena *arena, struct marker_notes *notes)
{
    struct reader reader = {.bytes = elf_file_section_contents(file, header)};
    notes->is_damaged |= reader.bytes.size != header->sh_size;
    while (!reader.overrun && reader.position < reader.bytes.size) {
        uint64_t owner_size = reader_number(&reader, sizeof(uint32_t));
        uint64_t size = reader_number(&reader, sizeof(uint32_t));
        uint64_t type = reader_number(&reader, sizeof(uint32_t));
        struct bytes owner = read_padded(&reader, owner_size);
        struct bytes contents = read_padded(&reader, size);
        if (type == NOTE_TYPE && owner.size == sizeof OWNER &&
            memcmp(owner.data, OWNER, sizeof OWNER) == 0)
            add_note(file, contents, base, arena, notes);
        else
            notes->is_damaged = true;
    }
}

static int by_name(const void *left, const void *right)
{
    const struct marker_note *a = left;
    const struct marker_note *b = right;
    int order = strcmp(a->name, b->name);
    return order ? order : COMPARE(a->address, b->address);
}

static int by_address(const void *left, const void *right)
{
    const struct marker_note *a = left;
    const struct marker_note *b = right;
    return a->address != b->address ? COMPARE(a->address, b->address) : by_name(a, b);
}

static void merge_shared_sites(struct marker_notes *notes)
{
    qsort(notes->items, notes->count, sizeof *notes->items, by_address);
    size_t kept = 1;
    for (size_t i = 1; i < notes->count; i++) {
        struct marker_note note = notes->items[i];
        struct marker_note *last = &notes->items[kept - 1];
        if (by_name(last, &note) == 0) {
            last->operands_disagree |= strcmp(last->operands, note.operands) != 0;
            continue;
        }
        if (last->address == note.address) {
            last->twin = note.name;
            note.twin = last->name;
        }
        notes->items[kept++] = note;
    }
    notes->count = kept;
    qsort(notes->items, notes->count, sizeof *notes->items, by_name);
}

struct marker_notes marker_notes_read(const struct elf_file *file, struct arena *arena)
{
    struct marker_notes notes = {0};
    if (!file->elf)
        return notes;
    GElf_Shdr header;
    uint64_t base = elf_find_section(file->elf, ".stapsdt.base", &header) ? header.sh_addr : 0;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        if (gelf_getshdr(section, &header) && header.sh_type != SHT_NOBITS &&
            strcmp(elf_section_name(file->elf, &header), ".note.stapsdt") == 0)
            add_section(file, &header, base, arena, &notes);
    }
    if (notes.count)
        merge_shared_sites(&notes);
    return notes;
}
