/* $ustack, without frame pointers. The program walks the stack by rules that xprobe has left for
 * each address. At an address that has none yet, it sends a copy of the rest of the stack: xprobe
 * finishes that walk from the unwind tables, and leaves the rules for the next. */
#pragma once

#include "bpf/stacks.bpf.h"
#include "bpf/trampolines.bpf.h"

enum {
    TASK_WORDS_SEARCHED = 1024,
    LARGEST_KERNEL_STACK = 128 << 10,
    WALKS_TRIED = 16,
};

struct walk {
    __u64 claims;
    __u64 count;
    __u64 checked_witness;
    struct mixer mixer;
    struct unwind_state state;
    __u64 frames[STACK_MOST_FRAMES];
};

/* Not by CPU: a uprobe's program can be preempted in the middle of a walk. */
struct {
    __uint(type, BPF_MAP_TYPE_ARRAY);
    __type(key, __u32);
    __type(value, struct walk);
    __uint(max_entries, 1); /* raised before loading */
} walks SEC(".maps");

struct {
    __uint(type, BPF_MAP_TYPE_LRU_HASH);
    __type(key, struct rule_key);
    __type(value, struct unwind_rule);
    __uint(max_entries, 1); /* raised before loading */
} unwind_rules SEC(".maps");

volatile struct user_registers user_registers = {0};

/* Every task has them at the same place in its kernel stack. This needs none of the kernel's types.
 */
SEC("raw_tp/sys_enter")
int find_user_registers(struct bpf_raw_tracepoint_args *context)
{
    if (user_registers.distance || current_ids().tgid != settings.own_pid)
        return 0;
    __u64 task = bpf_get_current_task();
    __u64 registers = context->args[0];
    for (__u64 i = 0; i < TASK_WORDS_SEARCHED; i++) {
        __u64 stack = kernel_word(task, i);
        if (!opaque((stack % SMALLEST_PAGE) | (registers - stack) / LARGEST_KERNEL_STACK)) {
            user_registers.stack_offset = i;
            user_registers.distance = registers - stack;
            break;
        }
    }
    return 0;
}

static __always_inline long read_user_word(const void *context __attribute__((unused)),
                                           __u64 address, __u64 *word)
{
    return bpf_probe_read_user(word, sizeof *word, (void *)address);
}

/* Gives its index, or STACK_MOST_WALKS. */
STEP __u32 claim_walk(void)
{
    __u32 first = scatter(bpf_get_current_task(), 32);
    for (__u32 i = 0; i < WALKS_TRIED; i++) {
        __u32 index = (first + i) % STACK_MOST_WALKS;
        struct walk *walk = bpf_map_lookup_elem(&walks, &(__u32){index});
        if (!walk)
            break;
        atomic_add(&walk->claims, 1);
        if (*(volatile __u64 *)&walk->claims == 1)
            return index;
        atomic_add(&walk->claims, -1);
    }
    return STACK_MOST_WALKS;
}

static __always_inline void start_walk(struct walk *walk, __u64 registers)
{
    struct unwind_state *state = &walk->state;
    state->at =
        (struct rule_key){current_space(), kernel_word(registers, settings.code_register), true};
    for (int i = 0; i < BASE_FRAME_ADDRESS; i++)
        state->bases[i] = kernel_word(registers, settings.base_registers[i]);
    state->bases[BASE_FRAME_ADDRESS] = 0;
    walk->count = 0;
    walk->checked_witness = 0;
    walk->mixer = secret_mixer();
    mix_in(&walk->mixer, state->at.space);
}

/* A page that is not in memory cannot be checked, but one that was just loaded is. */
static __always_inline bool still_holds(const struct unwind_rule *rule, __u64 *checked)
{
    __u64 found;
    if (rule->witness_address == *checked)
        return true;
    *checked = rule->witness_address;
    return read_user_word(NULL, *checked, &found) || found == rule->witness;
}

/* Adds a frame, and gives an enum stack_end. */
STEP __u32 walk_one_frame(__u32 index)
{
    struct walk *walk = bpf_map_lookup_elem(&walks, &index);
    if (!walk)
        return END_UNREADABLE;
    struct unwind_state *state = &walk->state;
    const struct unwind_rule *rule = bpf_map_lookup_elem(&unwind_rules, &state->at);
    if (!rule || !still_holds(rule, &walk->checked_witness))
        return END_TO_BE_LEARNED;
    __u64 count = walk->count;
    if (count >= STACK_MOST_FRAMES)
        return END_TOO_DEEP;
    __u64 frame = walk->frames[count] = state->at.code | state->at.is_exact << 63;
    walk->count++;
    mix_in(&walk->mixer, frame + rule->witness);
    __u32 end = rule->end;
    if (!end)
        end = unwind_step(state, rule, settings.code_mask, read_user_word, NULL);
    if (end || !settings.has_uretprobes || state->at.code % SMALLEST_PAGE)
        return end;
    struct thread_key thread = current_thread();
    const struct pending_uretprobes *pending = bpf_map_lookup_elem(&uretprobe_stacks, &thread);
    if (pending)
        state->at.code =
            undivert(pending, state->bases[BASE_STACK_POINTER] - settings.entry_frame_offset,
                     state->at.code);
    return END_NOT_YET;
}

