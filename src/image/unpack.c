#include "image/unpack.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <zlib.h>
#include <zstd.h>

#include "base/parallel.h"
#include "base/text.h"

enum {
    STORED = 0,
    ZLIB = ELFCOMPRESS_ZLIB,
    ZSTD = 2, /* newer than glibc 2.36's elf.h */
    /* No method does better, so a header that claims more is damaged. */
    HIGHEST_RATIO = 1 << 15,
    /* DWARF shrinks some twentyfold at best. A file that is made to could fill all memory. */
    HIGHEST_FILE_RATIO = 256,
    HARMLESS_SIZE = 64 << 20,
};

struct piece {
    const char *name; /* as it will be */
    size_t index;
    unsigned method;
    struct bytes packed;
    uint64_t size;
    uint8_t *destination;
    bool failed;
};

struct pieces {
    struct arena arena;
    struct piece *items;
    size_t count;
    size_t total_size;
};

static void pieces_deinit(struct pieces *pieces)
{
    arena_deinit(&pieces->arena);
}

static struct error *error_packed(const struct elf_file *file, const struct piece *piece)
{
    return error_hint(error_create(ERROR_FAILED,
                                   "the DWARF in %s is damaged: %s cannot be decompressed",
                                   file->path, piece->name),
                      "build or install it again");
}

/* xprobe reads none of these, and they can be large. */
static bool is_unused(const char *name)
{
    return text_starts_with(name, ".debug_mac") || strstr(name, "_pub") ||
           strcmp(name, ".debug_names") == 0;
}

static struct error *read_packing(const struct elf_file *file, const GElf_Shdr *header,
                                  bool is_gnu_style, struct piece *piece)
{
    struct reader reader = {.bytes = elf_file_section_contents(file, header)};
    piece->size = reader.bytes.size;
    if (header->sh_flags & SHF_COMPRESSED) {
        piece->method = (unsigned)reader_number(&reader, 8);
        piece->size = reader_number(&reader, 8);
        reader_number(&reader, 8); /* the alignment */
        if (piece->method != ZLIB && piece->method != ZSTD)
            return error_hint(error_create(ERROR_FAILED,
                                           "%s in %s is compressed in an unknown way (type %u)",
                                           piece->name, file->path, piece->method),
                              "xprobe reads zlib and zstd; if it is one of these, it is damaged");
    } else if (is_gnu_style) {
        piece->method = ZLIB;
        reader_bytes(&reader, strlen("ZLIB"));
        piece->size = __builtin_bswap64(reader_number(&reader, 8));
    }
    piece->packed = reader_bytes(&reader, reader.bytes.size - reader.position);
    return reader.overrun || piece->size / HIGHEST_RATIO > piece->packed.size
               ? error_packed(file, piece)
               : NULL;
}

static int by_name(const void *left, const void *right)
{
    const struct piece *a = left;
    const struct piece *b = right;
    int order = strcmp(a->name, b->name);
    return order ? order : COMPARE(a->index, b->index);
}

static struct error *list_pieces(const struct elf_file *file, struct pieces *pieces)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL;
         gelf_getshdr(section = elf_nextscn(file->elf, section), &header);) {
        const char *name = elf_section_name(file->elf, &header);
        bool is_gnu_style = text_starts_with(name, ".zdebug_");
        struct piece piece = {
            .name = is_gnu_style ? arena_printf(&pieces->arena, ".%s", name + strlen(".z")) : name,
            .index = pieces->count};
        if (!text_starts_with(piece.name, ".debug_") || is_unused(piece.name) ||
            header.sh_type == SHT_NOBITS)
            continue;
        TRY(read_packing(file, &header, is_gnu_style, &piece));
        pieces->items = arena_grow(&pieces->arena, pieces->items, pieces->count, sizeof piece);
        pieces->items[pieces->count++] = piece;
        pieces->total_size += piece.size;
    }
    if (pieces->count)
        qsort(pieces->items, pieces->count, sizeof *pieces->items, by_name);
    return NULL;
}

static bool continues_previous(const struct pieces *pieces, size_t i)
{
    return i > 0 && strcmp(pieces->items[i].name, pieces->items[i - 1].name) == 0;
}

