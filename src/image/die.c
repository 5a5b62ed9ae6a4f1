#include "image/die.h"

#include <dwarf.h>
#include <string.h>

#include "base/text.h"
Dwarf_Die die_first_child(Dwarf_Die *parent)
{
    Dwarf_Die child;
    return dwarf_child(parent, &child) == 0 ? child : (Dwarf_Die){0};
}

Dwarf_Die die_next(Dwarf_Die *die)
{
    Dwarf_Die next;
    return dwarf_siblingof(die, &next) == 0 ? next : (Dwarf_Die){0};
}

const char *die_string(Dwarf_Die *die, unsigned attribute)
{
    Dwarf_Attribute found;
    return dwarf_formstring(dwarf_attr_integrate(die, attribute, &found));
}

uint64_t die_number(Dwarf_Die *die, unsigned attribute, uint64_t otherwise)
{
    Dwarf_Attribute found;
    Dwarf_Word number;
    return dwarf_formudata(dwarf_attr_integrate(die, attribute, &found), &number) == 0 ? number
                                                                                       : otherwise;
}

bool die_reference(Dwarf_Die *die, unsigned attribute, Dwarf_Die *target)
{
    Dwarf_Attribute found;
    return dwarf_formref_die(dwarf_attr_integrate(die, attribute, &found), target) != NULL;
}

bool die_is_named(Dwarf_Die *die, const char *name)
{
    const char *own = dwarf_diename(die);
    return own && strcmp(own, name) == 0;
}

bool die_is_class(Dwarf_Die *die)
{
    int tag = dwarf_tag(die);
    return tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type;
}

Dwarf_Die die_origin(Dwarf_Die *die)
{
    Dwarf_Die origin = *die;
    Dwarf_Die next;
    Dwarf_Attribute attribute;
    for (int step = 0; step < DIE_DEEPEST_NESTING; step++) {
        if (!dwarf_formref_die(dwarf_attr(&origin, DW_AT_abstract_origin, &attribute), &next))
            break;
        origin = next;
    }
    return origin;
}

Dwarf_Die die_unit(Dwarf_Die *die)
{
    Dwarf_Die unit = {0};
    dwarf_diecu(die, &unit, NULL, NULL);
    return unit;
}

/* dwarf_decl_file in elfutils 0.188 refuses index 0, which clang uses in DWARF 5. The index
 * belongs to the unit that has the attribute, which under LTO is not the entry's own. */
static const char *file_name(Dwarf_Die *die, unsigned attribute_name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word index;
    Dwarf_Die unit;
    Dwarf_Half version;
    Dwarf_Files *files;
    size_t count;
    if (dwarf_formudata(dwarf_attr_integrate(die, attribute_name, &attribute), &index) != 0 ||
        !dwarf_cu_die(attribute.cu, &unit, &version, NULL, NULL, NULL, NULL, NULL) ||
        (index == 0 && version < 5) || dwarf_getsrcfiles(&unit, &files, &count) != 0)
        return NULL;
    return dwarf_filesrc(files, index, NULL, NULL);
}

struct source_position die_declared_at(Dwarf_Die *die)
{
    return (struct source_position){file_name(die, DW_AT_decl_file),
                                    (unsigned)die_number(die, DW_AT_decl_line, 0),
                                    (unsigned)die_number(die, DW_AT_decl_column, 0)};
}

struct source_position die_called_at(Dwarf_Die *inlined)
{
    return (struct source_position){file_name(inlined, DW_AT_call_file),
                                    (unsigned)die_number(inlined, DW_AT_call_line, 0),
                                    (unsigned)die_number(inlined, DW_AT_call_column, 0)};
}

/* Units spell the folders of one file in different ways. */
bool source_position_equal(struct source_position a, struct source_position b)
{
    return a.line == b.line && a.column == b.column && a.file && b.file &&
           strcmp(basename(a.file), basename(b.file)) == 0;
}

const char *die_shorten_path(Dwarf_Die *die, const char *file)
{
    Dwarf_Die unit = die_unit(die);
    const char *folder = die_string(&unit, DW_AT_comp_dir);
    size_t length = folder ? strlen(folder) : 0;
    if (file && length && strncmp(file, folder, length) == 0 && file[length] == '/')
        return file + length + 1;
    return file;
}

static uint64_t language(Dwarf_Die *die)
{
    Dwarf_Die unit = die_unit(die);
    return die_number(&unit, DW_AT_language, 0);
}

bool die_is_c(Dwarf_Die *die)
{
    enum {
        LANG_C17 = 0x2c,
        LANG_C23 = 0x3e
    }; /* newer than elfutils 0.188 */
    uint64_t code = language(die);
    return code == DW_LANG_C89 || code == DW_LANG_C || code == DW_LANG_C99 || code == DW_LANG_C11 ||
           code == LANG_C17 || code == LANG_C23;
}

bool die_is_cxx(Dwarf_Die *die)
{
    enum {
        LANG_CXX17 = 0x2a,
        LANG_CXX20 = 0x2b,
        LANG_CXX23 = 0x3a
    };
    uint64_t code = language(die);
    return code == LANG_CXX17 || code == LANG_CXX20 || code == LANG_CXX23 ||
           code == DW_LANG_C_plus_plus || code == DW_LANG_C_plus_plus_03 ||
           code == DW_LANG_C_plus_plus_11 || code == DW_LANG_C_plus_plus_14;
}

bool die_is_rust(Dwarf_Die *die)
{
    return language(die) == DW_LANG_Rust;
}

bool die_is_go(Dwarf_Die *die)
{
    return language(die) == DW_LANG_Go;
}

bool die_is_assembly(Dwarf_Die *die)
{
    return language(die) == DW_LANG_Mips_Assembler;
}

static const char *producer(Dwarf_Die *die)
{
    Dwarf_Die unit = die_unit(die);
    const char *text = die_string(&unit, DW_AT_producer);
    return text ? text : "";
}

bool die_is_from_gcc(Dwarf_Die *die)
{
    return text_starts_with(producer(die), "GNU ");
}

bool die_is_strict(Dwarf_Die *die)
{
    return strstr(producer(die), " -gstrict-dwarf") != NULL;
}

bool die_is_unoptimized(Dwarf_Die *function)
{
    const char *text = producer(function);
    /* clang lists no options, but describes a function's calls only when it optimises. */
    if (strstr(text, "clang version"))
        return !dwarf_hasattr(function, DW_AT_call_all_calls) &&
               !dwarf_hasattr(function, DW_AT_GNU_all_call_sites);
    if (!die_is_from_gcc(function) || !strstr(text, " -"))
        return false;
    const char *last_level = NULL;
    for (const char *found = text; (found = strstr(found, " -O")); found++)
        last_level = found;
    return !last_level || last_level[strlen(" -O")] == '0';
}

bool die_is_unoptimized_go(Dwarf_Die *die)
{
    return die_is_go(die) && strstr(producer(die), " -N");
}
