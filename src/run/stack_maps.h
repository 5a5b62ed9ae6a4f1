/* Sets up the maps and programs behind $kstack, $ustack and :symbol. */
#pragma once

#include <bpf/libbpf.h>

#include "base/error.h"
#include "bpf/stacks.h"
#include "run/points.h"

/* Whether it has $ustack or :symbol. */
bool site_names_user_code(const struct site *site);
bool stack_maps_are_used(const struct points *points);
bool stack_maps_need_processes(const struct points *points);

/* Before loading. */
void stack_maps_configure(struct bpf_object *object, struct settings *settings,
                          const struct points *points);

/* After loading: finds where the kernel keeps a task's user registers, if a site needs that. */
MUST_CHECK struct error *stack_maps_find_registers(const struct bpf_object *object,
                                                   const volatile struct user_registers *found);