/* The file header, the section headers, their names, and room for the pieces. */
static bool lay_out(const struct elf_file *file, struct pieces *pieces, struct unpacked *copy)
{
    size_t names_at = sizeof(Elf64_Ehdr) + (pieces->count + 2) * sizeof(Elf64_Shdr);
    size_t at = names_at + 1;
    for (size_t i = 0; i < pieces->count; i++)
        at += strlen(pieces->items[i].name) + 1;
    size_t size = at + pieces->total_size;
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return false;
    madvise(memory, size, MADV_HUGEPAGE);
    *copy = (struct unpacked){memory, size};

    Elf64_Ehdr *header = memory;
    Elf64_Shdr *sections = (Elf64_Shdr *)(header + 1);
    Elf64_Shdr *last = &sections[1];
    *last = (Elf64_Shdr){.sh_type = SHT_STRTAB, .sh_offset = names_at, .sh_size = 1};
    for (size_t i = 0; i < pieces->count; i++) {
        struct piece *piece = &pieces->items[i];
        if (!continues_previous(pieces, i)) {
            *++last = (Elf64_Shdr){.sh_name = (Elf64_Word)sections[1].sh_size,
                                   .sh_type = SHT_PROGBITS,
                                   .sh_offset = at};
            memcpy(copy->data + names_at + last->sh_name, piece->name, strlen(piece->name) + 1);
            sections[1].sh_size += strlen(piece->name) + 1;
        }
        piece->destination = copy->data + at;
        last->sh_size += piece->size;
        at += piece->size;
    }
    *header = file->header;
    header->e_phoff = header->e_phnum = 0;
    header->e_shoff = sizeof *header;
    header->e_shnum = (Elf64_Half)(last - sections + 1);
    header->e_shstrndx = 1;
    return true;
}

static void unpack_piece(void *context, size_t i, unsigned worker)
{
    (void)worker;
    struct piece *piece = &((struct piece *)context)[i];
    struct bytes packed = piece->packed;
    uLongf size = piece->size;
    if (piece->method == ZSTD)
        piece->failed = ZSTD_decompress(piece->destination, size, packed.data, packed.size) != size;
    else if (piece->method == ZLIB)
        piece->failed = uncompress(piece->destination, &size, packed.data, packed.size) != Z_OK ||
                        size != piece->size;
    else if (size)
        memcpy(piece->destination, packed.data, size);
}

struct error *unpack_debug_sections(const struct elf_file *file, struct unpacked *copy)
{
    *copy = (struct unpacked){0};
    CLEANUP(pieces_deinit) struct pieces pieces = {0};
    TRY(list_pieces(file, &pieces));
    bool is_needed = false;
    for (size_t i = 0; i < pieces.count; i++)
        is_needed |= pieces.items[i].method != STORED || continues_previous(&pieces, i);
    if (!is_needed)
        return NULL;
    size_t file_size = 0;
    elf_rawfile(file->elf, &file_size);
    if (pieces.total_size > HARMLESS_SIZE && pieces.total_size / HIGHEST_FILE_RATIO > file_size)
        return error_hint(
            error_create(ERROR_FAILED,
                         "the DWARF in %s would grow to %zu MB, over %d times the file's size",
                         file->path, pieces.total_size >> 20, HIGHEST_FILE_RATIO),
            "if you trust the file, unpack it with objcopy --decompress-debug-sections");
    if (!lay_out(file, &pieces, copy))
        return error_from_errno(errno, "cannot decompress the %zu bytes of DWARF in %s",
                                pieces.total_size, file->path);
    parallel_for(pieces.count, pieces.total_size, unpack_piece, pieces.items);
    for (size_t i = 0; i < pieces.count; i++) {
        if (pieces.items[i].failed) {
            unpacked_deinit(copy);
            return error_packed(file, &pieces.items[i]);
        }
    }
    return NULL;
}

void unpacked_deinit(struct unpacked *copy)
{
    if (copy->data)
        munmap(copy->data, copy->size);
    *copy = (struct unpacked){0};
}
