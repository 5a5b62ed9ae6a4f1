/* Lists of strings and glob patterns, shared by the BPF routines and by src. */
#pragma once

#ifndef __bpf__
#include <linux/types.h>
#endif

/* In a record, each word of an argv is an enum value_status, its text and a NUL. STATUS_TOO_LARGE
 * is for a word that was cut. */
enum {
    ARGV_MOST_WORDS = 128,
    ARGV_MORE = 0x7f /* the last byte, if words were left out */
};
