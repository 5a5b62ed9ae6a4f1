#include "run/returns.h"

#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bpf/calls.h"
#include "run/side_maps.h"

enum {
    MOST_KEPT_CALLS = 32768,
    FEWEST_KEPT_CALLS = 1024,
    KEPT_BYTES = 16 << 20,
    MOST_THREADS = 4096,
    LARGEST_IN_SLOT = 2048,
};

/* Its name has changed twice. 0 if it is not listed, or the addresses are hidden. */
static uint64_t find_kretprobe_trampoline(void)
{
    FILE *file = fopen("/proc/kallsyms", "re");
    if (!file)
        return 0;
    uint64_t address = 0;
    for (char line[1024]; !address && fgets(line, sizeof line, file);) {
        const char *name = strrchr(line, ' ');
        if (name && (strcmp(name, " arch_rethook_trampoline\n") == 0 ||
                     strcmp(name, " __kretprobe_trampoline\n") == 0 ||
                     strcmp(name, " kretprobe_trampoline\n") == 0))
            address = strtoull(line, NULL, 16);
    }
    fclose(file);
    return address;
}

void returns_configure(struct bpf_object *object, struct settings *settings,
                       const struct points *points)
{
    uint32_t size = 0;
    bool has_uretprobes = false;
    bool has_kretprobes = false;
    for (size_t i = 0; i < points->site_count; i++) {
        const struct site *site = points->sites[i];
        if (!site->at_return)
            continue;
        size = LARGER(size, (uint32_t)sizeof(struct kept_call) + site->kept->largest_size);
        if (site_has_return_probe(site) && !site->tracepoint)
            *(site->object->kind == OBJECT_KERNEL ? &has_kretprobes : &has_uretprobes) = true;
    }
    if (size == 0)
        return;

    struct bpf_map *calls = bpf_object__find_map_by_name(object, "kept_calls");
    uint32_t count = LARGER(KEPT_BYTES / size, (uint32_t)FEWEST_KEPT_CALLS);
    bpf_map__set_value_size(calls, size);
    side_map_grow_blank(object, "kept_calls", SMALLER(count, (uint32_t)MOST_KEPT_CALLS));
    /* A slot passes between CPUs without a barrier, which takes x86's order of stores. */
    settings->has_call_slots =
        points->sites[0]->object->arch->elf_machine == EM_X86_64 && size <= LARGEST_IN_SLOT;
    struct bpf_map *slots = bpf_object__find_map_by_name(object, "call_slots");
    if (settings->has_call_slots) {
        bpf_map__set_value_size(slots, CALL_SLOT_HEADER_SIZE + size);
        bpf_map__set_max_entries(slots, 1 << CALL_SLOT_BITS);
    }
    settings->has_uretprobes = has_uretprobes;
    if (has_uretprobes)
        side_map_grow_blank(object, "uretprobe_stacks", MOST_THREADS);
    if (has_kretprobes)
        settings->kretprobe_trampoline = find_kretprobe_trampoline();
}
