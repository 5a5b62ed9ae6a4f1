/* What the resolver hands to the rest: probes, their sites, and the values to capture at each.
 * A plan says nothing about DWARF, and nothing about how the kernel will attach it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "arch/arch.h"
#include "base/arena.h"
#include "bpf/built_ins.h"
#include "bpf/control.h"
#include "bpf/texts.h"
#include "plan/aggregate.h"
#include "plan/fetch.h"
#include "plan/shift.h"

enum value_kind {
    VALUE_SIGNED,
    VALUE_UNSIGNED,
    VALUE_HEX,
    VALUE_BOOL,
    VALUE_CHAR,
    VALUE_FLOAT,
    VALUE_STRING,
    VALUE_BYTES,
    VALUE_STRUCT,
    VALUE_ARRAY,
};

/* What a number or some bytes stand for. */
enum value_style {
    STYLE_NONE,
    STYLE_IP,       /* a number of 4 or 16 bytes, in network order */
    STYLE_SOCKADDR, /* bytes */
    STYLE_ARGV,     /* bytes: see bpf/texts.h */
    /* Numbers that a frame_namer knows. */
    STYLE_SYMBOL,
    STYLE_USER_STACK,
    STYLE_KERNEL_STACK,
};

struct named_number {
    const char *name;
    uint64_t number;
};

/* Memory that is copied in one piece, for the members or elements that lie in it. */
struct block {
    const struct fetch *address;
    enum address_space space;
    uint32_t size;   /* a page at most */
    uint32_t offset; /* of its struct record_block */
};

/* A struct or array has children, and so has text that is not in memory: one for each byte, or
 * for each word. Any other value is a leaf, with a fetch and a status. */
struct value {
    enum value_kind kind;
    enum value_style style;
    const char *name;
    const char *path; /* from the top, such as req.name */
    const char *type_name;
    size_t argument; /* of a top-level value: its index in the probe's args */

    const struct fetch *fetch;      /* the number, or the address of a string */
    const struct fetch *fetch_high; /* the upper half of a 16-byte number */
    struct named_number *enumerators;
    size_t enumerator_count;
    const struct strings *site_names; /* for $event and $func: by number, from 1 */
    unsigned size;                    /* of a number, in bytes; higher bits of the fetch are junk */
    bool has_flags;                   /* a number without a name is a set of those that have one */
    bool is_duration;                 /* in nanoseconds */
    bool is_quad;                     /* a 16-byte float is IEEE's, not the x87's */

    bool truncated; /* an array has more elements than children */
    /* Its first child tells how many of the others an array has, or which one a struct has. */
    bool has_selector;
    bool length_was_given; /* in string(LEN), or by a type whose text does not end in a NUL */
    bool may_hold_nuls;    /* a string that only its length ends */
    bool is_kept;          /* at a return: it is read, fetches and all, at the call's entry */
    bool is_from_mark;
    struct value *children;
    size_t child_count;

    /* For strings and bytes. */
    const struct fetch *fetch_length; /* if set, no more bytes than this are read */
    enum address_space string_space;
    uint32_t string_read_size; /* the most that is read, and one for a NUL */
    uint32_t string_limit;     /* what is longer than this is shown cut */

    /* Set by site_lay_out, for a leaf that is read. */
    uint32_t status_offset;
    uint32_t slot_offset;
    uint32_t string_latest_start;
    const struct block *block; /* if set, it has the status, and slot_offset is in its bytes */
};

enum object_kind {
    OBJECT_PROGRAM,
    OBJECT_KERNEL
};

/* The file that a site is in. */
struct object {
    enum object_kind kind;
    const char *path;
    int fd; /* the very file that was resolved, even if the path is replaced */
    const struct arch *arch;
    const char *module; /* NULL unless it is a kernel module */
    /* The kernel's own sites count from this symbol, so that neither KASLR nor a duplicated name
     * matters. */
    const char *anchor;
    uint64_t anchor_address;
};

static inline const char *object_probe_kind(const struct object *object)
{
    return object->kind == OBJECT_KERNEL ? "kprobe" : "uprobe";
}

struct source_line {
    const char *file; /* NULL if unknown */
    unsigned line;
};

/* How the running kernel is told where a site is. */
struct kernel_place {
    const char *symbol; /* NULL if `offset` is a run-time address */
    uint64_t offset;
};

struct tracepoint {
    const char *group;
    const char *name;
    uint64_t id;                    /* the running kernel's */
    const struct tracepoint *entry; /* of a system call's exit */
};

/* What an instruction does to a call whose return is traced without a uretprobe. */
enum exit_kind {
    EXIT_NOT,
    EXIT_RETURNS,        /* with `at_return`, it jumps to code that is safe under a uretprobe */
    EXIT_RETURNS_SHARED, /* the same in a function that was tail-called, and has other callers */
    EXIT_JUMPS,          /* to the start of such a function, or back to its own */
    EXIT_MAY_JUMP,       /* the same, unless the dynamic loader has chosen another function */
    EXIT_ARRIVES,        /* it is that start */
    EXIT_ESCAPES,        /* it may jump to where no probe can follow */
};

enum {
    SITE_MOST_OPERANDS = 16,
    SITE_MOST_MARK_USES = 4
};

