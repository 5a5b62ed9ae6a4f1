/* $kstack, and what it shares with $ustack and :symbol. A record holds only a hash of the frames,
 * which are sent when that hash is first seen. */
#pragma once

#include "bpf/digest.bpf.h"
#include "bpf/entries.bpf.h"
#include "bpf/stacks.h"
#include "bpf/texts.bpf.h"

/* The sizes of these three are set before loading. */
struct {
    __uint(type, BPF_MAP_TYPE_RINGBUF);
    __uint(max_entries, 4096);
} stack_messages SEC(".maps");

struct {
    __uint(type, BPF_MAP_TYPE_LRU_HASH);
    __type(key, __u64);
    __type(value, __u64);
    __uint(max_entries, 1);
} sent_stacks SEC(".maps");

/* By process: a number that changes whenever its addresses may have come to mean other code. */
struct {
    __uint(type, BPF_MAP_TYPE_LRU_HASH);
    __type(key, __u32);
    __type(value, __u64);
    __uint(max_entries, 1);
} spaces SEC(".maps");

/* The kernel runs only one program of a kprobe or a tracepoint on a CPU at a time. */
struct {
    __uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
    __type(key, __u32);
    __type(value, __u64[STACK_MOST_FRAMES + 1]);
    __uint(max_entries, 1);
} kernel_frames SEC(".maps");

static __always_inline int forget_space(void)
{
    struct thread_key thread = current_thread();
    if ((__u32)bpf_get_current_pid_tgid() == thread.process)
        remove_entry(&spaces, &(__u32){thread.process}, &thread);
    return 0;
}

SEC("raw_tp/sched_process_exec")
int space_at_exec(void *context __attribute__((unused)))
{
    return forget_space();
}

SEC("raw_tp/sched_process_exit")
int space_at_exit(void *context __attribute__((unused)))
{
    return forget_space();
}

static __always_inline __u64 new_number(void)
{
    return hash_more(bpf_ktime_get_ns(), bpf_get_current_task());
}

static __always_inline __u64 current_space(void)
{
    struct thread_key thread = current_thread();
    __u64 *space = find_or_add(&spaces, &(__u32){thread.process}, &thread);
    if (space && *space)
        return *space;
    __u64 number = new_number();
    if (space)
        *space = number;
    return number;
}

static __always_inline bool was_sent(__u64 number)
{
    return bpf_map_lookup_elem(&sent_stacks, &number);
}

static __always_inline struct stack_message *begin_message(enum message_kind kind, __u32 pid)
{
    struct stack_message *message = bpf_ringbuf_reserve(&stack_messages, sizeof *message, 0);
    if (!message)
        return NULL;
    message->kind = kind;
    message->count = 0;
    message->page_count = 0;
    message->time_ns = bpf_ktime_get_ns();
    message->pid = pid;
    message->host_pid = bpf_get_current_pid_tgid() >> 32;
    message->uid = bpf_get_current_uid_gid();
    message->end = END_COMPLETE;
    return message;
}

static __always_inline long send_message(struct stack_message *message, __u64 number)
{
    struct thread_key thread = current_thread();
    bool recurs = message->end != END_TO_BE_LEARNED;
    message->number = number;
    bpf_ringbuf_submit(message, 0);
    if (recurs)
        find_or_add(&sent_stacks, &number, &thread);
    return STATUS_OK;
}

ROUTINE long kernel_stack(__u64 *out, __u64 caller, void *context, __u32 site)
{
    __u64 *frames = bpf_map_lookup_elem(&kernel_frames, &(__u32){0});
    if (!frames)
        return STATUS_NO_ROOM;
    long size = bpf_get_stack(context, frames, STACK_MOST_FRAMES * sizeof *frames, 0);
    struct mixer mixer = secret_mixer();
    mix_in(&mixer, caller);
    mix_in(&mixer, site);
    /* The kernel pads them with zeros. */
    for (int i = 0; i < STACK_MOST_FRAMES && frames[i]; i++)
        mix_in(&mixer, frames[i]);
    __u64 number = *out = opaque(mixer_finish(&mixer).low);
    if (was_sent(number))
        return STATUS_OK;
    struct stack_message *message = begin_message(MESSAGE_KERNEL_STACK, 0);
    if (!message)
        return STATUS_NO_ROOM;
    message->count = size < 0 ? 0 : (__u64)size / sizeof *frames;
    if (size < 0 || message->count == STACK_MOST_FRAMES)
        message->end = size < 0 ? END_UNREADABLE : END_TOO_DEEP;
    message->site = site;
    message->caller = caller;
    bpf_probe_read_kernel(message->frames, sizeof message->frames, frames);
    return send_message(message, number);
}
