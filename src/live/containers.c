#include "live/containers.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/path.h"
#include "base/suggest.h"
#include "base/text.h"
#include "live/runtime_files.h"

#define HEX_DIGITS "0123456789abcdef"

enum {
    ENGINE_ID_LENGTH = 64,
    SHORT_ID_LENGTH = 12,
    MOST_ANCESTORS = 4096,
};

struct containers {
    struct container *items;
    size_t count;
};

static void containers_add(struct containers *containers, struct arena *arena,
                           struct container container)
{
    containers->items = arena_grow(arena, containers->items, containers->count, sizeof container);
    containers->items[containers->count++] = container;
}

/* docker-ID.scope, libpod-ID, crio-ID, cri-containerd-ID.scope, a bare ID and so on. conmon, which
 * watches a container from outside, has a cgroup with the same id, and so has the service that runs
 * a health check for Podman. */
static const char *id_in_name(struct arena *arena, const char *name)
{
    if (strstr(name, "conmon") || text_ends_with(name, ".service"))
        return NULL;
    for (const char *at = name; *at; at += LARGER(strspn(at, HEX_DIGITS), 1U)) {
        if (strspn(at, HEX_DIGITS) == ENGINE_ID_LENGTH)
            return arena_strndup(arena, at, ENGINE_ID_LENGTH);
    }
    return NULL;
}

static pid_t oldest_of(struct pids pids)
{
    pid_t oldest = 0;
    uint64_t earliest = UINT64_MAX;
    for (size_t i = 0; i < pids.count; i++) {
        struct process_facts facts;
        if (process_facts_read(pids.items[i], &facts) &&
            (facts.started < earliest || (facts.started == earliest && pids.items[i] < oldest))) {
            oldest = pids.items[i];
            earliest = facts.started;
        }
    }
    return oldest;
}

static struct container *find_id(struct containers containers, const char *id)
{
    for (size_t i = 0; i < containers.count; i++) {
        if (strcmp(containers.items[i].id, id) == 0)
            return &containers.items[i];
    }
    return NULL;
}

static void add_from_cgroups(struct containers *all, struct arena *arena, struct cgroups cgroups)
{
    for (const struct cgroup *cgroup = cgroups.items; cgroup < cgroups.items + cgroups.count;
         cgroup++) {
        const char *id = id_in_name(arena, basename(cgroup->path));
        const struct container *outer = id ? find_id(*all, id) : NULL;
        if (!id || (outer && text_starts_with(cgroup->path, outer->cgroup.path)))
            continue;
        pid_t first = oldest_of(cgroup_members(arena, cgroup));
        if (first)
            containers_add(all, arena,
                           (struct container){.id = id, .first_process = first, .cgroup = *cgroup});
    }
}

static void add_from_state(struct containers *all, struct arena *arena, const char *root,
                           const struct runtime_state *state)
{
    struct container *known = find_id(*all, state->id);
    if (!known || (known->first_process != state->first_process &&
                   !(known->cgroup.path &&
                     pids_have(cgroup_members(arena, &known->cgroup), state->first_process)))) {
        containers_add(all, arena, (struct container){.id = state->id});
        known = &all->items[all->count - 1];
    }
    known->first_process = state->first_process;
    runtime_names_read(arena, root, state->id, state->bundle, &known->names);
}

/* In a container with the host's pids, the runtimes' files are in the root of process 1. */
static struct containers list_containers(struct arena *arena, struct cgroups cgroups)
{
    struct containers all = {0};
    add_from_cgroups(&all, arena, cgroups);
    const char *roots[] = {"", process_root(arena, 1)};
    for (size_t i = 0; i < ARRAY_LENGTH(roots) && (i == 0 || *roots[i]); i++) {
        struct runtime_states states = {0};
        runtime_states_read(arena, roots[i], &states);
        for (size_t j = 0; j < states.count; j++)
            add_from_state(&all, arena, roots[i], &states.items[j]);
        for (size_t j = 0; j < all.count; j++) {
            if (all.items[j].names.count == 0)
                runtime_names_read(arena, roots[i], all.items[j].id, NULL, &all.items[j].names);
        }
    }
    return all;
}

/* A runtime that keeps its state elsewhere still names the cgroup after the container. */
static void add_named_cgroups(struct containers *found, struct arena *arena, struct cgroups cgroups,
                              const char *name)
{
    const char *scope = arena_printf(arena, "-%s.scope", name);
    for (const struct cgroup *cgroup = cgroups.items; cgroup < cgroups.items + cgroups.count;
         cgroup++) {
        const char *last = basename(cgroup->path);
        if (strcmp(last, name) != 0 && !text_ends_with(last, scope))
            continue;
        pid_t first = oldest_of(cgroup_members(arena, cgroup));
        if (first && *process_root(arena, first))
            containers_add(
                found, arena,
                (struct container){.id = name, .first_process = first, .cgroup = *cgroup});
    }
}

