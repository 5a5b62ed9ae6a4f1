/* The bytes of one event in the ring buffer, shared by the BPF routines and by src.
 * After the header come a status byte for each value, a slot for each, the blocks, and then the
 * text of the strings, end to end. src/plan/layout.c gives each value its offsets. */
#pragma once

#ifndef __bpf__
#include <linux/types.h>
#endif

/* Why a value has no contents. */
enum value_status {
    STATUS_OK,

    /* Found at a hit. */
    STATUS_NULL_POINTER,
    STATUS_BAD_ADDRESS,
    STATUS_PAGE_NOT_PRESENT, /* unmapped or not paged in: only a probe that may sleep can tell */
    STATUS_DIVISION_BY_ZERO,
    STATUS_INDEX_OUT_OF_RANGE,
    STATUS_SHIFT_OUT_OF_RANGE,
    STATUS_NEGATIVE_LENGTH,
    STATUS_ENTRY_NOT_SEEN,
    STATUS_DIVERTED,
    STATUS_NO_ROOM,
    STATUS_OTHER_VARIANT,

    /* Known before anything is attached. */
    STATUS_OPTIMIZED_OUT,
    STATUS_FLOAT_REGISTER,
    STATUS_NOT_STORED_YET,
    STATUS_UNSUPPORTED_LOCATION,
    STATUS_UNSUPPORTED_TYPE,
    STATUS_THREAD_LOCAL,
    STATUS_UNKNOWN_SYMBOL,
    STATUS_DAMAGED_DWARF,
    STATUS_NOT_AT_THIS_SITE,
    STATUS_TOO_LARGE,
    STATUS_INCOMPLETE_TYPE,
};

enum {
    RECORD_COMM_SIZE = 16,
    RECORD_SLOT_SIZE = 8
};

struct record {
    __u64 time_ns; /* CLOCK_MONOTONIC */
    __u32 pid;
    __u32 tid;
    char comm[RECORD_COMM_SIZE]; /* anything may follow its NUL */
    __u32 site;
    __u32 cpu;
    __u32 size; /* of the whole record, so far */
    __u8 statuses[];
};

/* The slot of a string. */
struct record_string {
    __u32 offset; /* from the start of the record */
    __u32 length;
};

/* A copy of the memory in which several numbers lie. */
struct record_block {
    __u32 readable; /* how many of the bytes were copied */
    __u8 status;    /* why the rest were not */
    _Alignas(RECORD_SLOT_SIZE) __u8 bytes[];
};

/* Records up to this size can be built aside, and then take only the ring space that they use. */
enum {
    RECORD_SCRATCH_SIZE = 512 * 1024
};

/* There is one for each CPU, with room for the largest record of the trace. */
struct scratch {
    __u64 claims;
    __u64 sent_bytes;
    __u64 record[];
};
