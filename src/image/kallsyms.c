#include "image/kallsyms.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>

#include "base/system.h"
#include "base/text.h"
#include "base/text_file.h"

enum {
    LARGEST_FILE = 256 << 20,
    ADDRESS_DIGITS = 16
};

static bool is_blank(uint8_t byte)
{
    return byte == ' ' || byte == '\t';
}

static struct bytes take_word(struct bytes *line)
{
    size_t start = 0;
    while (start < line->size && is_blank(line->data[start]))
        start++;
    size_t end = start;
    while (end < line->size && !is_blank(line->data[end]))
        end++;
    struct bytes word = {line->data + start, end - start};
    *line = (struct bytes){line->data + end, line->size - end};
    return word;
}

static bool parse_address(struct bytes word, uint64_t *address)
{
    *address = 0;
    for (size_t i = 0; i < word.size; i++) {
        unsigned digit = (unsigned)word.data[i] - '0';
        unsigned letter = (word.data[i] | 0x20U) - 'a';
        if (digit > 9 && letter > 5)
            return false;
        *address = *address << 4 | (digit > 9 ? letter + 10 : digit);
    }
    return word.size <= ADDRESS_DIGITS;
}

/* A module's lines follow each other, so the search starts at the latest. */
static const char *intern_module(struct kallsyms *kallsyms, struct arena *arena, struct bytes name)
{
    for (size_t i = kallsyms->modules.count; i-- > 0;) {
        const char *known = kallsyms->modules.items[i];
        if (strlen(known) == name.size && memcmp(known, name.data, name.size) == 0)
            return known;
    }
    const char *module = arena_strndup(arena, (const char *)name.data, name.size);
    if (strcmp(module, "bpf") == 0 || text_starts_with(module, "__builtin__"))
        return NULL;
    strings_add(&kallsyms->modules, arena, module);
    return module;
}

/* ADDRESS TYPE NAME, and perhaps [MODULE]. */
static bool add_line(struct kallsyms *kallsyms, struct arena *arena, struct bytes line)
{
    struct bytes address = take_word(&line);
    struct bytes type = take_word(&line);
    struct bytes name = take_word(&line);
    struct bytes module = take_word(&line);
    struct kallsyms_entry entry = {0};
    if (!address.size)
        return true;
    if (!parse_address(address, &entry.address) || type.size != 1 || !name.size ||
        memchr(name.data, '\0', name.size) || take_word(&line).size)
        return false;
    if (module.size) {
        if (module.size < 3 || module.data[0] != '[' || module.data[module.size - 1] != ']')
            return false;
        entry.module =
            intern_module(kallsyms, arena, (struct bytes){module.data + 1, module.size - 2});
        if (!entry.module)
            return true;
    }
    entry.type = (char)type.data[0];
    entry.name = arena_strndup(arena, (const char *)name.data, name.size);
    kallsyms->entries[kallsyms->count++] = entry;
    kallsyms->is_hidden &= entry.address == 0;
    if (!kallsyms->abi)
        kallsyms->abi = kernel_abi_for_landmark(entry.name);
    return true;
}

static int by_file_then_address(const void *left, const void *right)
{
    const struct kallsyms_entry *a = left;
    const struct kallsyms_entry *b = right;
    if (a->module != b->module)
        return strcmp(a->module ? a->module : "", b->module ? b->module : "");
    return COMPARE(a->address, b->address);
}

/* The kernel's own come sorted, and are most of the list. Hidden ones keep their order. */
static void sort_entries(struct kallsyms *kallsyms)
{
    struct kallsyms_entry *entries = kallsyms->entries;
    size_t sorted = 0;
    while (sorted < kallsyms->count && !entries[sorted].module &&
           (sorted == 0 || entries[sorted - 1].address <= entries[sorted].address))
        sorted++;
    for (size_t i = sorted; sorted && i < kallsyms->count; i++)
        sorted = entries[i].module ? sorted : 0;
    qsort(entries + sorted, kallsyms->count - sorted, sizeof *entries, by_file_then_address);
}

static struct error *explain_unreadable(const char *path, int number)
{
    struct error *error = error_from_errno(number, "cannot read the kernel's symbols in %s", path);
    if (strcmp(path, KALLSYMS_PATH) != 0)
        return error_hint(error, "check the path that --kallsyms gives");
    return error_hint(error, "it needs /proc mounted, and a kernel built with CONFIG_KALLSYMS");
}

static struct error *with_format_hint(struct error *error)
{
    return error_hint(
        error, "--kallsyms takes a copy of " KALLSYMS_PATH " or a System.map, with "
               "lines of ADDRESS TYPE NAME; Debian's real System.map is in its -dbg package");
}

