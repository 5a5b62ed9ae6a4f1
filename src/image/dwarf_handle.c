#include "image/dwarf_handle.h"

#include "base/pages.h"
#include "image/unit_table.h"

struct error *dwarf_handle_open(struct dwarf_handle *handle, const struct elf_file *file)
{
    *handle = (struct dwarf_handle){0};
    TRY(unpack_debug_sections(file, &handle->copy));
    if (handle->copy.data)
        handle->copy_elf = elf_memory((char *)handle->copy.data, handle->copy.size);
    /* From the descriptor, libdw would learn the file's path. Since 0.191 it opens whatever is at
     * PATH.dwp, and prefers that to the .dwo file that was checked. */
    elf_cntl(file->elf, ELF_C_FDREAD);
    handle->dwarf =
        dwarf_begin_elf(handle->copy.data ? handle->copy_elf : file->elf, DWARF_C_READ, NULL);
    if (!handle->dwarf)
        return error_damaged_dwarf(file->path, "%s", dwarf_errmsg(-1));
    handle->info = elf_section_bytes(dwarf_getelf(handle->dwarf), ".debug_info");
    return NULL;
}

void dwarf_handle_close(struct dwarf_handle *handle)
{
    if (handle->dwarf)
        pages_drop(handle->info);
    dwarf_end(handle->dwarf);
    elf_end(handle->copy_elf);
    unpacked_deinit(&handle->copy);
    *handle = (struct dwarf_handle){0};
}
