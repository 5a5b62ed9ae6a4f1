#include "emit/gather.h"

#include "bpf/gather.h"
#include "emit/context.h"
#include "emit/record.h"

/* Once the key's record is let go of. */
enum {
    REGISTER_GROUP = REGISTER_RECORD,
    REGISTER_OPERAND = REGISTER_IN_SCRATCH
};

static void emit_counter_address(struct assembler *assembler, const struct measure *measure,
                                 size_t counter)
{
    asm_address(assembler, BPF_REG_1, REGISTER_GROUP,
                (int32_t)((measure->first_counter + counter) * sizeof(uint64_t)));
}

/* To the counter that r1 points to. */
static void emit_add(struct assembler *assembler, int64_t amount)
{
    asm_constant(assembler, BPF_REG_2, (uint64_t)amount);
    asm_atomic_add(assembler, BPF_REG_1, BPF_REG_2);
}

static void emit_count(struct assembler *assembler, const struct measure *measure, size_t counter)
{
    emit_counter_address(assembler, measure, counter);
    emit_add(assembler, 1);
}

static void emit_extreme(const struct site_emitter *emitter, const struct measure *measure,
                         enum counter counter)
{
    struct assembler *assembler = emitter->assembler;
    uint64_t flipped = measure->is_signed ? SIGN_BIT : 0;
    emit_counter_address(assembler, measure, counter);
    asm_constant(assembler, BPF_REG_2, counter == COUNTER_MIN ? ~flipped : flipped);
    asm_alu(assembler, BPF_XOR, BPF_REG_2, REGISTER_OPERAND);
    asm_call_routine(assembler, emitter->context->lacks_compare_and_swap ? "measure_raise_alone"
                                                                         : "measure_raise");
}

static void emit_bucket(struct assembler *assembler, const struct measure *measure)
{
    asm_alu(assembler, BPF_MOV, BPF_REG_1, REGISTER_OPERAND);
    asm_constant(assembler, BPF_REG_2, measure->is_signed);
    if (measure->verb == VERB_LHIST) {
        asm_constant(assembler, BPF_REG_3, (uint64_t)measure->low);
        asm_constant(assembler, BPF_REG_4, (uint64_t)measure->high);
        asm_constant(assembler, BPF_REG_5, measure->step);
        asm_call_routine(assembler, "bucket_of_step");
    } else {
        asm_call_routine(assembler,
                         measure->verb == VERB_HIST ? "bucket_of_power" : "bucket_of_quantile");
    }
    /* This test is for the verifier. */
    struct label outside = {0};
    asm_constant(assembler, BPF_REG_1, measure_bucket_count(measure));
    asm_jump_if(assembler, BPF_JGE, BPF_REG_0, BPF_REG_1, &outside);
    asm_alu_constant(assembler, BPF_LSH, BPF_REG_0, 3);
    emit_counter_address(assembler, measure, COUNTER_BUCKETS);
    asm_alu(assembler, BPF_ADD, BPF_REG_1, BPF_REG_0);
    emit_add(assembler, 1);
    asm_place(assembler, &outside);
}

static void emit_measure(const struct site_emitter *emitter, const struct measure *measure,
                         const struct fetch *operand)
{
    struct assembler *assembler = emitter->assembler;
    struct fetch_emitter fetches = {.site = emitter, .assembler = assembler};
    if (operand) {
        emit_fetch(&fetches, operand);
        asm_forget(assembler, BPF_REG_0);
        asm_alu(assembler, BPF_MOV, REGISTER_OPERAND, BPF_REG_0);
    }
    if (measure_bucket_count(measure))
        emit_bucket(assembler, measure);
    else
        emit_count(assembler, measure, COUNTER_HITS);
    if (measure_has_sum(measure)) {
        emit_counter_address(assembler, measure, 0);
        asm_alu(assembler, BPF_MOV, BPF_REG_2, REGISTER_OPERAND);
        asm_constant(assembler, BPF_REG_3, measure->is_signed);
        asm_call_routine(assembler, "measure_sum");
    }
    if (measure_has_min(measure))
        emit_extreme(emitter, measure, COUNTER_MIN);
    if (measure_has_max(measure))
        emit_extreme(emitter, measure, COUNTER_MAX);
    if (!fetches.failed.count)
        return;
    struct label done = {0};
    asm_jump(assembler, &done);
    asm_place(assembler, &fetches.failed);
    emit_count(assembler, measure, COUNTER_UNREADABLE);
    asm_place(assembler, &done);
}

