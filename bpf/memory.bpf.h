/* Reading the traced code's memory. Each routine returns an enum value_status, and comes in
 * three forms: user memory, user memory with page faults allowed, and either address space. */
#pragma once

#include "bpf/record.h"
#include "bpf/routine.bpf.h"

enum access {
    ACCESS_USER,
    ACCESS_USER_SLEEPING,
    ACCESS_BY_ADDRESS,
};

static __always_inline bool reads_kernel(enum access access, __u64 address)
{
    return access == ACCESS_BY_ADDRESS && (address & settings.kernel_address_mask);
}

/* arm64 ignores the byte above the bit that tells the address spaces apart, but its kernel does so
 * only for a program that asked. Elsewhere there is no such byte. */
static __always_inline void *untagged(__u64 address)
{
    return (void *)(address & (2 * settings.kernel_address_mask - 1));
}

static __always_inline long why_unreadable(enum access access, __u64 address)
{
    /* A member of a null pointer's struct lands in the first page. */
    if (address < SMALLEST_PAGE)
        return STATUS_NULL_POINTER;
    if (access == ACCESS_USER_SLEEPING || (address & settings.kernel_address_mask))
        return STATUS_BAD_ADDRESS;
    return STATUS_PAGE_NOT_PRESENT;
}

/* Reads as a debugger does. bpf_copy_from_user would wait for a page that the program supplies
 * through userfaultfd, perhaps from this very thread; this helper fails instead. */
static __always_inline long copy_with_faults(void *out, __u64 size, __u64 address)
{
    return bpf_copy_from_user_task(out, size, untagged(address), bpf_get_current_task_btf(), 0);
}

static __always_inline long load(void *out, __u64 size, __u64 address, enum access access)
{
    long failed = reads_kernel(access, address) ? bpf_probe_read_kernel(out, size, (void *)address)
                                                : bpf_probe_read_user(out, size, untagged(address));
    if (failed && access == ACCESS_USER_SLEEPING)
        failed = copy_with_faults(out, size, address);
    return failed ? why_unreadable(access, address) : STATUS_OK;
}

/* No helper reads a string with faults allowed. So fault its pages in, one at a time and only
 * as far as the string goes, and read again. */
static __always_inline long read_after_faults(char *out, __u64 size, __u64 address)
{
    __u64 page = address;
    /* The bound is for the verifier. It covers the last partial page and one that is evicted. It is
     * in pages because clang would test a sum of bytes for overflow, which Linux 6.1 cannot rule
     * out. */
    for (__u64 pages = 0; pages < size / SMALLEST_PAGE + 3; pages++) {
        char byte;
        if (copy_with_faults(&byte, 1, page))
            break;
        long length = bpf_probe_read_user_str(out, size, untagged(address));
        if (length >= 0)
            return length;
        page = (page | (SMALLEST_PAGE - 1)) + 1;
    }
    return -1;
}

static __always_inline long read_string(char *out, __u64 size, __u64 address, enum access access)
{
    long length = reads_kernel(access, address)
                      ? bpf_probe_read_kernel_str(out, size, (void *)address)
                      : bpf_probe_read_user_str(out, size, untagged(address));
    if (length < 0 && access == ACCESS_USER_SLEEPING)
        length = read_after_faults(out, size, address);
    return length;
}

/* Appends `size` - 1 bytes, or fewer if `ends_at_nul`, and needs room for one more. `latest_start`
 * is where they would begin if all before them were of full length: the verifier needs that. */
static __always_inline long append(struct record *record, struct record_string *slot, __u64 address,
                                   __u64 size, __u64 latest_start, bool ends_at_nul,
                                   enum access access)
{
    __u64 start = record->size;
    if (start > latest_start)
        return STATUS_BAD_ADDRESS;
    char *out = (char *)record + start;
    long length = ends_at_nul ? read_string(out, size, address, access) : -1;
    /* A full array needs no NUL, and its mapping may end where the NUL would be. */
    if (length < 0) {
        long status = size > 1 ? load(out, size - 1, address, access) : STATUS_OK;
        if (status != STATUS_OK)
            return status;
        length = size;
    }
    /* The count includes the NUL, except that Linux 6.1 gives 0 for an empty user string. */
    length -= length > 0;
    slot->offset = start;
    slot->length = length;
    record->size = start + length;
    return STATUS_OK;
}

/* An object may be shorter than its type, and end with its mapping. */
static __always_inline long copy_block(struct record_block *block, __u64 size, __u64 address,
                                       enum access access)
{
    long status = load(block->bytes, size, address, access);
    __u64 in_first_page = SMALLEST_PAGE - (address & (SMALLEST_PAGE - 1));
    if (status == STATUS_OK)
        block->readable = size;
    else if (in_first_page < size &&
             load(block->bytes, in_first_page, address, access) == STATUS_OK)
        block->readable = in_first_page;
    return status;
}

#define MEMORY_ROUTINES(suffix, access)                                                            \
    ROUTINE long load_##suffix(void *out, __u64 size, __u64 address)                               \
    {                                                                                              \
        return load(out, size, address, access);                                                   \
    }                                                                                              \
    ROUTINE long block_##suffix(struct record_block *block, __u64 size, __u64 address)             \
    {                                                                                              \
        return copy_block(block, size, address, access);                                           \
    }                                                                                              \
    ROUTINE long string_##suffix(struct record *record, struct record_string *slot, __u64 address, \
                                 __u64 size, __u64 latest_start)                                   \
    {                                                                                              \
        return append(record, slot, address, size, latest_start, true, access);                    \
    }                                                                                              \
    ROUTINE long bytes_##suffix(struct record *record, struct record_string *slot, __u64 address,  \
                                __u64 size, __u64 latest_start)                                    \
    {                                                                                              \
        return append(record, slot, address, size, latest_start, false, access);                   \
    }

MEMORY_ROUTINES(user, ACCESS_USER)
MEMORY_ROUTINES(user_sleeping, ACCESS_USER_SLEEPING)
MEMORY_ROUTINES(by_address, ACCESS_BY_ADDRESS)
