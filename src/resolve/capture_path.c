#include "resolve/capture_path.h"

#include "bpf/texts.h"
#include "resolve/conversion.h"
#include "resolve/kernel_structs.h"

/* A typedef or a qualifier leaves no name to go by, so each is known by a member. */
static bool has_member(struct arena *arena, struct type *type, const char *name,
                       struct member *member)
{
    struct error *error = kernel_struct_member(arena, type, name, member);
    bool has = !error;
    error_destroy(error);
    return has;
}

/* Adds the offset of the member, in words. */
static struct error *add_offset(const struct evaluation *evaluation, const char *of,
                                const char *name, uint8_t *words)
{
    struct type *type;
    struct member member = {0};
    TRY(kernel_struct_find(evaluation, of, &type));
    TRY(kernel_struct_member(evaluation_arena(evaluation), type, name, &member));
    uint64_t sum = *words + member.bit_offset / 64;
    *words = (uint8_t)sum;
    return sum > UINT8_MAX ? error_create(ERROR_FAILED, "struct %s is too large", of) : NULL;
}

static struct error *find_layout(const struct evaluation *evaluation, union path_layout *layout)
{
    const struct {
        const char *of;
        const char *name;
        uint8_t *words;
    } parts[] = {
        {"dentry", "d_parent", &layout->dentry_parent},
        {"dentry", "d_name", &layout->dentry_name},
        {"qstr", "name", &layout->dentry_name},
        {"dentry", "d_sb", &layout->dentry_file_system},
        {"super_block", "s_type", &layout->file_system_type},
        {"mount", "mnt", &layout->mount_root},
        {"vfsmount", "mnt_root", &layout->mount_root},
        {"mount", "mnt_parent", &layout->mount_parent},
        {"mount", "mnt_mountpoint", &layout->mount_point},
        {"mount", "mnt", &layout->mount_visible},
    };
    for (size_t i = 0; i < ARRAY_LENGTH(parts); i++)
        TRY(add_offset(evaluation, parts[i].of, parts[i].name, parts[i].words));
    return NULL;
}

static const struct fetch *address_of(struct arena *arena, struct place place)
{
    enum address_space space;
    const struct fetch *address = place_address(arena, place, 0, &space);
    return address ? address : fetch_unavailable(arena, STATUS_UNSUPPORTED_LOCATION);
}

static struct error *find_root(const struct evaluation *evaluation, const struct fetch **address)
{
    struct operand root;
    TRY(kernel_struct_task(evaluation, &root));
    TRY(kernel_struct_follow(evaluation, "fs", &root));
    TRY(kernel_struct_follow(evaluation, "root", &root));
    *address = address_of(evaluation_arena(evaluation), root.place);
    return NULL;
}

struct error *capture_path(const struct evaluation *evaluation, struct operand operand,
                           const struct cast *cast, const struct fetch **address)
{
    struct arena *arena = evaluation_arena(evaluation);
    struct operand whole = operand;
    if (operand.type->kind == TYPE_POINTER)
        whole = (struct operand){.type = operand.type->target,
                                 .place = operand_target(evaluation, operand)};
    struct member member = {0};
    bool is_struct = whole.type->kind == TYPE_STRUCT;
    if (is_struct && has_member(arena, whole.type, "f_path", &member))
        whole = operand_member(whole, &member);
    bool is_dentry = is_struct && has_member(arena, whole.type, "d_parent", &member);
    if (!is_dentry &&
        !(is_struct && has_member(arena, whole.type, "mnt", &member) &&
          has_member(arena, whole.type, "dentry", &member) && member.bit_offset == 64))
        return refuse_cast(operand, cast, "the kernel's struct file, struct path or struct dentry");

    union path_layout layout = {0};
    const struct fetch *root = fetch_constant(arena, 0);
    TRY(kernel_struct_explain(find_layout(evaluation, &layout), cast->span));
    if (!is_dentry)
        TRY(kernel_struct_explain(find_root(evaluation, &root), cast->span));
    *address =
        fetch_call(arena, (struct fetch){.routine = ROUTINE_PATH,
                                         .number = layout.packed,
                                         .left = address_of(arena, whole.place),
                                         .right = root,
                                         .condition = fetch_constant(arena, cast->span.start)});
    return NULL;
}
