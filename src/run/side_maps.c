#include "run/side_maps.h"

#include <bpf/bpf.h>
#include <errno.h>

#include "bpf/marks.h"
#include "run/bpf_calls.h"

enum {
    MARK_BYTES = 32 << 20,
    USUAL_MOST_MARKS = 131072,
    MOST_THREADS_INSIDE = 32768,
    /* The kernel sets this many free entries aside for each CPU, and evicts others to have them. */
    LRU_RESERVE = 128,
};

void side_map_grow(struct bpf_object *object, const char *name, size_t count)
{
    struct bpf_map *map = bpf_object__find_map_by_name(object, name);
    bpf_map__set_max_entries(map, (uint32_t)LARGER(count, (size_t)bpf_map__max_entries(map)));
}

void side_map_grow_blank(struct bpf_object *object, const char *name, size_t count)
{
    struct bpf_map *blanks = bpf_object__find_map_by_name(object, "blanks");
    uint32_t size = bpf_map__value_size(bpf_object__find_map_by_name(object, name));
    bpf_map__set_value_size(blanks, LARGER(size, bpf_map__value_size(blanks)));
    side_map_grow(object, name, count);
}

void side_maps_size(struct bpf_object *object, const struct plan *plan, const struct points *points,
                    uint64_t max_marks)
{
    size_t reserve = 2 * possible_cpus() * LRU_RESERVE;
    size_t mark_size = 0;
    for (size_t i = 0; i < points->site_count; i++) {
        const struct site *site = points->sites[i];
        if (site->marked)
            mark_size = LARGER(mark_size, sizeof(struct kept_mark) + site->marked->largest_size);
        if (site->probe->inside_number)
            side_map_grow_blank(object, "outermost_calls", MOST_THREADS_INSIDE + reserve);
    }
    if (points_call(points, ROUTINE_PATH))
        side_map_grow_blank(object, "path_rooms", reserve);
    side_map_grow(object, "globs", plan->glob_count);
    if (!mark_size)
        return;
    size_t usual = SMALLER(MARK_BYTES / mark_size, (size_t)USUAL_MOST_MARKS);
    bpf_map__set_value_size(bpf_object__find_map_by_name(object, "marks"), (uint32_t)mark_size);
    side_map_grow_blank(object, "marks", LARGER(max_marks, usual) + reserve);
}

struct error *side_maps_fill(const struct bpf_object *object, const struct plan *plan)
{
    int globs = bpf_object__find_map_fd_by_name(object, "globs");
    for (uint32_t i = 0; i < plan->glob_count; i++) {
        if (bpf_map_update_elem(globs, &i, &plan->globs[i], BPF_ANY))
            return error_from_errno(errno, "cannot tell the kernel the patterns");
    }
    return NULL;
}

uint64_t side_maps_count_marks(const struct bpf_object *object)
{
    int marks = bpf_object__find_map_fd_by_name(object, "marks");
    uint64_t count = 0;
    struct mark_key key;
    for (const struct mark_key *previous = NULL; bpf_map_get_next_key(marks, previous, &key) == 0;
         previous = &key)
        count++;
    return count;
}
