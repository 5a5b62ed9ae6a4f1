#include "stacks/processes.h"

#include <dirent.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "base/system.h"
#include "live/process.h"

/* A stack is looked at within moments of its hit. */
#define KEPT_AFTER_END_NS (10 * (uint64_t)NS_PER_SECOND)
#define INSPECTION_PAUSE_NS (100 * (uint64_t)NS_PER_MS)

static struct process **slot_of(struct pid_index *index, uint32_t pid)
{
    size_t count = index->table.count;
    void **slot = table_at(&index->table, &index->arena, &pid, sizeof pid);
    if (!*slot) {
        index->slots = arena_grow(&index->arena, index->slots, count, sizeof(struct process **));
        *slot = index->slots[count] = arena_alloc(&index->arena, sizeof(struct process *));
    }
    return *slot;
}

static struct process *begin_process(struct processes *processes, uint32_t pid, uint64_t time_ns)
{
    struct process **slot = slot_of(&processes->by_pid, pid);
    struct process *process = memory_zeroed(sizeof *process);
    *process = (struct process){
        .pid = pid, .since_ns = time_ns, .is_foreign = true, .place.folder = -1, .earlier = *slot};
    if (*slot && !(*slot)->ended_ns)
        (*slot)->ended_ns = time_ns;
    return *slot = process;
}

static struct process *latest(struct processes *processes, uint32_t pid)
{
    struct process *process = *slot_of(&processes->by_pid, pid);
    return process ? process : begin_process(processes, pid, 0);
}

/* The threads of a process can outlive its first. */
static bool is_long_gone(const struct process *process, bool is_latest, uint64_t now_ns)
{
    return process->ended_ns && process->ended_ns + KEPT_AFTER_END_NS < now_ns &&
           (!is_latest || kill((pid_t)process->pid, 0) != 0);
}

/* With a `now_ns` of 0, all of them. A table cannot drop a key, so the rest move to a new one. */
static void sweep(struct processes *processes, uint64_t now_ns)
{
    struct pid_index kept = {0};
    for (size_t i = 0; i < processes->by_pid.table.count; i++) {
        struct process **slot = processes->by_pid.slots[i];
        for (struct process **link = slot; *link;) {
            struct process *process = *link;
            if (now_ns && !is_long_gone(process, link == slot, now_ns)) {
                link = &process->earlier;
                continue;
            }
            *link = process->earlier;
            if (process->perf_map)
                process->perf_map->abandoned_ns = now_ns;
            fd_close(&process->place.folder);
            free(process->mappings);
            free(process);
        }
        if (*slot)
            *slot_of(&kept, (*slot)->pid) = *slot;
    }
    arena_deinit(&processes->by_pid.arena);
    processes->by_pid = kept;
    processes->swept_ns = now_ns;
}

void processes_deinit(struct processes *processes)
{
    sweep(processes, 0);
    arena_deinit(&processes->arena);
}

static bool is_same_code(const struct code_mapping *a, const struct code_mapping *b)
{
    return a->inode == b->inode && a->path == b->path &&
           (!a->inode || a->start - a->offset == b->start - b->offset);
}

static void add_mapping(struct processes *processes, struct process *process,
                        struct code_mapping mapping, uint64_t since_ns)
{
    mapping.path = mapping.inode || strcmp(mapping.path, "[vdso]") == 0 ? mapping.path : "";
    void **path =
        table_at(&processes->paths, &processes->arena, mapping.path, strlen(mapping.path) + 1);
    mapping.path = *path = *path ? *path : arena_strdup(&processes->arena, mapping.path);
    for (size_t i = process->mapping_count; i-- > 0;) {
        const struct code_mapping *old = &process->mappings[i].mapping;
        if (old->end <= mapping.start || mapping.end <= old->start)
            continue;
        if (!is_same_code(old, &mapping)) {
            processes->on_remap(processes->context, process->host_pid);
            break;
        }
        if (old->start <= mapping.start && mapping.end <= old->end)
            return;
    }
    process->mappings =
        memory_resize(process->mappings, (process->mapping_count + 1) * sizeof *process->mappings);
    process->mappings[process->mapping_count++] = (struct dated_mapping){mapping, since_ns};
}