STEP __u32 walk_all_frames(__u32 index)
{
    for (int i = 0; i < STACK_MOST_FRAMES; i++) {
        __u32 end = walk_one_frame(index);
        if (end)
            return end;
    }
    return END_TOO_DEEP;
}

/* The fuller the ring, the less is copied. A page in the middle may never have been touched. */
static __always_inline void send_pages(struct stack_message *message, __u64 number,
                                       __u64 stack_pointer)
{
    __u64 used = bpf_ringbuf_query(&stack_messages, BPF_RB_AVAIL_DATA);
    __u64 size = bpf_ringbuf_query(&stack_messages, BPF_RB_RING_SIZE);
    bool is_thorough = used < size / 32;
    __u64 count = is_thorough ? STACK_MOST_PAGES : used < size / 2 ? STACK_MOST_PAGES / 8 : 3;
    __u64 first = (stack_pointer - settings.red_zone) & -(__u64)SMALLEST_PAGE;
    count = opaque(count);
    for (__u64 i = 0; i < STACK_MOST_PAGES && i < opaque(count); i++) {
        __u64 address = first + i * SMALLEST_PAGE;
        __u64 word;
        if (read_user_word(NULL, address, &word)) {
            if (i && opaque(count) != STACK_MOST_PAGES)
                break;
            continue;
        }
        struct page_message *page = bpf_ringbuf_reserve(&stack_messages, sizeof *page, 0);
        if (!page)
            break;
        page->kind = MESSAGE_PAGE;
        page->number = number;
        page->address = address;
        if (bpf_probe_read_user(page->bytes, sizeof page->bytes, (void *)address))
            page->address = 0;
        message->page_count++;
        bpf_ringbuf_submit(page, BPF_RB_NO_WAKEUP);
    }
}

/* Gives the number by which the stack is known from now on, or 0 if the ring is full. */
STEP __u64 send_walk(__u32 index, __u32 end, __u64 number, __u32 pid)
{
    const struct walk *walk = bpf_map_lookup_elem(&walks, &index);
    struct stack_message *message = walk ? begin_message(MESSAGE_USER_STACK, pid) : NULL;
    if (!message)
        return 0;
    message->end = end;
    message->count = walk->count;
    bpf_probe_read_kernel(message->frames, sizeof message->frames, walk->frames);
    if (end == END_TO_BE_LEARNED) {
        number = new_number() | 1;
        message->state = walk->state;
        struct thread_key thread = current_thread();
        bpf_probe_read_kernel(&message->pending, sizeof message->pending,
                              bpf_map_lookup_elem(&uretprobe_stacks, &thread));
        send_pages(message, number, walk->state.bases[BASE_STACK_POINTER]);
    }
    send_message(message, number);
    return number;
}

static __always_inline long take_stack(__u64 *out, struct walk *walk, __u32 index, __u32 pid)
{
    /* A kernel thread has an empty stack, which is number 0. */
    if (!bpf_get_current_pid_tgid() || !walk->state.at.code ||
        !walk->state.bases[BASE_STACK_POINTER])
        return STATUS_OK;
    __u32 end = walk_all_frames(index);
    mix_in(&walk->mixer, end);
    *out = mixer_finish(&walk->mixer).low | 1;
    if (!was_sent(*out))
        *out = send_walk(index, end, *out, pid);
    return *out ? STATUS_OK : STATUS_NO_ROOM;
}

/* `registers` is 0 at a probe in the kernel. */
ROUTINE long user_stack(__u64 *out, __u32 pid, __u64 registers)
{
    if (!registers)
        registers = kernel_word(bpf_get_current_task(), user_registers.stack_offset) +
                    user_registers.distance;
    __u32 index = claim_walk();
    struct walk *walk = bpf_map_lookup_elem(&walks, &(__u32){index});
    if (!walk)
        return STATUS_NO_ROOM;
    start_walk(walk, registers);
    long status = take_stack(out, walk, index, pid);
    atomic_add(&walk->claims, -1);
    return status;
}
