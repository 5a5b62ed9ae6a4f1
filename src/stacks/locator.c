#include "stacks/locator.h"

#include <bpf/bpf.h>
#include <stdlib.h>

#include "stacks/rules.h"

struct walk {
    struct locator *locator;
    struct process *process;
    const struct stack_message *message;
    const struct page_message *pages;
};

/* What is at one address. */
struct code {
    struct located_frame frame;
    struct code_file *file; /* NULL unless it is an ELF file */
    uint64_t bias;
    bool is_mapped;
};

void locator_release(struct locator *locator, uint64_t time_ns)
{
    size_t count = 0;
    for (size_t i = 0; i < locator->perf_map_count; i++) {
        struct perf_map *map = locator->perf_maps[i];
        if (map->abandoned_ns && map->abandoned_ns < time_ns)
            perf_map_close(map);
        else
            locator->perf_maps[count++] = map;
    }
    locator->perf_map_count = count;
    code_files_release(&locator->files, time_ns);
}

void locator_deinit(struct locator *locator)
{
    for (size_t i = 0; i < locator->perf_map_count; i++)
        perf_map_close(locator->perf_maps[i]);
    code_files_deinit(&locator->files);
    processes_deinit(&locator->processes);
    arena_deinit(&locator->arena);
}

static struct perf_map *perf_map_of(struct locator *locator, struct process *process, uid_t owner)
{
    if (process->perf_map)
        return process->perf_map;
    perf_map_locate(&process->place, process->pid);
    if (!process->is_foreign)
        perf_map_locate_here(&process->place, process->pid, owner);
    process->perf_map = perf_map_open(&process->place, &locator->arena);
    if (process->perf_map) {
        locator->perf_maps = arena_grow(&locator->arena, locator->perf_maps,
                                        locator->perf_map_count, sizeof(struct perf_map *));
        locator->perf_maps[locator->perf_map_count++] = process->perf_map;
    }
    return process->perf_map;
}

static struct code find_code(const struct walk *walk, uint64_t address, bool is_exact)
{
    struct locator *locator = walk->locator;
    struct code code = {.frame = {.address = address, .is_exact = is_exact}};
    const struct code_mapping *mapping = processes_mapping(
        &locator->processes, walk->process, address - !is_exact, walk->message->time_ns);
    if (!mapping)
        return code;
    code.is_mapped = true;
    struct code_file *file =
        code_files_open(&locator->files, walk->process->pid, mapping, walk->message->time_ns);
    if (file && code_file_load_bias(file, mapping, &code.bias)) {
        code.frame.file = code.file = file;
        code.frame.address -= code.bias;
        return code;
    }
    /* Some JIT compilers map their code from a file of their own. */
    code.frame.perf_map = perf_map_of(locator, walk->process, walk->message->uid);
    if (*mapping->path && !code.frame.perf_map) {
        code.frame.path = mapping->path;
        code.frame.address += mapping->offset - mapping->start;
    }
    return code;
}

/* A variable is in no executable mapping, but moves with its file's code. */
static struct code find_data(const struct walk *walk, uint64_t address)
{
    const struct code_mapping *nearest = NULL;
    for (size_t i = 0; i < walk->process->mapping_count; i++) {
        const struct dated_mapping *dated = &walk->process->mappings[i];
        if (dated->since_ns <= walk->message->time_ns && dated->mapping.inode &&
            dated->mapping.start <= address && (!nearest || dated->mapping.start >= nearest->start))
            nearest = &dated->mapping;
    }
    uint64_t bias;
    struct code_file *file = nearest ? code_files_open(&walk->locator->files, walk->process->pid,
                                                       nearest, walk->message->time_ns)
                                     : NULL;
    if (!file || !code_file_load_bias(file, nearest, &bias) ||
        !code_file_loads(file, address - bias))
        return (struct code){.frame = {.address = address, .is_exact = true}};
    return (struct code){.frame = {.file = file, .address = address - bias, .is_exact = true},
                         .file = file,
                         .bias = bias};
}

static struct unwind_rule with_witness(struct unwind_rule rule, const struct code *code)
{
    if (code->file && code->file->witness_address) {
        rule.witness_address = code->file->witness_address + code->bias;
        rule.witness = code->file->witness;
    }
    return rule;
}

static struct unwind_rule find_rule(struct locator *locator, const struct code *code)
{
    if (!code->is_mapped)
        return (struct unwind_rule){.end = END_UNKNOWN_CODE};
    /* It may well have tables, and then frame pointers are not to be trusted. */
    if (code->frame.path && strncmp(code->frame.path, "/memfd:", strlen("/memfd:")) != 0)
        return (struct unwind_rule){.end = END_NO_RULE};
    if (!code->file)
        return rule_of_frame_chain(locator->arch);
    uint64_t address = code->frame.address - !code->frame.is_exact;
    struct go_function function;
    if (go_function_at(&code->file->go, address, &function))
        return with_witness(rule_of_go_function(locator->arch, &code->file->go, &function, address),
                            code);
    Dwarf_Frame *frame = code_file_frame(code->file, address);
    struct unwind_rule rule = rule_of_frame_chain(locator->arch);
    if (frame)
        rule = rule_from_table(locator->arch, frame, address);
    else if (code->frame.is_exact && code_file_starts_function(code->file, address))
        rule = rule_at_entry(locator->arch);
    free(frame);
    return with_witness(rule, code);
}