static void inspect(struct processes *processes, struct process *process)
{
    CLEANUP(arena_deinit) struct arena arena = {0};
    process->inspected_ns = (uint64_t)clock_ns(CLOCK_MONOTONIC);
    if (process->ended_ns)
        return;
    struct code_mappings mappings = maps_read(&arena, process_live_thread((pid_t)process->pid));
    for (size_t i = 0; i < mappings.count; i++)
        add_mapping(processes, process, mappings.items[i], process->since_ns);
}

void processes_inspect_all(struct processes *processes)
{
    DIR *folder = opendir("/proc");
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        uint32_t pid = (uint32_t)strtoul(entry->d_name, NULL, 10);
        if (pid)
            inspect(processes, latest(processes, pid));
    }
    if (folder)
        closedir(folder);
}

static void inherit(struct process *child, const struct process *parent)
{
    size_t size = parent->mapping_count * sizeof *child->mappings;
    if (size)
        child->mappings = memcpy(memory_resize(NULL, size), parent->mappings, size);
    child->mapping_count = parent->mapping_count;
}

/* A kernel that lacks the kind has no such file, and reports 0. */
static bool is_own_namespace(const char *path, uint64_t inode)
{
    struct stat own;
    return stat(path, &own) != 0 || own.st_ino == inode;
}

void processes_sweep(struct processes *processes, uint64_t now_ns)
{
    if (now_ns > processes->swept_ns + KEPT_AFTER_END_NS)
        sweep(processes, now_ns);
}

void processes_apply(struct processes *processes, const struct report *report)
{
    if (report->kind == REPORT_LOSS) {
        processes->lost_ns = report->time_ns;
        return;
    }
    struct process *process =
        latest(processes, report->kind == REPORT_FORK ? report->parent : report->pid);
    if (report->kind == REPORT_FORK) {
        inherit(begin_process(processes, report->pid, report->time_ns), process);
    } else if (report->kind == REPORT_EXEC) {
        begin_process(processes, report->pid, report->time_ns)->is_foreign = process->is_foreign;
    } else if (report->kind == REPORT_EXIT) {
        process->ended_ns = report->time_ns;
    } else if (report->kind == REPORT_NAMESPACES) {
        process->is_foreign = !is_own_namespace("/proc/self/ns/mnt", report->mount_namespace) ||
                              !is_own_namespace("/proc/self/ns/pid", report->pid_namespace);
    } else {
        add_mapping(processes, process, report->mapping, report->time_ns);
        /* It may be gone by the time that one of its stacks is looked at. */
        if (!report->mapping.inode && report->mapping.path[0] != '[')
            perf_map_locate(&process->place, process->pid);
    }
}

struct process *processes_find(struct processes *processes, uint32_t pid, uint64_t time_ns)
{
    struct process *process = latest(processes, pid);
    while (process->earlier && process->since_ns > time_ns)
        process = process->earlier;
    if (LARGER(process->since_ns, process->inspected_ns) < processes->lost_ns &&
        !process->ended_ns) {
        process->mapping_count = 0;
        inspect(processes, process);
    }
    return process;
}

static const struct code_mapping *mapping_at(const struct process *process, uint64_t address,
                                             uint64_t time_ns)
{
    for (size_t i = process->mapping_count; i-- > 0;) {
        const struct dated_mapping *dated = &process->mappings[i];
        if (dated->since_ns <= time_ns && dated->mapping.start <= address &&
            address < dated->mapping.end)
            return &dated->mapping;
    }
    return NULL;
}

const struct code_mapping *processes_mapping(struct processes *processes, struct process *process,
                                             uint64_t address, uint64_t time_ns)
{
    const struct code_mapping *mapping = mapping_at(process, address, time_ns);
    if (mapping || (process->inspected_ns && time_ns < process->inspected_ns + INSPECTION_PAUSE_NS))
        return mapping;
    /* mremap is not reported, and neither is anything after a set-user-ID exec. */
    inspect(processes, process);
    return mapping_at(process, address, time_ns);
}
