/* The state of the code at a site, or in one of its callers: what the registers hold there. */
#pragma once

#include "image/image.h"
#include "plan/fetch.h"
#include "resolve/location_list.h"

struct frame {
    struct arena *arena;
    struct image *image;
    Dwarf_Die function; /* the one that owns the stack frame, around any inlined copies */
    struct code_point point;
    bool at_entry; /* no instruction of `function` has run yet */
    enum address_space space;
    /* Shared by all the DWARF expressions that one location leads to; NULL outside them. */
    unsigned *operations_left;

    /* Zero at a site. A caller's frame is at the instruction that called `callee`. */
    const struct frame *callee;
    unsigned depth;
    unsigned *calls_tried; /* for one value, in all frames */
    /* If that instruction is a jump, the frame is gone, and this is the call that had made it. */
    const struct call_site *made_by;
};

/* A register's contents, or why a BPF program cannot have them. */
const struct fetch *frame_register(const struct frame *frame, uint64_t number);
/* DWARF's canonical frame address: the stack pointer in the caller, before the call. */
const struct fetch *frame_address(const struct frame *frame);
const struct fetch *frame_return_address(const struct frame *frame);

/* How far below the stack pointer memory keeps its contents. */
unsigned frame_red_zone(const struct frame *frame);

/* For a frame at the first instruction of its function. */
const struct fetch *frame_return_address_at_entry(const struct frame *frame);
