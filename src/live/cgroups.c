#include "live/cgroups.h"

#include <dirent.h>
#include <linux/magic.h>
#include <mntent.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <unistd.h>

#include "base/suggest.h"
#include "base/system.h"

enum {
    LONGEST_MOUNT_LINE = 4096
};

static bool open_folder(const char *path, const char *controller, struct cgroup *cgroup)
{
    struct stat status;
    struct statfs system;
    if (stat(path, &status) != 0 || !S_ISDIR(status.st_mode) || statfs(path, &system) != 0 ||
        system.f_type != (controller ? CGROUP_SUPER_MAGIC : CGROUP2_SUPER_MAGIC))
        return false;
    *cgroup = (struct cgroup){path, status.st_ino, controller};
    return true;
}

static void cgroups_add(struct cgroups *cgroups, struct arena *arena, struct cgroup cgroup)
{
    cgroups->items = arena_grow(arena, cgroups->items, cgroups->count, sizeof cgroup);
    cgroups->items[cgroups->count++] = cgroup;
}

/* "" for a hierarchy that has only a name. */
static const char *controller_of(const struct mntent *mount)
{
    static const char *const names[] = {"pids",    "memory",  "cpu",     "cpuacct",  "cpuset",
                                        "devices", "freezer", "net_cls", "net_prio", "perf_event",
                                        "hugetlb", "rdma",    "misc",    "blkio"};
    for (size_t i = 0; i < ARRAY_LENGTH(names); i++) {
        if (hasmntopt(mount, names[i]))
            return names[i];
    }
    return "";
}

/* The top of each hierarchy that `pid` has mounted. */
static struct cgroups list_mounts(struct arena *arena, pid_t pid)
{
    struct cgroups tops = {0};
    const char *root = process_root(arena, pid);
    FILE *mounts = setmntent(arena_printf(arena, "/proc/%d/mounts", pid), "re");
    char line[LONGEST_MOUNT_LINE];
    for (struct mntent mount; mounts && getmntent_r(mounts, &mount, line, sizeof line);) {
        bool is_v1 = strcmp(mount.mnt_type, "cgroup") == 0;
        struct cgroup top;
        if ((is_v1 || strcmp(mount.mnt_type, "cgroup2") == 0) &&
            open_folder(arena_printf(arena, "%s%s", root, mount.mnt_dir),
                        is_v1 ? controller_of(&mount) : NULL, &top))
            cgroups_add(&tops, arena, top);
    }
    if (mounts)
        endmntent(mounts);
    return tops;
}

/* Of v2 if `controller` is NULL. The result's path is NULL if it is not mounted. */
static struct cgroup pick_top(struct cgroups tops, const char *controller)
{
    for (const struct cgroup *top = tops.items; top < tops.items + tops.count; top++) {
        if (controller ? top->controller && strcmp(top->controller, controller) == 0
                       : !top->controller)
            return *top;
    }
    return (struct cgroup){0};
}

