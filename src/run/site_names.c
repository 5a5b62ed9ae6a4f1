#include "run/site_names.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>

static bool is_named(const struct site *site)
{
    return site->names.event || site->names.function;
}

void site_names_size(struct bpf_map *map, const struct points *points)
{
    size_t count = points->site_count;
    while (count > 1 && !is_named(points->sites[count - 1]))
        count--;
    bpf_map__set_max_entries(map, (uint32_t)count);
}

struct error *site_names_fill(const struct bpf_map *map, const struct points *points)
{
    for (uint32_t id = 0; id < points->site_count; id++) {
        const struct site *site = points->sites[id];
        if (is_named(site) && bpf_map_update_elem(bpf_map__fd(map), &id, &site->names, BPF_ANY))
            return error_from_errno(errno, "cannot tell the kernel the names of the sites");
    }
    return NULL;
}
