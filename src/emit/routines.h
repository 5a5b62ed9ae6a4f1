/* The routines that clang built from bpf/, ready to be linked into generated programs. */
#pragma once

#include "base/error.h"
#include "base/reader.h"
#include "emit/assembler.h"

/* A map by its name, or the map behind ".rodata" or ".bss". */
struct map_binding {
    const char *name;
    int fd;
};

struct routines {
    struct routine *items;
    size_t count;
    struct routine_call *calls; /* from one to another */
    size_t call_count;
    int btf_fd;
};

struct btf;

/* Reads the BPF object file `object`, and points its references to maps at `maps`. */
MUST_CHECK struct error *routines_load(struct routines *routines, struct arena *arena,
                                       struct bytes object, const struct map_binding *maps,
                                       size_t map_count);

/* `btf` is that of the same object, as libbpf has loaded it. It tells the verifier of each STEP. */
void routines_set_types(struct routines *routines, const struct btf *btf);

/* Appends the routines that the program calls, and no others: the verifier refuses dead code. */
MUST_CHECK struct error *routines_link(const struct routines *routines, struct assembler *program);
