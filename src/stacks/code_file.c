#include "stacks/code_file.h"

#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory_file.h"
#include "base/path.h"
#include "base/system.h"
#include "base/text_file.h"

/* The learner does nothing else while it copies. */
enum {
    LARGEST_COPY = 32 << 20
};

static void close_file(struct code_file *file)
{
    if (file->eh_frame)
        dwarf_cfi_end(file->eh_frame);
    dwarf_handle_close(&file->debug);
    elf_file_close(&file->file);
    fd_close(&file->original);
    arena_deinit(&file->arena);
    *file = (struct code_file){.path = file->path,
                               .original = -1,
                               .opened = file->opened,
                               .earlier = file->earlier,
                               .next = file->next};
}

void code_files_release(struct code_files *files, uint64_t time_ns)
{
    for (struct code_file *file = files->first; file; file = file->next) {
        if (file->file.elf && file->used_ns < time_ns)
            close_file(file);
    }
}

void code_files_deinit(struct code_files *files)
{
    code_files_release(files, UINT64_MAX);
    arena_deinit(&files->arena);
}

static void open_descriptor(struct code_file *file, int fd)
{
    error_destroy(elf_file_open(&file->file, arena_printf(&file->arena, "/proc/self/fd/%d", fd)));
    file->file.path = file->path;
}

static void open_bytes(struct code_file *file, struct bytes bytes)
{
    CLEANUP(memory_file_close) struct memory_file copy;
    struct error *error = memory_file_create(&copy, bytes, file->path);
    if (!error)
        open_descriptor(file, copy.fd);
    file->is_copy = file->file.elf != NULL;
    error_destroy(error);
}

/* Every 64-bit process has the same. */
static void open_vdso(struct code_file *file, const struct code_mapping *mapping)
{
    const Elf64_Ehdr *header =
        (const void *)getauxval(AT_SYSINFO_EHDR); // NOLINT(performance-no-int-to-ptr)
    if (header && mapping->start > UINT32_MAX)
        open_bytes(file, (struct bytes){(const uint8_t *)header,
                                        header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr)});
}

/* Devices are not compared: overlayfs and btrfs give stat another one than the mapping. */
static int find_mapped(uint32_t pid, const struct code_mapping *mapping, struct stat *status)
{
    CLEANUP(arena_deinit) struct arena arena = {0};
    const char *places[] = {
        maps_file_link(&arena, (pid_t)pid, mapping),
        arena_printf(&arena, "/proc/%u/root%s", pid, mapping->path),
        mapping->path,
    };
    for (size_t i = 0; i < ARRAY_LENGTH(places); i++) {
        int fd = path_open(places[i], O_PATH);
        if (fd >= 0 && fstat(fd, status) == 0 && maps_would_show(fd, mapping->inode))
            return fd;
        fd_close(&fd);
    }
    return -1;
}

/* A program that is copied over another keeps the inode. */
static bool is_current(const struct code_file *file)
{
    struct stat status;
    return file->original < 0 ||
           (fstat(file->original, &status) == 0 && file_is_unchanged(&status, &file->opened));
}

bool code_file_is_intact(const struct code_file *file)
{
    struct stat status;
    struct bytes id = file->file.build_id;
    if (file->is_copy || is_current(file))
        return true;
    /* It may only have been touched. `id` shows what it holds now. */
    return fstat(file->original, &status) == 0 && status.st_size == file->opened.st_size &&
           id.size >= sizeof file->witness &&
           memcmp(id.data, &file->witness, sizeof file->witness) == 0;
}

/* A JIT compiler's file is not worth a copy. */
static void open_original(struct code_file *file)
{
    CLEANUP(arena_deinit) struct arena arena = {0};
    CLEANUP(fd_close) int fd = fd_reopen(file->original);
    char magic[SELFMAG];
    struct bytes contents;
    if (fd < 0 || pread(fd, magic, SELFMAG, 0) != SELFMAG || memcmp(magic, ELFMAG, SELFMAG) != 0)
        return;
    if (file->opened.st_size <= LARGEST_COPY &&
        text_file_read(fd, LARGEST_COPY, &arena, &contents) && is_current(file))
        open_bytes(file, contents);
    if (!file->file.elf && is_current(file))
        open_descriptor(file, file->original);
}