static struct cgroups list_tree(struct arena *arena, struct cgroup top)
{
    struct cgroups tree = {0};
    if (top.path)
        cgroups_add(&tree, arena, top);
    for (size_t i = 0; i < tree.count; i++) {
        DIR *folder = opendir(tree.items[i].path);
        for (const struct dirent *entry; folder && (entry = readdir(folder));) {
            const char *name = entry->d_name;
            if (entry->d_type == DT_DIR && strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
                cgroups_add(&tree, arena,
                            (struct cgroup){arena_printf(arena, "%s/%s", tree.items[i].path, name),
                                            entry->d_ino, top.controller});
        }
        if (folder)
            closedir(folder);
    }
    return tree;
}

/* Where both are mounted, an older runtime puts what it execs only into those of v1. In a container
 * with the host's pids, only process 1 has the whole hierarchy in view. */
struct cgroups cgroups_of_containers(struct arena *arena, bool may_be_v1)
{
    const pid_t viewers[] = {1, getpid()};
    struct cgroup top = {0};
    for (size_t i = 0; i < ARRAY_LENGTH(viewers) && !top.path; i++) {
        struct cgroups tops = list_mounts(arena, viewers[i]);
        top = may_be_v1 ? pick_top(tops, "pids") : top;
        top = top.path ? top : pick_top(tops, NULL);
    }
    return list_tree(arena, top);
}

static bool find_as_folder(struct cgroups tops, const char *path, struct cgroup *cgroup)
{
    struct stat folder;
    struct stat top;
    for (size_t i = 0; i < tops.count && stat(path, &folder) == 0; i++) {
        if (stat(tops.items[i].path, &top) == 0 && top.st_dev == folder.st_dev)
            return open_folder(path, tops.items[i].controller, cgroup);
    }
    return open_folder(path, NULL, cgroup);
}

static struct error *find_by_last_part(struct arena *arena, struct cgroup top, const char *name,
                                       struct cgroup *cgroup)
{
    struct cgroups all = list_tree(arena, top);
    struct cgroups found = {0};
    struct suggestion suggestion = suggestion_for(basename(name));
    const char *similar = NULL;
    for (size_t i = 0; i < all.count; i++) {
        const char *last = basename(all.items[i].path);
        if (strcmp(last, name) == 0)
            cgroups_add(&found, arena, all.items[i]);
        suggestion_offer(&suggestion, last);
        similar = suggestion.best == last ? all.items[i].path : similar;
    }
    if (found.count == 1) {
        *cgroup = found.items[0];
        return NULL;
    }
    struct error *error =
        found.count
            ? error_create(ERROR_FAILED, "'%s' could be any of %zu cgroups", name, found.count)
            : error_create(ERROR_FAILED, "there is no cgroup '%s'", name);
    for (size_t i = 0; i < found.count; i++)
        error_hint(error, "--cgroup %s", found.items[i].path);
    if (found.count)
        return error;
    if (similar)
        return error_hint(error, "did you mean '%s'?", similar);
    return top.path
               ? error_hint(error, "give a folder under %s; /proc/PID/cgroup names a process's",
                            top.path)
               : error_hint(error, "none is mounted: mount -t cgroup2 none /sys/fs/cgroup");
}

struct error *cgroup_find(struct arena *arena, const char *name, struct cgroup *cgroup)
{
    struct cgroups tops = list_mounts(arena, getpid());
    if (find_as_folder(tops, name, cgroup)) {
        if (!cgroup->controller || *cgroup->controller)
            return NULL;
        return error_hint(
            error_create(ERROR_FAILED, "%s is in a cgroup v1 hierarchy without a controller", name),
            "give the folder of that name in another, such as /sys/fs/cgroup/pids");
    }
    struct cgroup usual = pick_top(tops, NULL);
    usual = usual.path ? usual : pick_top(tops, "pids");
    for (size_t i = 0; usual.path && i <= tops.count; i++) {
        const struct cgroup *top = i ? &tops.items[i - 1] : &usual;
        if ((!top->controller || *top->controller) &&
            open_folder(arena_printf(arena, "%s/%s", top->path, name + strspn(name, "/")),
                        top->controller, cgroup))
            return NULL;
    }
    return find_by_last_part(arena, usual, name, cgroup);
}

bool cgroup_exists(const struct cgroup *cgroup)
{
    struct stat status;
    return stat(cgroup->path, &status) == 0 && status.st_ino == cgroup->id;
}

static void add_members(struct arena *arena, const struct cgroup *cgroup, struct pids *members)
{
    CLEANUP(buffer_deinit) struct buffer list = {0};
    file_read(arena_printf(arena, "%s/cgroup.procs", cgroup->path), &list);
    buffer_text(&list);
    for (char *rest = list.data, *line; (line = strsep(&rest, "\n"));) {
        /* One of another PID namespace is listed as 0. */
        pid_t pid = (pid_t)strtol(line, NULL, 10);
        if (pid)
            pids_add(members, arena, pid);
    }
}

struct pids cgroup_own_members(struct arena *arena, const struct cgroup *cgroup)
{
    struct pids members = {0};
    add_members(arena, cgroup, &members);
    return members;
}

struct pids cgroup_members(struct arena *arena, const struct cgroup *cgroup)
{
    struct pids members = {0};
    struct cgroups tree = list_tree(arena, *cgroup);
    for (size_t i = 0; i < tree.count; i++)
        add_members(arena, &tree.items[i], &members);
    return members;
}