struct error *kallsyms_read(const char *path, struct arena *arena, struct kallsyms *kallsyms)
{
    CLEANUP(arena_deinit) struct arena scratch = {0};
    CLEANUP(fd_close) int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    struct bytes text;
    if (fd < 0 || !text_file_read(fd, LARGEST_FILE, &scratch, &text))
        return explain_unreadable(path, errno);
    size_t count;
    const struct bytes *lines = text_file_lines(text, &scratch, &count);
    *kallsyms = (struct kallsyms){.path = path,
                                  .entries = arena_alloc(arena, count * sizeof *kallsyms->entries),
                                  .is_hidden = true};
    for (size_t i = 0; i < count; i++) {
        if (!add_line(kallsyms, arena, lines[i]))
            return with_format_hint(
                error_create(ERROR_FAILED, "%s:%zu is not a kernel symbol", path, i + 1));
    }
    if (!kallsyms->count)
        return with_format_hint(error_create(ERROR_FAILED, "%s lists no symbols", path));
    sort_entries(kallsyms);
    return NULL;
}

struct error *kallsyms_require_addresses(const struct kallsyms *kallsyms)
{
    if (!kallsyms->is_hidden)
        return NULL;
    struct error *error = error_create(
        ERROR_FAILED, "the addresses in %s are hidden: they are all 0", kallsyms->path);
    if (strcmp(kallsyms->path, KALLSYMS_PATH) != 0)
        return error_hint(error, "copy it again as root, while kernel.kptr_restrict is 0 or 1");
    CLEANUP(buffer_deinit) struct buffer setting = {0};
    if (file_read("/proc/sys/kernel/kptr_restrict", &setting) && buffer_text(&setting)[0] == '2')
        error_hint(error, "kernel.kptr_restrict is 2, which hides them even from root: run "
                          "sysctl kernel.kptr_restrict=1,");
    else
        error_hint(error, "kernel.kptr_restrict and kernel.perf_event_paranoid show them only to "
                          "root or CAP_SYSLOG: use sudo,");
    return error_hint(error, "or give this kernel's System.map with --kallsyms FILE, or its "
                             "vmlinux with -k FILE");
}

void kallsyms_number_entries(struct kallsyms *kallsyms)
{
    enum {
        STEP = 16
    };
    for (size_t i = 0; kallsyms->is_hidden && i < kallsyms->count; i++)
        kallsyms->entries[i].address = (UINT64_C(1) << 63) + STEP * i;
    kallsyms->is_hidden = false;
}

static bool is_in(const struct kallsyms_entry *entry, const char *module)
{
    return entry->module && module ? strcmp(entry->module, module) == 0 : entry->module == module;
}

struct kallsyms kallsyms_of(const struct kallsyms *kallsyms, const char *module)
{
    struct kallsyms part = *kallsyms;
    const struct kallsyms_entry *end = kallsyms->entries + kallsyms->count;
    while (part.entries < end && !is_in(part.entries, module))
        part.entries++;
    part.count = 0;
    while (part.entries + part.count < end && is_in(part.entries + part.count, module))
        part.count++;
    return part;
}

const struct kallsyms_entry *kallsyms_find(const struct kallsyms *kallsyms, const char *name)
{
    for (size_t i = 0; i < kallsyms->count; i++) {
        if (strcmp(kallsyms->entries[i].name, name) == 0)
            return &kallsyms->entries[i];
    }
    return NULL;
}

bool kallsyms_is_code(const struct kallsyms_entry *entry)
{
    return entry->type == 't' || entry->type == 'T' || entry->type == 'w' || entry->type == 'W';
}

const char *kallsyms_difference(const struct kallsyms *saved, const struct kallsyms *running)
{
    struct kallsyms theirs = kallsyms_of(saved, NULL);
    struct kallsyms ours = kallsyms_of(running, NULL);
    const struct kallsyms_entry *their_start = kallsyms_find(&theirs, "_stext");
    const struct kallsyms_entry *our_start = kallsyms_find(&ours, "_stext");
    const struct kallsyms_entry *our_end = kallsyms_find(&ours, "_etext");
    if (!their_start || !our_start || !our_end)
        return "_stext";
    const struct kallsyms_entry *their_end = theirs.entries + theirs.count;
    const struct kallsyms_entry *match = their_start;
    for (const struct kallsyms_entry *entry = our_start; entry < our_end; entry++) {
        if (!kallsyms_is_code(entry))
            continue;
        /* Names of one address come in any order. */
        while (match > theirs.entries && match[-1].address == match->address)
            match--;
        uint64_t wanted = entry->address - our_start->address + their_start->address;
        while (match < their_end && ((!running->is_hidden && match->address != wanted) ||
                                     strcmp(match->name, entry->name) != 0))
            match++;
        if (match == their_end)
            return entry->name;
    }
    return NULL;
}
