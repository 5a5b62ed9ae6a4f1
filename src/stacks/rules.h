/* Puts what the unwind tables say about one address into the form that a BPF program follows. */
#pragma once

#include <elfutils/libdw.h>

#include "arch/arch.h"
#include "bpf/unwind.h"
#include "image/go_table.h"

/* `address` is at link time. */
struct unwind_rule rule_from_table(const struct arch *arch, Dwarf_Frame *frame, uint64_t address);
struct unwind_rule rule_at_entry(const struct arch *arch);
/* For code without a table, such as a JIT compiler's. */
struct unwind_rule rule_of_frame_chain(const struct arch *arch);
/* Go's own table is in every build, and unlike its DWARF says where a stack ends or changes. */
struct unwind_rule rule_of_go_function(const struct arch *arch, const struct go_table *table,
                                       const struct go_function *function, uint64_t address);
