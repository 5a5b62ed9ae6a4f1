/* Adding a hit to an aggregate. Each aggregate has maps of its own, which generated code passes
 * in. Every change is atomic, even to a CPU's own counters: a uprobe's program can be preempted. */
#pragma once

#include "bpf/digest.bpf.h"
#include "bpf/gather.h"

/* Only another hit's success makes an attempt fail, and each brings the extreme nearer to ours. */
enum {
    MOST_ATTEMPTS = 64
};

volatile struct turns turns = {0};

/* Zeros to start a new key's counters from. */
struct {
    __uint(type, BPF_MAP_TYPE_ARRAY);
    __uint(key_size, sizeof(__u32));
    __uint(value_size, sizeof(__u64)); /* set before loading */
    __uint(max_entries, 1);
} blank_group SEC(".maps");

/* Gives a counter that the caller must lower again when it is done, or NULL if the trace is over.
 */
ROUTINE volatile __u64 *gather_begin(void)
{
    volatile __u64 *writers =
        &turns.writers[bpf_get_smp_processor_id() % WRITER_LANES][turns.epoch % 2];
    atomic_add(writers, 1);
    if (control.enabled)
        return writers;
    atomic_add(writers, -1);
    return NULL;
}

ROUTINE __u64 *group_of_cpu(void *by_cpu)
{
    __u32 index = 2 * bpf_get_smp_processor_id() + turns.generation;
    return bpf_map_lookup_elem(by_cpu, &index);
}

/* Its record is kept behind its counters, at `key_at`. */
static __always_inline __u64 *add_group(void *groups, const struct digest *digest,
                                        const struct record *key, __u64 largest, __u64 key_at)
{
    void *blank = bpf_map_lookup_elem(&blank_group, &(__u32){0});
    bool is_new = blank && bpf_map_update_elem(groups, digest, blank, BPF_NOEXIST) == 0;
    void *group = bpf_map_lookup_elem(groups, digest);
    for (__u64 at = 0; group && is_new && at < largest; at += sizeof(__u64))
        *(volatile __u64 *)(group + key_at + at) = *(const __u64 *)((const char *)key + at);
    return group;
}

/* The key's counters, or NULL if there is no room. */
ROUTINE __u64 *group_of_key(const struct record *key, __u64 largest, __u64 key_at, void *even,
                            void *odd)
{
    struct digest digest = digest_of(key, largest);
    void *groups = turns.generation ? odd : even;
    void *group = bpf_map_lookup_elem(groups, &digest);
    return group ? group : add_group(groups, &digest, key, largest, key_at);
}

/* For keys that are never deleted. Only what is in `even` gets into `odd`, so a key that has found
 * room once finds it in every interval. */
ROUTINE __u64 *group_of_lasting_key(const struct record *key, __u64 largest, __u64 key_at,
                                    void *even, void *odd)
{
    struct digest digest = digest_of(key, largest);
    bool is_odd = turns.generation;
    void *group = bpf_map_lookup_elem(is_odd ? odd : even, &digest);
    if (group)
        return group;
    group = add_group(even, &digest, key, largest, key_at);
    return group && is_odd ? add_group(odd, &digest, key, largest, key_at) : group;
}

/* xprobe runs this to move a key's counters to where it can read them. With the system calls for
 * that, the kernel would skip any probe that fired in an interrupt meanwhile. */
ROUTINE long group_take(const struct bpf_raw_tracepoint_args *context, void *groups, void *window,
                        __u64 bytes_to_clear)
{
    struct digest digest = {context->args[0], context->args[1]};
    void *group = bpf_map_lookup_elem(groups, &digest);
    void *blank = bpf_map_lookup_elem(&blank_group, &(__u32){0});
    if (!group || !blank || bpf_map_update_elem(window, &(__u32){0}, group, BPF_ANY))
        return 1;
    return bytes_to_clear ? bpf_probe_read_kernel(group, bytes_to_clear, blank) != 0
                          : bpf_map_delete_elem(groups, &digest) != 0;
}

ROUTINE long measure_sum(__u64 *counters, __u64 number, bool is_signed)
{
    __s64 low = (__s32)number;
    __u64 high = (is_signed ? (__u64)((__s64)number >> 32) : number >> 32) + (number >> 31 & 1);
    atomic_add(&counters[COUNTER_SUM_LOW], low);
    if (high)
        atomic_add(&counters[COUNTER_SUM_HIGH], high);
    return 0;
}

ROUTINE long measure_raise(__u64 *extreme, __u64 rank)
{
    __u64 seen = *(volatile __u64 *)extreme;
    for (int i = 0; i < MOST_ATTEMPTS && seen < rank; i++) {
        __u64 found = __sync_val_compare_and_swap(extreme, seen, rank);
        seen = found == seen ? rank : found;
    }
    return 0;
}

/* For a kernel without compare-and-swap. It preempts no program, and each CPU gets its own keys. */
ROUTINE long measure_raise_alone(__u64 *extreme, __u64 rank)
{
    if (*extreme < rank)
        *extreme = rank;
    return 0;
}

/* Without a branch, which would be mispredicted, and would give the verifier 64 paths. */
static __always_inline __u64 highest_bit(__u64 number)
{
    __u64 bit = 0;
#pragma unroll
    for (__u64 width = 32; width; width /= 2) {
        __u64 negated = -(number >> width);
        asm volatile("" : "+r"(negated));
        __u64 shift = (__u64)((__s64)negated >> 63) & width;
        number >>= shift;
        bit += shift;
    }
    return bit;
}

ROUTINE long bucket_of_power(__u64 number, bool is_signed)
{
    if (is_signed && (__s64)number < 0)
        return 0;
    return number ? POWER_BUCKETS_BEFORE_ONE + highest_bit(number) : 1;
}

/* The first is for what is too low, and the second for what is too high. */
ROUTINE long bucket_of_step(__s64 number, bool is_signed, __s64 low, __s64 high, __u64 step)
{
    if ((!is_signed && number < 0) || number >= high)
        return 1;
    return number < low ? 0 : 2 + ((__u64)number - (__u64)low) / step;
}

ROUTINE long bucket_of_quantile(__u64 number, bool is_signed)
{
    __u64 sign = is_signed ? (__s64)number >> 63 : 0;
    __u64 magnitude = (number ^ sign) - sign;
    __u64 dropped_bits = highest_bit(magnitude >> QUANTILE_BITS);
    __u64 bucket = (dropped_bits << QUANTILE_BITS) + (magnitude >> dropped_bits);
    return is_signed ? 2 * bucket + (sign & 1) : bucket;
}
