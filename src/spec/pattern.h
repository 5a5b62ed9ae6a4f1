/* The patterns in a point: globs and {a,b} on names, the tail of a source file's path, and perf's
 * lazy patterns on lines of source. */
#pragma once

#include <stdbool.h>

#include "base/error.h"
#include "base/reader.h"

enum {
    PATTERN_MOST_ALTERNATIVES = 1024,
    PATTERN_MOST_BRACES = 32, /* for one name; each pair takes another pass over the text */
};

struct pattern {
    const char *text; /* in a glob, a backslash escapes; any other text is literal */
    bool is_glob;
};

struct patterns {
    struct pattern *items;
    size_t count;
};

/* In `text`, a backslash makes the next character an ordinary one. */
struct pattern pattern_from(struct arena *arena, const char *text);
/* One pattern for each alternative in braces. `span` is for messages. */
MUST_CHECK struct error *patterns_expand(struct arena *arena, const char *text, struct span span,
                                         struct patterns *patterns);

bool pattern_matches(struct pattern pattern, const char *name);
/* Whether it matches `path`, or what follows one of its slashes. */
bool pattern_matches_path(struct pattern pattern, const char *path);

/* A glob on the whole line, in which white space and double quotes do not count. */
bool lazy_pattern_matches(const char *pattern, struct bytes line);
