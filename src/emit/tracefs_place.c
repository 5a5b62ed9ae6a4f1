#include "emit/tracefs_place.h"

#include <inttypes.h>

#include "base/escape.h"
#include "plan/plain_name.h"

/* tracefs has no quoting. It splits words at what the kernel takes for a space, which includes the
 * byte 0xa0, and drops what follows a '#'. */
static struct error *check_path(const char *path)
{
    CLEANUP(buffer_deinit) struct buffer shown = {0};
    escape_plain(&shown, path, strlen(path));
    if (strcmp(buffer_text(&shown), path) == 0 && !strpbrk(path, " #\xa0"))
        return NULL;
    return error_hint(error_create(ERROR_FAILED, "tracefs cannot name %s", path),
                      "it takes no space, '#', control character or byte 0xa0 in a path; "
                      "make a hard link with a plainer one");
}

static const char *unique_name(struct symbol_namer namer, const struct object *object,
                               uint64_t address, uint64_t *offset)
{
    const char *name = namer.name ? namer.name(namer.context, object, address, offset) : NULL;
    return is_plain_symbol(name) ? name : NULL;
}

/* Given a bare name, the kernel itself finds the entry that every call passes. */
static const char *bare_name(const struct site *site, struct symbol_namer namer)
{
    const struct object *object = site->object;
    struct kernel_place place = site->kernel_place;
    uint64_t offset;
    if (!site->at_return || !object->arch->local_entries)
        return NULL;
    if (object->module)
        return place.symbol && strcmp(place.symbol, site->symbol) == 0 ? place.symbol : NULL;
    return unique_name(namer, object, site->address, &offset);
}

struct error *tracefs_site_place(struct arena *arena, const struct site *site,
                                 struct symbol_namer namer, const char **place)
{
    const struct object *object = site->object;
    if (object->kind == OBJECT_PROGRAM) {
        *place = arena_printf(arena, "%s:0x%" PRIx64, object->path, site->file_offset);
        if (site->semaphore_offset)
            *place = arena_printf(arena, "%s(0x%" PRIx64 ")", *place, site->semaphore_offset);
        return check_path(object->path);
    }
    const char *symbol = site->kernel_place.symbol;
    if (!symbol && !site->kernel_place.offset)
        return error_hint(
            error_create(
                ERROR_FAILED,
                "tracefs cannot name %s: module %s has no unambiguous symbol at or before it",
                site->name, object->module),
            "-p and -a go by its address, once the module is loaded");
    if (!symbol) {
        *place = arena_printf(arena, "0x%" PRIx64, site->kernel_place.offset);
        return NULL;
    }
    const char *prefix = object->module ? arena_printf(arena, "%s:", object->module) : "";
    if (!is_plain_symbol(symbol) || (object->module && !is_plain_module(object->module)))
        return error_hint(error_create(ERROR_FAILED, "tracefs cannot name %s%s", prefix, symbol),
                          "xprobe can trace it itself, with -p");
    const char *name = bare_name(site, namer);
    *place = name ? arena_printf(arena, "%s%s", prefix, name)
                  : arena_printf(arena, "%s%s%+" PRId64, prefix, symbol,
                                 (int64_t)site->kernel_place.offset);
    return NULL;
}

const char *tracefs_global_place(struct arena *arena, const struct site *site,
                                 struct symbol_namer namer, uint64_t address)
{
    const struct object *object = site->object;
    /* A uprobe adds this number to its own address less its own file offset. */
    if (object->kind == OBJECT_PROGRAM)
        return arena_printf(arena, "+%" PRId64,
                            (int64_t)(address - site->address + site->file_offset));
    uint64_t offset = 0;
    const char *name = unique_name(namer, object, address, &offset);
    if (!name && object->module)
        return NULL;
    if (!name) {
        name = object->anchor;
        offset = address - object->anchor_address;
    }
    return offset ? arena_printf(arena, "%s%+" PRId64, name, (int64_t)offset) : name;
}