static void emit_begin(struct assembler *assembler, struct label *over)
{
    asm_call_routine(assembler, "gather_begin");
    asm_jump_if_zero(assembler, BPF_REG_0, over);
    asm_store(assembler, BPF_DW, BPF_REG_10, SLOT_WRITERS, BPF_REG_0);
}

static void emit_group_of_cpu(struct assembler *assembler, const struct aggregate_maps *maps,
                              struct label *none)
{
    asm_map(assembler, BPF_REG_1, maps->by_cpu);
    asm_call_routine(assembler, "group_of_cpu");
    asm_jump_if_zero(assembler, BPF_REG_0, none);
    asm_alu(assembler, BPF_MOV, REGISTER_GROUP, BPF_REG_0);
}

static void emit_group_of_key(const struct site_emitter *emitter, const struct aggregate_maps *maps,
                              struct label *none)
{
    struct assembler *assembler = emitter->assembler;
    const struct aggregate *aggregate = emitter->site->probe->aggregate;
    struct label dropped = {0};
    struct label found = {0};
    emit_key_record(emitter, (uint32_t)emitter->site->key_shape, &dropped);
    if (emitter->context->lacks_compare_and_swap && aggregate_has_extremes(aggregate)) {
        asm_call_helper(assembler, BPF_FUNC_get_smp_processor_id);
        asm_store(assembler, BPF_W, REGISTER_RECORD, offsetof(struct record, cpu), BPF_REG_0);
    }
    asm_alu(assembler, BPF_MOV, BPF_REG_1, REGISTER_RECORD);
    asm_constant(assembler, BPF_REG_2, emitter->site->largest_size);
    asm_constant(assembler, BPF_REG_3, aggregate->counter_count * sizeof(uint64_t));
    asm_map(assembler, BPF_REG_4, maps->by_key[0]);
    asm_map(assembler, BPF_REG_5, maps->by_key[1]);
    asm_call_routine(assembler, maps->keys_last ? "group_of_lasting_key" : "group_of_key");
    asm_store(assembler, BPF_DW, BPF_REG_10, SLOT_LOADED, BPF_REG_0);
    emit_key_release(emitter);
    asm_load(assembler, REGISTER_GROUP, BPF_REG_10, SLOT_LOADED);
    asm_jump_unless_zero(assembler, REGISTER_GROUP, &found);

    asm_place(assembler, &dropped);
    emit_group_of_cpu(assembler, maps, none);
    asm_alu(assembler, BPF_MOV, BPF_REG_1, REGISTER_GROUP);
    emit_add(assembler, 1);
    asm_jump(assembler, none);
    asm_place(assembler, &found);
}

void emit_gather(const struct site_emitter *emitter)
{
    struct assembler *assembler = emitter->assembler;
    const struct aggregate *aggregate = emitter->site->probe->aggregate;
    const struct aggregate_maps *maps = &emitter->context->aggregates[aggregate->index];
    struct label over = {0};
    struct label measured = {0};
    emit_begin(assembler, &over);
    if (aggregate->largest_key)
        emit_group_of_key(emitter, maps, &measured);
    else
        emit_group_of_cpu(assembler, maps, &measured);
    for (size_t i = 0; i < aggregate->measure_count; i++)
        emit_measure(emitter, &aggregate->measures[i], emitter->site->operands[i]);
    asm_place(assembler, &measured);
    asm_load(assembler, BPF_REG_1, BPF_REG_10, SLOT_WRITERS);
    emit_add(assembler, -1);
    asm_place(assembler, &over);
}

void emit_group_taker(struct assembler *assembler, int groups, int window, size_t bytes_to_clear)
{
    asm_map(assembler, BPF_REG_2, groups);
    asm_map(assembler, BPF_REG_3, window);
    asm_constant(assembler, BPF_REG_4, bytes_to_clear);
    asm_call_routine(assembler, "group_take");
    asm_raw(assembler, (struct bpf_insn){.code = BPF_JMP | BPF_EXIT});
}
