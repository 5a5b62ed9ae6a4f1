/* The first word of a probe: the optional event name, and the place to probe. */
#pragma once

#include <stdint.h>

#include "spec/cursor.h"
#include "spec/pattern.h"

#define POINT_SYSCALLS "syscalls:"

enum point_kind {
    POINT_ENTRY,      /* FUNC */
    POINT_OFFSET,     /* FUNC+number */
    POINT_ADDRESS,    /* number */
    POINT_LINE,       /* FUNC:number or SRC:number */
    POINT_PATTERN,    /* FUNC;lazy_pattern or SRC;lazy_pattern */
    POINT_TRACEPOINT, /* %function, in which each of `names` is GROUP:NAME */
};

struct point_spec {
    const char *group; /* NULL unless it was given, as is the event */
    const char *event;
    enum point_kind kind;

    /* Before ':' or ';' it may be a source file instead: only the image can tell. */
    const char *function;  /* without quotes and escapes; for an address, as it was typed */
    struct patterns names; /* what `function` stands for */
    struct pattern source; /* after '@': a file or a symbol version. Else its text is NULL */
    bool default_version;  /* written with "@@" */
    uint64_t number;
    const char *lazy_pattern;
    bool at_return;

    struct span span;
    struct span name_span;
};

MUST_CHECK struct error *point_parse(struct cursor *cursor, struct point_spec *point);

/* Whether the name is more likely a source file's than a function's. */
bool point_looks_like_file(const struct point_spec *point);
