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

enum {
    /* Of a string that is compared or used as a mark's key, with its NUL; and of a path. */
    TEXT_LONGEST = 4096,
    TEXT_CHUNK = 64
};

/* An automaton with a bit for each state. For a byte, the states in `keep` stay, and those in
 * `enter` are reached from the bit below. The highest bit is a match. */
struct glob {
    __u64 enter[256];
    __u64 keep[256];
};

#define GLOB_MATCHED (1ULL << 63)

static inline __attribute__((always_inline)) __u64 glob_step(const struct glob *glob, __u64 states,
                                                             __u8 byte)
{
    return (states << 1 & glob->enter[byte]) | (states & glob->keep[byte]);
}

/* What a routine is told about a pattern. */
union glob_use {
    struct {
        __u32 index;
        __u16 first_state;
        __u16 longest_text; /* that can leave it undecided */
    };
    __u64 packed;
};

/* The offsets that lead from a dentry to its path, in words. */
union path_layout {
    struct {
        __u8 dentry_parent;
        __u8 dentry_name;
        __u8 dentry_file_system;
        __u8 file_system_type;
        __u8 mount_root; /* these three count from the struct mount */
        __u8 mount_parent;
        __u8 mount_point;
        __u8 mount_visible; /* where the struct vfsmount is in it */
    };
    __u64 packed;
};
