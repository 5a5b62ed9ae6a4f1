#include "image/semaphore.h"

#include <string.h>

enum {
    SEMAPHORE_SIZE = 2
};

static bool is_named_semaphore(Elf *elf, uint64_t address)
{
    uint64_t offset;
    const char *name = elf_variable_containing(elf, address, &offset);
    if (!name || offset != 0 || !strcasestr(name, "semaphore"))
        return false;
    /* Anything longer is more likely a lock. */
    return !elf_variable_containing(elf, address + SEMAPHORE_SIZE, &offset) || offset == 0;
}

static bool is_semaphore(const struct image *image, uint64_t address)
{
    const char *section = elf_file_section_at(&image->file, address, SHF_WRITE);
    return address % SEMAPHORE_SIZE == 0 && section &&
           (strcmp(section, ".probes") == 0 || is_named_semaphore(image->file.elf, address) ||
            is_named_semaphore(image->debug_file.elf, address));
}

static bool is_writable(const GElf_Phdr *segment)
{
    return segment->p_type == PT_LOAD && segment->p_flags & PF_W && segment->p_filesz;
}

static bool find_segment(Elf *elf, uint64_t address, GElf_Phdr *segment)
{
    for (int i = 0; gelf_getphdr(elf, i, segment); i++) {
        uint64_t offset = address - segment->p_vaddr;
        if (is_writable(segment) && offset < segment->p_filesz &&
            segment->p_filesz - offset >= SEMAPHORE_SIZE)
            return true;
    }
    return false;
}

struct semaphore semaphore_at(const struct image *image, uint64_t address, uint64_t page_size)
{
    Elf *elf = image->file.elf;
    GElf_Phdr own;
    if (!is_semaphore(image, address))
        return (struct semaphore){
            .fault = "what its note gives as the semaphore is not in .probes, and no symbol calls "
                     "it one"};
    if (!find_segment(elf, address, &own))
        return (struct semaphore){
            .fault = "its semaphore is not in the file's writable data, so the kernel cannot raise "
                     "it; put it in the section .probes"};
    struct semaphore semaphore = {.file_offset = address - own.p_vaddr + own.p_offset};
    if (semaphore.file_offset > UINT32_MAX)
        return (struct semaphore){.fault = "its semaphore is more than 4 GB into the file"};

    page_size = page_size ? page_size : LARGER(own.p_align, 1);
    uint64_t page = semaphore.file_offset / page_size;
    GElf_Phdr other;
    for (int i = 0; gelf_getphdr(elf, i, &other); i++) {
        if (!is_writable(&other) || other.p_vaddr >= own.p_vaddr ||
            page < other.p_offset / page_size ||
            page > (other.p_offset + other.p_filesz - 1) / page_size)
            continue;
        semaphore.is_in_shared_page = true;
    }
    return semaphore;
}