static bool descends_from(pid_t pid, pid_t ancestor)
{
    struct process_facts facts;
    for (int i = 0; i < MOST_ANCESTORS && pid != ancestor && process_facts_read(pid, &facts); i++)
        pid = facts.parent;
    return pid == ancestor;
}

/* A container without a cgroup of its own stays in that of whoever started it. */
static bool has_strangers(struct arena *arena, const struct cgroup *cgroup, pid_t first)
{
    struct pids members = cgroup_members(arena, cgroup);
    for (size_t i = 0; i < members.count; i++) {
        pid_t thread = process_live_thread(members.items[i]);
        if (thread && !processes_share_namespace(thread, first, "mnt") &&
            !descends_from(members.items[i], first))
            return true;
    }
    return false;
}

static struct cgroup cgroup_around(struct arena *arena, struct cgroups cgroups, pid_t first)
{
    size_t at = 1; /* the top has everyone below it */
    while (at < cgroups.count && !pids_have(cgroup_own_members(arena, &cgroups.items[at]), first))
        at++;
    if (at >= cgroups.count)
        return (struct cgroup){0};
    struct cgroup own = cgroups.items[at];
    /* systemd, for one, moves itself into a cgroup below the one that it was started in. */
    while (--at > 0) {
        const struct cgroup *above = &cgroups.items[at];
        if (text_starts_with(own.path, arena_printf(arena, "%s/", above->path)) &&
            text_ends_with(own.path, "/init.scope"))
            own = *above;
    }
    return has_strangers(arena, &own, first) ? (struct cgroup){0} : own;
}

static struct error *find_bounds(struct arena *arena, struct cgroups cgroups,
                                 struct container *container)
{
    if (!container->cgroup.path)
        container->cgroup = cgroup_around(arena, cgroups, container->first_process);
    if (container->cgroup.path || process_leads_namespace(container->first_process))
        return NULL;
    return error_hint(
        error_create(ERROR_FAILED,
                     "container %s has neither a cgroup nor a PID namespace of its own",
                     container_label(arena, container)),
        "trace its first process and what that starts: --pid %d --follow-forks",
        container->first_process);
}

static struct error *explain_absence(struct arena *arena, struct containers all, const char *name)
{
    struct error *error = error_create(ERROR_FAILED, "no running container is called '%s'", name);
    struct strings labels = {0};
    for (size_t i = 0; i < all.count; i++)
        strings_add(&labels, arena, container_label(arena, &all.items[i]));
    if (labels.count)
        suggest_among(error, name, "Running", &labels);
    if (geteuid() != 0)
        return error_hint(error, "only root can see them all: run xprobe with sudo");
    if (!labels.count)
        error_hint(error, "xprobe sees none; if it is in a container itself, start that with "
                          "--privileged --pid=host");
    return error;
}

static struct error *explain_ambiguity(struct arena *arena, struct containers found,
                                       const char *name)
{
    struct error *error =
        error_create(ERROR_FAILED, "'%s' could be any of %zu containers", name, found.count);
    for (const struct container *one = found.items; one < found.items + found.count; one++)
        error_hint(error, "--container %s  (%s%s%s)", one->id,
                   one->names.count ? one->names.items[0] : "", one->names.count ? ", " : "",
                   process_title(arena, one->first_process));
    return error;
}

struct error *container_find(struct arena *arena, const char *name, bool may_use_v1,
                             struct container *container)
{
    struct cgroups cgroups = cgroups_of_containers(arena, may_use_v1);
    struct containers all = list_containers(arena, cgroups);
    struct containers exact = {0};
    struct containers by_prefix = {0};
    for (const struct container *one = all.items; one < all.items + all.count; one++) {
        if (strcmp(one->id, name) == 0 || strings_have(one->names, name))
            containers_add(&exact, arena, *one);
        else if (text_starts_with(one->id, name))
            containers_add(&by_prefix, arena, *one);
    }
    if (exact.count == 0)
        add_named_cgroups(&exact, arena, cgroups, name);
    struct containers found = exact.count ? exact : by_prefix;
    if (found.count != 1)
        return found.count ? explain_ambiguity(arena, found, name)
                           : explain_absence(arena, all, name);
    *container = found.items[0];
    return find_bounds(arena, cgroups, container);
}

const char *container_label(struct arena *arena, const struct container *container)
{
    if (container->names.count)
        return container->names.items[0];
    return id_in_name(arena, container->id) ? arena_strndup(arena, container->id, SHORT_ID_LENGTH)
                                            : container->id;
}

struct pids container_members(struct arena *arena, const struct container *container)
{
    if (container->cgroup.path)
        return cgroup_members(arena, &container->cgroup);
    struct pids members = {0};
    struct strings entries = path_list_folder(arena, "/proc");
    for (size_t i = 0; i < entries.count; i++) {
        pid_t pid = (pid_t)strtol(entries.items[i], NULL, 10);
        if (pid && processes_share_namespace(pid, container->first_process, "pid"))
            pids_add(&members, arena, pid);
    }
    return members;
}