struct site {
    const struct probe *probe;
    const struct object *object;
    const char *event; /* a glob or a pattern names each site after its function */
    uint64_t address;  /* at link time */
    uint64_t file_offset;
    const struct shift *shift; /* NULL if the probe is set at `address` itself */
    uint64_t semaphore_offset; /* in the file, of a USDT marker's counter; 0 without one */
    const char *marker;        /* its PROVIDER:NAME; NULL if the site is no marker */
    struct kernel_place kernel_place;
    const struct tracepoint *tracepoint; /* if set, the site is that, and no instruction */
    bool starts_function; /* it is where calls enter `symbol`, and nothing of it has run */
    bool at_return;       /* it fires when the call that entered here returns */
    bool inlined;
    bool values_are_keys;
    const char *symbol; /* the one that contains the site */
    uint64_t symbol_offset;
    const char *name; /* symbol+offset */
    struct source_line definition;
    struct source_line call; /* of an inlined copy */
    struct site_names names; /* each is 0 unless the probe asks for it */

    const struct fetch
        *guard; /* if set, a hit counts only when this is not 0; it reads no memory */
    struct value *values;
    size_t value_count;
    const struct fetch *filter;    /* if set, the user wants the hit only when this is not 0 */
    const struct fetch **operands; /* one for each measure of the aggregate; NULL for count() */
    size_t operand_count;
    size_t key_shape;    /* among those of the aggregate, or of the mark */
    struct site *marked; /* has the values that mark() keeps; NULL without that */
    size_t mark_index;
    const struct fetch *mark_key;
    const struct fetch *mark_uses[SITE_MOST_MARK_USES]; /* a hit without one of them is skipped */
    size_t mark_use_count;

    /* For a site that is `at_return`. */
    const struct fetch *return_address; /* at the entry */
    const char *uretprobe_hazard;       /* why one could harm the program, or NULL */
    struct site *exits; /* if there are any, these instructions are probed instead of the return */
    size_t exit_count;
    struct value *duration;   /* for a format that always shows it; else NULL */
    enum exit_kind exit_kind; /* an exit is a copy of its site, but for its place and guard */
    bool needs_entry;         /* each return has to be paired with its entry */
    bool reads_at_entry;      /* its memory is gone by the return, as after execve */
    uint64_t pairing_key;     /* what they and the site share; 0 without exits */

    /* Set by site_lay_out. */
    struct site *kept;       /* at a return: its values are read at the entry */
    struct value **captures; /* the leaves that are read one by one */
    size_t capture_count;
    struct block **blocks;
    size_t block_count;
    uint32_t fixed_size; /* of a record, without the text of its strings */
    uint32_t largest_size;
};

/* Where in its file the uprobe is set. */
static inline uint64_t site_attach_offset(const struct site *site)
{
    return site->file_offset + (site->shift ? site->shift->distance : 0);
}

/* Whether it takes a uretprobe, a kretprobe or the like, besides a probe on its instruction. */
static inline bool site_has_return_probe(const struct site *site)
{
    return site->at_return && !site->exit_count;
}

static inline const char *site_probe_kind(const struct site *site)
{
    if (site->tracepoint)
        return "tracepoint";
    if (!site_has_return_probe(site))
        return object_probe_kind(site->object);
    return site->object->kind == OBJECT_KERNEL ? "kretprobe" : "uretprobe";
}

struct probe {
    const char *event;
    const char *text;
    const struct object *object; /* of its first site; the kernel's modules may have others */
    struct site *sites;
    size_t site_count;
    struct aggregate *aggregate; /* NULL if it has none */
    bool sends_events;
    enum reach reach;
    unsigned inside_number; /* from 1, if all that it does is to follow the calls for a $in */
    bool is_landing;        /* and it ends those that a longjmp or an exception has left */
};

struct plan {
    struct arena arena;
    struct probe **probes;
    size_t probe_count;
    size_t aggregate_count;
    struct glob *globs;
    size_t glob_count;
    struct strings warnings; /* where a probe will not do all that it seems to */
};

void plan_deinit(struct plan *plan);

/* Adds a probe without sites. */
struct probe *plan_add_probe(struct plan *plan, const char *event, const char *text,
                             const struct object *object);

PRINTF_LIKE(3) void plan_warn(struct plan *plan, const char *event, const char *format, ...);

bool plan_sends_events(const struct plan *plan);
bool plan_has_sites_in(const struct plan *plan, const struct object *object);

/* Gives each value its place in the site's record. */
void site_lay_out(struct site *site, struct arena *arena);

/* The warning for a site that has to be left out. */
const char *site_untraced_warning(struct arena *arena, const struct site *site, const char *reason);

static inline bool value_is_aggregate(const struct value *value)
{
    return value->kind == VALUE_STRUCT || value->kind == VALUE_ARRAY;
}

static inline bool value_is_leaf(const struct value *value)
{
    return !value_is_aggregate(value) && !value->child_count;
}

static inline bool value_is_text(const struct value *value)
{
    return value->kind == VALUE_STRING || value->kind == VALUE_BYTES;
}

static inline bool value_is_stack(const struct value *value)
{
    return value->style >= STYLE_USER_STACK;
}

static inline bool value_is_comm(const struct value *value)
{
    return value->kind == VALUE_STRING && value->child_count &&
           value->children->size == sizeof(uint64_t) && value->children->fetch->op == FETCH_FACT;
}

/* Whether it is a number that lies whole in memory, and so can be part of a block. */
bool value_is_plain_load(const struct value *value);

/* Whether any leaf under `value` is known beforehand to have `status`. */
bool value_has_status(const struct value *value, enum value_status status);