/* The kernel uses a replaced element again at once, even if a program is still reading it. */
static void leave_rule(const struct locator *locator, const struct rule_key *key,
                       const struct unwind_rule *rule)
{
    struct unwind_rule earlier;
    if (bpf_map_lookup_elem(locator->rules_fd, key, &earlier) != 0 ||
        memcmp(&earlier, rule, sizeof earlier) != 0)
        bpf_map_update_elem(locator->rules_fd, key, rule, BPF_ANY);
}

static long read_copy(const void *context, __u64 address, __u64 *word)
{
    const struct walk *walk = context;
    *word = 0;
    for (size_t i = 0; i < walk->message->page_count; i++) {
        uint64_t offset = address - walk->pages[i].address;
        if (walk->pages[i].address && offset <= SMALLEST_PAGE - sizeof *word) {
            memcpy(word, walk->pages[i].bytes + offset, sizeof *word);
            return 0;
        }
    }
    return -1;
}

/* What is in no mapping is no frame, unless the thread was really there. */
static void add_frame(struct located_stack *stack, const struct code *code)
{
    if (code->is_mapped || !stack->count)
        stack->frames[stack->count++] = code->frame;
}

/* The rules are left from the outermost inwards, so that a program finds either all or none. */
static enum stack_end finish_walk(const struct walk *walk, struct located_stack *stack)
{
    const struct arch *arch = walk->locator->arch;
    struct unwind_state state = walk->message->state;
    struct rule_key keys[STACK_MOST_FRAMES];
    struct unwind_rule rules[STACK_MOST_FRAMES];
    size_t count = 0;
    enum stack_end end = END_NOT_YET;
    for (; !end && stack->count < STACK_MOST_FRAMES; count++) {
        struct code code = find_code(walk, state.at.code, state.at.is_exact);
        add_frame(stack, &code);
        keys[count] = state.at;
        rules[count] = find_rule(walk->locator, &code);
        end = rules[count].end
                  ? rules[count].end
                  : unwind_step(&state, &rules[count], arch_code_mask(arch), read_copy, walk);
        if (state.at.code % SMALLEST_PAGE == 0)
            state.at.code =
                undivert(&walk->message->pending,
                         state.bases[BASE_STACK_POINTER] - arch->entry_frame_offset, state.at.code);
    }
    bool is_on_a_stack =
        state.bases[BASE_STACK_POINTER] - walk->message->state.bases[BASE_STACK_POINTER] <
        UINT32_MAX;
    while (count--) {
        leave_rule(walk->locator, &keys[count], &rules[count]);
        /* A handler may have a stack of its own. */
        is_on_a_stack |= rules[count].is_signal;
    }
    if (end == END_UNREADABLE && is_on_a_stack)
        return END_NOT_COPIED;
    return end ? end : END_TOO_DEEP;
}

static void locate_address(const struct walk *walk, struct located_stack *stack)
{
    const struct stack_message *message = walk->message;
    struct code code = find_code(walk, message->frames[0], true);
    if (!code.is_mapped)
        code = find_data(walk, message->frames[0]);
    /* Nothing reports an unmapping. */
    bool is_gone = message->end == END_UNKNOWN_CODE ||
                   (code.file && code.file->witness == message->refuted_witness &&
                    code.file->witness_address + code.bias == message->refuted_address);
    if (is_gone)
        code = (struct code){.frame = {.address = message->frames[0], .is_exact = true}};
    struct unwind_rule rule =
        with_witness((struct unwind_rule){.end = is_gone ? END_UNKNOWN_CODE : END_COMPLETE}, &code);
    if (message->end == END_TO_BE_LEARNED)
        leave_rule(walk->locator, &message->state.at, &rule);
    stack->frames[stack->count++] = code.frame;
    stack->end = END_COMPLETE;
}

void locator_locate(struct locator *locator, const struct stack_message *message,
                    const struct page_message *pages, struct located_stack *stack)
{
    bool is_address = message->kind == MESSAGE_ADDRESS;
    bool is_kernel_stack = message->kind == MESSAGE_KERNEL_STACK;
    *stack = (struct located_stack){.kind = message->kind,
                                    .end = message->end,
                                    .site = is_kernel_stack ? message->site : 0,
                                    .caller = is_kernel_stack ? message->caller : 0};
    if (is_kernel_stack ||
        (is_address && message->frames[0] >> locator->arch->kernel_address_bit & 1)) {
        for (; stack->count < message->count; stack->count++)
            stack->frames[stack->count] = (struct located_frame){
                .address = message->frames[stack->count], .is_exact = is_address};
        return;
    }
    struct walk walk = {locator,
                        processes_find(&locator->processes, message->pid, message->time_ns),
                        message, pages};
    walk.process->host_pid = message->host_pid;
    if (is_address) {
        locate_address(&walk, stack);
        return;
    }
    for (size_t i = 0; i < message->count; i++) {
        struct code code = find_code(&walk, message->frames[i] & ~USER_FRAME_IS_EXACT,
                                     message->frames[i] & USER_FRAME_IS_EXACT);
        add_frame(stack, &code);
    }
    if (message->end == END_TO_BE_LEARNED)
        stack->end = finish_walk(&walk, stack);
}
