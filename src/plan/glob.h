/* Turns a glob into the automaton that a BPF program runs. It knows * ? [a-z] [!a-z] and \x. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/buffer.h"
#include "bpf/texts.h"

enum {
    GLOB_MOST_STEPS = 62 /* characters, ? and [], and not the stars */
};

/* Adds the plain characters that `pattern` starts with to `prefix`, and returns the rest. */
const char *glob_take_prefix(const char *pattern, struct buffer *prefix);

/* Sets all of `use` but its index. Returns what is wrong with the pattern, or NULL. */
const char *glob_compile(const char *pattern, struct glob *glob, union glob_use *use);
