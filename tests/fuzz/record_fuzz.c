/* Records, in each format that has events. The programs vouch for a record's layout; the input is
 * all that the traced program controls, and which reads fail. */
#include <json-c/json.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/system.h"
#include "cli/job.h"
#include "tests/fuzz/harness.h"

struct input {
    const uint8_t *data;
    size_t left;
};

/* Zeros follow the input's end. */
static void take(struct input *input, void *place, size_t size)
{
    size_t taken = SMALLER(size, input->left);
    memset(place, 0, size);
    memcpy(place, input->data, taken);
    input->data += taken;
    input->left -= taken;
}

static uint8_t take_byte(struct input *input)
{
    uint8_t byte;
    take(input, &byte, 1);
    return byte;
}

static uint8_t take_status(struct input *input)
{
    uint8_t byte = take_byte(input);
    return byte <= STATUS_INCOMPLETE_TYPE ? byte : STATUS_OK;
}

/* Each word has a status before it and a NUL behind it. */
static uint32_t take_words(struct input *input, char *text, uint32_t room)
{
    uint32_t length = 0;
    for (int count = take_byte(input) % 4; count && length + 2 < room; count--) {
        text[length++] = (char)take_status(input);
        while (length + 2 < room && (text[length] = (char)take_byte(input)))
            length++;
        text[length++] = '\0';
    }
    if (take_byte(input) & 1)
        text[length++] = ARGV_MORE;
    return length;
}

static void take_capture(struct input *input, const struct value *value, struct record *record)
{
    char *bytes = (char *)record;
    bytes[value->status_offset] = (char)take_status(input);
    if (!value_is_text(value)) {
        take(input, bytes + value->slot_offset, value->fetch_high ? 16 : 8);
        return;
    }
    struct record_string slot = {.offset = record->size};
    if (value->style == STYLE_ARGV) {
        slot.length = take_words(input, bytes + slot.offset, value->string_read_size);
    } else {
        slot.length = take_byte(input) % (value->string_read_size + 1);
        take(input, bytes + slot.offset, slot.length);
    }
    memcpy(bytes + value->slot_offset, &slot, sizeof slot);
    record->size += slot.length;
}

/* Its block is no larger than it is. */
static struct record *take_record(struct input *input, const struct site *site)
{
    struct record *record = memory_zeroed(site->largest_size);
    record->size = site->fixed_size;
    take(input, record->comm, sizeof record->comm - 1);
    record->pid = record->tid = record->cpu = take_byte(input);
    for (size_t i = 0; i < site->capture_count; i++)
        take_capture(input, site->captures[i], record);
    for (size_t i = 0; i < site->block_count; i++) {
        struct record_block *block = (void *)((char *)record + site->blocks[i]->offset);
        block->status = STATUS_BAD_ADDRESS;
        block->readable = site->blocks[i]->size - take_byte(input) % site->blocks[i]->size;
        take(input, block->bytes, block->readable);
    }
    return memory_resize(record, record->size);
}

static void require_json_lines(char *text)
{
    struct json_tokener *tokener = json_tokener_new();
    json_tokener_set_flags(tokener, JSON_TOKENER_STRICT | JSON_TOKENER_VALIDATE_UTF8);
    for (char *line; (line = strsep(&text, "\n")) && *line; json_tokener_reset(tokener)) {
        struct json_object *object = json_tokener_parse_ex(tokener, line, (int)strlen(line) + 1);
        require(object, "a line is not JSON");
        json_object_put(object);
    }
    json_tokener_free(tokener);
}

static void print(const struct plan *plan, const struct format *format, const struct site *site,
                  const struct record *record)
{
    CLEANUP(buffer_deinit) struct buffer out = {0};
    CLEANUP(printer_deinit)
    struct printer printer = {.out = &out, .plan = plan, .started_realtime_ns = NS_PER_SECOND};
    format->ready(&printer, 1);
    size_t start = out.length;
    format->event(&printer, site, record);
    const char *event = buffer_text(&out) + start;
    size_t length = out.length - start;
    bool has_crlf = format == &format_csv;
    require(is_plain_text(event, length - 1 - has_crlf), "an event is not plain text");
    require(format == &format_perfetto || strchr(event, '\n') == event + length - 1,
            "an event is not one line");
    if (format == &format_json)
        require_json_lines(out.data);
}

/* Resolving takes far longer than printing, so it is done once. */
static const struct plan *resolved_plan(void)
{
    static const char *const words[] = {
        "-x",
        SUBJECT,
        "-n",
        "--max-string",
        "40",
        "-p",
        "visit label $comm",
        "-p",
        "visit *node",
        "-p",
        "visit a=label:bytes(depth) b=label:string(depth) node->words:argv",
        "-p",
        ("visit node:sockaddr a=depth:ipv4 b=node:ipv6 c=depth:errno d=depth:signal "
         "e=depth:syscall f=depth:char g=node->words:string[2] node->colour"),
        "-p",
        "split%return $retval $duration pair",
        NULL};
    static struct arena arena;
    static struct options options;
    static struct job job;
    if (!job.options) {
        require_success(parse_words(&options, &arena, words));
        require_success(job_parse(&job, &options));
        require_success(job_resolve(&job, NULL));
    }
    return &job.plan;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct format *const formats[] = {&format_text, &format_json, &format_csv,
                                                   &format_perfetto};
    const struct plan *plan = resolved_plan();
    struct input input = {data, size};
    const struct site *site = plan->probes[take_byte(&input) % plan->probe_count]->sites;
    struct record *record = take_record(&input, site);
    for (size_t i = 0; i < ARRAY_LENGTH(formats); i++)
        print(plan, formats[i], site, record);
    free(record);
    return 0;
}