/* Without a build id, the place of the section headers is what differs most. */
static void find_witness(struct code_file *file)
{
    const size_t before_id = sizeof(Elf64_Nhdr) + sizeof "GNU";
    GElf_Shdr header;
    if (file->file.build_id.size >= sizeof file->witness &&
        elf_find_section(file->file.elf, ".note.gnu.build-id", &header) &&
        (header.sh_flags & SHF_ALLOC)) {
        file->witness_address = header.sh_addr + before_id;
        memcpy(&file->witness, file->file.build_id.data, sizeof file->witness);
        return;
    }
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(file->file.elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD && !segment.p_offset) {
            file->witness_address = segment.p_vaddr + offsetof(Elf64_Ehdr, e_shoff);
            file->witness = file->file.header.e_shoff;
        }
    }
}

/* Gives `file`, or a later version of it. */
static struct code_file *open_latest(struct code_files *files, struct code_file *file, uint32_t pid,
                                     const struct code_mapping *mapping)
{
    struct stat status = {0};
    int original = mapping->inode ? find_mapped(pid, mapping, &status) : -1;
    if (!file || file->file.elf ||
        (original >= 0 && file->opened.st_ino && !file_is_unchanged(&status, &file->opened))) {
        struct code_file later = {.path = mapping->path, .earlier = file, .next = files->first};
        file = files->first = arena_copy(&files->arena, &later, sizeof later);
    }
    file->original = original;
    if (original >= 0) {
        file->opened = status;
        open_original(file);
    } else if (!mapping->inode) {
        open_vdso(file, mapping);
    }
    if (file->file.elf) {
        find_witness(file);
        file->eh_frame = dwarf_getcfi_elf(file->file.elf);
        file->go = go_table_of(&file->file);
    } else {
        close_file(file);
        file->sought_in = pid;
    }
    return file;
}

/* A date in the future tells nothing. */
static bool was_written_after(const struct code_file *file, uint64_t time_ns, int64_t now_ns)
{
    const struct timespec *written = &file->opened.st_mtim;
    int64_t today_ns = clock_ns(CLOCK_REALTIME);
    if (written->tv_sec <= 0 || written->tv_sec > today_ns / NS_PER_SECOND)
        return false;
    int64_t age_ns = today_ns - written->tv_sec * NS_PER_SECOND - written->tv_nsec;
    return age_ns >= 0 && age_ns < now_ns - (int64_t)time_ns;
}

struct code_file *code_files_open(struct code_files *files, uint32_t pid,
                                  const struct code_mapping *mapping, uint64_t time_ns)
{
    if (!*mapping->path)
        return NULL;
    uint64_t identity[] = {mapping->device, mapping->inode, (uintptr_t)mapping->path};
    void **known = table_at(&files->by_identity, &files->arena, identity, sizeof identity);
    struct code_file *file = *known;
    if (!file || (file->file.elf ? !is_current(file) : file->sought_in != pid))
        file = *known = open_latest(files, file, pid, mapping);
    int64_t now_ns = clock_ns(CLOCK_MONOTONIC);
    const struct code_file *latest = file;
    while (file && was_written_after(file, time_ns, now_ns))
        file = file->earlier;
    if (!file || !file->file.elf || (file != latest && !file->is_copy))
        return NULL;
    file->used_ns = (uint64_t)now_ns;
    return file;
}

bool code_file_load_bias(const struct code_file *file, const struct code_mapping *mapping,
                         uint64_t *bias)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(file->file.elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) &&
            mapping->offset < segment.p_offset + segment.p_filesz &&
            segment.p_offset < mapping->offset + (mapping->end - mapping->start)) {
            *bias = mapping->start - mapping->offset + segment.p_offset - segment.p_vaddr;
            return true;
        }
    }
    return false;
}

bool code_file_loads(const struct code_file *file, uint64_t address)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(file->file.elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_memsz)
            return true;
    }
    return false;
}

Dwarf_Frame *code_file_frame(struct code_file *file, uint64_t address)
{
    Dwarf_Frame *frame;
    if (file->eh_frame && dwarf_cfi_addrframe(file->eh_frame, address, &frame) == 0)
        return frame;
    if (!file->has_fallbacks) {
        GElf_Shdr header;
        if (elf_find_section(file->file.elf, ".debug_frame", &header))
            error_destroy(dwarf_handle_open(&file->debug, &file->file));
        symbols_load(&file->symbols, &file->arena, file->file.elf, SHT_DYNSYM);
        symbols_load(&file->symbols, &file->arena, file->file.elf, SHT_SYMTAB);
        file->has_fallbacks = true;
    }
    Dwarf_CFI *table = file->debug.dwarf ? dwarf_getcfi(file->debug.dwarf) : NULL;
    return table && dwarf_cfi_addrframe(table, address, &frame) == 0 ? frame : NULL;
}

bool code_file_starts_function(const struct code_file *file, uint64_t address)
{
    const struct symbol *symbol = symbols_containing(&file->symbols, address, NULL);
    return symbol && address <= symbol->address + symbol->local_entry;
}
