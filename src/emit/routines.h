/* The routines that clang built from bpf/, ready to be linked into generated programs. */
#pragma once

#include "base/error.h"
#include "base/reader.h"
#include "emit/routine_copy.h"

/* A map by its name, or the map behind ".rodata" or ".bss". */
struct map_binding {
    const char *name;
    int fd;
};

struct routine {
    const char *name;
    struct code code;
    size_t first; /* its index among the instructions of all */
};

struct routines {
    struct routine *items;
    size_t count;
    struct routine_call *calls; /* from one to another */
    size_t call_count;
    /* That of the same object, as libbpf has loaded it; NULL without one. It tells the verifier of
     * each STEP. */
    const struct btf *btf;
};

/* Reads the BPF object file `object`, and points its references to maps at `maps`. */
MUST_CHECK struct error *routines_load(struct routines *routines, struct arena *arena,
                                       struct bytes object, const struct map_binding *maps,
                                       size_t map_count);

MUST_CHECK struct error *routines_find(const struct routines *routines, const char *name,
                                       const struct routine **found);
