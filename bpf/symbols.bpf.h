/* :symbol. A record holds a number, and xprobe is told once which address that stands for. */
#pragma once

#include "bpf/user_stack.bpf.h"

static __always_inline long send_address(__u64 number, struct rule_key at, __u32 pid, __u32 end,
                                         const struct unwind_rule *refuted)
{
    struct stack_message *message = begin_message(MESSAGE_ADDRESS, pid);
    if (!message)
        return STATUS_NO_ROOM;
    message->count = 1;
    message->frames[0] = at.code;
    message->state.at = at;
    message->end = end;
    message->refuted_address = refuted ? refuted->witness_address : 0;
    message->refuted_witness = refuted ? refuted->witness : 0;
    return send_message(message, number);
}

/* A user address has a rule too, only for its witness: another library may come to lie there. */
ROUTINE long symbol_of(__u64 *out, __u64 address, __u32 pid)
{
    struct rule_key at = {.code = address, .is_exact = RULE_OF_SYMBOL};
    __u64 witness = 0;
    __u32 end = END_COMPLETE;
    if (!(address & settings.kernel_address_mask)) {
        at.space = current_space();
        const struct unwind_rule *rule = bpf_map_lookup_elem(&unwind_rules, &at);
        if (!rule || !still_holds(rule, &(__u64){0})) {
            *out = new_number();
            return send_address(*out, at, pid, END_TO_BE_LEARNED, rule);
        }
        witness = rule->witness;
        end = rule->end;
    }
    __u64 number = *out = hash_more(~at.space + witness, address);
    return was_sent(number) ? STATUS_OK : send_address(number, at, pid, end, NULL);
}
