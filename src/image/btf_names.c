#include "image/btf_names.h"

#include <string.h>

#include "image/btf_file.h"

const char *btf_name(const struct btf *btf, uint32_t offset)
{
    const char *name = btf__name_by_offset(btf, offset);
    return name && *name ? name : NULL;
}

static bool is_named(const struct btf *btf, uint32_t offset, const char *name)
{
    const char *own = btf__name_by_offset(btf, offset);
    return own && name && strcmp(own, name) == 0;
}

static bool records_signs(const struct btf *btf)
{
    for (uint32_t id = 1; id < btf__type_cnt(btf); id++) {
        const struct btf_type *entry = btf__type_by_id(btf, id);
        if (btf_is_any_enum(entry) && btf_kflag(entry))
            return true;
    }
    return false;
}

/* Before Linux 6.0, BTF has only the 32 bits of each number. Those just below zero are taken for
 * negative ones, and the others for flags. */
bool btf_enum_is_signed(const struct btf *btf, const struct btf_type *entry)
{
    enum {
        LOWEST_NEGATIVE = -4095
    };
    bool has_negative = false;
    for (uint32_t i = 0; btf_is_enum(entry) && i < btf_vlen(entry); i++)
        has_negative |= btf_enum(entry)[i].val < 0 && btf_enum(entry)[i].val >= LOWEST_NEGATIVE;
    return btf_kflag(entry) || (has_negative && !records_signs(btf));
}

struct enumerator btf_enumerator(const struct btf *btf, const struct btf_type *entry,
                                 uint32_t index, bool is_signed)
{
    if (btf_is_enum64(entry)) {
        const struct btf_enum64 *wide = &btf_enum64(entry)[index];
        return (struct enumerator){btf_name(btf, wide->name_off), btf_enum64_value(wide)};
    }
    const struct btf_enum *narrow = &btf_enum(entry)[index];
    return (struct enumerator){btf_name(btf, narrow->name_off),
                               is_signed ? (uint64_t)narrow->val : (uint32_t)narrow->val};
}

/* An encoder may fail to merge the copies of one definition, when they lead to types that differ.
 */
static bool is_same_definition(const struct btf *btf, uint32_t left, uint32_t right)
{
    const struct btf_type *a = btf__type_by_id(btf, (uint32_t)btf__resolve_type(btf, left));
    const struct btf_type *b = btf__type_by_id(btf, (uint32_t)btf__resolve_type(btf, right));
    if (!a || !b || a == b)
        return a == b;
    if (a->info != b->info || a->name_off != b->name_off || !btf_is_composite(a) ||
        a->size != b->size)
        return false;
    for (uint32_t i = 0; i < btf_vlen(a); i++) {
        const struct btf_member *first = &btf_members(a)[i];
        const struct btf_member *second = &btf_members(b)[i];
        if (first->name_off != second->name_off || first->offset != second->offset ||
            btf__resolve_size(btf, first->type) != btf__resolve_size(btf, second->type))
            return false;
    }
    return true;
}

static bool defines(const struct btf_type *entry, unsigned kind)
{
    /* An enum without enumerators is only declared. */
    return kind == BTF_KIND_ENUM ? btf_is_any_enum(entry) && btf_vlen(entry)
                                 : btf_kind(entry) == kind;
}

struct error *btf_definition(const struct btf *btf, unsigned kind, const char *name, uint32_t *id)
{
    *id = 0;
    for (uint32_t other = btf_first_own_id(btf); other < btf__type_cnt(btf); other++) {
        const struct btf_type *entry = btf__type_by_id(btf, other);
        if (!defines(entry, kind) || !is_named(btf, entry->name_off, name))
            continue;
        if (*id && !is_same_definition(btf, *id, other))
            return error_hint(
                error_create(ERROR_FAILED, "the kernel has different types called '%s'", name),
                "BTF does not say which is meant here, and DWARF does; or use +OFFSET(...):TYPE");
        *id = *id ? *id : other;
    }
    return *id || !btf__base_btf(btf) ? NULL : btf_definition(btf__base_btf(btf), kind, name, id);
}

struct error *btf_enum_with(const struct btf *btf, const char *enumerator, uint32_t *id,
                            uint64_t *number)
{
    *id = 0;
    for (uint32_t other = btf_first_own_id(btf); other < btf__type_cnt(btf); other++) {
        const struct btf_type *entry = btf__type_by_id(btf, other);
        for (uint32_t i = 0; btf_is_any_enum(entry) && i < btf_vlen(entry); i++) {
            const char *name = btf_enumerator(btf, entry, i, false).name;
            if (!name || strcmp(name, enumerator) != 0)
                continue;
            uint64_t value = btf_enumerator(btf, entry, i, btf_enum_is_signed(btf, entry)).number;
            if (*id && value != *number)
                return error_hint(error_create(ERROR_FAILED,
                                               "the kernel's files give '%s' different values",
                                               name),
                                  "write the number that you mean");
            *id = other;
            *number = value;
        }
    }
    return *id || !btf__base_btf(btf) ? NULL
                                      : btf_enum_with(btf__base_btf(btf), enumerator, id, number);
}
