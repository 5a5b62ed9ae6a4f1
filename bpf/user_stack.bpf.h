/* $ustack, without frame pointers. The program walks the stack by rules that xprobe has left for
 * each address. At an address that has none yet, it sends a copy of the rest of the stack: xprobe
 * finishes that walk from the unwind tables, and leaves the rules for the next. */
#pragma once

#include "bpf/stacks.bpf.h"
#include "bpf/trampolines.bpf.h"

enum {
    TASK_WORDS_SEARCHED = 1024,
    LARGEST_KERNEL_STACK = 128 << 10
};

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

static __always_inline void start_walk(struct unwind_state *state, __u64 registers, __u64 space)
{
    state->at = (struct rule_key){space, kernel_word(registers, settings.code_register), true};
    for (int i = 0; i < BASE_FRAME_ADDRESS; i++)
        state->bases[i] = kernel_word(registers, settings.base_registers[i]);
    state->bases[BASE_FRAME_ADDRESS] = 0;
}

/* A page that is not in memory cannot be checked, but one that was just loaded is. */
static __always_inline bool still_holds(const struct unwind_rule *rule, __u64 *checked)
{
    __u64 found;
    if (rule->witness_address == *checked)
        return true;
    *checked = opaque(rule->witness_address);
    return read_user_word(NULL, *checked, &found) || found == rule->witness;
}

/* Gives the hash of the frames, and in `*end` an enum stack_end. `message` may be NULL. */
static __always_inline __u64 walk(struct unwind_state *state, struct stack_message *message,
                                  __u32 *end)
{
    struct mixer mixer = secret_mixer();
    __u64 checked = opaque(0);
    mix_in(&mixer, state->at.space);
    *end = END_TOO_DEEP;
    for (int i = 0; i < STACK_MOST_FRAMES; i++) {
        const struct unwind_rule *rule = bpf_map_lookup_elem(&unwind_rules, &state->at);
        if (!rule || !still_holds(rule, &checked)) {
            *end = END_TO_BE_LEARNED;
            break;
        }
        __u64 frame = state->at.code | state->at.is_exact << 63;
        mix_in(&mixer, frame + rule->witness);
        if (message) {
            message->frames[i] = frame;
            message->count = i + 1;
        }
        __u32 reason = rule->end;
        if (!reason)
            reason = unwind_step(state, rule, settings.code_mask, read_user_word, NULL);
        if (reason) {
            *end = reason;
            break;
        }
        if (!settings.has_uretprobes || opaque(state->at.code) % SMALLEST_PAGE)
            continue;
        struct thread_key thread = current_thread();
        const struct pending_uretprobes *pending = bpf_map_lookup_elem(&uretprobe_stacks, &thread);
        if (pending)
            state->at.code = opaque(
                undivert(pending, state->bases[BASE_STACK_POINTER] - settings.entry_frame_offset,
                         state->at.code));
    }
    mix_in(&mixer, *end);
    return opaque(mixer_finish(&mixer).low);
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

/* `registers` is 0 at a probe in the kernel. The second walk spares a place to keep the frames in,
 * which a program that can be preempted would have to claim. */
ROUTINE long user_stack(__u64 *out, __u32 pid, __u64 registers)
{
    if (!registers)
        registers = kernel_word(bpf_get_current_task(), user_registers.stack_offset) +
                    user_registers.distance;
    struct unwind_state state;
    __u64 space = current_space();
    __u32 end;
    start_walk(&state, registers, space);
    /* A kernel thread has an empty stack, which is number 0. */
    if (!bpf_get_current_pid_tgid() || !state.at.code || !state.bases[BASE_STACK_POINTER])
        return STATUS_OK;
    *out = walk(&state, NULL, &end);
    if (was_sent(*out))
        return STATUS_OK;

    struct stack_message *message = begin_message(MESSAGE_USER_STACK, pid);
    if (!message)
        return STATUS_NO_ROOM;
    start_walk(&state, registers, space);
    *out = walk(&state, message, &end);
    message->end = end;
    if (*(volatile __u32 *)&message->end != END_TO_BE_LEARNED)
        return send_message(message, *out);

    *out = new_number();
    message->state = state;
    struct thread_key thread = current_thread();
    bpf_probe_read_kernel(&message->pending, sizeof message->pending,
                          bpf_map_lookup_elem(&uretprobe_stacks, &thread));
    send_pages(message, *out, state.bases[BASE_STACK_POINTER]);
    return send_message(message, *out);
}
