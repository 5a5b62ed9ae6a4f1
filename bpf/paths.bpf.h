/* :path. The kernel's own helper for it is allowed in only a few functions. */
#pragma once

#include "bpf/entries.bpf.h"
#include "bpf/memory.bpf.h"
#include "bpf/texts.h"

enum {
    LONGEST_NAME = 256, /* with its NUL */
    MOST_PATH_STEPS = 128,
    PATH_GOES_ON = -1,
};

/* The path grows from its end towards the start of `text`. The state of the walk is here too, where
 * the verifier does not follow it. */
struct path_room {
    __u64 dentry;
    __u64 mount;
    __u64 start;
    __u64 root[2]; /* the task's struct path */
    char name[1 + LONGEST_NAME];
    char text[TEXT_LONGEST + LONGEST_NAME];
};

struct path_owner {
    struct thread_key thread;
    __u64 use;
};

/* A room is needed only until the end of the hit, so none is ever given back. */
struct {
    __uint(type, BPF_MAP_TYPE_LRU_HASH);
    __type(key, struct path_owner);
    __type(value, struct path_room);
    __uint(max_entries, 1); /* raised before loading */
} path_rooms SEC(".maps");

/* Puts `before`, or nothing if that is 0, and then the name, in front. */
static __always_inline long prepend(volatile struct path_room *room, char before, __u64 name)
{
    room->name[0] = before;
    __u64 length = bpf_probe_read_kernel_str((char *)room->name + 1, LONGEST_NAME, (void *)name);
    length = opaque(length - !before);
    if (length > LONGEST_NAME)
        return STATUS_BAD_ADDRESS;
    __u64 start = opaque(room->start - length);
    if (start >= TEXT_LONGEST)
        return STATUS_TOO_LARGE;
    bpf_probe_read_kernel((char *)room->text + start, length, (char *)room->name + !before);
    room->start = start;
    return STATUS_OK;
}

/* A pipe or a socket is in no folder, and is named after its file system: sockfs:TCP. */
static __always_inline long name_stray(volatile struct path_room *room, union path_layout layout)
{
    __u64 type =
        kernel_word(kernel_word(room->dentry, layout.dentry_file_system), layout.file_system_type);
    long status = prepend(room, ':', kernel_word(room->dentry, layout.dentry_name));
    return status != STATUS_OK ? status : prepend(room, 0, kernel_word(type, 0));
}

/* Gives a status, or PATH_GOES_ON. */
STEP long path_step(__u64 use, __u64 packed_layout)
{
    union path_layout layout = {.packed = packed_layout};
    struct path_owner owner = {current_thread(), use};
    volatile struct path_room *room = bpf_map_lookup_elem(&path_rooms, &owner);
    if (!room)
        return STATUS_NO_ROOM;
    __u64 dentry = room->dentry;
    __u64 mount = room->mount;
    if (mount == room->root[0] && dentry == room->root[1])
        return STATUS_OK;
    if (dentry == kernel_word(mount, layout.mount_root)) {
        room->dentry = kernel_word(mount, layout.mount_point);
        room->mount = kernel_word(mount, layout.mount_parent);
        return room->mount == mount ? STATUS_OK : PATH_GOES_ON;
    }
    room->dentry = kernel_word(dentry, layout.dentry_parent);
    if (room->dentry == dentry)
        return mount ? name_stray(room, layout) : STATUS_OK;
    long status = prepend(room, '/', kernel_word(dentry, layout.dentry_name));
    return status == STATUS_OK ? PATH_GOES_ON : status;
}

static __always_inline long walk_up(__u64 use, __u64 packed_layout)
{
    for (int i = 0; i < MOST_PATH_STEPS; i++) {
        long status = path_step(use, packed_layout);
        if (status != PATH_GOES_ON)
            return status;
    }
    return STATUS_TOO_LARGE;
}

/* Gives the address of the text. `from` is a struct path, or without a `root`, a dentry. `use`
 * tells apart the paths of one hit. */
ROUTINE long path_of(__u64 *out, __u64 from, __u64 root, __u64 use, __u64 packed_layout)
{
    union path_layout layout = {.packed = packed_layout};
    struct path_owner owner = {current_thread(), use};
    volatile struct path_room *room = find_or_add(&path_rooms, &owner, &owner.thread);
    if (!room)
        return STATUS_NO_ROOM;
    __u64 visible = layout.mount_visible * sizeof(__u64);
    room->dentry = root ? kernel_word(from, 1) : from;
    room->mount = root ? kernel_word(from, 0) - visible : 0;
    room->root[0] = kernel_word(root, 0) - visible;
    room->root[1] = kernel_word(root, 1);
    if (!kernel_word(room->dentry, layout.dentry_parent))
        return from < SMALLEST_PAGE || kernel_word(from, 0) ? STATUS_NULL_POINTER
                                                            : STATUS_BAD_ADDRESS;
    room->start = TEXT_LONGEST - 1;
    room->text[TEXT_LONGEST - 2] = '/';
    long status = opaque(walk_up(use, packed_layout));
    __u64 start = room->start;
    *out = opaque((__u64)room->text) + (start == TEXT_LONGEST - 1 ? start - 1 : start);
    return status;
}
