/* The routines in bpf/ that a fetch can call. Each takes its operands and then one constant. */
#pragma once

#include <stdbool.h>

enum fetch_routine {
    /* These take a text: an address in the fetch's `space`, and a length. */
    ROUTINE_TEXT_WORD, /* the 8 bytes at the constant offset, padded with NULs */
    ROUTINE_TEXT_GLOB, /* the states of a pattern at its end; the constant is a union glob_use */
    ROUTINE_TEXT_HASH,
    ROUTINE_TEXT_LENGTH,

    ROUTINE_WORD_GLOB,    /* states and 8 more bytes; the constant is the pattern's index */
    ROUTINE_WORD_HASH,    /* a hash and 8 more bytes; the constant says that they are text */
    ROUTINE_PATH,         /* see bpf/paths.bpf.h */
    ROUTINE_STATUS_CHECK, /* 0, or a failure with its operand as the status */
    ROUTINE_IS_INSIDE,    /* takes a program's stack pointer or 0; the constant is the function */

    /* These give a number for a frame_namer. */
    ROUTINE_SYMBOL,       /* takes an address and $pid */
    ROUTINE_USER_STACK,   /* takes $pid */
    ROUTINE_KERNEL_STACK, /* takes the return address at a function's entry, or 0 */
};

static inline bool routine_reads_text(enum fetch_routine routine)
{
    return routine <= ROUTINE_TEXT_LENGTH;
}

/* For one that reads text, without the ending for its address space. */
static inline const char *routine_name(enum fetch_routine routine)
{
    static const char *const names[] = {"text_word", "text_glob", "text_hash",  "text_length",
                                        "word_glob", "word_hash", "path_of",    "status_check",
                                        "is_inside", "symbol_of", "user_stack", "kernel_stack"};
    return names[routine];
}
