/* The format file of a tracefs event: its id, and where each field lies in its record.
 * The text may come from a copy, so nothing in it is trusted. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"
#include "base/error.h"

enum field_storage {
    FIELD_SCALAR,
    FIELD_ARRAY, /* all of `size`; if that is 0, it runs to the end of the record */
    /* Four bytes that hold the length of an array in the upper half, and in the lower its offset */
    FIELD_DATA_LOC, /* from the start of the record */
    FIELD_REL_LOC,  /* from the end of the field */
};

struct event_field {
    const char *name;
    const char *type; /* as declared, such as "const char *"; of an array, its element's */
    enum field_storage storage;
    uint32_t offset;
    uint32_t size;          /* 8 for every parameter of a system call, whatever its type */
    uint32_t element_count; /* of a FIELD_ARRAY; 0 unless the format gives it as a number */
    bool is_signed;         /* never set for a parameter of a system call */
};

struct event_format {
    uint64_t id;
    struct event_field *fields; /* without the common_ ones that every record starts with */
    size_t field_count;
};

/* `path` is for messages. */
MUST_CHECK struct error *event_format_parse(struct arena *arena, const char *text, const char *path,
                                            struct event_format *format);
/* Fails with ERROR_NOT_FOUND if `tracefs` has no such event. The first field of
 * syscalls:sys_enter_NAME is __syscall_nr, and the call's parameters follow in order. */
MUST_CHECK struct error *event_format_read(struct arena *arena, const char *tracefs,
                                           const char *group, const char *name,
                                           struct event_format *format);
