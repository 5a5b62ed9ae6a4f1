#include "resolve/branch_targets.h"

#include "image/extents.h"
#include "resolve/boundary.h"
#include "resolve/code.h"
#include "resolve/code_facts.h"

enum {
    LARGEST_SEARCHED = 64 << 20,
    CHUNK_SIZE = 1 << 16,
    LONGEST_BRANCH = 8,
    SHORT_LENGTH = 2,
    SHORT_REACH = 130,
};

/* A bit for each byte of code that has a label, or that some bytes, read as a long branch, lead to.
 */
struct far_targets {
    uint64_t start;
    uint64_t size; /* 0 if the file was not searched */
    uint8_t *bits;
};

static bool is_code(const GElf_Phdr *segment)
{
    return segment->p_type == PT_LOAD && (segment->p_flags & PF_X);
}

static void mark(struct far_targets *targets, uint64_t address)
{
    uint64_t offset = address - targets->start;
    if (offset < targets->size)
        targets->bits[offset / 8] |= (uint8_t)(1U << offset % 8);
}

/* Other files and pointers can lead to one, even if it has no type. */
static void mark_labels(Elf *elf, struct far_targets *targets)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        GElf_Sym symbol;
        if (!gelf_getshdr(section, &header) ||
            (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
            continue;
        Elf_Data *data = elf_getdata(section, NULL);
        for (int i = 0; data && gelf_getsym(data, i, &symbol); i++)
            mark(targets, symbol.st_value);
    }
}

static bool mark_targets(const struct image *image, uint64_t start, uint64_t size,
                         struct far_targets *targets)
{
    CLEANUP(arena_deinit) struct arena arena = {0};
    struct bytes code = elf_file_read_code(&image->file, &arena, start, size);
    for (size_t at = 0; at < code.size; at++) {
        int64_t distance;
        if (image->arch->read_branch((struct bytes){code.data + at, code.size - at}, &distance) >
            SHORT_LENGTH)
            mark(targets, start + at + (uint64_t)distance);
    }
    return code.size == size;
}

static void search_file(struct image *image, struct far_targets *targets)
{
    GElf_Phdr segment;
    uint64_t end = 0;
    targets->start = UINT64_MAX;
    for (int i = 0; gelf_getphdr(image->file.elf, i, &segment); i++) {
        if (is_code(&segment)) {
            targets->start = SMALLER(targets->start, segment.p_vaddr);
            end = LARGER(end, segment.p_vaddr + SMALLER(segment.p_filesz, UINT32_MAX));
        }
    }
    if (end <= targets->start || end - targets->start > LARGEST_SEARCHED)
        return;
    targets->size = end - targets->start;
    targets->bits = arena_alloc(&image->arena, targets->size / 8 + 1);
    mark_labels(image->file.elf, targets);
    for (int i = 0; gelf_getphdr(image->file.elf, i, &segment); i++) {
        for (uint64_t at = 0; is_code(&segment) && targets->size && at < segment.p_filesz;
             at += CHUNK_SIZE) {
            uint64_t size = SMALLER(segment.p_filesz - at, (uint64_t)CHUNK_SIZE + LONGEST_BRANCH);
            if (!mark_targets(image, segment.p_vaddr + at, size, targets))
                targets->size = 0;
        }
    }
}

static const struct far_targets *far_targets_of(struct image *image)
{
    struct code_facts *facts = code_facts_of(image);
    if (!facts->far_targets) {
        facts->far_targets = arena_alloc(&image->arena, sizeof *facts->far_targets);
        search_file(image, facts->far_targets);
    }
    return facts->far_targets;
}

/* Many bytes read as a short jump, so those that are part of another instruction are ruled out. */
static bool may_be_instruction(const struct image *image, uint64_t address)
{
    uint64_t start;
    uint64_t end;
    struct neighbours around;
    if (!image_function_extent(image, address, &start, &end) ||
        boundary_check(image, start, address, &around) != BOUNDARY_NO)
        return true;
    /* It may be behind a prefix. */
    struct instruction outer;
    return !code_instruction_at(image, around.before, &outer) || outer.is_jump;
}

static bool may_be_reached_from_near(const struct image *image, const struct far_targets *file,
                                     uint64_t start, uint64_t end)
{
    CLEANUP(arena_deinit) struct arena arena = {0};
    uint64_t first = start - SMALLER(start - file->start, (uint64_t)SHORT_REACH);
    uint64_t last = SMALLER(end + SHORT_REACH, file->start + file->size);
    struct bytes code = elf_file_read_code(&image->file, &arena, first, last - first);
    for (size_t at = 0; at < code.size; at++) {
        int64_t distance;
        if (image->arch->read_branch((struct bytes){code.data + at, code.size - at}, &distance) ==
                SHORT_LENGTH &&
            first + at + (uint64_t)distance - start < end - start &&
            may_be_instruction(image, first + at))
            return true;
    }
    return code.size == 0;
}

bool branch_may_reach(struct image *image, uint64_t start, uint64_t end)
{
    const struct far_targets *far = far_targets_of(image);
    for (uint64_t at = start - far->start; at < end - far->start; at++) {
        if (at >= far->size || far->bits[at / 8] >> at % 8 & 1)
            return true;
    }
    return may_be_reached_from_near(image, far, start, end);
}
